//! Callables that any thread may call and drop.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use godot::sys;

use super::{NO_ERROR, api, construct, on_main_thread};

/// # Safety
/// `args` has to point to `count` Variants that outlive `'a`.
pub(super) unsafe fn borrow_args<'a>(
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
) -> &'a [&'a Variant] {
    if count <= 0 {
        // The pointer may be null.
        return &[];
    }
    // SAFETY: as the caller promises.
    unsafe { std::slice::from_raw_parts(args.cast(), count as usize) }
}

/// What a callable does with its user data.
pub(super) trait Behaviour {
    /// # Safety
    /// `data` has to be what the callable was made with, and not yet freed.
    unsafe fn call(data: *mut c_void, args: &[&Variant]) -> Option<Variant>;
}

pub(super) unsafe extern "C" fn call<B: Behaviour>(
    data: *mut c_void,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes its arguments, our data, a result, and an error for us to fill.
    // The panic hook has reported a panic by the time that it is caught here.
    unsafe {
        error.write(NO_ERROR);
        let call = AssertUnwindSafe(|| B::call(data, borrow_args(args, count)));
        if let Ok(Some(answer)) = catch_unwind(call) {
            *result.cast::<Variant>() = answer;
        }
    }
}

/// This token is for a Callable whose data nobody asks the engine for.
pub(super) const NO_TOKEN: *mut c_void = ptr::null_mut();

/// # Safety
/// The functions have to be right for `data`, for as long as the Callable or a copy may be called.
pub(super) unsafe fn make(
    data: *mut c_void,
    token: *mut c_void,
    object: Option<InstanceId>,
    call_func: sys::GDExtensionCallableCustomCall,
    free_func: sys::GDExtensionCallableCustomFree,
) -> Callable {
    let mut info = sys::GDExtensionCallableCustomInfo2 {
        callable_userdata: data,
        token,
        object_id: object.map_or(0, |id| id.to_i64().cast_unsigned()),
        call_func,
        is_valid_func: None,
        free_func,
        hash_func: None,
        equal_func: None,
        less_than_func: None,
        to_string_func: None,
        get_argument_count_func: None,
    };
    // SAFETY: the engine copies `info` and constructs the Callable.
    unsafe { construct(|out| (api().callable_custom_create2)(out, &raw mut info)) }
}

struct Hook;

impl Behaviour for Hook {
    unsafe fn call(data: *mut c_void, args: &[&Variant]) -> Option<Variant> {
        // SAFETY: `hook` made the data from such a function.
        let function = unsafe { std::mem::transmute::<*mut c_void, HookFunction>(data) };
        on_main_thread().then(|| function(args))?
    }
}

pub type HookFunction = fn(&[&Variant]) -> Option<Variant>;

/// Makes a Callable for a plain function. A call from another thread does nothing, and gives null.
pub fn hook(function: HookFunction) -> Callable {
    // SAFETY: a function lives for ever.
    unsafe { make(function as _, NO_TOKEN, None, Some(call::<Hook>), None) }
}

struct Job(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Behaviour for Job {
    unsafe fn call(data: *mut c_void, _: &[&Variant]) -> Option<Variant> {
        // SAFETY: `job` made the data from a boxed Job.
        let job = unsafe { &*data.cast::<Self>() };
        let work = job
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()?;
        work();
        None
    }
}

unsafe extern "C" fn job_dropped(data: *mut c_void) {
    // SAFETY: the engine calls this once, after the last call.
    let job = unsafe { Box::from_raw(data.cast::<Job>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(job)));
}

/// Makes a Callable that does its work on the first thread to call it.
pub fn job(work: impl FnOnce() + Send + 'static) -> Callable {
    let data = Box::into_raw(Box::new(Job(Mutex::new(Some(Box::new(work))))));
    // SAFETY: the Callable owns the box.
    unsafe {
        make(
            data.cast(),
            NO_TOKEN,
            None,
            Some(call::<Job>),
            Some(job_dropped),
        )
    }
}
