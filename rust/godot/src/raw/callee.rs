//! A user's Callable that we keep and call later.
//!
//! A lambda that uses `self` holds a bare pointer to its object, and takes that object's script for
//! granted. So all that we need to know is asked once, while the Callable is fresh, and it is not
//! touched again unless its object is alive and has the same script.

use std::cell::RefCell;
use std::sync::LazyLock;

use godot::classes::ClassDb;
use godot::prelude::*;

use super::table::builtin;
use super::{
    ForeignBody, NO_SUCH_METHOD, Portable, STATE, as_callable, call_unchecked, is_class, object,
    object_id, pointer, script_of, table,
};

const FREED: &str = "the Callable is invalid: its object was freed";
const NULL: &str = "the Callable is invalid: it is null";
const LET_GO: &str = "its lambda was let go at the coroutine's end, since it would keep its \
    RefCounted object alive; start the lambda again, or use a method";

/// A Callable's object, and the script that the object had.
#[derive(Clone, Copy)]
struct Target {
    object: InstanceId,
    script: Option<InstanceId>,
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

#[inline]
fn engine_has_csharp() -> bool {
    static HAS: LazyLock<bool> =
        LazyLock::new(|| ClassDb::singleton().class_exists("CSharpScript"));
    *HAS
}

/// What a Callable is made of, as far as that has to be known before it is asked for its method.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// The Callable is only an object and a method.
    Method,
    Custom,
    /// The Callable is a delegate of C#. The engine logs an error if it is asked for a method.
    Delegate,
    /// The Callable stands for a [`ForeignBody`].
    Foreign,
}

impl Kind {
    /// The Callable has to be valid and custom.
    #[inline]
    fn of_custom(value: &Variant, callable: &Callable) -> Self {
        if !engine_has_csharp() {
            Self::Custom
        } else if ForeignBody::of(callable).is_some() {
            Self::Foreign
        } else if super::to_text(value) == "Delegate::Invoke" {
            // That is the text of every delegate, bound or not, and of nothing else.
            Self::Delegate
        } else {
            Self::Custom
        }
    }
}

#[inline]
fn method_of(callable: &Callable, kind: Kind) -> StringName {
    match kind {
        Kind::Delegate => StringName::default(),
        Kind::Foreign => ForeignBody::of(callable)
            .map(|it| it.name.clone())
            .unwrap_or_default(),
        // SAFETY: `StringName get_method()`, in which only an invalid lambda would crash. An empty
        // StringName is a null pointer, to be assigned to.
        Kind::Method | Kind::Custom => unsafe {
            let method = builtin::<_, usize>(table().callable_method, callable, &[]);
            std::mem::transmute::<usize, StringName>(method)
        },
    }
}

/// Tells the object that the engine makes up for a delegate which has none.
#[cold]
fn is_middleman(id: InstanceId) -> bool {
    is_class(id, &"ManagedCallableMiddleman".into())
}

