//! The `CoroutineResult` class.

use godot::prelude::*;

use super::STATE;
use crate::engine::table::members;
use crate::raw::{self, Exposed, Members, Native, Parent, Portable};

/// What a wait gives to GDScript if it can end in several ways.
#[derive(Clone, Default)]
pub struct CoroutineResult {
    ok: bool,
    /// The last reference to a result may be dropped on any thread.
    value: Portable,
    index: Option<usize>,
    timed_out: bool,
    error: Box<str>,
}

impl Native for CoroutineResult {
    const NAME: &str = "CoroutineResult";
    const PARENT: Parent = Parent::RefCounted;
}

impl CoroutineResult {
    pub fn new(ok: bool, value: Variant) -> Self {
        Self {
            ok,
            value: Portable::new(value),
            ..Self::default()
        }
    }

    /// The result is `ok` if there is a value.
    pub fn of(value: Option<Variant>) -> Self {
        Self::new(value.is_some(), value.unwrap_or_else(raw::nil))
    }

    pub fn timed_out() -> Self {
        Self {
            timed_out: true,
            ..Self::default()
        }
    }

    pub fn failed(error: String) -> Self {
        Self {
            error: error.into(),
            ..Self::default()
        }
    }

    pub fn value(&self) -> Variant {
        self.value.to_variant()
    }

    pub fn at(self, index: usize) -> Self {
        Self {
            index: Some(index),
            ..self
        }
    }

    pub fn into_object(self) -> Variant {
        STATE.get().results.instantiate(self)
    }
}

impl Exposed for CoroutineResult {
    type This = Self;
    const MEMBERS: &[Members<Self>] = &[members! { CoroutineResult:
        property ok(is_ok);
        fn is_ok(result) -> bool => result.ok;
        property value(get_value);
        fn get_value(result) -> Variant => result.value();
        property index(get_index);
        fn get_index(result) -> i64 => result.index.map_or(-1, |index| index as i64);
        property timed_out(is_timed_out);
        fn is_timed_out(result) -> bool => result.timed_out;
        property error(get_error);
        fn get_error(result) -> String => result.error.to_string();
    }];

    fn this(&self) -> Self {
        self.clone()
    }
}
