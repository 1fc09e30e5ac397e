//! All `unsafe` code of the project: direct calls of the GDExtension interface.
//!
//! gdext aborts the process when a worker thread reaches one of its callables or methods, hides
//! call errors, and checks the thread on every call. So whatever a worker may enter, and whatever
//! runs once per step, goes through the safe functions of this module.
//!
//! Soundness rests on three facts. The engine's interface stays loaded for as long as any of our
//! code can run. `Variant`, `Callable`, `Signal` and `StringName` are plain wrappers of the engine's
//! own bytes. Copying, calling and destroying a `Variant` is allowed on any thread.

#![allow(unsafe_code)]

mod callable;
mod class;
mod methods;
mod native;
mod registry;
mod table;
mod tap;
mod value;

use std::cell::Cell;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ptr;

use godot::prelude::*;
use godot::sys;

pub use self::callable::{Receiver, answering, hook, job, listener, listener_twin};
pub use self::class::{Args, Call, Exposed, Method, Property, Type};
pub use self::methods::*;
pub(crate) use self::native::native_class;
pub use self::native::{Native, NativeClass};
pub use self::registry::register;
use self::table::table;
pub use self::tap::{TapReceiver, Tapper};
pub use self::value::*;

const _: () = assert!(size_of::<Callable>() == 16 && size_of::<Signal>() == 16);

fn api() -> &'static sys::GDExtensionInterface {
    // SAFETY: the interface is loaded before any of our code runs, and is never written again.
    unsafe { sys::thread_safe() }
}

fn to_const<T, U>(value: &T) -> *const U {
    ptr::from_ref(value).cast()
}

/// For parameters that the interface declares mutable and only reads.
fn to_mut<T, U>(value: &T) -> *mut U {
    ptr::from_ref(value).cast_mut().cast()
}

/// # Safety
/// `init` has to construct a `T` at the address that it is given.
unsafe fn construct<T, U>(init: impl FnOnce(*mut U)) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    init(value.as_mut_ptr().cast());
    // SAFETY: as the caller promises.
    unsafe { value.assume_init() }
}

#[inline]
pub fn on_main_thread() -> bool {
    thread_local! {
        static IS_MAIN: Cell<Option<bool>> = const { Cell::new(None) };
    }
    IS_MAIN.with(|known| {
        let is_main = known.get().unwrap_or_else(godot::init::is_main_thread);
        known.set(Some(is_main));
        is_main
    })
}

/// A hint to the processor. The address need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86_64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(ptr::without_provenance(address));
    }
    let _ = address;
}

/// Fetches all of an `Rc`'s memory, with its counts of references.
#[inline]
pub fn prefetch_counted<T>(value: &std::rc::Rc<T>) {
    let address = std::rc::Rc::as_ptr(value).addr();
    let lines = (address - 16..address + size_of::<T>()).step_by(64);
    lines.for_each(prefetch);
}

/// Logs an error from any thread.
pub fn print_error(message: &str) {
    let text = CString::new(message.replace('\0', " ")).unwrap_or_default();
    let (function, file) = (c"godot-coroutines", c"addons/coroutines");
    // SAFETY: three C strings that outlive the call.
    unsafe { (api().print_error)(text.as_ptr(), function.as_ptr(), file.as_ptr(), 0, 0) }
}

/// Adds a class's XML to the editor's class reference.
pub fn load_class_reference(xml: &str) {
    let load = api().editor_help_load_xml_from_utf8_chars_and_len;
    // SAFETY: a pointer and its length; the engine copies the text.
    unsafe { load(xml.as_ptr().cast(), xml.len() as i64) }
}
