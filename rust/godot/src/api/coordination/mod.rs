//! The classes through which scripts use locks, promises and channels, and share them with Rust.

mod channel;
mod lock;
mod promise;

use godot::prelude::*;
use godot_coroutines_core::{embed, wait};

pub use self::channel::{CoroutineChannel, listen};
pub use self::lock::CoroutineLock;
pub use self::promise::CoroutinePromise;
use super::STATE;
use crate::engine::table::{self, FLOAT, Params};
use crate::engine::{self, report};
use crate::handle::{CoroutineResult, SharedValue};
use crate::raw::{self, Args, Native, NativeClass};
use crate::script::{Receipt, Wait, What, ports};

const TIMEOUT: Params = &[("timeout", FLOAT)];
const VALUE: Params = &[("value", raw::Type::Any)];

pub(super) struct Classes {
    locks: NativeClass<CoroutineLock>,
    promises: NativeClass<CoroutinePromise>,
    channels: NativeClass<CoroutineChannel>,
}

impl Classes {
    pub fn register() -> Self {
        embed::report_through(log);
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

fn log(level: log::Level, message: &str) {
    if level == log::Level::Error {
        report::error(message);
    } else if engine::is_open() {
        report::warn_in_debug(message);
    } else if !raw::on_main_thread() {
        let message = message.to_owned();
        raw::post(move || report::warn_in_debug(&message));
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
    /// Rust's side of it.
    type Shared;

    /// Makes an object for scripts.
    fn sharing(shared: Self::Shared) -> Self;

    /// What is behind this object.
    fn shared(&self) -> Self::Shared;
}

macro_rules! shared {
    ($class:ident, $shared:ty, $field:ident) => {
        raw::native_class!($class);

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

/// Outside a coroutine these waits belong to no runner, and so go on while the game is paused.
fn open(what: &'static str, wait: impl Future<Output = (Variant, Receipt)> + 'static) -> Variant {
    ports::open_detached(Wait::revocable(What::Text(what), wait).checked_now())
}

/// [`open`] for a wait that gives a result, and whose one argument is a timeout.
fn open_limited(
    (call, what): (&str, &'static str),
    args: Args<'_>,
    wait: impl Future<Output = (Variant, Receipt)> + 'static,
) -> Variant {
    let timed_out = || (CoroutineResult::timed_out().into_object(), Receipt::None);
    match table::number(args.float(0), "timeout") {
        Ok(seconds) => open(what, async move {
            wait::timeout(seconds, wait).await.unwrap_or_else(timed_out)
        }),
        Err(cause) => ports::open_detached(Wait::refused(call, &cause)),
    }
}

/// The first argument, on any thread.
fn value(args: Args<'_>) -> SharedValue {
    args.given(0).map_or_else(raw::nil, raw::copy).into()
}

/// A number of permits or values, on any thread.
fn at_least(least: usize, value: &Variant) -> Result<usize, String> {
    match raw::to_integer(value) {
        number if number < least as i64 => Err(format!("must be at least {least}: {number}")),
        number => Ok(number.try_into().unwrap_or(usize::MAX)),
    }
}

/// Ends a setter, on any thread.
fn or_log<T: Native>(property: &str, result: Result<(), String>) -> Variant {
    if let Err(cause) = result {
        report::error(&format!("{}.{property}: it {cause}", T::NAME));
    }
    raw::nil()
}

fn refuse<T: Native>(method: &str) -> Option<InstanceId> {
    report::error(&report::off_thread_message(T::NAME, method));
    None
}
