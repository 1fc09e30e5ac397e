//! Makes a playback follow the coroutine that awaits it.
//!
//! A freeze reaches it at once. Nothing tells of a new speed or of a second function that awaits
//! it, so each tie is also looked at as a frame begins, even while its coroutine is frozen.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Waker};

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, CoroutineExt, FreezeHook};
use godot_coroutines_core::wait::{self, Sleep};
use rustc_hash::FxHashMap;

use super::{Pace, Playback, awaiters, plain};
use crate::engine::frame::FrameSignal;
use crate::raw;
use crate::waits::STATE;

/// The engine plays a looping tween or a sound in full, however fast it is.
const MAX_SPEED: f64 = 1000.0;

/// Listing a signal's connections is slow, so in a crowd the ties take turns.
const LISTINGS_PER_FRAME: usize = 128;

/// What a coroutine does to a playback without `drives_sources`.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    /// Everything. It also abandons the playback whenever the wait is dropped.
    Full,
    /// It skips it.
    Skip,
    /// Nothing. With the function that awaits it, if that is one of GDScript.
    Plain(&'static plain::Advice, Option<InstanceId>),
}

/// The ties that have a coroutine, by their subjects.
#[derive(Default)]
pub struct Ties(RefCell<FxHashMap<InstanceId, Vec<Weak<Tie>>>>);

impl Ties {
    pub fn begin_frame(&self, frame: FrameSignal) {
        let all: Vec<_> = self.0.borrow().values().flatten().cloned().collect();
        let turns = all.len() / LISTINGS_PER_FRAME + 1;
        for (index, tie) in all.iter().enumerate() {
            let has_turn = || index % turns == raw::process_frames() as usize % turns;
            if let Some(tie) = tie.upgrade() {
                tie.begin_frame(frame, has_turn());
            }
        }
    }

    fn count(&self, subject: InstanceId) -> usize {
        self.0.borrow().get(&subject).map_or(0, Vec::len)
    }

    fn forget_dropped(&self, subject: InstanceId) {
        let mut all = self.0.borrow_mut();
        let ties = all.entry(subject).or_default();
        ties.retain(|tie| tie.strong_count() > 0);
        if ties.is_empty() {
            all.remove(&subject);
        }
    }
}

/// Puts the playback back to its own pace when it is dropped.
pub struct Tie {
    playback: Rc<dyn Playback>,
    grip: Grip,
    hook: RefCell<Option<FreezeHook>>,
    waker: RefCell<Option<Waker>>,
    pace: Cell<Pace>,
    /// Whether another function awaited it when we last looked.
    shared: Cell<Option<bool>>,
    /// In a skip, the time until its end. That keeps the order of things, and counts as a step.
    turn: Cell<Option<Sleep>>,
    /// The frame in which a skip has done what it could.
    skipped_in: Cell<Option<u64>>,
    settled: Cell<bool>,
}

