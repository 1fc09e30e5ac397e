//! Tells whether a script error aborted the function that we called. Only debug builds report any.
//!
//! An aborted function returns a default value like any other. But its error is the last of the
//! call, and has exactly one frame more than our caller has; names would mislead under recursion.

use std::cell::{Cell, RefCell};

use godot::classes::{Engine, Logger, Os, ProjectSettings};
use godot::prelude::*;

use super::STATE;
use crate::engine::report;
use crate::raw;

#[derive(Default)]
pub(super) struct Errors {
    count: Cell<u64>,
    /// The latest error is here with the depth of its call stack.
    last: RefCell<(i32, String)>,
    logger: Cell<Option<Gd<Logger>>>,
}

fn record(args: &[&Variant]) -> Option<Variant> {
    if let ([depth, message], Some(state)) = (args, STATE.if_open()) {
        let last = (depth.try_to().unwrap_or(0), message.to_string());
        state.errors.count.update(|count| count + 1);
        state.errors.last.replace(last);
    }
    None
}

pub(super) fn install() {
    let instance =
        report::is_debug_build().then(|| super::instantiate(include_str!("error_logger.gd")));
    if let Some(mut logger) = instance
        .flatten()
        .and_then(|it| it.try_to::<Gd<Logger>>().ok())
    {
        logger.set("sink", &raw::hook(record).to_variant());
        Os::singleton().add_logger(&logger);
        STATE.get().errors.logger.set(Some(logger));
    }
}

/// The logger is a script, and has to go before the language does.
pub fn uninstall() {
    if let Some(logger) = STATE.get().errors.logger.take() {
        Os::singleton().remove_logger(&logger);
    }
}

/// A mark is taken before a call, to tell the errors of that call from earlier ones.
#[derive(Clone, Copy)]
pub struct Mark(u64);

#[inline]
pub fn mark() -> Mark {
    Mark(STATE.get().errors.count.get())
}

impl Mark {
    /// Gives the error that has made the function return, with file and line.
    #[inline]
    pub fn aborting_error(self) -> Option<String> {
        let errors = &STATE.get().errors;
        if errors.count.get() == self.0 {
            return None;
        }
        let traces = Engine::singleton().capture_script_backtraces();
        let own: i32 = traces
            .iter_shared()
            .map(|trace| trace.get_frame_count())
            .sum();
        let (depth, message) = errors.last.borrow().clone();
        (depth == own + 1).then_some(message)
    }
}

/// Gives the script line that is calling us, where the engine keeps a call stack.
pub fn call_site() -> Option<String> {
    let traces = Engine::singleton().capture_script_backtraces();
    let trace = traces.iter_shared().find(|trace| !trace.is_empty())?;
    // C# comes to us through the engine's bindings, which have no files, and the addon's own.
    (0..trace.get_frame_count()).find_map(|frame| {
        let given = trace.get_frame_file(frame);
        let file = ProjectSettings::singleton().localize_path(&given);
        let is_games = !given.is_empty() && !file.contains("/coroutines/csharp/");
        is_games.then(|| format!("{file}:{}", trace.get_frame_line(frame)))
    })
}

/// Puts the [`call_site`] after a message.
pub fn with_call_site(message: String) -> String {
    match call_site() {
        Some(place) => format!("{message} ({place})"),
        None => message,
    }
}
