//! The warning about coroutines whose script has been reloaded. Only debug builds reload any.

use std::cell::RefCell;
use std::collections::HashMap;

use godot_coroutines_core::embed;
use godot_coroutines_core::{Coroutine, StackFrame, StopReason};

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::engine::report;

/// A coroutine that a reload has stopped, and that has not been warned of yet.
pub(super) struct Casualty {
    /// Its outermost ancestor, or itself.
    root: Coroutine,
    name: String,
    /// The call whose script was reloaded.
    call: StackFrame,
    stack: Vec<StackFrame>,
    cure: &'static str,
}

pub(super) type Casualties = RefCell<Vec<Casualty>>;

/// Comes just before the coroutine is stopped.
pub fn note(coroutine: &Coroutine, call: StackFrame, cure: &'static str) {
    let line = std::iter::successors(Some(coroutine.clone()), Coroutine::parent);
    let casualty = Casualty {
        root: line.last().expect("the line begins with it"),
        name: coroutine.name().to_string(),
        call,
        stack: coroutine.stack(),
        cure,
    };
    let casualties = &STATE.get().casualties;
    if casualties.borrow().is_empty() {
        // The reload has queued the other stops already, so this comes after them.
        frame::at(Moment::Deferred, warn);
    }
    casualties.borrow_mut().push(casualty);
}

/// Once for each script.
fn warn() {
    let mut casualties = STATE.get().casualties.take();
    // A parent that was started again starts its children again.
    casualties.retain(|it| it.root.stop_reason() != Some(StopReason::Replaced));
    casualties.sort_by_key(|it| it.root.start_order());
    let mut counts = HashMap::<&str, usize>::new();
    for casualty in &casualties {
        *counts.entry(&casualty.call.source).or_default() += 1;
    }
    for Casualty {
        name,
        call,
        stack,
        cure,
        ..
    } in &casualties
    {
        let others = match counts.remove(call.source.as_str()) {
            None => continue,
            Some(1) => String::new(),
            Some(2) => " That has stopped 1 other coroutine too.".to_owned(),
            Some(count) => format!(" That has stopped {} other coroutines too.", count - 1),
        };
        let message = format!(
            "Coroutine \"{name}\" stopped: its await can never resume, because the script of {} was \
             reloaded.{others} {cure}",
            call.function
        );
        report::warn_at(Some(call), &embed::with_stack(message, stack));
    }
}
