//! Stops a coroutine whose `await` can never resume, and says why.

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};
use godot_coroutines_core::{Coroutine, StopReason};

use super::progress::Progress;
use crate::engine::report;
use crate::handle::Function;
use crate::raw::{self, Fate};

/// What the driver has seen.
#[derive(Clone, Copy)]
pub enum Loss {
    /// The object of one of its functions is gone.
    Object,
    /// The function had no connection by the time that we came to take it over.
    Unconnected,
    /// One of its links has gone, or its Tween.
    Link,
}

#[cold]
pub fn stop(coroutine: &Coroutine, progress: &Progress, loss: Loss) {
    if coroutine.is_done() || coroutine.is_ending() {
        return;
    }
    if report::is_debug_build() {
        let (name, cause) = (coroutine.name(), cause(progress, loss));
        let mut message =
            format!("Coroutine \"{name}\" stopped: its await can never resume, because {cause}.");
        if let Some(what) = progress.describe_wait() {
            message += &format!(" It waited for {what}.");
        }
        report::warn(&embed::with_stack(message, &coroutine.stack()));
    }
    coroutine.stop_because(StopReason::SourceFreed);
}

fn cause(progress: &Progress, loss: Loss) -> String {
    let text = match (loss, progress.calls().lost_call()) {
        (Loss::Unconnected, Some(_)) | (_, Some((_, Fate::Resumed))) => {
            "another thread emitted the signal during the await; use wait_signal"
        }
        (Loss::Unconnected, None) => "the signal's object was freed as the await began",
        (_, Some((call, Fate::LostObject))) => {
            return format!(
                "the object of {} was freed, or has another script",
                call.function
            );
        }
        (_, Some((call, Fate::Reloaded))) => {
            return format!("the script of {} was reloaded", call.function);
        }
        (Loss::Object, None) => "the object of one of its functions was freed",
        (Loss::Link, None) => match progress.signal() {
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
