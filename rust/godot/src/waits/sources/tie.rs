//! Makes a playback follow a coroutine.
//!
//! A freeze reaches it at once. Nothing tells of a new speed or of a second function that awaits
//! it, so each tie is also looked at as a frame begins, even while its coroutine is frozen.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::{Context, Waker};

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, ChangeHook, Follower, Motion, Phase, SkipFrame};

use super::plain::PlainAwait;
use super::{Pace, Playback, Skipped, awaiters};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::raw;
use crate::waits::STATE;

/// The engine plays a looping tween or a sound in full, however fast it is.
const MAX_SPEED: f64 = 1000.0;

/// What a coroutine does to a playback without `drives_sources`.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    /// Everything, and those who await it have no say.
    Drive,
    /// Everything. It also abandons the playback whenever the wait is dropped.
    Full,
    /// It skips it.
    Skip,
    /// Nothing.
    Plain(PlainAwait),
}

/// Puts the playback back to its own pace when it is dropped.
pub struct Tie {
    number: u64,
    playback: Rc<dyn Playback>,
    grip: Grip,
    hook: RefCell<Option<ChangeHook>>,
    waker: RefCell<Option<Waker>>,
    pace: Cell<Pace>,
    /// Whether another function awaited it when we last looked.
    shared: Cell<Option<bool>>,
    /// The engine's frame in which a skip last tried to move it, if that was in vain.
    stuck_in: Cell<Option<u64>>,
    settled: Cell<bool>,
}

impl Tie {
    pub fn new(playback: Rc<dyn Playback>, grip: Grip) -> Rc<Self> {
        Rc::new(Self {
            number: STATE.get().ties.next_number(),
            playback,
            grip,
            hook: RefCell::default(),
            waker: RefCell::default(),
            pace: Cell::new(Pace::OWN),
            shared: Cell::default(),
            stuck_in: Cell::default(),
            settled: Cell::new(false),
        })
    }

    pub(super) fn playback(&self) -> &dyn Playback {
        &*self.playback
    }

    /// The wait has ended, so there is nothing to abandon.
    pub fn settle(&self) {
        self.settled.set(true);
    }

    /// Follows this coroutine from now on. It runs no user code.
    pub fn bind(self: &Rc<Self>, coroutine: &Coroutine) {
        let old = self.coroutine();
        if old.as_ref() == Some(coroutine) {
            return;
        }
        let weak = Rc::downgrade(self);
        if old.is_none() {
            (STATE.get().ties).add(self.number, self.playback.subject(), weak.clone());
        }
        let changed = move |_| weak.upgrade().iter().for_each(Self::follow_freeze);
        self.hook
            .replace(Some(coroutine.on_change(Rc::new(changed))));
        self.follow_freeze();
    }

    /// Follows nobody from now on.
    pub(super) fn untie(&self) {
        if self.hook.take().is_some() {
            self.set_pace(Pace::OWN);
            let subject = self.playback.subject();
            STATE
                .if_open()
                .iter()
                .for_each(|it| it.ties.remove(self.number, subject));
        }
    }

    /// For each poll that leaves the wait pending.
    pub fn poll(self: &Rc<Self>, cx: &Context<'_>) {
        let (coroutine, is_first) = (embed::polling(), self.waker.take().is_none());
        self.bind(&coroutine);
        self.follow();
        self.waker.replace(Some(cx.waker().clone()));
        let Grip::Plain(plain) = self.grip else {
            return;
        };
        let is_driven = self.driver().is_some() || plain.follows(&coroutine);
        if is_driven && is_first && self.playback.is_over() {
            plain.warn_of_end(&coroutine);
        } else if !is_driven && coroutine.plays_skip() && self.playback.motion() == Motion::Finite {
            plain.warn_of_skip(&coroutine);
        }
    }

    fn driver(&self) -> Option<Rc<Self>> {
        STATE.if_open()?.ties.driver(self.playback.subject())
    }

    fn is_shared(&self) -> bool {
        let ties = STATE
            .if_open()
            .map(|it| it.ties.count(self.playback.subject()));
        if ties > Some(1) {
            return true;
        }
        let shared = self.shared.get().unwrap_or_else(|| {
            let awaiters = awaiters(self.playback.signal());
            let by_others = match self.grip {
                Grip::Plain(PlainAwait {
                    function: own @ Some(_),
                    ..
                }) => awaiters.iter().any(|it| *it != own),
                _ => awaiters.len() > 1,
            };
            by_others || self.playback.is_awaited_otherwise()
        });
        self.shared.set(Some(shared));
        shared
    }

    fn wanted_pace(&self, coroutine: &Coroutine) -> Pace {
        let pace = Pace {
            held: coroutine.is_frozen(),
            speed: coroutine.speed().min(MAX_SPEED),
        };
        let full = self.grip == Grip::Full;
        let follows = match self.grip {
            Grip::Drive => return pace,
            Grip::Full => true,
            Grip::Skip => coroutine.drives_sources(),
            Grip::Plain(plain) => plain.follows(coroutine),
        };
        if !follows || pace == Pace::OWN || self.driver().is_some() {
            Pace::OWN
        } else if full && pace.speed == 1.0 || !self.is_shared() && self.playback.is_current() {
            pace
        } else {
            let held = full && pace.held;
            Pace { held, ..Pace::OWN }
        }
    }

