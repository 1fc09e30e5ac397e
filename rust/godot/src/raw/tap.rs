//! Taps: script instances that take the calls of one method away from a reference-counted object.
//!
//! The engine offers each call by name to an object's script instance first, and tells it when
//! only one reference is left. A call through a [`BoundMethod`](super::BoundMethod) goes past it.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use godot::classes::GDScript;
use godot::prelude::*;
use godot::sys;

use super::callable::{Receiver, borrow_args};
use super::{Held, api, pointer, table, to_const};

/// Gets what happens to a tap, on whichever thread. [`Receiver::dropped`] is the tap's end.
pub trait TapReceiver: Receiver {
    /// The object has one reference left, or none. This must not drop that one.
    fn deserted(key: usize);
}

/// The contents of the method's StringName, by which the engine compares names too.
static METHOD: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
/// The engine takes for granted that an instance has a script.
static SCRIPT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

type Data = sys::GDExtensionScriptInstanceDataPtr;

unsafe extern "C" fn has_method(_: Data, name: sys::GDExtensionConstStringNamePtr) -> u8 {
    // SAFETY: a StringName is one pointer.
    u8::from(unsafe { *name.cast::<*mut c_void>() } == METHOD.load(Relaxed))
}

unsafe extern "C" fn call<R: Receiver>(
    key: Data,
    name: sys::GDExtensionConstStringNamePtr,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    _result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes a name, its arguments, and an error that it leaves to us to fill.
    unsafe {
        let tapped = has_method(key, name) != 0;
        error.write(sys::GDExtensionCallError {
            error: match tapped {
                true => sys::GDEXTENSION_CALL_OK,
                // The engine then looks in the object's class.
                false => sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD,
            },
            argument: 0,
            expected: 0,
        });
        if tapped {
            let args = borrow_args(args, count);
            let _ = catch_unwind(AssertUnwindSafe(|| R::called(key.addr(), args)));
        }
    }
}

/// True lets the object die.
extern "C" fn unreferenced<R: TapReceiver>(key: Data) -> u8 {
    let key = key.addr();
    let _ = catch_unwind(|| R::deserted(key));
    1
}

extern "C" fn free<R: Receiver>(key: Data) {
    let key = key.addr();
    let _ = catch_unwind(|| R::dropped(key));
}

extern "C" fn script(_: Data) -> sys::GDExtensionObjectPtr {
    SCRIPT.load(Relaxed).cast()
}

unsafe extern "C" fn no_text(_: Data, valid: *mut u8, _: sys::GDExtensionStringPtr) {
    // SAFETY: the engine leaves it to us to fill.
    unsafe { valid.write(0) }
}

/// Puts taps on objects. There is one at a time, and every tap has to go before it does.
pub struct Tapper<R> {
    pub method: StringName,
    _script: Gd<GDScript>,
    receiver: PhantomData<R>,
}

impl<R: TapReceiver> Tapper<R> {
    const INFO: &sys::GDExtensionScriptInstanceInfo3 = &sys::GDExtensionScriptInstanceInfo3 {
        has_method_func: Some(has_method),
        call_func: Some(call::<R>),
        refcount_decremented_func: Some(unreferenced::<R>),
        free_func: Some(free::<R>),
        get_script_func: Some(script),
        to_string_func: Some(no_text),
        // SAFETY: all zeros is a table without any function, and the engine tests for each.
        ..unsafe { std::mem::zeroed() }
    };

    pub fn new(method: StringName) -> Self {
        let empty = GDScript::new_gd();
        let script = pointer(empty.instance_id()).expect("it was just made");
        SCRIPT.store(script.cast(), Relaxed);
        // SAFETY: a StringName is one pointer.
        METHOD.store(unsafe { *to_const(&method) }, Relaxed);
        Self {
            method,
            _script: empty,
            receiver: PhantomData,
        }
    }

    /// For an object that has no script. Gives its count of references once the tap is on.
    #[inline]
    pub fn tap(&self, object: &Held, key: usize) -> i64 {
        let mut count = 0_i64;
        // SAFETY: the table is static, the object is alive and takes the instance over, and the
        // method is `int get_reference_count()` of its class.
        unsafe {
            let tap = (api().script_instance_create3)(Self::INFO, ptr::without_provenance_mut(key));
            (api().object_set_script_instance)(object.pointer, tap.cast());
            let (call, out) = (api().object_method_bind_ptrcall, (&raw mut count).cast());
            call(table().reference_count, object.pointer, ptr::null(), out);
        }
        count
    }

    /// Only for shutdown: otherwise another thread may be inside the tap.
    pub fn untap(&self, id: InstanceId) {
        if let Some(object) = pointer(id) {
            // SAFETY: the object is alive, and frees its instance.
            unsafe { (api().object_set_script_instance)(object, ptr::null_mut()) }
        }
    }
}

impl<R> Drop for Tapper<R> {
    fn drop(&mut self) {
        SCRIPT.store(ptr::null_mut(), Relaxed);
    }
}
