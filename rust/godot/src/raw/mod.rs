//! All `unsafe` code of the project: direct calls of the GDExtension interface.
//!
//! gdext aborts the process when a worker thread reaches one of its callables or methods, hides
//! call errors, and checks and casts an object at each use. So whatever a worker may enter, and the
//! calls of objects that come once per step, go through the safe functions of this module.
//!
//! Soundness rests on three facts. The engine's interface stays loaded for as long as any of our
//! code can run. `Variant`, `Callable`, `Signal` and `StringName` are plain wrappers of the engine's
//! own bytes. Copying, calling and destroying a `Variant` is allowed on any thread.

#![allow(unsafe_code)]

mod awaited;
mod callable;
mod callee;
mod class;
mod connection;
mod emission;
mod foreign;
mod function;
mod gate;
mod layer;
mod layout;
mod lists;
mod native;
mod node;
mod plain;
mod probe;
mod registry;
mod search;
mod signal;
mod table;
mod thread;
mod trimmed;
mod tweener;
mod value;

use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::ptr;
use std::rc::Rc;

use godot::prelude::*;
use godot::sys;

pub use self::awaited::know_name_for_good;
pub use self::callable::{HookFunction, hook, job};
pub use self::callee::Callee;
pub use self::class::{
    Dispatch, Exposed, Member, Members, Method, Parameter, Property, Type, methods_of,
    note_instance,
};
pub use self::connection::{Connection, Event, Hear, Hears, NamedSignal, SharedSignal, Status};
pub use self::emission::Emission;
pub use self::foreign::*;
pub use self::function::{Captured, FunctionState};
pub use self::gate::open_gate;
pub(crate) use self::layer::layer;
pub use self::layer::{Layer, LayerSlot};
pub use self::layout::{LossCause, name_references};
pub(crate) use self::native::native_class;
pub use self::native::{Blank, Native, NativeClass, Parent};
pub use self::node::{NodeId, TweenId};
pub use self::plain::{boolean, integer, is_null_callable, to_integer, to_text};
pub use self::probe::{instantiate, is_withheld, learn_layout, release_lists};
pub use self::registry::register;
pub use self::signal::*;
use self::table::table;
pub use self::thread::{MainOnly, Portable, deliver_mail, mail_is_empty, on_main_thread, post};
pub use self::trimmed::tolerate_missing_methods;
pub use self::tweener::*;
pub use self::value::*;

const _: () = assert!(size_of::<Callable>() == 16 && size_of::<Signal>() == 16);

struct State {
    /// This is the name of `Callable.call`.
    call: StringName,
    functions: function::Class,
    finder: awaited::Finder,
    lists: RefCell<Option<Rc<lists::Lists>>>,
    nodes: node::Methods,
}

layer!(STATE: State);

pub fn open() {
    table();
    STATE.open(State {
        call: "call".into(),
        functions: function::Class::new(),
        finder: awaited::Finder::new(),
        lists: RefCell::default(),
        nodes: node::Methods::new(),
    });
}

pub fn close() {
    deliver_mail();
    release_lists();
    STATE.close();
}

fn api() -> &'static sys::GDExtensionInterface {
    // SAFETY: the interface is loaded before any of our code runs, and is never written again.
    unsafe { sys::thread_safe() }
}

fn to_const<T, U>(value: &T) -> *const U {
    ptr::from_ref(value).cast()
}

/// This is for parameters that the interface declares mutable and only reads.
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

const NO_ERROR: sys::GDExtensionCallError = sys::GDExtensionCallError {
    error: sys::GDEXTENSION_CALL_OK,
    argument: 0,
    expected: 0,
};

/// # Safety
/// `getter` has to be an `int ()` method of the Engine.
#[inline]
unsafe fn frames(getter: sys::GDExtensionMethodBindPtr) -> u64 {
    let (call, mut frames) = (api().object_method_bind_ptrcall, 0_u64);
    // SAFETY: as the caller promises, and the Engine outlives every extension.
    unsafe {
        call(
            getter,
            table().engine,
            ptr::null(),
            (&raw mut frames).cast(),
        )
    };
    frames
}

#[inline]
pub fn process_frames() -> u64 {
    // SAFETY: the getter is such a method.
    unsafe { frames(table().process_frames) }
}

#[inline]
pub fn physics_frames() -> u64 {
    // SAFETY: the getter is such a method.
    unsafe { frames(table().physics_frames) }
}

/// Adds a class's XML to the editor's class reference.
pub fn load_class_reference(xml: &str) {
    let load = api().editor_help_load_xml_from_utf8_chars_and_len;
    // SAFETY: a pointer and its length; the engine copies the text.
    unsafe { load(xml.as_ptr().cast(), xml.len() as i64) }
}
