//! The suspended calls of a script's coroutine. Only debug builds keep those of GDScript, since only
//! debug builds have names and lines to read.

use std::cell::{OnceCell, RefCell};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;

use crate::engine::report;
use crate::raw::FunctionState;

#[derive(Default)]
pub struct Stack(OnceCell<Box<Calls>>);

#[derive(Default)]
struct Calls {
    /// The outermost state comes first. Nothing is read from a state until someone asks.
    states: RefCell<Vec<InstanceId>>,
    at_failure: OnceCell<Vec<StackFrame>>,
}

impl Stack {
    /// Notes that the call below `depth` others has suspended as `state`, or with `None` is running.
    #[inline]
    pub fn set(&self, depth: usize, state: Option<InstanceId>) {
        if report::is_debug_build() {
            let mut states = self.0.get_or_init(Box::default).states.borrow_mut();
            states.truncate(depth);
            states.extend(state);
        }
    }

    /// Keeps the frames of a coroutine that has failed.
    pub fn keep(&self, frames: Vec<StackFrame>) {
        self.0
            .get_or_init(Box::default)
            .at_failure
            .get_or_init(|| frames);
    }

    pub(super) fn at_failure(&self) -> Option<Vec<StackFrame>> {
        self.0.get()?.at_failure.get().cloned()
    }

    /// The innermost state comes first.
    pub fn states(&self) -> impl Iterator<Item = FunctionState> {
        let states = self.0.get().map(|it| it.states.borrow().clone());
        states
            .into_iter()
            .flatten()
            .rev()
            .filter_map(FunctionState::of)
    }
}
