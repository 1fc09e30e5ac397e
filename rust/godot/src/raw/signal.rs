//! Signals of objects that we know by their ids, and the methods of Signal that gdext lacks.

use godot::prelude::*;

use super::table::builtin;
use super::{Counted, api, call_bound, construct, discard, is_alive, pointer, table, to_const};

/// `Object.CONNECT_ONE_SHOT`.
pub const ONE_SHOT: i64 = 4;

#[inline]
pub fn signal(object: &Counted, name: &StringName) -> Signal {
    let args = [to_const(&object.pointer), to_const(name)];
    // SAFETY: `Signal(Object, StringName)`, of a living object.
    unsafe { construct(|out| (table().signal)(out, args.as_ptr())) }
}

/// Gives `None` if the object has been freed.
#[inline]
pub fn signal_of(id: InstanceId, name: &StringName) -> Option<Signal> {
    let object = pointer(id)?;
    let args = [to_const(&object), to_const(name)];
    // SAFETY: `Signal(Object, StringName)`, of a living object.
    Some(unsafe { construct(|out| (table().signal)(out, args.as_ptr())) })
}

/// Gives `None` if the object has been freed, or has no such signal.
#[inline]
pub(super) fn existing_signal(id: InstanceId, name: &StringName) -> Option<Signal> {
    let (object, call, mut has) = (pointer(id)?, api().object_method_bind_ptrcall, 0_u8);
    let (args, out) = ([to_const(&object), to_const(name)], &raw mut has);
    // SAFETY: `bool has_signal(StringName)` and `Signal(Object, StringName)`, of a living object.
    unsafe {
        call(table().has_signal, object, &raw const args[1], out.cast());
        (has != 0).then(|| construct(|out| (table().signal)(out, args.as_ptr())))
    }
}

/// Gives `None` if the object has been freed. This takes no reference, so the object may be on its way out.
pub fn callable_of(id: InstanceId, method: &StringName) -> Option<Callable> {
    let object = pointer(id)?;
    let args = [to_const(&object), to_const(method)];
    // SAFETY: `Callable(Object, StringName)`, of a living object.
    Some(unsafe { construct(|out| (table().method_callable)(out, args.as_ptr())) })
}

/// `name` holds a StringName.
#[inline]
pub fn emit(object: &Counted, name: &Variant, value: &Variant) {
    // SAFETY: every object has `emit_signal`.
    let result = unsafe { call_bound(table().emit_signal, object, &[name, value]) };
    discard(result);
}

#[inline]
pub fn connect(signal: &Signal, callable: &Callable, flags: i64) {
    let args = [to_const(callable), to_const(&flags)];
    // SAFETY: `int connect(Callable, int)`.
    unsafe { builtin::<_, i64>(table().connect, signal, &args) };
}

/// Disconnects if connected, and tells whether it was.
#[inline]
pub fn try_disconnect(signal: &Signal, callable: &Callable) -> bool {
    let connected = signal.is_connected(callable);
    if connected {
        signal.disconnect(callable);
    }
    connected
}

#[inline]
pub fn has_connections(signal: &Signal) -> bool {
    // SAFETY: `bool has_connections()`.
    unsafe { builtin::<_, u8>(table().has_connections, signal, &[]) != 0 }
}

/// Gives the id of a signal's object, if that is alive.
#[inline]
pub fn emitter(signal: &Signal) -> Option<InstanceId> {
    // SAFETY: `int get_object_id()`.
    let id = unsafe { builtin::<_, i64>(table().signal_object, signal, &[]) };
    InstanceId::try_from_i64(id).filter(|&id| is_alive(id))
}
