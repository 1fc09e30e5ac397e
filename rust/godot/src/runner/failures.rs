//! The latest failures. They are kept as text, so that they keep nothing alive.

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, StackFrame};

use super::STATE;
use crate::owner;

const KEPT: usize = 50;

#[derive(Clone)]
pub struct Failure {
    pub runner: InstanceId,
    pub id: u64,
    pub name: String,
    pub owner: String,
    pub error: String,
    pub started_at: Option<String>,
    pub stack: Vec<StackFrame>,
}

pub(super) fn record(runner: InstanceId, coroutine: &Coroutine) {
    let failure = Failure {
        runner,
        id: coroutine.id(),
        name: coroutine.name().to_string(),
        owner: owner::name_of(coroutine),
        error: coroutine.error().unwrap_or_default(),
        started_at: coroutine.brief_info().started_at,
        stack: coroutine.stack(),
    };
    let state = STATE.get();
    let mut failures = state.failures.borrow_mut();
    failures.truncate(KEPT - 1);
    failures.push_front(failure);
}

/// The latest failure comes first.
pub fn recent() -> Vec<Failure> {
    STATE.get().failures.borrow().iter().cloned().collect()
}

pub fn clear(of_runner: impl Fn(InstanceId) -> bool) {
    STATE
        .get()
        .failures
        .borrow_mut()
        .retain(|it| !of_runner(it.runner));
}
