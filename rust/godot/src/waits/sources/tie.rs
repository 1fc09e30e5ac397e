//! Makes a source follow a coroutine.
//!
//! A change of the coroutine reaches its ties at once. A tie that then has something to do is listed,
//! and is looked at as each frame begins, because nothing tells of the game's changes to the source
//! or of a second function that awaits it. A tie that is not listed costs nothing per frame.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::{Context, Waker};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, ChangeHook};
use godot_coroutines_core::{Coroutine, State, StopReason};

use super::ties::ALL;
use super::{AnyObject, Kind, Source, Status, awaiters, skip, tween};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::raw;
use crate::waits::STATE;

/// The engine plays every turn of a looping tween, however fast the tween is.
const MAX_SPEED: f64 = 1000.0;

/// What has made a tie.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// `drive` has made the tie. The source follows in every way, whoever awaits it.
    Drive,
    /// `wait_tween`, `wait_animation` or `wait_audio` has made the tie.
    Wait,
    /// A plain `await` has made the tie. The id is the suspended GDScript function's, if there is
    /// one.
    Await(Option<InstanceId>),
}

/// A tie gives its source its own speed back when it is dropped.
pub struct Tie {
    pub(super) this: Weak<Self>,
    pub(super) number: u64,
    /// This object's speed is changed. For a Tweener, it is the whole Tween.
    pub(super) id: InstanceId,
    pub(super) source: Box<dyn Source>,
    pub(super) kind: Kind,
    pub(super) origin: Origin,
    /// This signal tells the source's end.
    pub(super) signal: Signal,
    pub(super) in_skip: skip::InSkip,
    /// The hook holds the coroutine that is followed.
    hook: RefCell<Option<ChangeHook>>,
    waker: RefCell<Option<Waker>>,
    factor: Cell<f64>,
    list: Cell<Option<u64>>,
    /// Tells whether another function awaited the source when we last looked.
    is_shared: Cell<Option<bool>>,
}

impl Tie {
    /// Gives `None` if the object has been freed. `clip` names an awaited animation.
    pub fn new(
        kind: Kind,
        id: InstanceId,
        clip: Option<StringName>,
        origin: Origin,
    ) -> Option<Rc<Self>> {
        let signal = kind.end_signal(id)?;
        let id = if kind == Kind::Tweener {
            tween::of_tweener(id)?
        } else {
            id
        };
        let source = kind.source(id, clip, origin)?;
        let number = &STATE.get().ties.last_number;
        number.update(|number| number + 1);
        Some(Rc::new_cyclic(|this| Self {
            this: this.clone(),
            number: number.get(),
            id,
            source,
            kind,
            origin,
            signal,
            in_skip: skip::InSkip::default(),
            hook: RefCell::default(),
            waker: RefCell::default(),
            factor: Cell::new(1.0),
            list: Cell::new(None),
            is_shared: Cell::new(None),
        }))
    }

    pub(super) fn coroutine(&self) -> Option<Coroutine> {
        self.hook.borrow().as_ref().map(|it| it.coroutine().clone())
    }

    /// Follows this coroutine from now on.
    pub(super) fn bind(&self, coroutine: &Coroutine) {
        let this = self.this.clone();
        let changed = move |_| {
            if let Some(this) = this.upgrade() {
                this.is_shared.set(None);
                this.follow(false);
            }
        };
        self.hook
            .replace(Some(coroutine.on_change(Rc::new(changed))));
        self.follow(false);
    }

    /// Follows no coroutine from now on, so that a later stop does not reach the source.
    pub fn untie(&self) {
        if self.hook.take().is_some() {
            self.set_speed(1.0);
            self.set_list(None);
        }
    }

    /// A wait calls this at each poll that leaves it pending.
    pub(super) fn poll(&self, cx: &Context<'_>) {
        let coroutine = embed::polling();
        if self.coroutine().as_ref() != Some(&coroutine) {
            self.bind(&coroutine);
        }
        if self.origin == Origin::Wait && self.waker.replace(Some(cx.waker().clone())).is_none() {
            watch(self.this.clone());
        }
    }

    /// Tells whether the tie's wait would end if it were polled.
    pub(super) fn has_outcome(&self) -> bool {
        self.origin == Origin::Wait && self.source.status().outcome().is_some()
    }

