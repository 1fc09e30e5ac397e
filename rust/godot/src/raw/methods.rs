//! The methods of engine types that every start or step calls.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;

use godot::prelude::*;
use godot::sys;

use super::table::{Builtin, Constructor, method_bind};
use super::{Held, api, construct, is_alive, pointer, table, to_const, to_mut};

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

#[inline]
fn frames(getter: sys::GDExtensionMethodBindPtr) -> u64 {
    let (call, mut frames) = (api().object_method_bind_ptrcall, 0_u64);
    // SAFETY: both getters are `int ()`, and the Engine outlives every extension.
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
    frames(table().process_frames)
}

#[inline]
pub fn physics_frames() -> u64 {
    frames(table().physics_frames)
}

/// A method that is called without being looked up by name each time.
pub struct BoundMethod(sys::GDExtensionMethodBindPtr);

impl BoundMethod {
    pub fn find(class: &str, name: &str, hash: i64) -> Option<Self> {
        Some(method_bind(class, name, hash))
            .filter(|method| !method.is_null())
            .map(Self)
    }

    /// `None` if the call is refused. The object has to be of the class in which the method was
    /// found.
    #[inline]
    pub fn call(&self, object: &Held, args: &[&Variant]) -> Option<Variant> {
        let object = object.pointer;
        let mut error = sys::GDExtensionCallError {
            error: 0,
            argument: 0,
            expected: 0,
        };
        let (call, list, count) = (
            api().object_method_bind_call,
            args.as_ptr().cast(),
            args.len() as i64,
        );
        // SAFETY: the object is alive and of the method's class, references are pointers, and the
        // result is constructed even if the call fails.
        let result =
            unsafe { construct(|out| call(self.0, object, list, count, out, &raw mut error)) };
        (error.error == sys::GDEXTENSION_CALL_OK).then_some(result)
    }
}

/// Whether an object is alive and of this class, which need not be exposed to scripts.
pub fn is_class(id: InstanceId, class: &GString) -> bool {
    let Some(object) = pointer(id) else {
        return false;
    };
    let (method, args, mut is) = (table().is_class, [to_const(class)], 0_u8);
    // SAFETY: `bool is_class(String)`, on a living object.
    unsafe {
        (api().object_method_bind_ptrcall)(method, object, args.as_ptr(), (&raw mut is).cast())
    };
    is != 0
}

/// [`is_class`] for one of the engine's own classes, which is quick once it has seen an instance.
pub struct ClassTest {
    class: GString,
    /// That instance's table of virtual functions.
    seen: Cell<usize>,
}

impl ClassTest {
    pub fn new(class: &str) -> Self {
        Self {
            class: class.into(),
            seen: Cell::new(0),
        }
    }

    #[inline]
    pub fn matches(&self, object: &Held) -> bool {
        // SAFETY: the object is alive, and every C++ compiler puts that table's address first.
        let virtuals = unsafe { *object.pointer.cast::<usize>() };
        let matches = virtuals == self.seen.get() || is_class(object.id(), &self.class);
        if matches {
            self.seen.set(virtuals);
        }
        matches
    }
}

/// # Safety
/// `constructor` has to make a `T` from an object pointer and a StringName.
#[inline]
unsafe fn member<T>(constructor: Constructor, object: &Held, name: &StringName) -> T {
    let args = [to_const(&object.pointer), to_const(name)];
    // SAFETY: as the caller promises.
    unsafe { construct(|out| constructor(out, args.as_ptr())) }
}

#[inline]
pub fn method_callable(object: &Held, method: &StringName) -> Transient {
    // SAFETY: `Callable(Object, StringName)`.
    Transient(unsafe { member(table().method_callable, object, method) })
}

#[inline]
pub fn signal(object: &Held, name: &StringName) -> Signal {
    // SAFETY: `Signal(Object, StringName)`.
    unsafe { member(table().signal, object, name) }
}

/// # Safety
/// `args` and `R` have to be what `method` of `T` takes and returns.
#[inline]
unsafe fn builtin<T, R: Default>(
    method: Builtin,
    this: &T,
    args: &[sys::GDExtensionConstTypePtr],
) -> R {
    let mut result = R::default();
    // SAFETY: as the caller promises.
    unsafe {
        method(
            to_mut(this),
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
        builtin::<_, i64>(
            table().connect,
            signal,
            &[to_const(callable), to_const(&ONE_SHOT)],
        ) == 0
    }
}

#[inline]
pub fn is_connected(signal: &Signal, callable: &Callable) -> bool {
    // SAFETY: `bool is_connected(Callable)`.
    unsafe { builtin::<_, u8>(table().is_connected, signal, &[to_const(callable)]) != 0 }
}

/// Disconnects if connected, and tells whether it was. The emitter has to be alive.
#[inline]
pub fn try_disconnect(signal: &Signal, callable: &Callable) -> bool {
    let connected = is_connected(signal, callable);
    if connected {
        disconnect(signal, callable);
    }
    connected
}

#[inline]
pub fn disconnect(signal: &Signal, callable: &Callable) {
    // SAFETY: `void disconnect(Callable)`.
    unsafe { builtin::<_, ()>(table().disconnect, signal, &[to_const(callable)]) }
}

#[inline]
pub fn has_connections(signal: &Signal) -> bool {
    // SAFETY: `bool has_connections()`.
    unsafe { builtin::<_, u8>(table().has_connections, signal, &[]) != 0 }
}

/// The id of a signal's object, if that is alive.
#[inline]
pub fn emitter(signal: &Signal) -> Option<InstanceId> {
    // SAFETY: `int get_object_id()`.
    let id = unsafe { builtin::<_, i64>(table().signal_object, signal, &[]) };
    InstanceId::try_from_i64(id).filter(|&id| is_alive(id))
}

#[inline]
pub fn is_valid(callable: &Callable) -> bool {
    // SAFETY: `bool is_valid()`.
    unsafe { builtin::<_, u8>(table().is_valid, callable, &[]) != 0 }
}

#[inline]
pub fn is_custom(callable: &Callable) -> bool {
    // SAFETY: `bool is_custom()`.
    unsafe { builtin::<_, u8>(table().is_custom, callable, &[]) != 0 }
}

/// A Callable's object and method. A custom one has to be valid.
#[inline]
pub fn parts(callable: &Callable) -> (Option<InstanceId>, StringName) {
    // SAFETY: `int get_object_id()` and `StringName get_method()`. An empty StringName is a null
    // pointer, for the engine to assign to.
    unsafe {
        let method = builtin::<_, usize>(table().callable_method, callable, &[]);
        (
            InstanceId::try_from_i64(builtin(table().callable_object, callable, &[])),
            std::mem::transmute::<usize, StringName>(method),
        )
    }
}
