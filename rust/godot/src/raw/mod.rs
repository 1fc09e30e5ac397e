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

use std::cell::Cell;
use std::ffi::CString;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

pub use self::callable::{Receiver, hook, job, listener, listener_twin};
pub use self::class::{Args, Call, Exposed, Method, Property, Type, register};

const _: () = assert!(size_of::<Callable>() == 16 && size_of::<Signal>() == 16);

type Builtin = unsafe extern "C" fn(
    sys::GDExtensionTypePtr,
    *const sys::GDExtensionConstTypePtr,
    sys::GDExtensionTypePtr,
    i32,
);
type FromType =
    unsafe extern "C" fn(sys::GDExtensionUninitializedVariantPtr, sys::GDExtensionTypePtr);
type Contents = unsafe extern "C" fn(sys::GDExtensionVariantPtr) -> *mut std::ffi::c_void;
type Constructor =
    unsafe extern "C" fn(sys::GDExtensionUninitializedTypePtr, *const sys::GDExtensionConstTypePtr);

struct MethodBind(sys::GDExtensionMethodBindPtr);

// SAFETY: it points to an immutable description of a method.
unsafe impl Send for MethodBind {}
// SAFETY: as above.
unsafe impl Sync for MethodBind {}

/// Engine functions that have to be looked up.
struct Table {
    is_class: MethodBind,
    connect: Builtin,
    disconnect: Builtin,
    is_connected: Builtin,
    has_connections: Builtin,
    signal_object: Builtin,
    method_callable: Constructor,
    signal: Constructor,
    from_object: FromType,
    from_float: FromType,
    as_callable: Contents,
    as_float: Contents,
}

fn api() -> &'static sys::GDExtensionInterface {
    // SAFETY: the interface is loaded before any of our code runs, and is never written again.
    unsafe { sys::thread_safe() }
}

fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    const MISSING: &str = "every supported engine has this function";
    // SAFETY: lookups take any arguments. The hashes stand for the signatures that we call with.
    TABLE.get_or_init(|| unsafe {
        let signal = |name: &str, hash| {
            let (kind, name) = (sys::GDEXTENSION_VARIANT_TYPE_SIGNAL, StringName::from(name));
            (api().variant_get_ptr_builtin_method)(kind, to_const(&name), hash).expect(MISSING)
        };
        let from = |kind| (api().get_variant_from_type_constructor)(kind).expect(MISSING);
        let inside = |kind| (api().variant_get_ptr_internal_getter)(kind).expect(MISSING);
        let of_object = |kind| (api().variant_get_ptr_constructor)(kind, 2).expect(MISSING);
        let callable = sys::GDEXTENSION_VARIANT_TYPE_CALLABLE;
        let bind = |class: &str, name: &str, hash| {
            let (class, name) = (StringName::from(class), StringName::from(name));
            let method = (api().classdb_get_method_bind)(to_const(&class), to_const(&name), hash);
            assert!(!method.is_null(), "{MISSING}");
            MethodBind(method)
        };
        Table {
            is_class: bind("Object", "is_class", 3_927_539_163),
            connect: signal("connect", 979_702_392),
            disconnect: signal("disconnect", 3_470_848_906),
            is_connected: signal("is_connected", 4_129_521_963),
            has_connections: signal("has_connections", 3_918_633_141),
            signal_object: signal("get_object_id", 3_173_160_232),
            method_callable: of_object(callable),
            signal: of_object(sys::GDEXTENSION_VARIANT_TYPE_SIGNAL),
            from_object: from(sys::GDEXTENSION_VARIANT_TYPE_OBJECT),
            from_float: from(sys::GDEXTENSION_VARIANT_TYPE_FLOAT),
            as_callable: inside(callable),
            as_float: inside(sys::GDEXTENSION_VARIANT_TYPE_FLOAT),
        }
    })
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

#[inline]
pub fn nil() -> Variant {
    // SAFETY: type 0 is nil, which has no contents.
    unsafe { std::mem::zeroed() }
}

