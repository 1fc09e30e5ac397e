//! Callables that are called whole: cleanups, predicates, and work for other threads.

use std::cell::Cell;

use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait;

use super::ports;
use crate::engine::{self, report};
use crate::handle::CoroutineGuard;
use crate::raw::{self, Callee};
use crate::vm::{self, Suspended, errors};
use crate::waits::signal::SignalWait;
use crate::warnings::{Function, mistakes};
use crate::{owner, waits};

/// A Callable, with what keeps it callable.
pub(super) struct Callback {
    callee: Callee,
    _keep_alive: Option<Variant>,
    /// In a debug build, this is who passed a predicate, until that has been warned of.
    maker: Cell<Option<Box<Function>>>,
}

impl Callback {
    pub fn new(value: &Variant) -> Result<Self, String> {
        vm::prepare()?;
        Callee::new(value).map(|callee| Self {
            _keep_alive: callee.keep_alive(),
            callee,
            maker: Cell::new(None),
        })
    }

    pub fn predicate(value: &Variant) -> Result<Self, String> {
        let callback = Self::new(value)?;
        let maker = report::is_debug_build().then(Function::caller).flatten();
        callback.maker.set(maker.map(Box::new));
        Ok(callback)
    }

    /// Gives the Callable's answer as a predicate, or the message to fail a coroutine with.
    pub fn ask(&self, origin: &str, args: &[&Variant]) -> Result<bool, String> {
        let mark = errors::mark();
        match self.callee.call(args).map(Suspended::from_call) {
            Ok(Err(answer)) => {
                mark.aborting_error().map_or(Ok(()), Err)?;
                if raw::type_of(&answer) == VariantType::NIL
                    && let Some(maker) = self.maker.take()
                {
                    mistakes::null_answer(&maker, origin);
                }
                Ok(answer.booleanize())
            }
            Ok(Ok(_)) => Err(format!("{origin}: a predicate must not await")),
            Err(cause) => Err(format!("{origin}: {cause}")),
        }
    }

    fn clean_up(&self, origin: &str) {
        // If the Callable's object or script has gone in the meantime, there is nothing left to clean up.
        if engine::is_open()
            && self.callee.verify().is_ok()
            && let Err(cause) = self.callee.call(&[])
        {
            report::error(&format!("CoroutineRunner.{origin}: {cause}"));
        }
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
    godot_coroutines_core::on_exit(move || cleanup.clean_up("on_exit"));
    Ok(())
}

pub fn on_scope_exit(callable: &Variant) -> Result<CoroutineGuard, String> {
    let cleanup = Callback::new(callable)?;
    Ok(CoroutineGuard::new(move || {
        cleanup.clean_up("on_scope_exit")
    }))
}

pub struct Predicate {
    origin: &'static str,
    callback: Option<Callback>,
}

impl Predicate {
    pub fn new(origin: &'static str, callable: &Variant) -> Result<Self, String> {
        Ok(Self {
            origin,
            callback: Some(Callback::predicate(callable)?),
        })
    }

    /// Gives `None` if the predicate cannot answer. It has then failed the coroutine, and is not asked again.
    pub fn ask(&mut self) -> Option<bool> {
        let cause = match self.callback.as_ref()?.ask(self.origin, &[]) {
            Ok(answer) => return Some(answer),
            Err(cause) => cause,
        };
        self.callback = None;
        embed::polling().fail(cause, false);
        None
    }
}

/// Waits for the first emission that a script's `filter` accepts. It gives `None` if the emitter is freed.
pub fn filtered(
    signal: &Signal,
    filter: &Variant,
) -> Result<impl Future<Output = Option<Variant>> + use<>, String> {
    const ORIGIN: &str = "CoroutineRunner.wait_signal's filter";
    if ports::is_port(signal) {
        return Err("a wait has no emissions to filter".to_owned());
    }
    let filter = Callback::predicate(filter)?;
    let wait = SignalWait::filtered(signal, move |emission| {
        let arguments: Vec<_> = emission.as_slice().iter().collect();
        let accepted = filter.ask(ORIGIN, &arguments)?;
        Ok(accepted.then(|| emission.into_value()))
    })?;
    Ok(wait.before_first_poll(ports::run_awaited))
}

/// Runs a Callable on the `WorkerThreadPool`.
pub fn call_on_worker(
    value: &Variant,
    high_priority: bool,
) -> Result<impl Future<Output = Variant> + use<>, String> {
    let callback = Callback::new(value)?;
    Ok(async move {
        let callback = callback;
        let callee = &callback.callee;
        let is_node = |&id: &InstanceId| Gd::<Node>::try_from_instance_id(id).is_ok();
        let node = callee.object().filter(is_node);
        while node.is_some_and(|id| is_node(&id) && !owner::foresees_free(id)) {
            embed::poll_frame().await;
        }
        // The work may outlast the coroutine. The work's values come back, to be dropped on this thread.
        let result = match callee.to_work() {
            Ok(work) => {
                waits::thread::thread_of(node, high_priority, move || (work.call(), work))
                    .await
                    .0
            }
            Err(cause) => Err(cause),
        };
        let cause = match result.map(|value| Suspended::from_call(value.into_inner())) {
            Ok(Err(value)) => return value,
            Ok(Ok(_)) => "a function on another thread must not await".to_owned(),
            Err(cause) => cause,
        };
        wait::fail(format!("CoroutineRunner.wait_thread: {cause}")).await
    })
}
