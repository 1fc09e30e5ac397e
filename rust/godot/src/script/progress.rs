//! The part of a driven function's state that others look at or set, and what its links do to it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{CoroutineExt, FreezeHook};
use godot_coroutines_core::{Coroutine, StopReason};

use super::What;
use super::source::Source;
use super::wait::describe_signal;
use crate::handle::Record;
use crate::link::{Event, Link, Listener};
use crate::{frame, owner, report};

/// What every step touches comes first.
#[derive(Default)]
#[repr(C)]
pub struct Progress {
    /// From its first call until its driver is dropped.
    pub(super) coroutine: RefCell<Option<Coroutine>>,
    /// The signal of the latest plain await, which the next is likely to be for as well.
    pub(super) source: RefCell<Option<Rc<Source>>>,
    /// The state that a link's emission is to resume.
    pub(super) listening: Cell<Option<InstanceId>>,
    /// Calls and resumptions.
    pub(super) resumed: Cell<u32>,
    /// Some function of the chain can never be resumed.
    pub(super) lost: Cell<bool>,
    /// A connection that it shares with others has fired.
    pub(super) emitted: Cell<bool>,
    /// The start is still in progress, and can return an adopted coroutine in this one's place.
    pub(super) hands_over: Cell<bool>,
    /// The Callable has returned a wait or a coroutine, which is all that there is to run.
    pub(super) delegated: Cell<bool>,
    what: RefCell<What>,
    began: Cell<Option<f64>>,
    /// Guards the function while an emission waits to be delivered.
    pub(super) kept: Cell<Option<Box<Link>>>,
    pub(super) thaw: Cell<Option<FreezeHook>>,
}

impl Progress {
    /// The steps of a GDScript function, which leave out the polls that only look at its wait.
    pub fn steps(&self) -> Option<u32> {
        Some(self.resumed.get()).filter(|&steps| steps > 0 && !self.delegated.get())
    }

    /// Notes a new wait. The core takes each poll for a new one, so it cannot time those.
    #[inline]
    pub(super) fn begin_wait(&self, what: What, polled: bool) {
        self.what.replace(what);
        self.began
            .set(polled.then(|| self.coroutine().map_or(0.0, |this| this.elapsed())));
    }

    pub fn wait_began(&self) -> Option<f64> {
        self.began.get()
    }

    pub fn describe(&self) -> Option<String> {
        Some(match &*self.what.borrow() {
            What::Core => return None,
            What::Text(text) => (*text).to_owned(),
            What::Named(kind, name) => format!("{kind} {name}"),
            What::Signal(signal) => describe_signal(signal),
            What::PlainAwait => describe_signal(&self.source.borrow().as_ref()?.signal),
            What::Join(id) => format!("coroutine #{id}"),
        })
    }

    #[inline]
    pub(super) fn coroutine(&self) -> Option<Coroutine> {
        self.coroutine.borrow().clone()
    }
}

impl Listener for Record {
    fn hear(self: Rc<Self>, event: Event) {
        let progress = &self.progress;
        let Some(coroutine) = progress.coroutine() else {
            return;
        };
        if event == Event::Lost {
            // This is inside the engine's destructors. If they are an owner's, that stops it first.
            progress.lost.set(true);
            return frame::later(move || stop_for_lost_source(&coroutine));
        }
        let Some(state) = progress.listening.take() else {
            return;
        };
        let before = progress.resumed.get();
        owner::refresh_unverified(|| coroutine.owner());
        coroutine.resume_now();
        if coroutine.is_done() {
            drop(self);
            coroutine.recycle();
        } else if progress.resumed.get() == before {
            progress.kept.set(guard(&self, state, false).map(Box::new));
        }
    }
}

/// Has the link's emission resume a state.
#[inline]
pub fn resume_by(record: &Rc<Record>, state: InstanceId, link: Link) -> Link {
    record.progress.listening.set(Some(state));
    link.heard_by(record.clone())
}

/// Links to a state, to hear if its object is freed or its script reloaded.
///
/// A wait of one frame does without in release builds, where resuming a dead state is silent and
/// tells us just as soon.
#[inline]
pub fn guard(record: &Rc<Record>, state: InstanceId, one_frame: bool) -> Option<Link> {
    (!one_frame || report::is_debug_build()).then(|| Link::watch(state).heard_by(record.clone()))
}

#[cold]
pub fn stop_for_lost_source(coroutine: &Coroutine) {
    if coroutine.is_done() || coroutine.is_ending() {
        return;
    }
    report::warn_in_debug(&format!(
        "Coroutine \"{}\" stopped: its await can never resume. An object was freed, a tween \
         killed or a script reloaded, or another thread emitted the signal during the await.",
        coroutine.name()
    ));
    coroutine.stop_because(StopReason::SourceFreed);
}
