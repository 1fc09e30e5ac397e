//! Handles for calls that no runner can serve.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use godot_coroutines_core::embed::{ClassNames, Host};
use godot_coroutines_core::{Builder, Coroutine, Scheduler};

use super::STATE;
use crate::engine::report;
use crate::engine::table::HANDLE;
use crate::raw::{self, Exposed};

/// A coroutine that stands for a refused start has this name.
pub const NAME: &str = "<not started>";

/// Another thread cannot make a handle, so each method that returns one has a failed one ready.
/// They are listed by their messages.
fn prepared() -> MutexGuard<'static, Vec<(String, InstanceId)>> {
    static PREPARED: Mutex<Vec<(String, InstanceId)>> = Mutex::new(Vec::new());
    PREPARED.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Nowhere;

impl Host for Nowhere {
    fn names(&self) -> ClassNames {
        super::CLASS_NAMES
    }
}

/// Gives a builder whose scheduler is gone, so that its coroutine is stopped before its first step.
pub fn without_runner() -> Builder {
    Scheduler::with_host(Box::new(Nowhere)).build()
}

/// Gives a coroutine that has failed with this message, which is not logged.
pub fn failed(message: String) -> Coroutine {
    let scheduler = Scheduler::with_host(Box::new(Nowhere));
    let coroutine = scheduler.build().name(NAME).create(async {}).untyped();
    coroutine.fail(message, true);
    coroutine
}

pub fn prepare<T: Exposed>() {
    for method in raw::methods_of::<T>().filter(|method| method.returns == HANDLE) {
        let message = report::off_thread_message(method.class, method.name);
        let handle = super::of(&failed(message.clone()));
        prepared().push((message, handle.instance_id()));
        STATE.get().refusals.borrow_mut().push(handle.to_variant());
    }
}

/// Gives the prepared handle that has failed with this message. Any thread may ask.
pub fn prepared_for(message: &str) -> Option<Variant> {
    raw::object(prepared().iter().find(|it| it.0 == message)?.1)
}

pub(super) fn withdraw() {
    prepared().clear();
    STATE.get().refusals.take();
}
