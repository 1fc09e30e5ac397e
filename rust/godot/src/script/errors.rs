//! Tells whether a script error aborted the function that we called. Only debug builds report any.
//!
//! An aborted function returns a default value like any other. But its error is the last of the
//! call, and has exactly one frame more than our caller has; names would mislead under recursion.

use std::cell::Cell;

use godot::classes::{Engine, Logger, Os};
use godot::prelude::*;

use super::function_state;
use crate::local::local;
use crate::{frame, raw, report};

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
}

local!(LAST: (i32, String) = Default::default());

local!(LOGGER: Option<Gd<Logger>> = {
    let wanted = report::is_debug_build() && !frame::is_closed();
    let instance = wanted.then(|| function_state::instantiate(include_str!("error_logger.gd")));
    instance.flatten().and_then(|instance| instance.try_to::<Gd<Logger>>().ok()).inspect(|logger| {
        logger.clone().set("sink", &raw::hook(record).to_variant());
        Os::singleton().add_logger(logger);
    })
});

fn record(args: &[&Variant]) {
    if let [depth, message] = args {
        COUNT.set(COUNT.get() + 1);
        LAST.with(|last| *last = (depth.try_to().unwrap_or(0), message.to_string()));
    }
}

#[inline]
pub fn install() {
    LOGGER.with(|_| ());
}

pub fn uninstall() {
    LOGGER
        .take()
        .flatten()
        .iter()
        .for_each(|logger| Os::singleton().remove_logger(logger));
}

/// Taken before a call.
#[derive(Clone, Copy)]
pub struct Mark(u64);

#[inline]
pub fn mark() -> Mark {
    Mark(COUNT.get())
}

impl Mark {
    /// After the function has returned: the error that made it, with file and line.
    #[inline]
    pub fn aborting_error(self) -> Option<String> {
        if COUNT.get() == self.0 {
            return None;
        }
        let traces = Engine::singleton().capture_script_backtraces();
        let own: i32 = traces
            .iter_shared()
            .map(|trace| trace.get_frame_count())
            .sum();
        LAST.with(|(depth, message)| (*depth == own + 1).then(|| message.clone()))
    }
}

/// The script line that is calling us, where the engine keeps a call stack.
pub fn call_site() -> Option<String> {
    let traces = Engine::singleton().capture_script_backtraces();
    let trace = traces.iter_shared().find(|trace| !trace.is_empty())?;
    Some(format!(
        "{}:{}",
        trace.get_frame_file(0),
        trace.get_frame_line(0)
    ))
}
