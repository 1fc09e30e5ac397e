//! Registers methods, properties and enums from tables.
//!
//! Unlike `#[func]`, a method here survives a call from another thread, holds no guard while it
//! runs, and is never handed the pointer of a freed object.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use godot::obj::{EngineBitfield, EngineEnum, GodotClass};
use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::register::info::{MethodFlags, PropertyHint, PropertyUsageFlags};
use godot::sys;

use super::callable::borrow_args;
use super::{Portable, api, construct, to_const, to_mut};

const MAX_PARAMS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Void,
    Any,
    Builtin(VariantType),
    /// As a parameter, only for reference-counted classes; see [`Type::Object`].
    Class(&'static str),
    /// An object that may have been freed. Given a class name, GDScript would pass a bare pointer.
    Object,
    Enum(&'static str),
    ArrayOf(&'static str),
}

impl Type {
    fn kind(self) -> VariantType {
        match self {
            Self::Void | Self::Any => VariantType::NIL,
            Self::Builtin(kind) => kind,
            Self::Class(_) | Self::Object => VariantType::OBJECT,
            Self::Enum(_) => VariantType::INT,
            Self::ArrayOf(_) => VariantType::ARRAY,
        }
    }
}

/// Arguments whose count is right and whose types convert to the declared ones.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    given: &'a [&'a Variant],
    /// For the parameters after the given ones.
    defaults: &'static [f64],
}

impl<'a> Args<'a> {
    pub fn get(self, index: usize) -> &'a Variant {
        self.given[index]
    }

    pub fn to<T: FromGodot + Default>(self, index: usize) -> T {
        self.get(index).try_to_relaxed().unwrap_or_default()
    }

    #[inline]
    pub fn float(self, index: usize) -> f64 {
        match self.given.get(index) {
            Some(value) => super::as_float(value).unwrap_or_else(|| self.to(index)),
            None => self.defaults[index - self.given.len()],
        }
    }
}

