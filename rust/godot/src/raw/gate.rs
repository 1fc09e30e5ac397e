//! A gate lies between a signal and the function that awaits it, and leaves their connection alone.
//!
//! The engine resumes a state by calling a method by name, and asks an object's script before its
//! class. So the state gets a script instance of ours. The function keeps its place among the signal's
//! listeners, and the gate works even if the emission has already begun. A worker may be inside a
//! gate, so a gate is only opened, and stays on its state until that is freed or we are unloaded.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering, fence};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use godot::sys::{self, GDExtensionScriptInstanceDataPtr as Data};

use super::callable::borrow_args;
use super::layout::address_of;
use super::{
    Captured, Counted, Emission, FunctionState, NO_ERROR, Portable, STATE, api, copy,
    on_main_thread, post,
};

/// Gets, on the main thread, a function that the engine would have resumed, and the value of its
/// `await`. An emission on another thread comes by mail.
type Handler = fn(Captured, Variant);

/// Lists every state that has a gate. An open gate has no handler.
fn gates() -> MutexGuard<'static, BTreeMap<InstanceId, Option<Handler>>> {
    static GATES: Mutex<BTreeMap<InstanceId, Option<Handler>>> = Mutex::new(BTreeMap::new());
    GATES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// This is the [address](address_of) of the name by which the engine resumes a state.
static RESUME: AtomicUsize = AtomicUsize::new(0);
/// `has_signal` expects every instance to have a script.
static SCRIPT: AtomicPtr<sys::__GdextObject> = AtomicPtr::new(ptr::null_mut());

/// An instance's data is the address of its state.
static INFO: sys::GDExtensionScriptInstanceInfo3 = sys::GDExtensionScriptInstanceInfo3 {
    call_func: Some(call),
    to_string_func: Some(no_text),
    refcount_decremented_func: Some(may_die),
    get_script_func: Some(script),
    free_func: Some(freed),
    // SAFETY: the engine does without each of the others, if it is null.
    ..unsafe { std::mem::zeroed() }
};

/// # Safety
/// The state has to be allocated.
unsafe fn id_of(state: Data) -> InstanceId {
    // SAFETY: as the caller promises.
    InstanceId::from_i64(unsafe { (api().object_get_instance_id)(state.cast()) }.cast_signed())
}

fn handler_of(state: InstanceId) -> Option<Handler> {
    *gates().get(&state)?
}

unsafe extern "C" fn call(
    state: Data,
    name: sys::GDExtensionConstStringNamePtr,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    _result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes a living state, a name, the arguments, and an error for us to fill.
    unsafe {
        error.write(NO_ERROR);
        if address_of(&*name.cast()) != RESUME.load(Ordering::Relaxed)
            || handler_of(id_of(state)).is_none()
        {
            // The engine goes on to the class's method.
            return (*error).error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD;
        }
        let args = borrow_args(args, count).iter();
        let args: Vec<_> = args.map(|it| Portable::new(copy(it))).collect();
        if on_main_thread() {
            _ = catch_unwind(AssertUnwindSafe(|| hand_over(args)));
        } else {
            post(move || _ = hand_over(args));
        }
    }
}

/// The engine has bound the state itself as the last argument.
fn hand_over(args: Vec<Portable>) -> Option<()> {
    let mut args = args.into_iter().map(Portable::into_inner);
    let state = FunctionState::new(args.next_back()?).ok()?;
    let handler = handler_of(state.id()).unwrap_or(Captured::resume_if_waiting);
    handler(Captured(state), Emission::new(args).into_value());
    Some(())
}

/// Without this function, no state would ever be freed.
unsafe extern "C" fn may_die(_: Data) -> u8 {
    1
}

/// Without this function, the engine reads a flag that nobody has set.
unsafe extern "C" fn no_text(_: Data, has_text: *mut u8, _: sys::GDExtensionStringPtr) {
    // SAFETY: the engine passes a flag for us to fill.
    unsafe { has_text.write(0) }
}

unsafe extern "C" fn script(_: Data) -> sys::GDExtensionObjectPtr {
    SCRIPT.load(Ordering::Relaxed)
}

unsafe extern "C" fn freed(state: Data) {
    // SAFETY: an object frees its script instance before anything else.
    gates().remove(&unsafe { id_of(state) });
}

/// Takes every gate off, before the script goes and the library is unloaded.
pub(super) fn remove_all() {
    let states = std::mem::take(&mut *gates());
    for state in states.into_keys().filter_map(Counted::of) {
        // SAFETY: the state is alive, and its instance is ours.
        unsafe { (api().object_set_script_instance)(state.pointer, ptr::null_mut()) };
    }
}

/// Lets emissions through to the function again.
pub fn open_gate(state: InstanceId) {
    gates().entry(state).and_modify(|handler| *handler = None);
}

impl FunctionState {
    /// Gives the function's emission to `handler` from now on, if the lists are known.
    pub fn shut_gate(&self, handler: Handler) {
        let raw = STATE.get();
        let Some(lists) = &*raw.lists.borrow() else {
            return;
        };
        RESUME.store(address_of(&raw.functions.resume), Ordering::Relaxed);
        SCRIPT.store(lists.script.pointer, Ordering::Relaxed);
        if gates().insert(self.id(), Some(handler)).is_none() {
            // SAFETY: the state is alive and owns the instance. The instance's functions and script
            // last until `remove_all`.
            unsafe {
                let instance = (api().script_instance_create3)(&INFO, self.0.pointer.cast());
                fence(Ordering::Release);
                (api().object_set_script_instance)(self.0.pointer, instance.cast());
            }
        }
    }
}
