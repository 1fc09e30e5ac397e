//! Declares the members of a class from their signatures, and checks the arguments of its methods.

use godot::classes::Tween;
use godot::classes::tween::{EaseType, TransitionType};
use godot::prelude::*;
use godot_coroutines_core::{Callback, ProcessMode};

use super::report;
use crate::raw::{self, Type};

pub const HANDLE: Type = Type::Class("CoroutineHandle");

/// Makes a list of [`raw::Members`]. After the class's name come declarations like these:
///
/// ```text
/// fn wait_seconds(runner, seconds: f64 = 1.0) -> Wait => body;
/// property speed_scale(get_speed_scale, set_speed_scale; RANGE "0,4");
/// enum State { STATE_READY = State::Ready, };
/// signal ended(result: Variant);
/// ```
///
/// A method begins with `fn`, `any_thread`, `static` or `static_any_thread`, after the variants of
/// [`raw::Dispatch`]. The body of a method for any thread must touch Variants through `raw` alone.
///
/// Each parameter's type is a [`Param`], and the return type is [`Returned`]. A body finds
/// `"Class.method"` in the constant `CALL`, and refuses the call by giving a cause to `?`.
macro_rules! members {
    ($class:ident: $($kind:ident $name:ident $head:tt $(-> $returns:ty)? $(=> $body:expr)?;)*) => {
        &[$($crate::engine::table::member!($kind $class $name $head $(-> $returns)? $(=> $body)?)),*]
    };
}
pub(crate) use members;

/// Makes one member of [`members`].
macro_rules! member {
    (fn $class:ident $($rest:tt)*) => {
        $crate::engine::table::member!(Main, <$class as $crate::raw::Exposed>::This, $class $($rest)*)
    };
    (any_thread $class:ident $($rest:tt)*) => {
        $crate::engine::table::member!(AnyThread, $class, $class $($rest)*)
    };
    (static $($rest:tt)*) => { $crate::engine::table::member!(Static, (), $($rest)*) };
    (static_any_thread $($rest:tt)*) => {
        $crate::engine::table::member!(StaticAnyThread, (), $($rest)*)
    };
    (property $class:ident $name:ident($get:ident $(, $set:ident)? $(; $hint:ident $range:literal)?)) => {
        $crate::raw::Member::Property($crate::raw::Property {
            name: stringify!($name),
            getter: stringify!($get),
            setter: stringify!($($set)?),
            export: $crate::engine::table::member!(
                @option $((godot::register::info::PropertyHint::$hint, $range))?
            ),
        })
    };
    (enum $class:ident $name:ident { $($constant:ident = $value:expr,)* }) => {
        $crate::raw::Member::Enum(stringify!($name), &[$((stringify!($constant), $value as i64)),*])
    };
    (signal $class:ident $name:ident($param:ident: $type:ty)) => {
        $crate::raw::Member::Signal(stringify!($name), $crate::engine::table::member!(@param $param $type))
    };
    (
        $dispatch:ident, $this_type:ty, $class:ident
        $name:ident($this:pat_param $(, $param:ident: $type:ty $(= $default:expr)?)*)
        $(-> $returns:ty)? => $body:expr
    ) => {{
        use $crate::engine::table::Returned;
        #[allow(unused_parens, reason = "without a type in them, they are the unit type")]
        type Returns = ($($returns)?);
        const CALL: &str = concat!(stringify!($class), ".", stringify!($name));
        $crate::raw::Member::Method($crate::raw::Method {
            class: stringify!($class),
            name: stringify!($name),
            params: &[$($crate::engine::table::member!(@param $param $type $(= $default)?)),*],
            returns: <Returns as Returned<$this_type>>::TYPE,
            refuse: <Returns as Returned<$this_type>>::off_thread,
            dispatch: $crate::raw::Dispatch::$dispatch(|this: &$this_type, args| {
                let &[$($param),*] = args else { unreachable!("each parameter has an argument") };
                let run = || {
                    let $this = this;
                    $(let $param = <$type as $crate::engine::table::Param>::read($param, stringify!($param))?;)*
                    let returned: Returns = $body;
                    Ok(returned)
                };
                Returned::give(run(), this, CALL)
            }),
        })
    }};
    (@param $name:ident $type:ty $(= $default:expr)?) => {
        $crate::raw::Parameter {
            name: stringify!($name),
            kind: <$type as $crate::engine::table::Param>::TYPE,
            default: $crate::engine::table::member!(@option $(|| $default.to_variant())?),
        }
    };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}