#[inline]
pub fn float(value: f64) -> Variant {
    // SAFETY: the constructor reads a double.
    unsafe { construct(|out| (table().from_float)(out, to_mut(&value))) }
}

#[inline]
pub fn copy(value: &Variant) -> Variant {
    // SAFETY: the copy constructor.
    unsafe { construct(|out| (api().variant_new_copy)(out, to_const(value))) }
}

/// Drops a value on any thread, and faster than gdext does.
#[inline]
pub fn discard(value: Variant) {
    let mut value = ManuallyDrop::new(value);
    // SAFETY: it is destroyed once, here.
    unsafe { (api().variant_destroy)(ptr::from_mut(&mut *value).cast()) }
}

/// Unlike `Variant::get_type`, this calls a null or freed object an object.
#[inline]
pub fn type_of(value: &Variant) -> VariantType {
    // SAFETY: any valid Variant may be asked.
    VariantType::from_sys(unsafe { (api().variant_get_type)(to_const(value)) })
}

#[inline]
pub fn as_callable(value: &Variant) -> Option<&Callable> {
    // SAFETY: the type is checked, and the contents live as long as the Variant.
    (type_of(value) == VariantType::CALLABLE)
        .then(|| unsafe { &*(table().as_callable)(to_mut(value)).cast() })
}

#[inline]
fn as_float(value: &Variant) -> Option<f64> {
    // SAFETY: the type is checked.
    (type_of(value) == VariantType::FLOAT)
        .then(|| unsafe { *(table().as_float)(to_mut(value)).cast() })
}

/// The id of the object in a Variant, which may have been freed.
#[inline]
pub fn object_id(value: &Variant) -> Option<InstanceId> {
    // SAFETY: any valid Variant may be asked; other types give 0.
    let id = unsafe { (api().variant_get_object_instance_id)(to_const(value)) };
    InstanceId::try_from_i64(id.cast_signed())
}

#[inline]
fn pointer(id: InstanceId) -> Option<sys::GDExtensionObjectPtr> {
    // SAFETY: any number may be looked up.
    let object = unsafe { (api().object_get_instance_from_id)(id.to_i64().cast_unsigned()) };
    (!object.is_null()).then_some(object)
}

#[inline]
pub fn is_alive(id: InstanceId) -> bool {
    pointer(id).is_some()
}

/// A reference to a living object.
pub fn object(id: InstanceId) -> Option<Variant> {
    // SAFETY: the constructor reads an object pointer, and this one is alive.
    pointer(id)
        .map(|object| unsafe { construct(|out| (table().from_object)(out, to_mut(&object))) })
}

/// Whether an object is alive and of this class, which need not be exposed to scripts.
pub fn is_class(id: InstanceId, class: &GString) -> bool {
    let Some(object) = pointer(id) else {
        return false;
    };
    let (method, args, mut is) = (table().is_class.0, [to_const(class)], 0_u8);
    // SAFETY: `bool is_class(String)`, on a living object.
    unsafe {
        (api().object_method_bind_ptrcall)(method, object, args.as_ptr(), (&raw mut is).cast())
    };
    is != 0
}

/// # Safety
/// `constructor` has to make a `T` from an object pointer, which may be null, and a StringName.
#[inline]
unsafe fn member<T>(constructor: Constructor, id: InstanceId, name: &StringName) -> T {
    let object = pointer(id).unwrap_or(ptr::null_mut());
    let args = [to_const(&object), to_const(name)];
    // SAFETY: as the caller promises.
    unsafe { construct(|out| constructor(out, args.as_ptr())) }
}

#[inline]
pub fn method_callable(id: InstanceId, method: &StringName) -> Callable {
    // SAFETY: `Callable(Object, StringName)`.
    unsafe { member(table().method_callable, id, method) }
}

#[inline]
pub fn signal(id: InstanceId, name: &StringName) -> Signal {
    // SAFETY: `Signal(Object, StringName)`.
    unsafe { member(table().signal, id, name) }
}

