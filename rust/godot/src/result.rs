//! The `CoroutineResult` class.

use godot::prelude::*;

use crate::raw::{self, Exposed, Method, Portable, Property, Type};
use crate::report;
use crate::table::{BOOL, INT, property};

/// What `wait_signal`, `wait_all` and `wait_any` give to GDScript.
#[derive(GodotClass)]
#[class(tool, base = RefCounted)]
pub struct CoroutineResult {
    ok: bool,
    /// The last reference to a result may be dropped on any thread.
    value: Portable,
    index: i64,
    timed_out: bool,
}

impl CoroutineResult {
    pub fn new(ok: bool, value: Variant) -> Self {
        Self {
            ok,
            value: Portable::new(value),
            index: -1,
            timed_out: false,
        }
    }

    pub fn timed_out() -> Self {
        Self {
            timed_out: true,
            ..Self::new(false, raw::nil())
        }
    }

    pub fn at(self, index: usize) -> Self {
        Self {
            index: index as i64,
            ..self
        }
    }
}

#[godot_api]
impl IRefCounted for CoroutineResult {
    fn init(_: Base<RefCounted>) -> Self {
        Self::new(false, raw::nil())
    }
}

type Row = Method<CoroutineResult>;

impl Exposed for CoroutineResult {
    type This = (bool, Variant, i64, bool);
    const NAME: &str = "CoroutineResult";
    const METHODS: &[&[Method<Self>]] = &[&[
        Row::new("is_ok", &[], BOOL, |(ok, ..), _| ok.to_variant()),
        Row::new("get_value", &[], Type::Any, |(_, value, ..), _| value),
        Row::new("get_index", &[], INT, |(.., index, _), _| {
            index.to_variant()
        }),
        Row::new("is_timed_out", &[], BOOL, |(.., timed_out), _| {
            timed_out.to_variant()
        }),
    ]];
    const PROPERTIES: &[Property] = &[
        property("ok", BOOL, "is_ok", ""),
        property("value", Type::Any, "get_value", ""),
        property("index", INT, "get_index", ""),
        property("timed_out", BOOL, "is_timed_out", ""),
    ];
    const ENUMS: &[(&str, &[(&str, i64)])] = &[];

    fn this(&self) -> Self::This {
        (self.ok, self.value.to_variant(), self.index, self.timed_out)
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        report::error(&report::off_thread_message(Self::NAME, method));
        None
    }
}
