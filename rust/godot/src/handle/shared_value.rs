//! The values of promises and channels that scripts share.

use std::fmt;
use std::sync::Arc;

use godot::prelude::*;

use crate::raw::{self, Portable};

/// A value for or from GDScript that, unlike a `Variant`, may pass through other threads.
///
/// An object, a Callable or a collection that another thread drops is released on the main one, at
/// the start of its next frame.
#[derive(Clone)]
pub struct SharedValue(Form);

#[derive(Clone)]
enum Form {
    Script(Portable),
    /// Only the main thread can make a Variant of a value of Rust's.
    Rust(Arc<dyn Fn() -> Variant + Send + Sync>),
}

impl SharedValue {
    /// Wraps a value, on any thread. For the engine's own types, use `from` with a `Variant`.
    pub fn new(value: impl ToGodot + Send + Sync + 'static) -> Self {
        Self(Form::Rust(Arc::new(move || value.to_variant())))
    }

    /// Gives the value as GDScript sees it.
    ///
    /// # Panics
    /// This panics on another thread than the main one.
    pub fn into_variant(mut self) -> Variant {
        assert!(
            raw::on_main_thread(),
            "a Variant belongs on the main thread"
        );
        match &mut self.0 {
            Form::Script(value) => std::mem::take(value).into_inner(),
            Form::Rust(convert) => convert(),
        }
    }
}

impl Drop for Form {
    fn drop(&mut self) {
        if let Self::Script(value) = self {
            value.send_home();
        }
    }
}

impl From<Variant> for SharedValue {
    fn from(value: Variant) -> Self {
        Self(Form::Script(Portable::new(value)))
    }
}

impl fmt::Debug for SharedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedValue").finish_non_exhaustive()
    }
}
