//! The suspended calls of a driven function. Only debug builds keep them, since only those have
//! names and lines to read.

use std::cell::{OnceCell, RefCell};

use godot::prelude::*;
use godot_coroutines_core::StackFrame;

use crate::engine::report;
use crate::raw::{Fate, FunctionState};

#[derive(Default)]
pub struct Stack(OnceCell<Box<Calls>>);

#[derive(Default)]
struct Calls {
    /// Outermost first. Nothing is read from them until someone asks.
    states: RefCell<Vec<InstanceId>>,
    at_failure: OnceCell<Vec<StackFrame>>,
}

impl Stack {
    /// The call below `depth` others has suspended as `state`, or with `None` is running.
    #[inline]
    pub fn set(&self, depth: usize, state: Option<InstanceId>) {
        if report::is_debug_build() {
            let mut states = self.0.get_or_init(Box::default).states.borrow_mut();
            states.truncate(depth);
            states.extend(state);
        }
    }

    /// Comes before the calls are dropped.
    #[inline]
    pub fn end(&self, failed: bool) {
        let Some(calls) = self.0.get() else { return };
        if failed {
            calls.at_failure.get_or_init(|| self.frames());
        }
        calls.states.take();
    }

    /// Innermost first.
    pub fn frames(&self) -> Vec<StackFrame> {
        let at_failure = self.0.get().and_then(|it| it.at_failure.get().cloned());
        at_failure.unwrap_or_else(|| self.states().filter_map(|it| it.place()).collect())
    }

    pub fn innermost(&self) -> Option<StackFrame> {
        FunctionState::of(*self.0.get()?.states.borrow().last()?)?.place()
    }

    /// The innermost call that the engine has given up on.
    pub fn lost_call(&self) -> Option<(StackFrame, Fate)> {
        self.states()
            .find_map(|state| state.place().zip(state.fate()))
    }

    fn states(&self) -> impl Iterator<Item = FunctionState> {
        let states = self.0.get().map(|it| it.states.borrow().clone());
        states
            .into_iter()
            .flatten()
            .rev()
            .filter_map(FunctionState::of)
    }
}
