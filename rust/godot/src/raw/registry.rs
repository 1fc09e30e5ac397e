//! Tells the engine of a class's methods, properties, enums and signals.

use std::ptr;

use godot::classes::ClassDb;
use godot::obj::{EngineBitfield, EngineEnum, WithBaseField};
use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyHint, PropertyUsageFlags};
use godot::sys;

use super::class::{Gdext, MAX_PARAMS, Storage, ptrcall, varcall};
use super::{
    Dispatch, Exposed, Member, Method, Parameter, Type, api, methods_of, to_const, to_mut,
};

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

/// Checks what the calls take for granted.
fn is_sound<T: Exposed>(method: &Method<T>) -> bool {
    let passes_safely = |param: &Parameter| match param.kind {
        Type::Class(class) => ClassDb::singleton().is_parent_class(class, "RefCounted"),
        kind => kind != Type::Void,
    };
    let params = method.params;
    let has_defaults_last = params.is_sorted_by_key(|it| it.default.is_some());
    params.len() <= MAX_PARAMS && has_defaults_last && params.iter().all(passes_safely)
}

/// # Safety
/// The condition is that of [`add_members`].
unsafe fn register_method<T: Exposed, S: Storage<T>>(
    class: &StringName,
    method: &'static Method<T>,
) {
    assert!(is_sound(method), "{} has bad parameters", method.name);
    let name = StringName::from(method.name);
    let mut returns = Info::new("", method.returns, None);
    let params: Vec<_> = method
        .params
        .iter()
        .map(|param| Info::new(param.name, param.kind, None))
        .collect();
    let mut infos: Vec<_> = params.iter().map(|info| info.3).collect();
    let mut metadata = vec![sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE; infos.len()];
    let defaults = method.params.iter().filter_map(|param| param.default);
    let defaults: Vec<_> = defaults.map(|make| make()).collect();
    let mut default_pointers: Vec<_> = defaults.iter().map(to_mut).collect();
    let flags = match method.dispatch {
        Dispatch::Static(_) | Dispatch::StaticAnyThread(_) => MethodFlags::STATIC,
        Dispatch::Main(_) | Dispatch::AnyThread(_) => MethodFlags::NORMAL,
    };
    let info = sys::GDExtensionClassMethodInfo {
        name: to_mut(&name),
        method_userdata: to_mut(method),
        call_func: Some(varcall::<T, S>),
        ptrcall_func: Some(ptrcall::<T, S>),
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

/// Adds `T`'s members to its class.
pub fn register<T: Exposed + WithBaseField>() {
    // SAFETY: only gdext's own classes have a base field.
    unsafe { add_members::<T, Gdext>(&T::class_id().to_string_name()) }
}

/// # Safety
/// The instances of `class` have to be `T`s in that storage.
pub(super) unsafe fn add_members<T: Exposed, S: Storage<T>>(class: &StringName) {
    for method in methods_of::<T>() {
        // SAFETY: as the caller promises.
        unsafe { register_method::<T, S>(class, method) };
    }
    // SAFETY: the library is loaded.
    let (library, class) = (unsafe { sys::get_library() }, to_const(class));
    for member in T::MEMBERS.iter().copied().flatten() {
        match member {
            Member::Method(_) => {}
            Member::Property(property) => {
                let getter = methods_of::<T>().find(|it| it.name == property.getter);
                let kind = getter.expect("a property has a getter").returns;
                let info = Info::new(property.name, kind, property.export);
                let [set, get] = [property.setter, property.getter].map(StringName::from);
                let add = api().classdb_register_extension_class_property;
                // SAFETY: every pointer outlives the call.
                unsafe { add(library, class, &info.3, to_const(&set), to_const(&get)) };
            }
            Member::Enum(group, constants) => {
                for &(name, value) in *constants {
                    let [group, name] = [*group, name].map(StringName::from);
                    let add = api().classdb_register_extension_class_integer_constant;
                    // SAFETY: every pointer outlives the call.
                    unsafe { add(library, class, to_const(&group), to_const(&name), value, 0) };
                }
            }
            Member::Signal(name, param) => {
                let name = StringName::from(*name);
                let info = Info::new(param.name, param.kind, None);
                let add = api().classdb_register_extension_class_signal;
                // SAFETY: every pointer outlives the call.
                unsafe { add(library, class, to_const(&name), &info.3, 1) };
            }
        }
    }
}
