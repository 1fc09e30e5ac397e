//! The `CoroutineResult` class.

use godot::prelude::*;

use super::STATE;
use crate::engine::report;
use crate::engine::table::{BOOL, INT, STRING, property};
use crate::raw::{self, Exposed, Method, Native, Parent, Portable, Property, Type};

/// What a wait gives to GDScript if it can end in several ways.
#[derive(Default)]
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

    /// `ok` if there is a value.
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

type Row = Method<CoroutineResult>;

impl Exposed for CoroutineResult {
    type This = ();
    const METHODS: &[&[Row]] = &[&[
        Row::getter("is_ok", BOOL, |it| it.ok.to_variant()),
        Row::getter("get_value", Type::Any, Self::value),
        Row::getter("get_index", INT, |it| {
            it.index.map_or(-1, |index| index as i64).to_variant()
        }),
        Row::getter("is_timed_out", BOOL, |it| it.timed_out.to_variant()),
        Row::getter("get_error", STRING, |it| (&*it.error).to_variant()),
    ]];
    const PROPERTIES: &[Property] = &[
        property("ok", BOOL, "is_ok", ""),
        property("value", Type::Any, "get_value", ""),
        property("index", INT, "get_index", ""),
        property("timed_out", BOOL, "is_timed_out", ""),
        property("error", STRING, "get_error", ""),
    ];

    fn this(&self) {}

    fn refuse(method: &'static str) -> Option<InstanceId> {
        report::error(&report::off_thread_message(Self::NAME, method));
        None
    }
}
