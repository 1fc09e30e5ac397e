//! What a script's coroutine is suspended on, and how its record hears of a plain `await`.
//!
//! In each function here, `state` is the GDScript function that awaits. C# has none.

use std::rc::{Rc, Weak};
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::frame_signals;
use super::lost::{self, Loss};
use super::ports::{self, Claim};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::engine::{self, report};
use crate::handle::{self, Record};
use crate::owner;
use crate::raw::{self, Connection, Event, Hear, Hears, TweenId};

/// Each connection here is lost if the function is.
pub enum Suspension {
    /// The coroutine has not begun, is in a step, or has ended.
    Nothing,
    Wait {
        claim: Claim,
        _watch: Option<Connection>,
    },
    /// The signal's emitter may be a Tween.
    Signal(Connection, Option<TweenId>),
    Frame {
        _watch: Option<Connection>,
    },
}

/// Has the record hear if the object of `state` is freed, or its script reloaded.
///
/// A wait of at most one frame does without in release builds, where resuming a dead state is silent
/// and tells us just as soon. Its watch comes only if the coroutine is frozen.
#[inline]
fn watch(record: &Rc<Record>, state: Option<InstanceId>, one_frame: bool) -> Option<Connection> {
    let is_frozen = || record.running().is_some_and(|it| it.is_frozen());
    if one_frame && !report::is_debug_build() && !is_frozen() {
        record.unwatched.set(state);
        return None;
    }
    Some(engine::watch(state?, Some(record.clone())))
}

#[inline]
fn listen(record: &Rc<Record>, state: Option<InstanceId>, signal: raw::SharedSignal) -> Connection {
    record.awaiter.set(state);
    record.is_listening.set(true);
    Connection::new(signal, state, Hears::Once, Some(record.clone()))
}

impl Suspension {
    #[inline]
    pub fn on_wait(record: &Rc<Record>, state: Option<InstanceId>, claim: Claim) -> Self {
        record.signal.take();
        let _watch = watch(record, state, claim.wait().ends_by_next_frame());
        Self::Wait { claim, _watch }
    }

    /// Listens to a signal that is neither a call's nor a wait's, in place of `state`.
    #[inline]
    pub fn on_signal(
        record: &Rc<Record>,
        state: Option<InstanceId>,
        signal: Signal,
        emitter: InstanceId,
    ) -> Self {
        let (frame, signal) = (
            FrameSignal::of(&signal, emitter),
            raw::SharedSignal::from(signal),
        );
        let tween = frame.is_none().then(|| TweenId::of(emitter)).flatten();
        record.signal.replace(Some(signal.clone()));
        if let Some(frame) = frame {
            frame_signals::wait(frame, &signal, record.clone());
            let _watch = watch(record, state, frame != FrameSignal::PostDraw);
            return Self::Frame { _watch };
        }
        let connection = listen(record, state, signal);
        if let Some(this) = &*record.running.borrow() {
            record.tie_source(this);
        }
        if let Some(tween) = tween {
            watch_tween(Rc::downgrade(record), record.steps.get(), tween);
        }
        Self::Signal(connection, tween)
    }

    /// Listens to a call or a wait of ours that others await too, in place of `state`.
    #[cold]
    pub fn on_shared(record: &Rc<Record>, state: Option<InstanceId>, signal: Signal) -> Self {
        record.signal.take();
        Self::Signal(listen(record, state, signal.into()), None)
    }

    /// Gives the value of the `await`, or `None` if the `await` can never end.
    #[inline]
    pub fn poll(
        &mut self,
        this: &Coroutine,
        record: &Record,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Variant>> {
        // The step may have made waits that it does not await.
        this.forget_waits();
        if record.is_lost.get() {
            return Poll::Ready(None);
        }
        if let Self::Wait { claim, .. } = self {
            return claim.poll(cx).map(|outcome| Some(outcome.deliver()));
        }
        if let Some(emission) = record.emission.take() {
            return Poll::Ready(Some(emission.into_value()));
        }
        let end_of = match self {
            Self::Signal(_, Some(tween)) if !tween.is_valid() => return Poll::Ready(None),
            // Only the search for deadlocks and a skip look into a joined coroutine.
            Self::Signal(connection, None) if report::is_debug_build() || this.is_skipping() => {
                let signal = connection.signal();
                raw::emitter(signal).and_then(|it| handle::ending_with(signal, it))
            }
            _ => None,
        };
        let label = record.signal.borrow().as_ref().map(engine::signal_label);
        this.suspend_on(label.unwrap_or(ports::SHARED), end_of.as_ref());
        Poll::Pending
    }
}

/// A Tween that is killed stays alive and tells nobody. So it is looked at as each frame begins, for
/// as long as the coroutine has not taken more than these steps.
fn watch_tween(weak: Weak<Record>, steps: u32, tween: TweenId) {
    frame::at(Moment::NextFrame, move || {
        let Some(record) = weak.upgrade().filter(|it| it.steps.get() == steps) else {
            return;
        };
        match record.running() {
            Some(_) if tween.is_valid() => watch_tween(weak, steps, tween),
            Some(coroutine) => coroutine.wake(),
            None => {}
        }
    });
}

impl Hear for Record {
    fn hear(self: Rc<Self>, event: Event) {
        let Some(coroutine) = self.running() else {
            return;
        };
        let Event::Fired(emission) = event else {
            // This is inside the engine's destructors. If they are an owner's, the owner's free has
            // to stop the coroutine first.
            self.is_lost.set(true);
            let stop = move || lost::stop(&coroutine, &self, Loss::Connection);
            return frame::at(Moment::Deferred, stop);
        };
        // The return of a nested call is an emission too.
        if !self.is_listening.take() {
            return;
        }
        self.tie.take();
        self.emission.set(Some(emission));
        let before = self.steps.get();
        owner::resume(&coroutine, |_| {});
        if coroutine.is_done() {
            drop(self);
            coroutine.recycle();
        } else if self.steps.get() == before {
            self.watch.set(watch(&self, self.awaiter.get(), false));
        }
    }
}
