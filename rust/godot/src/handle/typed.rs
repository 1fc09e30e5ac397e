//! The handle that Rust code gets.

use std::fmt;
use std::ops::Deref;

use godot::prelude::*;
use godot_coroutines_core::{self as core, Coroutine, Ended, Join};

use super::{CoroutineHandle, Record};

/// A handle to a coroutine that returns a `T`. Await it for the result.
///
/// It dereferences to [`Coroutine`] for `stop`, `pause` and the rest. Dropping it does not stop the
/// coroutine. For GDScript, convert it into a `Gd<CoroutineHandle>`; that object is made only then.
pub struct Handle<T>(pub(crate) core::Handle<T>);

impl<T: 'static> Handle<T> {
    /// Gives up the result's type.
    pub fn untyped(self) -> Coroutine {
        self.0.untyped()
    }

    /// Stops the coroutine and starts it anew with the same settings. Gives `None`, and does
    /// nothing, unless it was made by
    /// [`Builder::spawn_restartable`](crate::Builder::spawn_restartable).
    pub fn restart(&self) -> Option<Self> {
        self.0.restart().map(Self)
    }
}

impl<T: Clone + 'static> Handle<T> {
    /// Gives the result, if the coroutine has completed.
    pub fn result(&self) -> Option<T> {
        self.0.result()
    }

    /// Waits for the result and leaves the handle usable. Any number may join.
    #[track_caller]
    pub fn join(&self) -> Join<T> {
        self.0.join()
    }
}

impl<T: Clone + 'static> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Handle<T> {
    type Target = Coroutine;

    fn deref(&self) -> &Coroutine {
        &self.0
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: 'static> IntoFuture for Handle<T> {
    type Output = Result<T, Ended>;
    type IntoFuture = Join<T>;

    #[track_caller]
    fn into_future(self) -> Join<T> {
        self.0.into_future()
    }
}

impl<T: ToGodot + 'static> From<Handle<T>> for Gd<CoroutineHandle> {
    fn from(handle: Handle<T>) -> Self {
        Record::ensure(&handle).convert.set(Some(|result| {
            result
                .downcast_ref::<T>()
                .map_or_else(Variant::nil, ToGodot::to_variant)
        }));
        super::of(&handle)
    }
}
