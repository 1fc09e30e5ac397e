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
    /// The outermost state comes first. Each has its object, which a lost state no longer tells.
    states: RefCell<Vec<(InstanceId, Option<InstanceId>)>>,
    at_failure: OnceCell<Vec<StackFrame>>,
}

impl Stack {
    /// Notes that the call below `depth` others has suspended as `state`, or with `None` is running.
    #[inline]
    pub fn set(&self, depth: usize, state: Option<InstanceId>) {
        if report::is_debug_build() {
            let mut states = self.0.get_or_init(Box::default).states.borrow_mut();
            states.truncate(depth);
            states.extend(state.map(|id| (id, FunctionState::of(id).and_then(|it| it.object()))));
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

    /// Lists the states with their objects, the innermost first.
    pub fn calls(&self) -> impl Iterator<Item = (FunctionState, Option<InstanceId>)> {
        let states = self.0.get().map(|it| it.states.borrow().clone());
        let states = states.into_iter().flatten().rev();
        states.filter_map(|(id, object)| Some((FunctionState::of(id)?, object)))
    }
}
