//! Callables that are called whole: cleanups, predicates, and work for other threads.

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};

use super::function_state::State;
use super::{errors, start};
use crate::raw::{self, Portable};
use crate::{report, wait};

/// A Callable, with what keeps it callable.
struct Callback {
    callable: Variant,
    object: Option<InstanceId>,
    _keep_alive: Option<Variant>,
}

impl Callback {
    fn new(value: &Variant) -> Result<Self, String> {
        let object = start::check_callable(value)?.object_id();
        errors::install();
        Ok(Self {
            callable: raw::copy(value),
            object,
            _keep_alive: start::keep_alive(object),
        })
    }

    fn call(&self) -> Result<Variant, String> {
        start::call(&self.callable, self.object)
    }
}

/// Adds a cleanup to the current coroutine.
pub fn on_exit(callable: &Variant) -> Result<(), String> {
    if godot_coroutines_core::current().is_none() {
        return Err(
            "no coroutine is running; call it from a function that a runner started".into(),
        );
    }
    let cleanup = Callback::new(callable)?;
    godot_coroutines_core::on_exit(move || {
        // If its object has gone in the meantime, there is nothing left to clean up.
        if start::check_callable(&cleanup.callable).is_ok()
            && let Err(cause) = cleanup.call()
        {
            report::error(&format!("CoroutineRunner.on_exit: {cause}"));
        }
    });
    Ok(())
}

pub struct Predicate {
    origin: &'static str,
    callback: Option<Callback>,
}

impl Predicate {
    pub fn new(origin: &'static str, callable: &Variant) -> Result<Self, String> {
        Ok(Self {
            origin,
            callback: Some(Callback::new(callable)?),
        })
    }

    /// `None` if it cannot answer. It has then failed the coroutine, and is never called again.
    pub fn ask(&mut self) -> Option<bool> {
        let callback = self.callback.as_ref()?;
        let mark = errors::mark();
        let cause = match callback.call().map(State::from_call) {
            Ok(Err(answer)) => match mark.aborting_error() {
                Some(error) => error,
                None => return Some(answer.booleanize()),
            },
            Ok(Ok(_)) => format!("{}: a predicate must not await", self.origin),
            Err(cause) => format!("{}: {cause}", self.origin),
        };
        self.callback = None;
        embed::polling().fail(cause, false);
        None
    }
}

/// Runs a valid Callable on the `WorkerThreadPool`.
pub fn call_on_worker(callable: &Variant) -> impl Future<Output = Variant> + use<> {
    let object = raw::as_callable(callable).and_then(Callable::object_id);
    let keep_alive = start::keep_alive(object).map(Portable::new);
    let callable = Portable::new(raw::copy(callable));
    async move {
        let result = wait::thread(move || (callable.call(), keep_alive)).await.0;
        let cause = match result.map(|value| State::from_call(value.into_inner())) {
            Ok(Err(value)) => return value,
            Ok(Ok(_)) => "a function on another thread must not await".to_owned(),
            Err(cause) => cause,
        };
        wait::fail(format!("CoroutineRunner.wait_thread: {cause}")).await
    }
}
