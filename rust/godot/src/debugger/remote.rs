//! The game's end of the connection to the editor's tab.

use std::rc::Rc;

use godot::classes::{EngineDebugger, Os};
use godot::prelude::*;

use super::STATE;
use super::inspector::Inspector;
use super::protocol::{Command, Link, Query};
use super::wire::{self, Wire};
use crate::engine::frame::{self, Moment};
use crate::raw;

fn inspector() -> Option<Rc<Inspector>> {
    STATE.if_open()?.remote.borrow().clone()
}

pub fn connect() {
    let mut debugger = EngineDebugger::singleton();
    if !debugger.is_active() {
        return;
    }
    debugger.register_message_capture(wire::CAPTURE, &raw::hook(receive));
    let inspector = Rc::new(Inspector::new(None));
    STATE.get().remote.replace(Some(inspector.clone()));
    if Os::singleton().has_environment(wire::PROFILE_VARIABLE) {
        inspector.profile(true);
    }
}

pub fn disconnect() {
    if STATE.get().remote.take().is_some() {
        EngineDebugger::singleton().unregister_message_capture(wire::CAPTURE);
    }
}

pub fn is_connected() -> bool {
    inspector().is_some()
}

pub fn follow(link: &Link) {
    if is_connected() {
        EngineDebugger::singleton().send_message(wire::LINK, &link.to_message());
    }
}

/// The engine calls this between frames, at a breakpoint, or between any two lines of a script.
fn receive(args: &[&Variant]) -> Option<Variant> {
    let data = args.get(1).and_then(|data| data.try_to().ok());
    let Some(query) = data.as_ref().and_then(Query::from_message) else {
        return Some(false.to_variant());
    };
    if query.command == Command::None {
        answer(&query);
    } else {
        // Cleanups must not run in the middle of some other function.
        frame::at(Moment::Deferred, move || answer(&query));
    }
    Some(true.to_variant())
}

fn answer(query: &Query) {
    if let Some(inspector) = inspector() {
        let snapshot = inspector.answer(query).to_message();
        EngineDebugger::singleton().send_message(wire::SNAPSHOT, &snapshot);
    }
}
