//! A user's Callable that we keep and call later.

use std::rc::Rc;

use godot::prelude::*;

use super::errors;
use crate::local::local;
use crate::{raw, report};

local!(NAMES: Rc<[StringName; 2]> = Rc::new(["call".into(), "get_script".into()]));

/// The Callable in `value`, if it can be called.
#[inline]
pub fn check_callable(value: &Variant) -> Result<&Callable, String> {
    match raw::as_callable(value) {
        Some(callable) if raw::is_valid(callable) => Ok(callable),
        Some(callable) if !callable.is_null() => Err(raw::NO_SUCH_METHOD.to_owned()),
        _ => Err("the Callable is invalid: it is null".to_owned()),
    }
}

#[derive(Clone)]
pub struct Callee {
    pub value: raw::Value,
    pub object: Option<InstanceId>,
    /// Taken while it is valid: asking an invalid lambda for its name crashes the engine.
    pub method: StringName,
    /// Dropping a lambda that uses `self` after its script corrupts the engine's memory. So the
    /// script is kept, in a field that is dropped later.
    pub script: Option<Variant>,
    /// Whether it is more than its object and its method.
    is_custom: bool,
}

impl Callee {
    #[inline]
    pub fn new(value: &Variant) -> Result<Self, String> {
        let callable = check_callable(value)?;
        Ok(Self::of(value, callable, raw::is_custom(callable)))
    }

    /// For a Callable that is about to be called. Release builds, which cannot name the line of a
    /// bad one anyway, leave it to that call to look for the method.
    #[inline]
    pub fn for_now(value: &Variant) -> Result<Self, String> {
        raw::as_callable(value)
            .filter(|callable| !(report::is_debug_build() || raw::is_custom(callable)))
            .map(|callable| Self::of(value, callable, false))
            .filter(|callee| callee.object.is_some())
            .map_or_else(|| Self::new(value), Ok)
    }

    #[inline]
    fn of(value: &Variant, callable: &Callable, is_custom: bool) -> Self {
        errors::install();
        let (object, method) = raw::parts(callable);
        let instance = object.filter(|_| is_custom).and_then(raw::object);
        let script =
            |instance| raw::call(&instance, &NAMES.with(|names| names.clone())[1], &[]).ok();
        Self {
            value: raw::Value::new(raw::copy(value)),
            object,
            method,
            script: instance.and_then(script),
            is_custom,
        }
    }

    /// A reference to its object if that is counted. A Callable holds none.
    #[inline]
    pub fn keep_alive(&self) -> Option<Variant> {
        self.object
            .filter(|id| id.is_ref_counted())
            .and_then(raw::object)
    }

    /// Unlike `Callable::call`, this reports a wrong number of arguments.
    #[inline]
    pub fn call(&self) -> Result<Variant, String> {
        match self.object.map(|id| raw::object(id).map(raw::Value::new)) {
            // Release builds would call into freed memory.
            Some(None) => Err("the Callable is invalid: its object was freed".to_owned()),
            Some(Some(object)) if !self.is_custom => raw::call(&object, &self.method, &[]),
            _ => raw::call(&self.value, &NAMES.with(|names| names.clone())[0], &[]),
        }
    }

    /// Whether it is this Callable, whatever is bound to either. Binding keeps the hash.
    pub fn is(&self, other: &Callable) -> bool {
        self.object == other.object_id()
            && raw::as_callable(&self.value).is_some_and(|own| own.hash_u32() == other.hash_u32())
    }
}

pub fn shut_down() {
    NAMES.take();
}