    fn set_pace(&self, pace: Pace) {
        if self.pace.replace(pace) != Pace::OWN || pace != Pace::OWN {
            self.playback.set_pace(pace);
        }
    }

    pub(super) fn follow(&self) {
        if let Some(coroutine) = self.coroutine() {
            self.set_pace(self.wanted_pace(&coroutine));
        }
    }

    /// A new speed has to wait for the next poll or frame, where user code may run.
    fn follow_freeze(self: &Rc<Self>) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        self.shared.set(None);
        let held = self.wanted_pace(&coroutine).held;
        self.set_pace(Pace {
            held,
            ..self.pace.get()
        });
        if coroutine.plays_skip() {
            let follower: Weak<Self> = Rc::downgrade(self);
            coroutine.follow_skip(self.number, follower);
            self.wake();
        }
    }

    pub(super) fn begin_frame(&self, frame: FrameSignal, has_turn: bool) {
        let Some(coroutine) = self.coroutine().filter(|_| !self.leave_if_spent()) else {
            return;
        };
        if has_turn && frame == FrameSignal::Process {
            self.shared.set(None);
        }
        self.follow();
        self.playback.begin_frame(frame, self.pace.get());
        if frame != FrameSignal::Process || coroutine.is_frozen() || !coroutine.is_skipping() {
            return;
        }
        if coroutine.plays_skip() {
            // It may have been played since the skip came to a stand. A step sets that going again.
            if self.motion() == Motion::Finite {
                coroutine.wake();
            }
        } else if self.grip != Grip::Drive {
            self.playback.hurry();
        }
    }

    fn leave_if_spent(&self) -> bool {
        let leaves = self.grip == Grip::Drive && self.playback.is_spent();
        if leaves {
            STATE.get().ties.remove_driver(self.playback.subject());
        }
        leaves
    }

    fn wake(&self) {
        // The wake-up may be all that it takes for the wait to be polled, and to borrow this.
        let waker = self.waker.borrow().clone();
        waker.into_iter().for_each(Waker::wake);
    }

    /// Whether the wait that has this tie would end if it were polled.
    fn has_outcome(&self) -> bool {
        matches!(self.grip, Grip::Full | Grip::Skip) && self.playback.outcome().is_some()
    }

    fn may_skip(&self, coroutine: &Coroutine) -> bool {
        match (self.grip, self.driver().and_then(|it| it.coroutine())) {
            (_, Some(driver)) => driver.plays_skip() && !driver.is_frozen(),
            (Grip::Plain(plain), None) => plain.follows(coroutine) && !self.is_shared(),
            _ => true,
        }
    }
}

impl Follower for Tie {
    fn coroutine(&self) -> Option<Coroutine> {
        self.hook.borrow().as_ref().map(|it| it.coroutine().clone())
    }

    fn subject(&self) -> u64 {
        self.playback.subject().to_i64().cast_unsigned()
    }

    fn phase(&self) -> Phase {
        self.playback.phase()
    }

    fn motion(&self) -> Motion {
        if self.stuck_in.get() == Some(raw::process_frames()) {
            Motion::Still
        } else if self.has_outcome() {
            Motion::Finite
        } else if self.coroutine().is_some_and(|it| self.may_skip(&it)) {
            self.playback.motion()
        } else {
            Motion::Still
        }
    }

    fn play(&self, frame: &SkipFrame) {
        if self.has_outcome() {
            // Once is enough, even for a wait that nobody polls any more.
            self.stuck_in.set(Some(raw::process_frames()));
            return self.wake();
        }
        if self.motion() == Motion::Still {
            return;
        }
        self.set_pace(Pace::OWN);
        let skipped = match is_about_to_be_freed(self.playback.subject()) {
            true => Skipped::Stuck,
            false => self.playback.skip(frame),
        };
        let now = (skipped == Skipped::Stuck).then(raw::process_frames);
        match (skipped, self.stuck_in.replace(now)) {
            (Skipped::UntilDeferred, _) => {
                let pause = frame.pause();
                frame::at(Moment::AfterDeferred, || pause.resume());
            }
            // The rest of the skip waits for it once.
            (Skipped::Stuck, None) => {
                let pause = frame.pause();
                frame::at(Moment::NextFrame, || pause.resume());
            }
            _ if self.has_outcome() => self.wake(),
            _ => _ = self.leave_if_spent(),
        }
    }
}

/// Such a node would not live to see another frame.
fn is_about_to_be_freed(subject: InstanceId) -> bool {
    let node = Gd::<Node>::try_from_instance_id(subject).ok();
    std::iter::successors(node, |it| it.get_parent()).any(|it| it.is_queued_for_deletion())
}

impl Drop for Tie {
    fn drop(&mut self) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        self.shared.set(None);
        // A wait outside any coroutine lapses without a say over what it waited for.
        let lapsed = coroutine.is_hidden() && coroutine.is_done();
        let stopped = || coroutine.is_done() && coroutine.drives_sources() && !self.is_shared();
        let abandons = !self.settled.get() && !lapsed && (self.grip == Grip::Full || stopped());
        self.untie();
        if abandons {
            self.playback.abandon();
        }
    }
}
