//! The suspended calls of a driven function. Only debug builds keep them, since only those have
//! names and lines to read.

use std::cell::{OnceCell, RefCell};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;

use crate::engine::report;
use crate::raw::{Fate, FunctionState};

#[derive(Default)]
pub struct Stack {
    /// Outermost first. Nothing is read from them until someone asks.
    states: RefCell<Vec<InstanceId>>,
    at_failure: OnceCell<Box<[StackFrame]>>,
}

impl Stack {
    /// The call below `depth` others has suspended as `state`, or with `None` is running.
    #[inline]
    pub fn set(&self, depth: usize, state: Option<InstanceId>) {
        if report::is_debug_build() {
            let mut states = self.states.borrow_mut();
            states.truncate(depth);
            states.extend(state);
        }
    }

    /// Comes before the calls are dropped.
    #[inline]
    pub fn end(&self, failed: bool) {
        if failed {
            self.at_failure.get_or_init(|| self.frames().into());
        }
        self.states.take();
    }

    /// Innermost first.
    pub fn frames(&self) -> Vec<StackFrame> {
        let suspended = || self.states().filter_map(|it| it.place()).collect();
        self.at_failure
            .get()
            .map_or_else(suspended, |it| it.to_vec())
    }

    pub fn innermost(&self) -> Option<StackFrame> {
        FunctionState::of(*self.states.borrow().last()?)?.place()
    }

    /// The innermost call that the engine has given up on.
    pub fn lost_call(&self) -> Option<(StackFrame, Fate)> {
        self.states()
            .find_map(|state| state.place().zip(state.fate()))
    }

    fn states(&self) -> impl Iterator<Item = FunctionState> {
        let states = self.states.borrow().clone();
        states.into_iter().rev().filter_map(FunctionState::of)
    }
}