#[derive(Clone)]
pub struct Callee {
    /// The Callable is here until it is [let go](Self::let_go).
    value: RefCell<Option<Variant>>,
    target: Option<Target>,
    method: StringName,
    hash: u32,
    kind: Kind,
    /// Dropping a lambda that uses `self` after its script corrupts the engine's memory. So the
    /// script is kept, in a field that is dropped later.
    script: Option<Variant>,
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
        let kind = if is_custom {
            Kind::of_custom(value, callable)
        } else {
            Kind::Method
        };
        let method = method_of(callable, kind);
        // SAFETY: `int get_object_id()` and `int hash()`. Only an invalid lambda would crash in them.
        let (id, hash) = unsafe {
            (
                builtin::<_, i64>(table().callable_object, callable, &[]),
                builtin::<_, i64>(table().callable_hash, callable, &[]),
            )
        };
        let object =
            InstanceId::try_from_i64(id).filter(|&id| kind != Kind::Delegate || !is_middleman(id));
        let script = match object {
            Some(id) => Some(script_of(id).ok_or(NO_SUCH_METHOD)?),
            None if is_custom => None,
            None if method.is_empty() => return Err(NULL.to_owned()),
            None => return Err(NO_SUCH_METHOD.to_owned()),
        };
        Ok(Self {
            value: RefCell::new(Some(value.clone())),
            target: object.map(|object| Target {
                object,
                script: script.as_ref().and_then(object_id),
            }),
            method,
            hash: hash as u32,
            kind,
            script: script.filter(|_| is_custom),
        })
    }

    /// Gives a copy of the Callable, if its object is still as it was.
    #[inline]
    fn value(&self) -> Result<Variant, String> {
        self.target.map_or(Ok(()), Target::check)?;
        self.value.borrow().clone().ok_or_else(|| LET_GO.to_owned())
    }

    /// Says why the Callable cannot be called now, if it cannot.
    pub fn verify(&self) -> Result<(), String> {
        if as_callable(&self.value()?).is_some_and(is_valid) {
            return Ok(());
        }
        Err(NO_SUCH_METHOD.to_owned())
    }

    /// Drops a lambda that uses `self`, and so holds its object. Earlier clones keep theirs.
    pub fn let_go(&self) {
        // Only its text tells such a lambda, bound or not, from other Callables.
        let uses_self = |value| super::to_text(&value).ends_with("self lambda)");
        if self.kind == Kind::Custom && self.value().is_ok_and(uses_self) {
            self.value.take();
        }
    }

    #[inline]
    pub fn object(&self) -> Option<InstanceId> {
        self.target.map(|target| target.object)
    }

    pub fn method(&self) -> &StringName {
        &self.method
    }

    /// Gives the body of C# that the Callable stands for.
    #[inline]
    pub fn foreign(&self) -> Option<&ForeignBody> {
        (self.kind == Kind::Foreign).then_some(())?;
        // SAFETY: a Callable of this kind is never let go, so nothing changes the cell.
        let value = unsafe { self.value.try_borrow_unguarded() }.ok()?;
        ForeignBody::of(as_callable(value.as_ref()?)?)
    }

    /// Gives a Callable that C# can look into, if this is a delegate or a method of C#.
    #[inline]
    pub fn as_csharp(&self) -> Option<Variant> {
        match self.kind {
            _ if !engine_has_csharp() => None,
            Kind::Foreign => None,
            Kind::Delegate => self.value.borrow().clone(),
            // C# takes a bound Callable for a null one.
            Kind::Method | Kind::Custom => {
                let Target { object, script } = self.target?;
                is_class(script?, &"CSharpScript".into()).then_some(())?;
                Some(super::callable_of(object, &self.method)?.to_variant())
            }
        }
    }

    /// The key is equal for the same Callable, whatever is bound to it, and mostly differs for others.
    #[inline]
    pub fn key(&self) -> u64 {
        let object = self.object().map_or(0, InstanceId::to_i64);
        object.cast_unsigned() ^ u64::from(self.hash).rotate_left(32)
    }

    /// Tells whether this is the other Callable, whatever is bound to either.
    pub fn is(&self, other: &Self) -> bool {
        (self.object(), self.hash, &self.method) == (other.object(), other.hash, &other.method)
    }

    /// Gives a reference to the Callable's object if that is counted. A Callable holds none.
    #[inline]
    pub fn keep_alive(&self) -> Option<Variant> {
        self.object()
            .filter(|id| id.is_ref_counted())
            .and_then(object)
    }

    /// Unlike `Callable::call`, this reports a wrong number of arguments.
    #[inline]
    pub fn call(&self, args: &[&Variant]) -> Result<Variant, String> {
        // SAFETY: the Callable's object, if it has one, is first found alive and with the same script.
        unsafe {
            if let (Kind::Method, Some(target)) = (self.kind, self.target) {
                target.check()?;
                return call_unchecked(&object(target.object).ok_or(FREED)?, &self.method, args);
            }
            call_unchecked(&self.value()?, &STATE.get().call, args)
        }
    }

    pub fn to_work(&self) -> Result<Work, String> {
        self.verify()?;
        Ok(Work {
            callable: Portable::new(self.value()?),
            object: self.object(),
            _kept: [self.keep_alive(), self.script.clone()].map(|kept| kept.map(Portable::new)),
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
        // SAFETY: the Callable's object is alive, and had the same script when the work was made. What the game
        // does to it from another thread meanwhile is under the engine's rules, as with any Thread.
        unsafe { call_unchecked(&self.callable.0, &"call".into(), &[]) }.map(Portable::new)
    }
}
