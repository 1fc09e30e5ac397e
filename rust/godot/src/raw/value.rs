//! Making, reading, calling and dropping Variants.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;

use godot::prelude::*;
use godot::sys;

use super::{NO_ERROR, api, construct, table, to_const, to_mut};

#[inline]
pub fn nil() -> Variant {
    // SAFETY: type 0 is nil, which has no contents.
    unsafe { std::mem::zeroed() }
}

/// Copies a value on any thread.
#[inline]
pub fn copy(value: &Variant) -> Variant {
    // SAFETY: the copy constructor.
    unsafe { construct(|out| (api().variant_new_copy)(out, to_const(value))) }
}

/// Drops a value on any thread.
#[inline]
pub fn discard(value: Variant) {
    let mut value = ManuallyDrop::new(value);
    // SAFETY: the value is destroyed once, here.
    unsafe { (api().variant_destroy)(ptr::from_mut(&mut *value).cast()) }
}

/// Unlike `Variant::get_type`, this calls a null or freed object an object.
#[inline]
pub fn type_of(value: &Variant) -> VariantType {
    // SAFETY: any valid Variant may be asked.
    VariantType::from_sys(unsafe { (api().variant_get_type)(to_const(value)) })
}

/// Tells whether a value of this kind can keep an object or a closure alive. Any thread may ask.
pub fn can_own(value: &Variant) -> bool {
    match type_of(value) {
        VariantType::OBJECT => object_id(value).is_some_and(InstanceId::is_ref_counted),
        VariantType::ARRAY | VariantType::DICTIONARY | VariantType::CALLABLE => true,
        _ => false,
    }
}

/// Tells an Array or a Dictionary from all others that are alive, as `is_same` does.
pub fn container_address(value: &Variant) -> Option<usize> {
    let is_container = matches!(type_of(value), VariantType::ARRAY | VariantType::DICTIONARY);
    // SAFETY: a Variant has its contents from byte 8 on, and both types are one address.
    is_container.then(|| unsafe { *ptr::from_ref(value).byte_add(8).cast() })
}

#[inline]
pub(super) fn as_callable(value: &Variant) -> Option<&Callable> {
    // SAFETY: the type is checked, and the contents live as long as the Variant.
    (type_of(value) == VariantType::CALLABLE)
        .then(|| unsafe { &*(table().as_callable)(to_mut(value)).cast() })
}

#[inline]
pub fn as_float(value: &Variant) -> Option<f64> {
    // SAFETY: the type is checked. On 32-bit targets, gdext aligns a Variant to 4 bytes only.
    (type_of(value) == VariantType::FLOAT).then(|| unsafe {
        (table().as_float)(to_mut(value))
            .cast::<f64>()
            .read_unaligned()
    })
}

/// Gives the id of the object in a Variant, which may have been freed.
#[inline]
pub fn object_id(value: &Variant) -> Option<InstanceId> {
    // SAFETY: any valid Variant may be asked; other types give 0.
    let id = unsafe { (api().variant_get_object_instance_id)(to_const(value)) };
    InstanceId::try_from_i64(id.cast_signed())
}

#[inline]
pub(super) fn pointer(id: InstanceId) -> Option<sys::GDExtensionObjectPtr> {
    // SAFETY: any number may be looked up.
    let object = unsafe { (api().object_get_instance_from_id)(id.to_i64().cast_unsigned()) };
    (!object.is_null()).then_some(object)
}

#[inline]
pub fn is_alive(id: InstanceId) -> bool {
    pointer(id).is_some()
}

/// Gives a reference to a living object.
pub fn object(id: InstanceId) -> Option<Variant> {
    // SAFETY: the constructor reads an object pointer, and this one is alive.
    pointer(id)
        .map(|object| unsafe { construct(|out| (table().from_object)(out, to_mut(&object))) })
}

/// Gives an object's script, which may be null, unless the object has been freed.
#[inline]
pub fn script_of(id: InstanceId) -> Option<Variant> {
    let (object, mut script) = (pointer(id)?, nil());
    let (call, out) = (api().object_method_bind_ptrcall, &raw mut script);
    // SAFETY: `Variant get_script()`, on a living object, assigning to a nil.
    unsafe { call(table().get_script, object, ptr::null(), out.cast()) };
    Some(script)
}

pub(super) const NO_SUCH_METHOD: &str =
    "the Callable is invalid: its object was freed, or has no such method";

/// Tells whether an object is alive and of this class, which need not be exposed to scripts.
pub fn is_class(id: InstanceId, class: &GString) -> bool {
    let Some(object) = pointer(id) else {
        return false;
    };
    let (call, args, mut is) = (api().object_method_bind_ptrcall, [to_const(class)], 0_u8);
    // SAFETY: `bool is_class(String)`, on a living object.
    unsafe {
        call(
            table().is_class,
            object,
            args.as_ptr(),
            (&raw mut is).cast(),
        )
    };
    is != 0
}