impl Tie {
    pub fn new(playback: Rc<dyn Playback>, grip: Grip) -> Rc<Self> {
        Rc::new(Self {
            playback,
            grip,
            hook: RefCell::default(),
            waker: RefCell::default(),
            pace: Cell::new(Pace::OWN),
            shared: Cell::default(),
            turn: Cell::default(),
            skipped_in: Cell::default(),
            settled: Cell::new(false),
        })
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
            let state = STATE.get();
            let mut all = state.ties.0.borrow_mut();
            let ties = all.entry(self.playback.subject()).or_default();
            ties.push(weak.clone());
        }
        let changed = move |_| weak.upgrade().iter().for_each(|tie| tie.follow_freeze());
        self.hook
            .replace(Some(coroutine.on_freeze(Rc::new(changed))));
        self.follow_freeze();
    }

    /// For each poll that leaves the wait pending. True if a skip has played the playback on.
    pub fn poll(self: &Rc<Self>, cx: &mut Context<'_>) -> bool {
        let coroutine = embed::polling();
        self.waker.take();
        self.bind(&coroutine);
        let turn = self.turn.take();
        let skipped = coroutine.is_skipping() && self.skip(&coroutine, turn, cx);
        self.follow(&coroutine);
        self.waker.replace(Some(cx.waker().clone()));
        skipped
    }

    fn coroutine(&self) -> Option<Coroutine> {
        self.hook.borrow().as_ref().map(|it| it.coroutine().clone())
    }

    fn is_shared(&self) -> bool {
        let shared = self.shared.get().unwrap_or_else(|| {
            let awaiters = awaiters(self.playback.signal());
            let by_others = match self.grip {
                Grip::Plain(_, own @ Some(_)) => awaiters.iter().any(|it| *it != own),
                _ => awaiters.len() > 1,
            };
            let ties = STATE
                .if_open()
                .map(|it| it.ties.count(self.playback.subject()));
            by_others || ties > Some(1) || self.playback.is_awaited_otherwise()
        });
        self.shared.set(Some(shared));
        shared
    }

    fn wanted_pace(&self, coroutine: &Coroutine) -> Pace {
        let full = self.grip == Grip::Full;
        if !full && !coroutine.drives_sources() {
            return Pace::OWN;
        }
        let pace = Pace {
            held: coroutine.is_frozen(),
            speed: embed::speed(coroutine).min(MAX_SPEED),
        };
        if full && pace.speed == 1.0 || pace == Pace::OWN {
            pace
        } else if self.is_shared() || !self.playback.is_current() {
            let held = full && pace.held;
            Pace { held, ..Pace::OWN }
        } else {
            pace
        }
    }

    fn set_pace(&self, pace: Pace) {
        if self.pace.replace(pace) != Pace::OWN || pace != Pace::OWN {
            self.playback.set_pace(pace);
        }
    }

    fn follow(&self, coroutine: &Coroutine) {
        self.set_pace(self.wanted_pace(coroutine));
    }

    /// A new speed has to wait for the next poll or frame, where user code may run.
    fn follow_freeze(&self) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        self.shared.set(None);
        let held = self.wanted_pace(&coroutine).held;
        self.set_pace(Pace {
            held,
            ..self.pace.get()
        });
        if coroutine.is_skipping() {
            self.wake();
        }
    }

    fn begin_frame(&self, frame: FrameSignal, has_turn: bool) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        if frame == FrameSignal::Process {
            if has_turn {
                self.shared.set(None);
            }
            if has_turn || self.wanted_pace(&coroutine) != self.pace.get() {
                self.follow(&coroutine);
            }
            if coroutine.is_skipping() && coroutine.drives_sources() {
                self.wake();
            }
        }
        if self.pace.get() != Pace::OWN {
            self.playback.begin_frame(frame);
        }
    }

    fn wake(&self) {
        self.waker.take().into_iter().for_each(Waker::wake);
    }

    fn skip(&self, coroutine: &Coroutine, turn: Option<Sleep>, cx: &mut Context<'_>) -> bool {
        let frame = Some(raw::process_frames());
        if coroutine.is_ending() || self.skipped_in.get() == frame {
            return false;
        }
        // Its signal is being emitted, and has yet to reach us.
        if awaiters(self.playback.signal()).is_empty() {
            return false;
        }
        self.shared.set(None);
        if let Grip::Plain(kind, function) = self.grip {
            if !coroutine.drives_sources() {
                if self.playback.time_left().is_some() {
                    kind.warn_of_skip(coroutine, function);
                }
                return false;
            }
            if self.is_shared() {
                return false;
            }
        }
        self.set_pace(Pace::OWN);
        let Some(left) = self.playback.time_left() else {
            return false;
        };
        let mut turn = turn.unwrap_or_else(|| wait::seconds(left.max(0.0)));
        if Pin::new(&mut turn).poll(cx).is_pending() {
            self.turn.set(Some(turn));
            return false;
        }
        if !self.playback.finish() {
            self.skipped_in.set(frame);
        }
        true
    }
}

impl Drop for Tie {
    fn drop(&mut self) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        self.set_pace(Pace::OWN);
        self.shared.set(None);
        // A wait outside any coroutine lapses without a say over what it waited for.
        let lapsed = coroutine.is_hidden() && coroutine.is_done();
        let stopped = || coroutine.is_done() && coroutine.drives_sources() && !self.is_shared();
        if !self.settled.get() && !lapsed && (self.grip == Grip::Full || stopped()) {
            self.playback.abandon();
        }
        if let Some(state) = STATE.if_open() {
            state.ties.forget_dropped(self.playback.subject());
        }
    }
}
