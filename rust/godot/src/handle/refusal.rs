//! Handles for calls that no runner can serve.

use std::sync::atomic::{AtomicI64, Ordering};

use godot::prelude::*;
use godot_coroutines_core::embed::Host;
use godot_coroutines_core::{Builder, Coroutine, Scheduler};

use super::STATE;
use crate::engine::report;

/// Of a coroutine that stands for a refused start.
pub const NAME: &str = "<not started>";

const RUNNER: &str = "CoroutineRunner";

/// The calls that return a handle. Another thread cannot make one, so each has one made for it.
static STARTS: [(&str, &str, AtomicI64); 9] = [
    (RUNNER, "start", AtomicI64::new(0)),
    (RUNNER, "create", AtomicI64::new(0)),
    (RUNNER, "replace", AtomicI64::new(0)),
    (RUNNER, "enqueue", AtomicI64::new(0)),
    (RUNNER, "start_if_idle", AtomicI64::new(0)),
    (RUNNER, "start_child", AtomicI64::new(0)),
    (RUNNER, "shake", AtomicI64::new(0)),
    ("CoroutineHandle", "start", AtomicI64::new(0)),
    ("CoroutineHandle", "restart", AtomicI64::new(0)),
];

struct Nowhere;

impl Host for Nowhere {
    fn report(&self, message: &str) {
        report::error(message);
    }

    fn class_names(&self) -> (&'static str, &'static str) {
        (RUNNER, "CoroutineHandle")
    }
}

/// A builder whose scheduler is gone, so that its coroutine is stopped before its first step.
pub fn without_runner() -> Builder {
    Scheduler::with_host(Box::new(Nowhere)).build()
}

/// A coroutine that has failed with this message, which is not logged.
pub fn failed(message: String) -> Coroutine {
    let scheduler = Scheduler::with_host(Box::new(Nowhere));
    let coroutine = scheduler.build().name(NAME).create(async {}).untyped();
    coroutine.fail(message, true);
    coroutine
}

pub fn prepare() {
    for (class, method, id) in &STARTS {
        let handle = super::of(&failed(report::off_thread_message(class, method)));
        id.store(handle.instance_id().to_i64(), Ordering::Release);
        STATE.get().refusals.borrow_mut().push(handle.to_variant());
    }
}

/// Logs a call from another thread, and gives the failed handle if it is one that starts.
pub fn refuse(class: &str, method: &str) -> Option<InstanceId> {
    report::error(&report::off_thread_message(class, method));
    let (.., id) = STARTS
        .iter()
        .find(|start| (start.0, start.1) == (class, method))?;
    InstanceId::try_from_i64(id.load(Ordering::Acquire))
}

pub(super) fn withdraw() {
    STARTS
        .iter()
        .for_each(|(.., id)| id.store(0, Ordering::Release));
    STATE.get().refusals.take();
}
