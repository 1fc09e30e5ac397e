//! The warning about coroutines whose script has been reloaded. Only debug builds reload scripts.

use std::collections::HashMap;

use godot_coroutines_core::{Coroutine, StackFrame, StopReason, embed};

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::engine::report;

/// A coroutine that a reload has stopped.
pub(super) struct Reloaded {
    /// This is the coroutine's outermost ancestor, or the coroutine itself.
    root: Coroutine,
    name: String,
    /// The script of this call was reloaded.
    call: StackFrame,
    stack: Vec<StackFrame>,
    cure: &'static str,
}

/// The caller stops the coroutine just after this call.
pub fn note_reload(coroutine: &Coroutine, call: StackFrame, cure: &'static str) {
    let line = std::iter::successors(Some(coroutine.clone()), Coroutine::parent);
    let stopped = Reloaded {
        root: line.last().expect("the line begins with the coroutine"),
        name: coroutine.name().to_string(),
        call,
        stack: coroutine.stack(),
        cure,
    };
    let reloaded = &STATE.get().reloaded;
    if reloaded.borrow().is_empty() {
        // The reload has queued the other stops already, so the warning comes after them.
        frame::at(Moment::Deferred, warn);
    }
    reloaded.borrow_mut().push(stopped);
}

/// Gives one warning for each script.
fn warn() {
    let mut reloaded = STATE.get().reloaded.take();
    // A parent that was started again starts its children again.
    reloaded.retain(|it| it.root.stop_reason() != Some(StopReason::Replaced));
    reloaded.sort_by_key(|it| it.root.start_order());
    let mut counts = HashMap::<&str, usize>::new();
    for stopped in &reloaded {
        *counts.entry(&stopped.call.source).or_default() += 1;
    }
    for stopped in &reloaded {
        let others = match counts.remove(stopped.call.source.as_str()) {
            None => continue,
            Some(1) => String::new(),
            Some(2) => " That has stopped 1 other coroutine too.".to_owned(),
            Some(count) => format!(" That has stopped {} other coroutines too.", count - 1),
        };
        let message = format!(
            "Coroutine \"{}\" stopped: its await can never resume, because the script of {} was \
             reloaded.{others} {}",
            stopped.name, stopped.call.function, stopped.cure
        );
        let message = embed::with_stack(message, &stopped.stack);
        report::warn_at(Some(&stopped.call), &message);
    }
}