pub(crate) use member;

/// The type of a parameter as scripts see it. The method's body gets a [`Self::Value`].
pub trait Param {
    const TYPE: Type;
    type Value<'a>;

    /// The argument has a type that converts to [`Self::TYPE`]. An error tells what else is wrong.
    fn read<'a>(argument: &'a Variant, name: &str) -> Result<Self::Value<'a>, String>;
}

macro_rules! params {
    ($($type:ty: $kind:expr, |$argument:ident, $name:pat_param| -> $value:ty $read:block)*) => {$(
        impl $crate::engine::table::Param for $type {
            const TYPE: $crate::raw::Type = $kind;
            type Value<'a> = $value;

            #[inline]
            fn read<'a>($argument: &'a Variant, $name: &str) -> Result<Self::Value<'a>, String> $read
        }
    )*};
}
pub(crate) use params;

const fn builtin(kind: VariantType) -> Type {
    Type::Builtin(kind)
}

params! {
    bool: builtin(VariantType::BOOL), |it, _| -> bool { Ok(it.booleanize()) }
    i64: builtin(VariantType::INT), |it, _| -> i64 { Ok(raw::to_integer(it)) }
    f64: builtin(VariantType::FLOAT), |it, _| -> f64 {
        Ok(raw::as_float(it).unwrap_or_else(|| it.try_to_relaxed().unwrap_or(0.0)))
    }
    String: builtin(VariantType::STRING), |it, _| -> String { Ok(raw::to_text(it)) }
    StringName: builtin(VariantType::STRING_NAME), |it, _| -> String { Ok(raw::to_text(it)) }
    Signal: builtin(VariantType::SIGNAL), |it, _| -> Signal {
        Ok(it.try_to().unwrap_or_else(|_| Signal::invalid()))
    }
    Variant: Type::Any, |it, _| -> &'a Variant { Ok(it) }
    Callable: builtin(VariantType::CALLABLE), |it, _| -> &'a Variant { Ok(it) }
    VarArray: builtin(VariantType::ARRAY), |it, _| -> &'a Variant { Ok(it) }
    Array<StringName>: Type::ArrayOf("StringName"), |it, _| -> &'a Variant { Ok(it) }
    Object: Type::Object, |it, name| -> InstanceId { living(raw::object_id(it), name) }
    // The object may have been freed.
    Option<Object>: Type::Object, |it, _| -> Option<InstanceId> { Ok(raw::object_id(it)) }
    Tween: Type::Class("Tween"), |it, name| -> InstanceId {
        // A cast is slow, and is made only for its error.
        let id = Object::read(it, name)?;
        raw::TweenId::of(id).map_or_else(|| cast::<Tween>(id, name).map(|_| id), |_| Ok(id))
    }
    TransitionType: Type::Enum("Tween.TransitionType"), |it, name| -> i64 { i64::read(it, name) }
    EaseType: Type::Enum("Tween.EaseType"), |it, name| -> i64 { i64::read(it, name) }
}

/// The return type of a method whose body works on a `This`.
pub trait Returned<This>: Sized {
    const TYPE: Type;

    /// Converts the body's value, or else refuses `call` for the cause that is given.
    fn give(result: Result<Self, String>, this: &This, call: &'static str) -> Variant;

    /// Refuses a call from another thread.
    fn off_thread(class: &str, method: &str) -> Variant {
        report::error(&report::off_thread_message(class, method));
        raw::nil()
    }
}

/// A return type whose refused calls only log an error.
pub trait Plain {
    const TYPE: Type;

    fn into_variant(self) -> Variant;

    /// A refused call gives this value. Null stands for the default of the type.
    fn after_error() -> Variant {
        raw::nil()
    }
}

impl<This, T: Plain> Returned<This> for T {
    const TYPE: Type = T::TYPE;