/// Calls a method without looking it up by name.
///
/// # Safety
/// `method` has to be one of the object's class.
#[inline]
pub(super) unsafe fn call_bound(
    method: sys::GDExtensionMethodBindPtr,
    object: &Counted,
    args: &[&Variant],
) -> Variant {
    let (call, mut error) = (api().object_method_bind_call, NO_ERROR);
    let (list, count) = (args.as_ptr().cast(), args.len() as i64);
    // SAFETY: as the caller promises. The object is alive, references are pointers, and the result
    // is constructed even if the call fails.
    unsafe { construct(|out| call(method, object.pointer, list, count, out, &raw mut error)) }
}

/// Calls a method, and says why if the engine refused the call.
#[inline]
pub fn call(object: &Counted, method: &StringName, args: &[&Variant]) -> Result<Variant, String> {
    // SAFETY: the object is alive.
    unsafe { call_unchecked(object, method, args) }
}

/// Does a [`call`] on any value.
///
/// # Safety
/// An object has to be alive. So has a Callable's, and with the script that it was made for.
#[inline]
pub(super) unsafe fn call_unchecked(
    target: &Variant,
    method: &StringName,
    args: &[&Variant],
) -> Result<Variant, String> {
    let mut error = NO_ERROR;
    let (list, count) = (args.as_ptr().cast(), args.len() as i64);
    // SAFETY: as the caller promises. References are pointers, and the result is constructed even
    // if the call fails.
    let result = unsafe {
        construct(|out| {
            (api().variant_call)(
                to_mut(target),
                to_const(method),
                list,
                count,
                out,
                &raw mut error,
            );
        })
    };
    if error.error == sys::GDEXTENSION_CALL_OK {
        return Ok(result);
    }
    discard(result);
    Err(match error.error {
        sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS => {
            format!(
                "too few arguments are bound to the Callable; it takes {}",
                error.expected
            )
        }
        sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS => {
            format!(
                "too many arguments are bound to the Callable; it takes {}",
                error.expected
            )
        }
        sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT => wrong_argument(target, args, &error),
        sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD => NO_SUCH_METHOD.to_owned(),
        _ => "the Callable is invalid, or refused the call".to_owned(),
    })
}

/// Names a value's type as scripts do, and an object's class.
pub fn type_name(value: &Variant) -> String {
    match object_id(value).map(Gd::<Object>::try_from_instance_id) {
        Some(Ok(object)) => object.get_class().to_string(),
        _ => godot::global::type_string(type_of(value).ord.into()).to_string(),
    }
}

/// `target` has just refused a call with `args`, so it is safe to ask.
#[cold]
fn wrong_argument(
    target: &Variant,
    args: &[&Variant],
    error: &sys::GDExtensionCallError,
) -> String {
    let index = error.argument.max(0) as usize;
    let cause = format!("argument {} of the Callable has the wrong type", index + 1);
    if !super::on_main_thread() {
        return cause;
    }
    let bound = || {
        as_callable(target)?
            .get_bound_arguments()
            .get(index - args.len())
    };
    let Some(given) = args.get(index).copied().cloned().or_else(bound) else {
        return cause;
    };
    let wanted = godot::global::type_string(error.expected.into());
    let name = type_name(&given);
    if type_of(&given).ord == error.expected {
        format!("{cause}: it takes another {wanted} than this {name}")
    } else {
        format!("{cause}: it takes {wanted}, not {name}")
    }
}

/// A reference that keeps a reference-counted object alive, which so needs no looking up.
#[derive(Clone)]
pub struct Counted {
    value: Variant,
    id: InstanceId,
    pub(super) pointer: sys::GDExtensionObjectPtr,
}

impl Counted {
    /// Gives the value back unless the value is such an object, and one that `accept` takes.
    #[inline]
    pub fn new(value: Variant, accept: impl FnOnce(&Self) -> bool) -> Result<Self, Variant> {
        let Some(id) = object_id(&value).filter(|&id| id.is_ref_counted()) else {
            return Err(value);
        };
        // SAFETY: only a Variant of an object has an id, and this one holds a reference.
        let pointer = unsafe { *(table().as_object)(to_mut(&value)).cast() };
        let counted = Self { value, id, pointer };
        if accept(&counted) {
            Ok(counted)
        } else {
            Err(counted.value)
        }
    }

    #[inline]
    pub fn of(id: InstanceId) -> Option<Self> {
        id.is_ref_counted()
            .then(|| Self::new(object(id)?, |_| true).ok())?
    }

    pub fn id(&self) -> InstanceId {
        self.id
    }

    #[inline]
    pub fn references(&self) -> i64 {
        let (call, mut count) = (api().object_method_bind_ptrcall, 0_i64);
        let (method, out) = (table().reference_count, &raw mut count);
        // SAFETY: `int get_reference_count()`, on a living RefCounted.
        unsafe { call(method, self.pointer, ptr::null(), out.cast()) };
        count
    }

    #[inline]
    pub fn into_value(self) -> Variant {
        self.value
    }
}

impl Deref for Counted {
    type Target = Variant;

    fn deref(&self) -> &Variant {
        &self.value
    }
}
