//! The waits that need the engine, as plain futures.

pub mod action;
pub mod animation;
pub mod move_to;
pub mod resource;
pub mod shake;
pub mod signal;
pub mod thread;
pub mod tween;

use std::cell::RefCell;
use std::rc::Rc;

use crate::raw::layer;

/// The engine keeps a load or a task until it has been fetched, even if nobody wants it.
#[derive(Default)]
struct State {
    actions: action::Actions,
    unfetched: RefCell<Vec<resource::Unfetched>>,
    abandoned: RefCell<Vec<Rc<thread::Task>>>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    STATE.close();
}

/// Once a frame: lets the engine release the loads and tasks whose waits are over.
pub fn reap_abandoned() {
    resource::reap(false);
    thread::reap(false);
}

/// No worker may still be in our code when the library is unloaded.
pub fn finish_abandoned() {
    resource::reap(true);
    thread::reap(true);
}
