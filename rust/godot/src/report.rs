//! Errors and warnings. They go to the `log` crate's logger if there is one, and else to Godot.

use godot::classes::{Engine, Os};
use godot::prelude::*;

use crate::local::local;
use crate::raw;

local!(IS_DEBUG: bool = Os::singleton().is_debug_build());

/// Whether the engine, not this library, is a debug build.
#[inline]
pub fn is_debug_build() -> bool {
    IS_DEBUG.with(|debug| *debug)
}

/// Works on any thread.
pub fn error(message: &str) {
    if log::log_enabled!(log::Level::Error) {
        log::error!("{message}");
    } else {
        raw::print_error(message);
    }
}

pub fn warn_in_debug(message: &str) {
    if !is_debug_build() {
    } else if log::log_enabled!(log::Level::Warn) {
        log::warn!("{message}");
    } else {
        godot_warn!("{message}");
    }
}

/// For engine calls that can only be tried, and that complain when they fail.
pub fn quietly<R>(attempt: impl FnOnce() -> R) -> R {
    let mut engine = Engine::singleton();
    let printing = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let result = attempt();
    engine.set_print_error_messages(printing);
    result
}

pub fn off_thread_message(class: &str, method: &str) -> String {
    format!("{class}.{method}: it was called from another thread; use call_deferred")
}
