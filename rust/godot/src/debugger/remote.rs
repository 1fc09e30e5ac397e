//! The game's end of the connection to the editor's tab.

use std::rc::Rc;

use godot::classes::{EngineDebugger, Os};
use godot::prelude::*;

use super::inspector::Inspector;
use super::protocol::{Command, Query};
use super::{STATE, wire};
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
        inspector.run(Command::Profile(true));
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

pub fn open_script(file: &str, line: i32) {
    if is_connected() {
        EngineDebugger::singleton().send_message(wire::OPEN, &wire::write_open(file, line));
    }
}

pub fn select_object(id: u64) {
    if is_connected() {
        EngineDebugger::singleton().send_message(wire::SELECT, &wire::write_select(id));
    }
}

/// The engine calls this between frames, at a breakpoint, or between any two lines of a script.
fn receive(args: &[&Variant]) -> Option<Variant> {
    let fields = args.get(1).and_then(|fields| fields.try_to().ok());
    let Some((query, command)) = fields.as_ref().and_then(wire::read_ask) else {
        return Some(false.to_variant());
    };
    match command {
        None => answer(&query, None),
        // Cleanups must not run in the middle of some other function.
        Some(_) => frame::at(Moment::Deferred, move || answer(&query, command)),
    }
    Some(true.to_variant())
}

fn answer(query: &Query, command: Option<Command>) {
    if let Some(inspector) = inspector() {
        let snapshot = wire::write_snapshot(&inspector.answer(query, command));
        EngineDebugger::singleton().send_message(wire::SNAPSHOT, &snapshot);
    }
}
