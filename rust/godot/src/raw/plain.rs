//! Booleans, numbers and text, for methods that any thread may call.

use std::mem::MaybeUninit;
use std::ptr;

use godot::prelude::*;
use godot::sys;

use super::class::destroy;
use super::{NO_ERROR, Portable, api, construct, copy, to_const, to_mut};

/// # Safety
/// `T` has to be how the engine passes `kind`.
unsafe fn variant<T>(kind: sys::GDExtensionVariantType, value: T) -> Variant {
    // SAFETY: as the caller promises.
    unsafe {
        let from = (api().get_variant_from_type_constructor)(kind).expect("it is no nil");
        construct(|out| from(out, to_mut(&value)))
    }
}

pub fn boolean(value: bool) -> Variant {
    // SAFETY: a bool is one byte.
    unsafe { variant(sys::GDEXTENSION_VARIANT_TYPE_BOOL, u8::from(value)) }
}

pub fn integer(value: impl TryInto<i64>) -> Variant {
    let value = value.try_into().unwrap_or(i64::MAX);
    // SAFETY: an int has 64 bits.
    unsafe { variant(sys::GDEXTENSION_VARIANT_TYPE_INT, value) }
}

/// Gives what GDScript's `int()` gives, or 0.
pub fn to_integer(value: &Variant) -> i64 {
    let (kind, mut error, mut number) = (sys::GDEXTENSION_VARIANT_TYPE_INT, NO_ERROR, 0_i64);
    let args = [to_const(value)];
    // SAFETY: the result starts as a nil, and is read only if it is an int. Neither needs a drop.
    unsafe {
        let mut int = MaybeUninit::<Variant>::zeroed();
        let out = int.as_mut_ptr();
        (api().variant_construct)(kind, out.cast(), args.as_ptr(), 1, &raw mut error);
        if (api().variant_get_type)(out.cast()) == kind {
            let to = (api().get_variant_to_type_constructor)(kind).expect("it is no nil");
            to((&raw mut number).cast(), out.cast());
        }
    }
    number
}

/// Gives what GDScript's `str()` gives.
pub fn to_text(value: &Variant) -> String {
    let mut string = ptr::null_mut::<u8>();
    let string = &raw mut string;
    // SAFETY: a null pointer is an empty String, to be assigned to and then destroyed. The first
    // conversion only measures, and the second fills a buffer of that length.
    unsafe {
        (api().variant_stringify)(to_const(value), string.cast());
        let utf8 = api().string_to_utf8_chars;
        let length = utf8(string.cast(), ptr::null_mut(), 0);
        let mut bytes = vec![0_u8; length as usize];
        utf8(string.cast(), bytes.as_mut_ptr().cast(), length);
        destroy(VariantType::STRING, string.cast());
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Clone for Portable {
    fn clone(&self) -> Self {
        Self::new(copy(&self.0))
    }
}

/// Tells whether an optional Callable was left out. This reads the Callable's own bytes, not its object.
pub fn is_null_callable(value: &Variant) -> bool {
    super::as_callable(value).is_none_or(Callable::is_null)
}
