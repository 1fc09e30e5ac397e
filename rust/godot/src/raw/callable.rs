//! Callables that any thread may call and drop.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use godot::sys;

use super::{Transient, api, construct};

/// Gets the calls and the end of [`listener`] callables, on whichever thread they happen.
pub trait Receiver {
    fn called(key: usize, args: &[&Variant]);
    /// The engine has dropped its last copy; the key will not come again.
    fn dropped(key: usize);
}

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
trait Behaviour {
    /// # Safety
    /// `data` has to be what the callable was made with, and not yet freed.
    unsafe fn call(data: *mut c_void, args: &[&Variant]);
}

unsafe extern "C" fn call<B: Behaviour>(
    data: *mut c_void,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    _result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes its arguments, our data, and an error that it leaves to us to fill.
    // The panic hook has reported a panic by the time that it is caught here.
    unsafe {
        error.write(sys::GDExtensionCallError {
            error: 0,
            argument: 0,
            expected: 0,
        });
        let _ = catch_unwind(AssertUnwindSafe(|| B::call(data, borrow_args(args, count))));
    }
}

fn make(
    data: *mut c_void,
    object: Option<InstanceId>,
    call_func: sys::GDExtensionCallableCustomCall,
    free_func: sys::GDExtensionCallableCustomFree,
) -> Callable {
    let mut info = sys::GDExtensionCallableCustomInfo2 {
        callable_userdata: data,
        token: ptr::null_mut(),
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

struct Listening<R>(R);

impl<R: Receiver> Behaviour for Listening<R> {
    unsafe fn call(key: *mut c_void, args: &[&Variant]) {
        R::called(key.addr(), args);
    }
}

extern "C" fn listener_dropped<R: Receiver>(key: *mut c_void) {
    let _ = catch_unwind(|| R::dropped(key.addr()));
}

/// Out of line, so that a listener and its twin get the very same function address.
#[inline(never)]
fn listening<R: Receiver>(key: usize, target: Option<InstanceId>, reports_end: bool) -> Transient {
    let free = reports_end.then_some(listener_dropped::<R> as _);
    let key = ptr::without_provenance_mut(key);
    Transient(ManuallyDrop::new(make(
        key,
        target,
        Some(call::<Listening<R>>),
        free,
    )))
}

/// A callable that belongs to `target`, so the engine disconnects it along with that object.
pub fn listener<R: Receiver>(key: usize, target: Option<InstanceId>) -> Transient {
    listening::<R>(key, target, true)
}

/// Equal to the [`listener`] with this key, and so good for disconnecting it.
pub fn listener_twin<R: Receiver>(key: usize, target: Option<InstanceId>) -> Transient {
    listening::<R>(key, target, false)
}

struct Hook;

impl Behaviour for Hook {
    unsafe fn call(data: *mut c_void, args: &[&Variant]) {
        if super::on_main_thread() {
            // SAFETY: `hook` made the data from such a function.
            unsafe { std::mem::transmute::<*mut c_void, fn(&[&Variant])>(data)(args) }
        }
    }
}

/// A callable for a plain function. Calls from other threads are ignored.
pub fn hook(function: fn(&[&Variant])) -> Callable {
    make(function as *mut c_void, None, Some(call::<Hook>), None)
}

unsafe extern "C" fn call_answering(
    data: *mut c_void,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: as in `call`. `answering` made the data from such a function, and the engine has
    // constructed the result.
    unsafe {
        (*error).error = sys::GDEXTENSION_CALL_OK;
        let function = std::mem::transmute::<*mut c_void, fn(&[&Variant]) -> Variant>(data);
        if super::on_main_thread()
            && let Ok(answer) =
                catch_unwind(AssertUnwindSafe(|| function(borrow_args(args, count))))
        {
            *result.cast::<Variant>() = answer;
        }
    }
}

/// A [`hook`] that returns a value; to other threads, null.
pub fn answering(function: fn(&[&Variant]) -> Variant) -> Callable {
    make(function as *mut c_void, None, Some(call_answering), None)
}

struct Job(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Behaviour for Job {
    unsafe fn call(data: *mut c_void, _: &[&Variant]) {
        // SAFETY: `job` made the data from a boxed Job.
        let job = unsafe { &*data.cast::<Self>() };
        let work = job.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        work.into_iter().for_each(|work| work());
    }
}

unsafe extern "C" fn job_dropped(data: *mut c_void) {
    // SAFETY: the engine calls this once, after the last call.
    let job = unsafe { Box::from_raw(data.cast::<Job>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(job)));
}

/// A callable that does its work on the first thread to call it.
pub fn job(work: impl FnOnce() + Send + 'static) -> Callable {
    let data = Box::into_raw(Box::new(Job(Mutex::new(Some(Box::new(work))))));
    make(data.cast(), None, Some(call::<Job>), Some(job_dropped))
}

/// A StringName that is made and dropped without gdext's check of the thread.
pub(super) struct Name(ManuallyDrop<StringName>);

pub(super) fn name(text: &CStr) -> Name {
    let new = api().string_name_new_with_latin1_chars;
    // SAFETY: the engine copies the text and constructs the name.
    Name(unsafe { construct(|out| new(out, text.as_ptr(), 0)) })
}

impl Name {
    pub fn get(&self) -> &StringName {
        &self.0
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        // SAFETY: the destructor of its own type, run once.
        unsafe {
            super::class::destroy(VariantType::STRING_NAME, ptr::from_mut(&mut self.0).cast())
        }
    }
}
