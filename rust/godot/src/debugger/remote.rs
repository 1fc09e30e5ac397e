//! The game's end of the connection to the editor's tab.

use std::rc::Rc;

use godot::classes::{EngineDebugger, Os};
use godot::prelude::*;

use super::inspector::Inspector;
use super::protocol::{Command, Query};
use super::wire;
use crate::local::local;
use crate::{frame, raw};

local!(
    /// Only made in a game that has a debugger.
    INSPECTOR: Rc<Inspector> = Rc::new(Inspector::new(None))
);

pub fn connect() {
    let mut debugger = EngineDebugger::singleton();
    if !debugger.is_active() {
        return;
    }
    debugger.register_message_capture(wire::CAPTURE, &raw::answering(receive));
    let inspector = INSPECTOR.with(|inspector| inspector.clone());
    if Os::singleton().has_environment(wire::PROFILE_VARIABLE) {
        inspector.run(Command::Profile(true));
    }
}

pub fn disconnect() {
    if INSPECTOR.take().is_some() {
        EngineDebugger::singleton().unregister_message_capture(wire::CAPTURE);
    }
}

pub fn is_connected() -> bool {
    INSPECTOR.if_made(|_| ()).is_some()
}

pub fn open_script(file: &str, line: i32) {
    if is_connected() {
        EngineDebugger::singleton().send_message(wire::OPEN, &wire::write_open(file, line));
    }
}

/// The engine calls this between frames, at a breakpoint, or between any two lines of a script.
fn receive(args: &[&Variant]) -> Variant {
    let fields = args.get(1).and_then(|fields| fields.try_to().ok());
    let Some((query, command)) = fields.as_ref().and_then(wire::read_ask) else {
        return false.to_variant();
    };
    match command {
        None => answer(&query, None),
        // Cleanups must not run in the middle of some other function.
        Some(_) => frame::later(move || answer(&query, command)),
    }
    true.to_variant()
}

fn answer(query: &Query, command: Option<Command>) {
    if let Some(inspector) = INSPECTOR.if_made(|inspector| inspector.clone()) {
        let snapshot = wire::write_snapshot(&inspector.answer(query, command));
        EngineDebugger::singleton().send_message(wire::SNAPSHOT, &snapshot);
    }
}
