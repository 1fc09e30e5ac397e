//! What the links of a driven function do to it.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;

use super::lost::{self, Loss};
use crate::engine::{self, Event, Link, Listener, report};
use crate::handle::Record;
use crate::owner;

impl Listener for Record {
    fn hear(self: Rc<Self>, event: Event) {
        let progress = &self.progress;
        let Some(coroutine) = progress.coroutine() else {
            return;
        };
        if event == Event::Lost {
            // This is inside the engine's destructors. If they are an owner's, that stops it first.
            progress.lost.set(true);
            return engine::later(move || lost::stop(&coroutine, Loss::Link));
        }
        let Some(state) = progress.listening.take() else {
            return;
        };
        let before = progress.resumed.get();
        owner::refresh_unverified(&coroutine);
        coroutine.resume_now();
        if coroutine.is_done() {
            drop(self);
            coroutine.recycle();
        } else if progress.resumed.get() == before {
            progress.kept.set(guard(&self, state, false));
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
