//! The `CoroutinePromise` class.

use godot::prelude::*;
use godot_coroutines_core::Promise;

use super::limited;
use crate::engine::table::members;
use crate::handle::{CoroutineResult, SharedValue};
use crate::raw::{self, Exposed, Members, Native, Parent};
use crate::script::Wait;

/// GDScript's side of a [`Promise`]. From Rust, reach that through
/// [`SharedExt`](super::SharedExt).
pub struct CoroutinePromise(pub(super) Promise<SharedValue>);

impl Native for CoroutinePromise {
    const NAME: &str = "CoroutinePromise";
    const PARENT: Parent = Parent::RefCounted;
}

impl Exposed for CoroutinePromise {
    type This = Promise<SharedValue>;
    const MEMBERS: &[Members<Self>] = &[members! { CoroutinePromise:
        any_thread resolve(Self(promise), value: Variant = raw::nil()) -> bool =>
            promise.resolve(raw::copy(value).into());
        any_thread reject(Self(promise), error: String) -> bool => promise.reject(error);
        any_thread is_settled(Self(promise)) -> bool => promise.is_settled();
        fn wait(promise, timeout: f64 = f64::INFINITY) -> Wait => wait(promise, timeout)?;
    }];

    fn this(&self) -> Self::This {
        self.0.clone()
    }
}

fn wait(promise: &Promise<SharedValue>, timeout: f64) -> Result<Wait, String> {
    let outcome = promise.wait();
    let wait = limited("a promise", timeout, async {
        match outcome.await {
            Ok(value) => CoroutineResult::new(true, value.into_variant()).into(),
            Err(error) => CoroutineResult::failed(error).into(),
        }
    });
    Ok(wait?.watching(true))
}