pub enum Call<T: Exposed> {
    Instance(fn(T::This, Args<'_>) -> Variant),
    Action(fn(T::This, Args<'_>)),
    /// Runs on a borrowed instance, and on other threads if [`Exposed::crosses_threads`].
    Getter(fn(&T) -> Variant),
    /// Like a getter.
    Setter(fn(&T, Args<'_>)),
    Static(fn(Args<'_>) -> Variant),
}

pub struct Method<T: Exposed> {
    pub name: &'static str,
    pub params: &'static [(&'static str, Type)],
    /// For the last parameters.
    pub defaults: &'static [f64],
    pub returns: Type,
    pub call: Call<T>,
}

pub struct Property {
    pub name: &'static str,
    pub kind: Type,
    pub getter: &'static str,
    /// Empty if it is read-only.
    pub setter: &'static str,
    /// How the inspector shows it. Only properties that have this are stored in scenes.
    pub export: Option<(PropertyHint, &'static str)>,
}

pub trait Exposed: GodotClass {
    /// What methods work on, so that the instance is not borrowed while they run.
    type This;
    const METHODS: &'static [&'static [Method<Self>]];
    const PROPERTIES: &'static [Property];
    const ENUMS: &'static [(&'static str, &'static [(&'static str, i64)])];
    /// The class's name, for threads that may not ask gdext.
    const NAME: &'static str;

    fn this(&self) -> Self::This;

    /// True only once gdext is known to allow instances on other threads.
    fn crosses_threads() -> bool {
        false
    }

    /// Logs a call from another thread, and names the object to return from it.
    fn refuse(method: &'static str) -> Option<InstanceId>;
}

/// # Safety
/// `value` has to be a constructed value of that type, which is not used afterwards.
pub(super) unsafe fn destroy(kind: VariantType, value: sys::GDExtensionTypePtr) {
    // SAFETY: as the caller promises. Plain types have no destructor.
    unsafe {
        (api().variant_get_ptr_destructor)(kind.sys())
            .into_iter()
            .for_each(|run| run(value))
    }
}

fn default_value(kind: VariantType) -> Variant {
    let mut error = sys::GDExtensionCallError {
        error: 0,
        argument: 0,
        expected: 0,
    };
    // SAFETY: every type has a constructor without arguments.
    unsafe {
        construct(|out| (api().variant_construct)(kind.sys(), out, ptr::null(), 0, &raw mut error))
    }
}

/// # Safety
/// `instance` has to be null, or the engine's instance pointer of a living `T`.
#[inline]
unsafe fn invoke<T: Exposed>(
    method: &Method<T>,
    instance: sys::GDExtensionClassInstancePtr,
    given: &[&Variant],
) -> Variant {
    let missing = method.params.len() - given.len();
    let args = Args {
        given,
        defaults: &method.defaults[method.defaults.len() - missing..],
    };
    // SAFETY: as the caller promises. It is used before any user code can free the object.
    let storage = (!instance.is_null()).then(|| unsafe { as_storage::<T>(instance) });
    let run = || match (&method.call, super::on_main_thread()) {
        (Call::Instance(call), true) => {
            let this = storage?.get().this();
            Some(call(this, args))
        }
        (Call::Action(call), true) => {
            let this = storage?.get().this();
            call(this, args);
            None
        }
        (Call::Static(call), true) => Some(call(args)),
        (Call::Getter(call), main) if main || T::crosses_threads() => Some(call(&storage?.get())),
        (Call::Setter(call), main) if main || T::crosses_threads() => {
            call(&storage?.get(), args);
            None
        }
        _ => T::refuse(method.name).and_then(super::object),
    };
    let result = catch_unwind(AssertUnwindSafe(run)).ok().flatten();
    result.unwrap_or_else(|| default_value(method.returns.kind()))
}

unsafe extern "C" fn varcall<T: Exposed>(
    method: *mut std::ffi::c_void,
    instance: sys::GDExtensionClassInstancePtr,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: `register` gave the method as user data; the rest is as the engine passes it, with a
    // nil for the result.
    unsafe {
        let (method, given) = (&*method.cast::<Method<T>>(), borrow_args(args, count));
        let (most, least) = (
            method.params.len(),
            method.params.len() - method.defaults.len(),
        );
        let wrong = given
            .iter()
            .zip(method.params)
            .position(|(value, (_, declared))| {
                let (from, to) = (super::type_of(value), declared.kind());
                let converts = || (api().variant_can_convert_strict)(from.sys(), to.sys()) != 0;
                !(from == to || *declared == Type::Any || converts())
            });
        let (code, argument, expected) = match wrong {
            _ if given.len() > most => (sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, most),
            _ if given.len() < least => (sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, least),
            Some(at) => {
                let expected = method.params[at].1.kind().sys() as usize;
                (sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, at, expected)
            }
            None => {
                return result
                    .cast::<Variant>()
                    .write(invoke(method, instance, given));
            }
        };
        let (argument, expected) = (argument as i32, expected as i32);
        error.write(sys::GDExtensionCallError {
            error: code,
            argument,
            expected,
        });
    }
}

unsafe extern "C" fn ptrcall<T: Exposed>(
    method: *mut std::ffi::c_void,
    instance: sys::GDExtensionClassInstancePtr,
    args: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine passes one pointer per parameter, each to a value of the declared type,
    // and a constructed value of the declared return type to overwrite.
    unsafe {
        let method = &*method.cast::<Method<T>>();
        let mut values = [const { None }; MAX_PARAMS];
        for (index, (_, declared)) in method.params.iter().enumerate() {
            let value = *args.add(index);
            let from = || (api().get_variant_from_type_constructor)(declared.kind().sys());
            values[index] = Some(Portable::new(match declared {
                Type::Any => super::copy(&*value.cast()),
                _ => construct(|out| from().expect("it is no nil")(out, value.cast_mut())),
            }));
        }
        let unused = std::mem::ManuallyDrop::new(super::nil());
        let given = values
            .each_ref()
            .map(|value| value.as_ref().map_or(&*unused, |v| &*v.0));
        let value = invoke(method, instance, &given[..method.params.len()]);
        match method.returns {
            Type::Void => {}
            Type::Any => return super::discard(result.cast::<Variant>().replace(value)),
            Type::Class(_) | Type::Object => {
                let id = super::object_id(&value);
                match id.and_then(super::pointer) {
                    Some(object) if id.is_some_and(InstanceId::is_ref_counted) => {
                        (api().ref_set_object)(result.cast(), object);
                    }
                    object => result
                        .cast::<*mut ()>()
                        .write(object.map_or(ptr::null_mut(), <*mut _>::cast)),
                }
            }
            declared => {
                let to = (api().get_variant_to_type_constructor)(declared.kind().sys());
                destroy(declared.kind(), result);
                to.expect("it is no nil")(result.cast(), to_mut(&value));
            }
        }
        super::discard(value);
    }
}

/// Makes an instance of a reference-counted class, and lets `init` finish it. This spares the many
/// checks and calls that `Gd` would add.
#[inline]
pub fn instantiate<T: Exposed + Inherits<RefCounted>>(
    class: &ClassName<T>,
    init: impl FnOnce(&T),
) -> Variant {
    // SAFETY: the name is `T`'s, so the engine makes a `T`, whose instance pointer gdext has stored
    // as this library's binding. The Variant takes the first reference.
    unsafe {
        let object = (api().classdb_construct_object2)(to_const(&class.name));
        let instance = (api().object_get_instance_binding)(object, class.library, ptr::null());
        init(&as_storage::<T>(instance.cast()).get());
        construct(|out| (super::table().from_object)(out, to_mut(&object)))
    }
}

/// What [`instantiate`] needs to know about a class.
pub struct ClassName<T> {
    name: StringName,
    library: *mut std::ffi::c_void,
    class: std::marker::PhantomData<T>,
}

impl<T: Exposed> Default for ClassName<T> {
    fn default() -> Self {
        // SAFETY: the library is loaded.
        let library = unsafe { sys::get_library() }.cast();
        Self {
            name: T::class_id().to_string_name(),
            library,
            class: std::marker::PhantomData,
        }
    }
}

/// Owns the strings that a property info points to.
struct Info(
    StringName,
    StringName,
    GString,
    sys::GDExtensionPropertyInfo,
);

impl Info {
    fn new(name: &str, declared: Type, export: Option<(PropertyHint, &str)>) -> Box<Self> {
        let (class, usage, hint) = match declared {
            Type::Any => ("", PropertyUsageFlags::NIL_IS_VARIANT, None),
            Type::Class(class) => (class, PropertyUsageFlags::NONE, None),
            Type::Enum(name) => (name, PropertyUsageFlags::CLASS_IS_ENUM, None),
            Type::ArrayOf(item) => (
                "",
                PropertyUsageFlags::NONE,
                Some((PropertyHint::ARRAY_TYPE, item)),
            ),
            _ => ("", PropertyUsageFlags::NONE, None),
        };
        let stored = if export.is_some() {
            PropertyUsageFlags::DEFAULT.ord()
        } else {
            0
        };
        let (hint, hint_string) = export.or(hint).unwrap_or((PropertyHint::NONE, ""));
        let fields = sys::GDExtensionPropertyInfo {
            type_: declared.kind().sys(),
            name: ptr::null_mut(),
            class_name: ptr::null_mut(),
            hint: hint.ord().cast_unsigned(),
            hint_string: ptr::null_mut(),
            usage: (usage.ord() | stored) as u32,
        };
        let mut info = Box::new(Self(name.into(), class.into(), hint_string.into(), fields));
        (info.3.name, info.3.class_name) = (to_mut(&info.0), to_mut(&info.1));
        info.3.hint_string = to_mut(&info.2);
        info
    }
}

fn register_method<T: Exposed>(class: &StringName, method: &'static Method<T>) {
    assert!(
        method.params.len() <= MAX_PARAMS,
        "{} has too many parameters",
        method.name
    );
    let name = StringName::from(method.name);
    let mut returns = Info::new("", method.returns, None);
    let params: Vec<_> = method
        .params
        .iter()
        .map(|&(n, kind)| Info::new(n, kind, None))
        .collect();
    let mut infos: Vec<_> = params.iter().map(|info| info.3).collect();
    let mut metadata = vec![sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE; infos.len()];
    let defaults: Vec<_> = method.defaults.iter().map(f64::to_variant).collect();
    let mut default_pointers: Vec<_> = defaults.iter().map(to_mut).collect();
    let is_static = matches!(method.call, Call::Static(_));
    let flags = if is_static {
        MethodFlags::STATIC
    } else {
        MethodFlags::NORMAL
    };
    let info = sys::GDExtensionClassMethodInfo {
        name: to_mut(&name),
        method_userdata: to_mut(method),
        call_func: Some(varcall::<T>),
        ptrcall_func: Some(ptrcall::<T>),
        method_flags: flags.ord() as u32,
        has_return_value: u8::from(method.returns != Type::Void),
        return_value_info: &raw mut returns.3,
        return_value_metadata: sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE,
        argument_count: infos.len() as u32,
        arguments_info: infos.as_mut_ptr(),
        arguments_metadata: metadata.as_mut_ptr(),
        default_argument_count: defaults.len() as u32,
        default_arguments: default_pointers.as_mut_ptr(),
    };
    // SAFETY: everything that `info` points to outlives the call, and the user data is static.
    unsafe {
        (api().classdb_register_extension_class_method)(
            sys::get_library(),
            to_const(class),
            &raw const info,
        );
    }
}

/// Adds `T`'s tables to its class, which gdext has to have registered.
pub fn register<T: Exposed>() {
    super::table();
    let class = T::class_id().to_string_name();
    for method in T::METHODS.iter().copied().flatten() {
        register_method(&class, method);
    }
    for property in T::PROPERTIES {
        let info = Info::new(property.name, property.kind, property.export);
        let (setter, getter) = (
            StringName::from(property.setter),
            StringName::from(property.getter),
        );
        let add = api().classdb_register_extension_class_property;
        // SAFETY: every pointer outlives the call.
        unsafe {
            add(
                sys::get_library(),
                to_const(&class),
                &raw const info.3,
                to_const(&setter),
                to_const(&getter),
            );
        }
    }
    for (group, constants) in T::ENUMS {
        for &(name, value) in *constants {
            let (group, name) = (StringName::from(*group), StringName::from(name));
            let add = api().classdb_register_extension_class_integer_constant;
            // SAFETY: every pointer outlives the call.
            unsafe {
                add(
                    sys::get_library(),
                    to_const(&class),
                    to_const(&group),
                    to_const(&name),
                    value,
                    0,
                )
            }
        }
    }
}
