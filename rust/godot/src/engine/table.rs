//! Shorthand for the tables of methods and properties that `raw::register` takes.

use godot::prelude::*;
use godot_coroutines_core::{Callback, ProcessMode};

use crate::raw::{self, Args, Call, Exposed, Method, Property, Type};

pub const BOOL: Type = Type::Builtin(VariantType::BOOL);
pub const INT: Type = Type::Builtin(VariantType::INT);
pub const FLOAT: Type = Type::Builtin(VariantType::FLOAT);
pub const STRING: Type = Type::Builtin(VariantType::STRING);
pub const NAME: Type = Type::Builtin(VariantType::STRING_NAME);
pub const CALLABLE: Type = Type::Builtin(VariantType::CALLABLE);
pub const HANDLE: Type = Type::Class("CoroutineHandle");
pub const CALLBACK: Type = Type::Enum("CoroutineRunner.ProcessCallback");

pub type Params = &'static [(&'static str, Type)];

impl<T: Exposed> Method<T> {
    pub const fn new(
        name: &'static str,
        params: Params,
        returns: Type,
        call: fn(T::This, Args<'_>) -> Variant,
    ) -> Self {
        Self {
            name,
            params,
            defaults: &[],
            returns,
            call: Call::Instance(call),
        }
    }

    pub const fn action(name: &'static str, params: Params, call: fn(T::This, Args<'_>)) -> Self {
        Self {
            name,
            params,
            defaults: &[],
            returns: Type::Void,
            call: Call::Action(call),
        }
    }

    /// Reads a borrowed instance.
    pub const fn getter(name: &'static str, returns: Type, get: fn(&T) -> Variant) -> Self {
        Self {
            name,
            params: &[],
            defaults: &[],
            returns,
            call: Call::Getter(get),
        }
    }

    /// Changes a borrowed instance.
    pub const fn setter(name: &'static str, params: Params, set: fn(&T, Args<'_>)) -> Self {
        Self {
            call: Call::Setter(set),
            ..Self::action(name, params, |_, _| {})
        }
    }

    /// Only for a `Native` class. It must touch Variants through `raw` alone.
    pub const fn on_any_thread(
        name: &'static str,
        params: Params,
        returns: Type,
        call: fn(&T, Args<'_>) -> Variant,
    ) -> Self {
        Self {
            returns,
            call: Call::AnyThread(call),
            ..Self::action(name, params, |_, _| {})
        }
    }

    pub const fn of_class(
        name: &'static str,
        params: Params,
        returns: Type,
        call: fn(Args<'_>) -> Variant,
    ) -> Self {
        Self {
            name,
            params,
            defaults: &[],
            returns,
            call: Call::Static(call),
        }
    }

    /// A static method for any thread. It must touch Variants through `raw` alone.
    pub const fn shared(name: &'static str, returns: Type, call: fn() -> Variant) -> Self {
        Self {
            returns,
            call: Call::Shared(call),
            ..Self::action(name, &[], |_, _| {})
        }
    }

    pub const fn with_defaults(self, defaults: &'static [fn() -> Variant]) -> Self {
        Self { defaults, ..self }
    }
}

/// A property that is not stored in scenes. With an empty `setter` it is read-only.
pub const fn property(
    name: &'static str,
    kind: Type,
    getter: &'static str,
    setter: &'static str,
) -> Property {
    Property {
        name,
        kind,
        getter,
        setter,
        export: None,
    }
}

pub fn text(args: Args<'_>, index: usize) -> String {
    args.get(index).stringify().to_string()
}

pub fn callback(number: i64) -> Result<Callback, String> {
    let all = [Callback::Physics, Callback::Idle, Callback::Manual];
    let found = all.into_iter().find(|&callback| callback as i64 == number);
    found.ok_or_else(|| format!("{number} is not one of the CALLBACK_ constants"))
}

pub fn process_mode(number: i64) -> Result<ProcessMode, String> {
    use ProcessMode::{Always, Disabled, Inherit, Pausable, WhenPaused};
    let all = [Inherit, Pausable, WhenPaused, Always, Disabled];
    let found = all.into_iter().find(|&mode| mode as i64 == number);
    found.ok_or_else(|| format!("{number} is not one of Node's PROCESS_MODE_ constants"))
}

/// The cause for an argument that is none of the `wanted` types.
pub fn wrong_type(what: &str, wanted: impl std::fmt::Display, value: &Variant) -> String {
    let given = raw::type_name(value);
    format!("the {what} must be of type {wanted}, not {given}")
}

/// A living object of class `T`, or what is wrong with the argument.
pub fn object<T: Inherits<Object>>(value: &Variant, what: &str) -> Result<Gd<T>, String> {
    let id = living(value, what)?;
    Gd::try_from_instance_id(id).map_err(|_| wrong_type(what, T::class_id(), value))
}

pub fn living(value: &Variant, what: &str) -> Result<InstanceId, String> {
    match raw::object_id(value) {
        Some(id) if raw::is_alive(id) => Ok(id),
        Some(_) => Err(format!("the {what} has been freed")),
        None => Err(format!("the {what} is null or has been freed")),
    }
}

pub fn number(value: f64, what: &str) -> Result<f64, String> {
    if value.is_nan() {
        Err(format!("the {what} is NaN"))
    } else {
        Ok(value)
    }
}
