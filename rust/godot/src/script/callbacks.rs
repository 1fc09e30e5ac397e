//! Callables that are called whole: cleanups, predicates, and work for other threads.

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};

use super::function_state::State;
use super::{Callee, check_callable, errors};
use crate::raw::{self, Portable};
use crate::{report, wait};

/// A Callable, with what keeps it callable.
struct Callback {
    callee: Callee,
    _keep_alive: Option<Variant>,
}

impl Callback {
    fn new(value: &Variant) -> Result<Self, String> {
        Callee::new(value).map(|callee| Self {
            _keep_alive: callee.keep_alive(),
            callee,
        })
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
        let Callback {
            callee,
            _keep_alive,
        } = &cleanup;
        // If its object has gone in the meantime, there is nothing left to clean up.
        if check_callable(&callee.value).is_ok()
            && let Err(cause) = callee.call()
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
        let cause = match callback.callee.call().map(State::from_call) {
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

/// Runs a Callable on the `WorkerThreadPool`.
pub fn call_on_worker(value: &Variant) -> Result<impl Future<Output = Variant> + use<>, String> {
    let callee = Callee::new(value)?;
    // The work may outlast the coroutine, and takes along all that it needs.
    let kept = [callee.keep_alive(), callee.script.clone()].map(|kept| kept.map(Portable::new));
    let work = (Portable::new(raw::copy(value)), kept);
    Ok(async move {
        let result = wait::thread(move || (work.0.call(), work)).await.0;
        let cause = match result.map(|value| State::from_call(value.into_inner())) {
            Ok(Err(value)) => return value,
            Ok(Ok(_)) => "a function on another thread must not await".to_owned(),
            Err(cause) => cause,
        };
        wait::fail(format!("CoroutineRunner.wait_thread: {cause}")).await
    })
}
