//! The classes through which scripts use locks, promises and channels, and share them with Rust.

mod channel;
mod lock;
mod promise;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Severity};
use godot_coroutines_core::wait;

pub use self::channel::{CoroutineChannel, listen};
pub use self::lock::CoroutineLock;
pub use self::promise::CoroutinePromise;
use super::STATE;
use crate::engine::report;
use crate::engine::table::{self, plain};
use crate::handle::{CoroutineResult, SharedValue};
use crate::raw::{self, Native, NativeClass, Type};
use crate::script::{Outcome, Wait};

pub(super) struct Classes {
    locks: NativeClass<CoroutineLock>,
    promises: NativeClass<CoroutinePromise>,
    channels: NativeClass<CoroutineChannel>,
}

impl Classes {
    pub fn register() -> Self {
        embed::log_through(log);
        let classes = Self {
            locks: NativeClass::register(),
            promises: NativeClass::register(),
            channels: NativeClass::register(),
        };
        classes.locks.expose();
        classes.promises.expose();
        classes.channels.expose();
        classes
    }
}

fn log(severity: Severity, message: &str) {
    match severity {
        Severity::Error => report::error(message),
        Severity::Warning => report::warn(message),
        Severity::DebugWarning => report::warn_in_debug(message),
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for godot::obj::Gd<super::CoroutineLock> {}
    impl Sealed for godot::obj::Gd<super::CoroutinePromise> {}
    impl Sealed for godot::obj::Gd<super::CoroutineChannel> {}
}

/// Shares one lock, promise or channel between GDScript and Rust.
///
/// # Panics
/// Both functions belong on the main thread. What they share may then go to any.
pub trait SharedExt: sealed::Sealed {
    /// This is the type that Rust uses in place of the object.
    type Shared;

    /// Makes an object for scripts.
    fn sharing(shared: Self::Shared) -> Self;

    /// Gives Rust's side of this object.
    fn shared(&self) -> Self::Shared;
}

macro_rules! shared {
    ($class:ident, $shared:ty, $field:ident) => {
        raw::native_class!($class);

        /// Outside a coroutine these waits belong to no runner, and so go on in a paused game.
        impl super::returns::OpensWaits for $shared {}

        impl SharedExt for Gd<$class> {
            type Shared = $shared;

            fn sharing(shared: $shared) -> Self {
                let classes = &STATE.get().coordination;
                classes.$field.instantiate($class(shared)).to()
            }

            fn shared(&self) -> $shared {
                let (classes, id) = (&STATE.get().coordination, self.instance_id());
                let shared = classes.$field.read(id, |it| it.0.clone());
                shared.expect("an object has its class")
            }
        }
    };
}

shared!(CoroutineLock, godot_coroutines_core::Lock, locks);
shared!(
    CoroutinePromise,
    godot_coroutines_core::Promise<SharedValue>,
    promises
);
shared!(
    CoroutineChannel,
    godot_coroutines_core::Channel<SharedValue>,
    channels
);

plain! { Gd<CoroutineChannel>: Type::Class(CoroutineChannel::NAME), |it| it.to_variant(); }

/// Limits a wait that gives a result to `seconds`.
fn limited(
    label: &'static str,
    seconds: f64,
    wait: impl Future<Output = Outcome> + 'static,
) -> Result<Wait, String> {
    let seconds = table::number(seconds, "timeout")?;
    let timed_out = || CoroutineResult::timed_out().into();
    let wait = async move { wait::timeout(seconds, wait).await.unwrap_or_else(timed_out) };
    Ok(Wait::taking(label, wait).with_timeout(seconds))
}

/// Checks a number of permits or values. `what` is the subject of the error.
fn at_least(least: i64, number: i64, what: &str) -> Result<usize, String> {
    if number < least {
        return Err(format!("{what} must be at least {least}: {number}"));
    }
    Ok(number.try_into().unwrap_or(usize::MAX))
}
