//! A user's Callable that we keep and call later.

use std::rc::Rc;

use godot::prelude::*;

use super::errors;
use crate::local::local;
use crate::raw;

local!(NAMES: Rc<[StringName; 2]> = Rc::new(["call".into(), "get_script".into()]));

/// The Callable in `value`, if it can be called.
#[inline]
pub fn check_callable(value: &Variant) -> Result<&Callable, String> {
    match raw::as_callable(value) {
        Some(callable) if raw::is_valid(callable) => Ok(callable),
        Some(callable) if !callable.is_null() => {
            Err("the Callable is invalid: its object was freed, or has no such method".to_owned())
        }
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
}

impl Callee {
    #[inline]
    pub fn new(value: &Variant) -> Result<Self, String> {
        let callable = check_callable(value)?;
        errors::install();
        let (object, method, is_custom) = raw::parts(callable);
        let instance = object.filter(|_| is_custom).and_then(raw::object);
        let script =
            |instance| raw::call(&instance, &NAMES.with(|names| names.clone())[1], &[]).ok();
        Ok(Self {
            value: raw::Value::new(raw::copy(value)),
            object,
            method,
            script: instance.and_then(script),
        })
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
        // Release builds would call into freed memory.
        if self.object.is_some_and(|id| !raw::is_alive(id)) {
            return Err("the Callable is invalid: its object was freed".to_owned());
        }
        raw::call(&self.value, &NAMES.with(|names| names.clone())[0], &[])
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
