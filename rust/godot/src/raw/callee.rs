//! A user's Callable that we keep and call later.
//!
//! A lambda that uses `self` holds a bare pointer to its object, and takes that object's script for
//! granted. So all that we need to know is asked once, while the Callable is fresh, and it is not
//! touched again unless its object is alive and has the same script.

use std::mem::ManuallyDrop;
use std::ptr;

use godot::prelude::*;

use super::table::builtin;
use super::{
    NO_SUCH_METHOD, Portable, STATE, Value, api, as_callable, call_unchecked, callable, copy, nil,
    object, object_id, pointer, table,
};

const FREED: &str = "the Callable is invalid: its object was freed";
const NULL: &str = "the Callable is invalid: it is null";

/// A Callable's object, and the script that this had.
#[derive(Clone, Copy)]
struct Target {
    object: InstanceId,
    script: Option<InstanceId>,
}

/// `None` if the object has been freed.
#[inline]
fn script_of(id: InstanceId) -> Option<Value> {
    let (object, mut script) = (pointer(id)?, ManuallyDrop::new(nil()));
    let (call, out) = (api().object_method_bind_ptrcall, &raw mut script);
    // SAFETY: `Variant get_script()`, on a living object, assigning to a nil.
    unsafe { call(table().get_script, object, ptr::null(), out.cast()) };
    Some(Value::new(ManuallyDrop::into_inner(script)))
}

impl Target {
    #[inline]
    fn check(self) -> Result<(), String> {
        match script_of(self.object) {
            None => Err(FREED.to_owned()),
            Some(script) if object_id(&script) != self.script => {
                Err("the Callable is invalid: its object has another script now".to_owned())
            }
            Some(_) => Ok(()),
        }
    }
}

#[inline]
fn is_valid(callable: &Callable) -> bool {
    // SAFETY: `bool is_valid()`.
    unsafe { builtin::<_, u8>(table().is_valid, callable, &[]) != 0 }
}

#[derive(Clone)]
pub struct Callee {
    value: Value,
    target: Option<Target>,
    method: StringName,
    hash: u32,
    /// Whether it is more than its object and its method.
    is_custom: bool,
    /// Dropping a lambda that uses `self` after its script corrupts the engine's memory. So the
    /// script is kept, in a field that is dropped later.
    script: Option<Value>,
}

impl Callee {
    pub fn new(value: &Variant) -> Result<Self, String> {
        let callee = Self::unverified(value)?;
        callee.verify().map(|()| callee)
    }

    /// Leaves it to the call to look for a method, which spares a start a second search.
    #[inline]
    pub fn unverified(value: &Variant) -> Result<Self, String> {
        let callable = as_callable(value).ok_or(NULL)?;
        // SAFETY: `bool is_custom()`.
        let is_custom = unsafe { builtin::<_, u8>(table().is_custom, callable, &[]) != 0 };
        if is_custom && !is_valid(callable) {
            return Err(NO_SUCH_METHOD.to_owned());
        }
        // SAFETY: `StringName get_method()`, `int get_object_id()` and `int hash()`. Only an invalid
        // lambda would crash in them. An empty StringName is a null pointer, to be assigned to.
        let (method, id, hash) = unsafe {
            let method = builtin::<_, usize>(table().callable_method, callable, &[]);
            (
                std::mem::transmute::<usize, StringName>(method),
                builtin::<_, i64>(table().callable_object, callable, &[]),
                builtin::<_, i64>(table().callable_hash, callable, &[]),
            )
        };
        let object = InstanceId::try_from_i64(id);
        let script = match object {
            Some(id) => Some(script_of(id).ok_or(NO_SUCH_METHOD)?),
            None if is_custom => None,
            None if method.is_empty() => return Err(NULL.to_owned()),
            None => return Err(NO_SUCH_METHOD.to_owned()),
        };
        Ok(Self {
            value: Value::new(copy(value)),
            target: object.map(|object| Target {
                object,
                script: script.as_deref().and_then(object_id),
            }),
            method,
            hash: hash as u32,
            is_custom,
            script: script.filter(|_| is_custom),
        })
    }

    /// Says why it cannot be called now, if it cannot.
    pub fn verify(&self) -> Result<(), String> {
        self.target.map_or(Ok(()), Target::check)?;
        match as_callable(&self.value).is_some_and(is_valid) {
            true => Ok(()),
            false => Err(NO_SUCH_METHOD.to_owned()),
        }
    }

    #[inline]
    pub fn object(&self) -> Option<InstanceId> {
        self.target.map(|target| target.object)
    }

    pub fn method(&self) -> &StringName {
        &self.method
    }

    /// Equal for the same Callable, whatever is bound to it; mostly different for others.
    #[inline]
    pub fn key(&self) -> u64 {
        let object = self.object().map_or(0, InstanceId::to_i64);
        object.cast_unsigned() ^ u64::from(self.hash).rotate_left(32)
    }

    /// Whether it is the other Callable, whatever is bound to either.
    pub fn is(&self, other: &Self) -> bool {
        (self.object(), self.hash, &self.method) == (other.object(), other.hash, &other.method)
    }

    /// A reference to its object if that is counted. A Callable holds none.
    #[inline]
    pub fn keep_alive(&self) -> Option<Variant> {
        self.object()
            .filter(|id| id.is_ref_counted())
            .and_then(object)
    }

    /// Unlike `Callable::call`, this reports a wrong number of arguments.
    #[inline]
    pub fn call(&self, args: &[&Variant]) -> Result<Variant, String> {
        self.target.map_or(Ok(()), Target::check)?;
        let object = self.object().filter(|_| !self.is_custom).and_then(object);
        // SAFETY: its object, if it has one, has just been found alive and with the same script.
        unsafe {
            match object {
                Some(object) => call_unchecked(&Value::new(object), &self.method, args),
                None => call_unchecked(&self.value, &STATE.get().call, args),
            }
        }
    }

    pub fn to_work(&self) -> Result<Work, String> {
        self.verify()?;
        let script = self.script.as_deref().map(copy);
        Ok(Work {
            callable: Portable::new(copy(&self.value)),
            object: self.object(),
            _kept: [self.keep_alive(), script].map(|kept| kept.map(Portable::new)),
        })
    }
}

/// A [`Callee`] for another thread, with all that can be kept alive for it.
pub struct Work {
    callable: Portable,
    object: Option<InstanceId>,
    _kept: [Option<Portable>; 2],
}

impl Work {
    pub fn call(&self) -> Result<Portable, String> {
        // A Node tells its script to no other thread.
        if self.object.is_some_and(|id| pointer(id).is_none()) {
            return Err(FREED.to_owned());
        }
        let name = callable::name(c"call");
        // SAFETY: its object is alive, and had the same script when the work was made. What the game
        // does to it from another thread meanwhile is under the engine's rules, as with any Thread.
        unsafe { call_unchecked(&self.callable.0, name.get(), &[]) }.map(Portable::new)
    }
}
