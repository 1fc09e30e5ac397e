//! The last moment at which a plain function can be found.
//!
//! Before Godot 4.7, the engine leaks the locals of a freed object's functions, with the waits and
//! guards among them, unless someone holds those functions' states. We find the functions among the
//! next deferred calls, but a `free()` can come sooner. A node leaves the tree first, so we look then too.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use super::{STATE, ports};
use crate::engine;
use crate::engine::frame::{self, Moment};
use crate::raw::{self, Connection, Event, FunctionState, Hears};

/// We listen to removals only while there is something to lose.
pub(super) type Removals = RefCell<Option<Connection>>;

/// Has ports and permits looked at before the next node is freed.
pub fn look_before_a_free() {
    let removals = &STATE.get().removals;
    if removals.borrow().is_none()
        && engine::phase().has_frames()
        && let Some(tree) = engine::tree()
    {
        let removed = Signal::from_object_signal(&tree, "node_removed");
        let connection = Connection::new(removed, None, Hears::Lasting, Some(Rc::new(look)));
        removals.replace(Some(connection));
    }
}

fn look(event: Event) {
    let (Event::Fired(node), Some(state)) = (event, STATE.if_open()) else {
        return;
    };
    ports::watch_new_awaiters();
    if state.permits.is_empty() && !state.ports.has_kept() {
        return drop(state.removals.take());
    }
    let mut functions = FunctionState::of_objects(raw::object_id(&node.into_value()).as_slice());
    functions.retain(|it| !it.is_captured());
    if !functions.is_empty() {
        frame::at(Moment::NextFrame, move || drop(functions));
    }
}