/// # Safety
/// `args` and `R` have to be what `method` takes and returns.
#[inline]
unsafe fn on_signal<R: Default>(
    method: Builtin,
    signal: &Signal,
    args: &[sys::GDExtensionConstTypePtr],
) -> R {
    let mut result = R::default();
    // SAFETY: as the caller promises.
    unsafe {
        method(
            to_mut(signal),
            args.as_ptr(),
            (&raw mut result).cast(),
            args.len() as i32,
        )
    };
    result
}

#[inline]
pub fn connect_once(signal: &Signal, callable: &Callable) -> bool {
    const ONE_SHOT: i64 = 4;
    // SAFETY: `int connect(Callable, int)`.
    unsafe {
        on_signal::<i64>(
            table().connect,
            signal,
            &[to_const(callable), to_const(&ONE_SHOT)],
        ) == 0
    }
}

/// Disconnects if connected, and tells whether it was. The emitter has to be alive.
#[inline]
pub fn try_disconnect(signal: &Signal, callable: &Callable) -> bool {
    let args = [to_const(callable)];
    // SAFETY: `bool is_connected(Callable)` and `void disconnect(Callable)`.
    unsafe {
        let connected = on_signal::<u8>(table().is_connected, signal, &args) != 0;
        if connected {
            on_signal::<()>(table().disconnect, signal, &args);
        }
        connected
    }
}

#[inline]
pub fn has_connections(signal: &Signal) -> bool {
    // SAFETY: `bool has_connections()`.
    unsafe { on_signal::<u8>(table().has_connections, signal, &[]) != 0 }
}

/// The id of a signal's object, if that is alive.
#[inline]
pub fn emitter(signal: &Signal) -> Option<InstanceId> {
    // SAFETY: `int get_object_id()`.
    let id = unsafe { on_signal::<i64>(table().signal_object, signal, &[]) };
    InstanceId::try_from_i64(id).filter(|&id| is_alive(id))
}

/// Calls a method, and says why if the engine refused the call. An object has to be alive.
#[inline]
pub fn call(target: &Variant, method: &StringName, args: &[&Variant]) -> Result<Variant, String> {
    let mut error = sys::GDExtensionCallError {
        error: 0,
        argument: 0,
        expected: 0,
    };
    let (list, count) = (args.as_ptr().cast(), args.len() as i64);
    // SAFETY: references are pointers, and the result is constructed even if the call fails.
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
        sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT => {
            format!(
                "argument {} of the Callable has the wrong type",
                error.argument + 1
            )
        }
        _ => "the Callable is invalid, or refused the call".to_owned(),
    })
}

/// A Variant that may go to another thread and be dropped there.
pub struct Portable(ManuallyDrop<Variant>);

// SAFETY: the engine's reference counts are atomic, and off the main thread the value is touched
// through this module alone.
unsafe impl Send for Portable {}

impl Portable {
    pub fn new(value: Variant) -> Self {
        Self(ManuallyDrop::new(value))
    }

    pub fn into_inner(mut self) -> Variant {
        assert!(on_main_thread(), "gdext's types belong on the main thread");
        std::mem::replace(&mut *self.0, nil())
    }

    pub fn to_variant(&self) -> Variant {
        Self::new(copy(&self.0)).into_inner()
    }

    /// Calls the Callable inside, on any thread.
    pub fn call(&self) -> Result<Self, String> {
        if as_callable(&self.0).is_none() || callable::is_orphaned(&self.0) {
            return Err("the Callable is invalid".to_owned());
        }
        call(&self.0, callable::name(c"call").get(), &[]).map(Self::new)
    }
}

impl Drop for Portable {
    fn drop(&mut self) {
        discard(std::mem::replace(&mut *self.0, nil()));
    }
}

/// Carries a value of the main thread back there, from an object that a worker has freed.
pub struct Homebound<T>(ManuallyDrop<T>);

// SAFETY: the value is only moved on other threads, and neither used nor dropped.
unsafe impl<T> Send for Homebound<T> {}

impl<T> Homebound<T> {
    /// `value` has to have been made on the main thread.
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }

    pub fn into_inner(self) -> T {
        assert!(on_main_thread(), "it belongs on the main thread");
        ManuallyDrop::into_inner(self.0)
    }
}
