//! Stops a coroutine whose `await` can never resume, and says why.

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::{Coroutine, StackFrame, StopReason};

use super::Start;
use crate::engine::{self, report};
use crate::handle::Record;
use crate::raw::{self, LossCause};
use crate::runner;

/// What the driver has seen.
#[derive(Clone, Copy)]
pub enum Loss {
    /// The object of one of the coroutine's functions is gone.
    Object,
    /// A function has freed the coroutine's object, and then come to an `await`.
    ObjectInStep,
    /// The function had no connection by the time that we came to take it over.
    Unconnected,
    /// One of the coroutine's connections has gone, or the Tween that it awaits has.
    Connection,
}

#[cold]
pub fn stop(coroutine: &Coroutine, record: &Record, loss: Loss) {
    if coroutine.is_done() || coroutine.is_ending() {
        return;
    }
    if let Some((call, LossCause::Reloaded)) = lost_call(record) {
        return restart_or_stop(coroutine, call);
    }
    if report::is_debug_build() {
        let (name, cause) = (coroutine.name(), cause(record, loss));
        let mut message =
            format!("Coroutine \"{name}\" stopped: its await can never resume, because {cause}.");
        let label = record.signal().as_ref().map(engine::signal_label);
        if let Some(label) = label.or_else(|| coroutine.given_label())
            && matches!(loss, Loss::Object | Loss::Connection)
        {
            message += &format!(" It waited for {label}.");
        }
        let stack = coroutine.stack();
        report::warn_at(stack.first(), &embed::with_stack(message, &stack));
    }
    coroutine.stop_because(StopReason::SourceFreed);
}

/// Finds the innermost call that the engine has given up on.
fn lost_call(record: &Record) -> Option<(StackFrame, LossCause)> {
    let mut calls = record.stack.calls();
    calls.find_map(|(state, object)| state.place().zip(state.loss_cause(object)))
}

/// Deals with a coroutine in which the script of `call` has been reloaded.
fn restart_or_stop(coroutine: &Coroutine, call: StackFrame) {
    let restarts = runner::of(coroutine).is_some_and(|it| it.restarts_on_reload.get());
    let callee = Record::of(coroutine).and_then(|it| it.callee.get().cloned());
    let cure = match callee.filter(|it| it.verify().is_ok()) {
        _ if !restarts => {
            "To start coroutines again with the new code, turn on the runner's restart_on_reload."
        }
        _ if coroutine.parent().is_some() => {
            "restart_on_reload leaves a child to its parent, which goes on without it."
        }
        None => "restart_on_reload could not start it again, because its function is gone.",
        Some(callee) => return drop(Start::after(coroutine).run_kept(Ok(callee))),
    };
    crate::warnings::note_reload(coroutine, call, cure);
    coroutine.stop_because(StopReason::SourceFreed);
}

fn cause(record: &Record, loss: Loss) -> String {
    let text = match (loss, lost_call(record)) {
        (Loss::Unconnected, Some(_)) | (_, Some((_, LossCause::Resumed))) => {
            "another thread emitted the signal during the await; use wait_signal"
        }
        (Loss::Unconnected, None) => "the signal's object was freed as the await began",
        (_, Some((call, LossCause::LostObject))) => {
            return format!(
                "the object of {} was freed, or has another script",
                call.function
            );
        }
        (Loss::Object | Loss::ObjectInStep, _) => "the object of one of its functions was freed",
        (Loss::Connection, _) => match record.signal() {
            Some(signal) => of_signal(&signal),
            None => "the call or wait that it shared with others was ended",
        },
    };
    text.to_owned()
}

fn of_signal(signal: &Signal) -> &'static str {
    let tween = |id| {
        Gd::<Tween>::try_from_instance_id(id)
            .ok()
            .filter(|it| !it.is_valid())
    };
    match raw::emitter(signal).map(tween) {
        None => "the signal's object was freed",
        Some(Some(tween)) if tween.get_loops_left() == 0 => {
            "the Tween had already finished; pass it to runner.drive as it starts, or use wait_tween"
        }
        Some(Some(_)) => "the Tween was killed",
        Some(None) => "it was disconnected from the signal",
    }
}
