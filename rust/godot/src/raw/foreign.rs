//! A Callable that stands for a body of C#, so that whatever takes a function takes that too.

use std::ffi::c_void;
use std::ptr;

use godot::prelude::*;
use godot::sys;

use super::callable::make;
use super::{Portable, api, to_const};

/// Only its address counts, by which the engine tells these Callables from all others.
static TOKEN: u8 = 0;

fn token() -> *mut c_void {
    (&raw const TOKEN).cast_mut().cast()
}

/// An enumerator or an async method, which only its own language can step.
pub struct ForeignBody {
    /// The Callable that steps it.
    pub entry: Portable,
    /// What the entry knows it by.
    pub id: i64,
    pub name: String,
}

unsafe extern "C" fn refuse(
    _data: *mut c_void,
    _args: *const sys::GDExtensionConstVariantPtr,
    _count: i64,
    _result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes an error to fill.
    unsafe { (*error).error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD }
}

unsafe extern "C" fn dropped(data: *mut c_void) {
    // SAFETY: the engine calls this once, with the box that `into_callable` gave it.
    drop(unsafe { Box::from_raw(data.cast::<ForeignBody>()) });
}

impl ForeignBody {
    /// It can be started, but not called.
    pub fn into_callable(self, owner: Option<InstanceId>) -> Callable {
        let data = Box::into_raw(Box::new(self)).cast();
        // SAFETY: the Callable owns the box.
        unsafe { make(data, token(), owner, Some(refuse), Some(dropped)) }
    }

    pub(super) fn of(callable: &Callable) -> Option<&Self> {
        // SAFETY: the engine gives null unless the Callable has our token. Then the data is a body,
        // which lives as long as the Callable and is never written.
        unsafe {
            let data = (api().callable_custom_get_userdata)(to_const(callable), token());
            ptr::NonNull::new(data.cast::<Self>()).map(|body| body.as_ref())
        }
    }
}