    #[inline]
    fn give(result: Result<T, String>, _: &This, call: &'static str) -> Variant {
        result.map_or_else(|cause| log(call, &cause, T::after_error), T::into_variant)
    }
}

/// The error of a setter names its property.
#[cold]
fn log(call: &str, cause: &str, value: fn() -> Variant) -> Variant {
    report::error(&format!("{}: {cause}", call.replace(".set_", ".")));
    value()
}

impl<T: Plain> Plain for Option<T> {
    const TYPE: Type = T::TYPE;

    fn into_variant(self) -> Variant {
        self.map_or_else(raw::nil, T::into_variant)
    }
}

macro_rules! plain {
    ($($type:ty: $kind:expr, $convert:expr;)*) => {$(
        impl $crate::engine::table::Plain for $type {
            const TYPE: $crate::raw::Type = $kind;

            #[inline]
            fn into_variant(self) -> Variant {
                let convert: fn(Self) -> Variant = $convert;
                convert(self)
            }
        }
    )*};
}
pub(crate) use plain;

plain! {
    (): Type::Void, |()| raw::nil();
    bool: builtin(VariantType::BOOL), raw::boolean;
    i64: builtin(VariantType::INT), raw::integer;
    u64: builtin(VariantType::INT), raw::integer;
    usize: builtin(VariantType::INT), raw::integer;
    f64: builtin(VariantType::FLOAT), |it| it.to_variant();
    Vector2: builtin(VariantType::VECTOR2), |it| it.to_variant();
    String: builtin(VariantType::STRING), |it| it.to_variant();
    StringName: builtin(VariantType::STRING_NAME), |it| it.to_variant();
    Callable: builtin(VariantType::CALLABLE), |it| it.to_variant();
    VarDictionary: builtin(VariantType::DICTIONARY), |it| it.to_variant();
    Array<StringName>: Type::ArrayOf("StringName"), |it| it.to_variant();
    Array<VarDictionary>: Type::ArrayOf("Dictionary"), |it| it.to_variant();
    Variant: Type::Any, |it| it;
    InstanceId: Type::Object, |id| raw::object(id).unwrap_or_else(raw::nil);
}

/// Lets methods take and return an enum, given its name for scripts, its variants, and the error for
/// another number.
macro_rules! enumeration {
    ($type:ident, $name:literal, [$($variant:ident),*], $error:literal) => {
        $crate::engine::table::plain! {
            $type: $crate::raw::Type::Enum($name), |it| $crate::raw::integer(it as i64);
        }
        $crate::engine::table::params! {
            $type: $crate::raw::Type::Enum($name), |argument, _| -> $type {
                let number = $crate::raw::to_integer(argument);
                let found = [$($type::$variant),*].into_iter().find(|&it| it as i64 == number);
                found.ok_or_else(|| format!($error, number))
            }
        }
    };
}
pub(crate) use enumeration;

enumeration!(
    Callback,
    "CoroutineRunner.ProcessCallback",
    [Physics, Idle, Manual],
    "{} is not one of the CALLBACK_ constants"
);
enumeration!(
    ProcessMode,
    "Node.ProcessMode",
    [Inherit, Pausable, WhenPaused, Always, Disabled],
    "{} is not one of Node's PROCESS_MODE_ constants"
);

/// Gives a living object as a `T`, or tells what is wrong with the argument `what`.
pub fn cast<T: Inherits<Object>>(id: InstanceId, what: &str) -> Result<Gd<T>, String> {
    Gd::try_from_instance_id(id).map_err(|_| {
        let given = raw::type_name(&id.into_variant());
        format!("the {what} must be of type {}, not {given}", T::class_id())
    })
}

pub fn living(object: Option<InstanceId>, what: &str) -> Result<InstanceId, String> {
    match object {
        Some(id) if raw::is_alive(id) => Ok(id),
        Some(_) => Err(format!("the {what} has been freed")),
        None => Err(format!("the {what} is null or has been freed")),
    }
}

pub fn number(value: f64, what: &str) -> Result<f64, String> {
    if value.is_nan() {
        return Err(format!("the {what} is NaN"));
    }
    Ok(value)
}
