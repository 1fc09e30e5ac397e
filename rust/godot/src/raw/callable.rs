//! Callables that any thread may call and drop.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;
use godot::sys;

use super::{MainOnly, NO_ERROR, Portable, api, construct, copy, on_main_thread, post, table};

/// A Callable that is dropped without gdext's costly check of the thread.
pub struct Transient(pub(super) ManuallyDrop<Callable>);

impl Deref for Transient {
    type Target = Callable;

    fn deref(&self) -> &Callable {
        &self.0
    }
}

impl Drop for Transient {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the destructor of its own type, run once.
        unsafe { (table().destroy_callable)(ptr::from_mut(&mut self.0).cast()) }
    }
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
        error.write(NO_ERROR);
        let _ = catch_unwind(AssertUnwindSafe(|| B::call(data, borrow_args(args, count))));
    }
}

/// For a Callable whose data nobody asks the engine for.
const NO_TOKEN: *mut c_void = ptr::null_mut();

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

/// Gets the calls and the end of a [`Listener`]'s Callable. Those on other threads come by mail.
pub trait Receiver: 'static {
    fn called(&self, args: impl ExactSizeIterator<Item = Variant>);
    /// The engine has dropped its last copy.
    fn dropped(&self);
}

struct Shared<R: Receiver> {
    receiver: MainOnly<R>,
    is_one_shot: bool,
    /// Another thread has made its one call. The main one may still drop the last copy, and the
    /// news of that must not overtake the call.
    has_mailed: AtomicBool,
}

/// Shares a receiver with the Callable that it connects.
pub struct Listener<R: Receiver> {
    shared: Arc<Shared<R>>,
    /// The engine disconnects the Callable along with this object.
    target: Option<InstanceId>,
    main_thread: PhantomData<*const ()>,
}

impl<R: Receiver> Behaviour for Listener<R> {
    unsafe fn call(data: *mut c_void, args: &[&Variant]) {
        // SAFETY: `connect` made the data from such an Arc, which the Callable still holds.
        let shared = unsafe {
            Arc::increment_strong_count(data.cast::<Shared<R>>());
            Arc::from_raw(data.cast::<Shared<R>>())
        };
        let copies = args.iter().map(|value| copy(value));
        if on_main_thread() {
            return shared.receiver.get().called(copies);
        }
        let args: Vec<_> = copies.map(Portable::new).collect();
        shared
            .has_mailed
            .store(shared.is_one_shot, Ordering::Release);
        post(move || {
            shared
                .receiver
                .get()
                .called(args.into_iter().map(Portable::into_inner))
        });
    }
}

unsafe extern "C" fn listener_dropped<R: Receiver>(data: *mut c_void) {
    // SAFETY: the engine calls this once, with the reference that `connect` gave it.
    let shared = unsafe { Arc::from_raw(data.cast::<Shared<R>>()) };
    let at_once = on_main_thread() && !shared.has_mailed.load(Ordering::Acquire);
    let tell = move || shared.receiver.get().dropped();
    match at_once {
        true => _ = catch_unwind(AssertUnwindSafe(tell)),
        false => post(tell),
    }
}

impl<R: Receiver> Listener<R> {
    /// Connects for one emission. If that fails, the receiver hears that it was dropped.
    #[inline]
    pub fn connect(signal: &Signal, receiver: R, target: Option<InstanceId>) -> Self {
        Self::connect_with(signal, receiver, target, super::ONE_SHOT)
    }

    #[inline]
    pub fn connect_with(
        signal: &Signal,
        receiver: R,
        target: Option<InstanceId>,
        flags: i64,
    ) -> Self {
        let listener = Self {
            shared: Arc::new(Shared {
                receiver: MainOnly::new(receiver),
                is_one_shot: flags & super::ONE_SHOT != 0,
                has_mailed: AtomicBool::new(false),
            }),
            target,
            main_thread: PhantomData,
        };
        std::mem::forget(listener.shared.clone());
        // SAFETY: the reference that was just forgotten is the Callable's.
        let callable = unsafe { listener.callable(Some(listener_dropped::<R>)) };
        super::connect(signal, &callable, flags);
        listener
    }

    /// Out of line, so that all get the very same function address, by which they are compared.
    ///
    /// # Safety
    /// It has to own a reference and release that in `free`, or else never be called or copied.
    #[inline(never)]
    unsafe fn callable(&self, free: sys::GDExtensionCallableCustomFree) -> Transient {
        let data = Arc::as_ptr(&self.shared).cast_mut().cast();
        // SAFETY: as the caller promises.
        let callable = unsafe { make(data, NO_TOKEN, self.target, Some(call::<Self>), free) };
        Transient(ManuallyDrop::new(callable))
    }

    #[inline]
    pub fn is_connected(&self, signal: &Signal) -> bool {
        // SAFETY: the engine only compares it.
        super::is_connected(signal, &*unsafe { self.callable(None) })
    }

    /// Unless it is `known` to be connected, this looks first.
    #[inline]
    pub fn disconnect(&self, signal: &Signal, known: bool) {
        // SAFETY: the engine only compares it.
        let twin = unsafe { self.callable(None) };
        if known || super::is_connected(signal, &twin) {
            super::disconnect(signal, &twin);
        }
    }
}

impl<R: Receiver> Deref for Listener<R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        // SAFETY: it was made on the main thread, and cannot leave that.
        unsafe { self.shared.receiver.get_unchecked() }
    }
}

struct Hook;

impl Behaviour for Hook {
    unsafe fn call(data: *mut c_void, args: &[&Variant]) {
        if on_main_thread() {
            // SAFETY: `hook` made the data from such a function.
            unsafe { std::mem::transmute::<*mut c_void, fn(&[&Variant])>(data)(args) }
        }
    }
}

/// A callable for a plain function. Calls from other threads are ignored.
pub fn hook(function: fn(&[&Variant])) -> Callable {
    // SAFETY: a function lives for ever.
    unsafe { make(function as _, NO_TOKEN, None, Some(call::<Hook>), None) }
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
        if on_main_thread()
            && let Ok(answer) =
                catch_unwind(AssertUnwindSafe(|| function(borrow_args(args, count))))
        {
            *result.cast::<Variant>() = answer;
        }
    }
}

/// A [`hook`] that returns a value; to other threads, null.
pub fn answering(function: fn(&[&Variant]) -> Variant) -> Callable {
    // SAFETY: a function lives for ever.
    unsafe { make(function as _, NO_TOKEN, None, Some(call_answering), None) }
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
