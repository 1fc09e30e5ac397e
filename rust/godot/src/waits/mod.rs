//! The waits that need the engine, as plain futures.

pub mod action;
pub mod animation;
mod any_object;
pub mod audio;
pub mod fast_forward;
pub mod listen;
pub mod move_to;
pub mod resource;
pub mod shake;
pub mod signal;
pub mod sound;
pub mod sources;
pub mod thread;
pub mod tween;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use crate::engine::frame::FrameSignal;
use crate::raw::{TweenLayout, layer};

#[derive(Default)]
struct State {
    actions: action::Actions,
    /// The engine keeps a load or a task until it has been fetched, even if nobody wants it.
    unfetched: RefCell<Vec<resource::Unfetched>>,
    abandoned: RefCell<Vec<Rc<thread::Task>>>,
    ties: sources::Ties,
    skips: sources::skip::Skips,
    classes: sources::Classes,
    /// The layout is found when it is first needed.
    tween_layout: OnceCell<Option<TweenLayout>>,
    shakes: shake::Shakes,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    STATE.close();
}

/// This is called as each physics tick and each `_process` phase begins.
pub fn begin_frame(frame: FrameSignal) {
    action::read_all();
    if frame == FrameSignal::Process {
        // The engine can now release the loads and tasks whose waits are over.
        resource::reap(false);
        thread::reap(false);
    }
    STATE.get().ties.begin_frame(frame);
}

/// No worker may still be in our code when the library is unloaded.
pub fn finish_abandoned() {
    resource::reap(true);
    thread::reap(true);
}