    pub(super) fn wake(&self) {
        // The wait may be polled inside the call, and then replaces its waker.
        let waker = self.waker.borrow().clone();
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    /// The tween of `wait_tween` follows without `drives_sources`, and even if others await it.
    fn is_wait_tween(&self) -> bool {
        self.origin == Origin::Wait && self.kind == Kind::Tween
    }

    /// A Timer node has a life of its own, and follows only after `drive`.
    pub(super) fn follows(&self, coroutine: &Coroutine) -> bool {
        coroutine.drives_sources() && self.kind != Kind::TimerNode
    }

    pub(super) fn driver(&self) -> Option<Coroutine> {
        STATE.if_open()?.ties.driver(self.id)?.coroutine()
    }

    pub(super) fn is_shared(&self) -> bool {
        let is_shared = (self.is_shared.get()).unwrap_or_else(|| self.has_other_awaiters(1));
        self.is_shared.set(Some(is_shared));
        is_shared
    }

    /// `own` is the number of connections that this tie's wait has to the signal.
    fn has_other_awaiters(&self, own: usize) -> bool {
        let Some((state, emitter)) = STATE.if_open().zip(raw::emitter(&self.signal)) else {
            return false;
        };
        let listed = state.ties.on(self.id, 2);
        let mut known = state.ties.awaiters.borrow_mut();
        let known = known.entry(emitter).or_default();
        let is_other = |&it: &_| raw::is_alive(it) && self.origin != Origin::Await(Some(it));
        while known.pop_if(|it| !is_other(it)).is_some() {}
        if !known.is_empty() || listed.iter().any(|it| it.number != self.number) {
            return true;
        }
        let found = awaiters(&self.signal);
        known.extend(found.iter().flatten());
        let is_awaited = |name| {
            let signal = AnyObject(self.id).signal(name);
            signal != self.signal && !awaiters(&signal).is_empty()
        };
        let names = ["finished", "step_finished", "loop_finished"];
        found.len() > own
            || matches!(self.kind, Kind::Tween | Kind::Tweener) && names.into_iter().any(is_awaited)
    }

    /// Gives the factor that the coroutine asks for, whatever else the source has to do.
    fn wanted_factor(&self, coroutine: &Coroutine) -> f64 {
        let is_explicit = self.origin == Origin::Drive || self.is_wait_tween();
        // The engine itself pauses tweens and nodes with the game, but no SceneTreeTimer by default.
        let stands = if is_explicit || self.kind == Kind::SceneTimer {
            coroutine.is_frozen()
        } else {
            coroutine.is_paused_by_call()
        };
        if !is_explicit && !self.follows(coroutine) {
            1.0
        } else if stands {
            0.0
        } else {
            coroutine.speed().min(MAX_SPEED)
        }
    }

    /// Gives the source the speed that it is to have now. This runs no user code.
    fn follow(&self, may_unlist: bool) {
        let Some(coroutine) = self.coroutine().filter(|it| !it.is_done()) else {
            return;
        };
        let (wanted, is_driver) = (self.wanted_factor(&coroutine), self.origin == Origin::Drive);
        // A tie leaves the list only as a frame begins, where a sound catches up with a skip.
        let is_busy = is_driver || wanted != 1.0 || self.list.get().is_some() && !may_unlist;
        self.set_list(coroutine.skip_id().or(is_busy.then_some(ALL)));
        let is_obeyed = is_driver
            || wanted != 1.0
                && self.driver().is_none()
                && (self.is_wait_tween() && coroutine.is_frozen()
                    || self.source.is_current() && !self.is_shared());
        self.set_speed(if is_obeyed { wanted } else { 1.0 });
    }

    fn set_list(&self, list: Option<u64>) {
        let old = self.list.replace(list);
        if old != list
            && let Some(state) = STATE.if_open()
        {
            state.ties.relist(self, old, list);
        }
    }

    pub(super) fn set_speed(&self, factor: f64) {
        if self.factor.replace(factor) != 1.0 || factor != 1.0 {
            self.source.set_speed(factor);
        }
    }

    /// With `lists_awaiters`, it is this tie's turn to look for other awaiters.
    pub(super) fn begin_frame(&self, frame: FrameSignal, lists_awaiters: bool) {
        if lists_awaiters {
            self.is_shared.set(None);
        }
        self.leave_if_spent();
        self.follow(true);
        self.source.begin_frame(frame, self.factor.get());
        if frame == FrameSignal::Process {
            skip::notice_start(self);
        }
    }

    /// A driver lets go of a source that can never play again. A node can play after it has finished.
    pub(super) fn leave_if_spent(&self) {
        let is_over = || matches!(self.source.status(), Status::Finished | Status::Gone);
        if self.origin == Origin::Drive
            && (!raw::is_alive(self.id) || self.id.is_ref_counted() && is_over())
        {
            STATE.get().ties.remove_driver(self.id);
        }
    }
}

/// No signal tells that a source was killed, stopped or replaced. A look at the source as each frame
/// begins costs far less than a poll of its wait.
fn watch(tie: Weak<Tie>) {
    frame::at(Moment::NextFrame, move || {
        if let Some(this) = tie.upgrade() {
            if this.has_outcome() {
                this.wake();
            }
            watch(tie);
        }
    });
}

/// Tells whether the coroutine has ended in a way that stops what it awaits. The engine already has
/// its own rules for the tweens and nodes of whatever is freed.
pub(super) fn stops_sources(coroutine: &Coroutine) -> bool {
    use StopReason::{ParentEnded, Replaced, Requested};
    coroutine.state() == State::Failed
        || matches!(
            coroutine.first_stop_reason(),
            Some(Requested | Replaced | ParentEnded)
        )
}

impl Drop for Tie {
    fn drop(&mut self) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        self.untie();
        // A wait outside any coroutine lapses without a say over what it waited for.
        let has_lapsed = coroutine.is_hidden() && coroutine.is_done();
        let is_stopped = || {
            stops_sources(&coroutine)
                && self.follows(&coroutine)
                && self.driver().is_none()
                && self.source.is_current()
                && !self.has_other_awaiters(0)
        };
        if self.origin != Origin::Drive && !has_lapsed && (self.is_wait_tween() || is_stopped()) {
            self.source.stop();
        }
    }
}
