//! What C# answers a step with.

use std::future::pending;

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};
use godot_coroutines_core::{StopReason, wait};

use crate::driver::ports::{self, Claim};
use crate::driver::{Wait, What, items};
use crate::engine::{self, report};
use crate::raw::{self, Value};
use crate::waits::signal::untyped_signal;

pub enum Reply {
    Wait(Wait),
    /// A nested call has returned, which is where a stop from inside takes hold.
    GoOn,
    Returned(Value),
    Failed(String),
}

impl Reply {
    /// | Value | Meaning |
    /// |---|---|
    /// | null | The next frame |
    /// | `true` | [`Self::GoOn`] |
    /// | Vector3i | A timed wait's kind, and the halves of its number. C# makes no garbage of this |
    /// | Signal | A port, or a signal to await plainly |
    /// | `[signal, words]` | A signal that C# emits when a Task or the like has ended |
    /// | `[value]` | It has returned |
    /// | Text | It has failed |
    #[inline]
    pub fn of(value: &Variant) -> Self {
        match raw::type_of(value) {
            VariantType::NIL => Self::Wait(Wait::next_frame()),
            VariantType::BOOL => Self::GoOn,
            VariantType::VECTOR3I => timed(value.to()),
            VariantType::SIGNAL => of_signal(value.to()),
            VariantType::ARRAY => match &items::elements(value)[..] {
                [result] => Self::Returned(Value::new(raw::copy(result))),
                [bell, words] => rung(&bell.to(), words.to_string()),
                _ => unknown(),
            },
            _ => Self::Failed(value.to_string()),
        }
    }
}

#[cold]
fn unknown() -> Reply {
    Reply::Failed("the addon's C# files are not of its library's version".to_owned())
}

fn timed(Vector3i { x: kind, y, z }: Vector3i) -> Reply {
    let bits = u64::from(z.cast_unsigned()) << 32 | u64::from(y.cast_unsigned());
    let number = f64::from_bits(bits);
    Reply::Wait(match kind {
        0 => Wait::sleep(wait::frames(number as u64)),
        1 => Wait::sleep(wait::physics_frames(number as u64)),
        2 => Wait::sleep(wait::end_of_frame()),
        3 => Wait::sleep(wait::seconds(number)),
        4 => Wait::sleep(wait::real_seconds(number)),
        5 => Wait::sleep(wait::interval(number)),
        6 => Wait::future(What::Core, wait::interval_catching_up(number)),
        _ => return unknown(),
    })
}

fn rung(bell: &Signal, words: String) -> Reply {
    let rung = untyped_signal(bell);
    let wait = async { drop(rung.await) };
    Reply::Wait(Wait::future(What::Named("a", words), wait))
}

fn of_signal(signal: Signal) -> Reply {
    match ports::claim(&signal) {
        Claim::Claimed(wait) => Reply::Wait(wait),
        Claim::Lapsed => Reply::Failed(format!("await: {}", ports::TOO_LATE)),
        Claim::NoPort | Claim::Shared(_) => Reply::Wait(plainly(signal)),
    }
}

/// As GDScript's `await`, it stops the coroutine if the signal can no longer come.
fn plainly(signal: Signal) -> Wait {
    let (emission, emitter) = (untyped_signal(&signal), raw::emitter(&signal));
    let as_tween = move || Gd::<Tween>::try_from_instance_id(emitter?).ok();
    let what = What::Signal(signal.clone().into());
    Wait::future(what, async move {
        // A Tween that is killed stays alive and tells nobody.
        let killed = async {
            while as_tween().is_some_and(|tween| tween.is_valid()) {
                embed::poll_frame().await;
            }
        };
        let cause = match as_tween().is_some() {
            false => emission.await.ok_or("the signal's object was freed"),
            true => match wait::race(emission, killed).await {
                wait::Either::First(Some(value)) => Ok(value),
                _ => Err("the Tween was killed, or had finished"),
            },
        };
        match cause {
            Ok(value) => return value,
            Err(cause) => stop(&signal, cause),
        }
        pending().await
    })
}

#[cold]
fn stop(signal: &Signal, cause: &str) {
    let this = embed::polling();
    if report::is_debug_build() && !this.is_ending() {
        let (name, what) = (this.name(), engine::describe_signal(signal));
        let message = format!(
            "Coroutine \"{name}\" stopped: its await can never resume, because {cause}. It waited \
             for {what}."
        );
        let stack = this.stack();
        report::warn_at(stack.first(), &embed::with_stack(message, &stack));
    }
    this.stop_because(StopReason::SourceFreed);
}
