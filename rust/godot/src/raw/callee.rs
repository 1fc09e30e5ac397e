//! A user's Callable that we keep and call later.
//!
//! A lambda that uses `self` holds a bare pointer to its object, and takes that object's script for
//! granted. So all that we need to know is asked once, while the Callable is fresh, and it is not
//! touched again unless its object is alive and has the same script.

use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::LazyLock;

use godot::classes::ClassDb;
use godot::prelude::*;

use super::table::builtin;
use super::{
    ForeignBody, NO_SUCH_METHOD, Portable, STATE, Value, api, as_callable, call_unchecked,
    callable, copy, is_class, nil, object, object_id, pointer, table,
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

#[inline]
fn engine_has_csharp() -> bool {
    static HAS: LazyLock<bool> =
        LazyLock::new(|| ClassDb::singleton().class_exists("CSharpScript"));
    *HAS
}

/// What a Callable is made of, as far as that has to be known before it is asked for its method.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Only an object and a method.
    Method,
    Custom,
    /// One of C#. The engine logs an error if it is asked for a method.
    Delegate,
    /// A [`ForeignBody`].
    Foreign,
}

impl Form {
    /// For a valid Callable that is custom.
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
fn method_of(callable: &Callable, form: Form) -> StringName {
    match form {
        Form::Delegate => StringName::default(),
        Form::Foreign => ForeignBody::of(callable).map_or("", |it| &it.name).into(),
        // SAFETY: `StringName get_method()`, in which only an invalid lambda would crash. An empty
        // StringName is a null pointer, to be assigned to.
        Form::Method | Form::Custom => unsafe {
            let method = builtin::<_, usize>(table().callable_method, callable, &[]);
            std::mem::transmute::<usize, StringName>(method)
        },
    }
}

/// The object that the engine makes up for a delegate which has none.
#[cold]
fn is_middleman(id: InstanceId) -> bool {
    is_class(id, &"ManagedCallableMiddleman".into())
}

#[derive(Clone)]
pub struct Callee {
    value: Value,
    target: Option<Target>,
    method: StringName,
    hash: u32,
    form: Form,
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
        let form = match is_custom {
            true => Form::of_custom(value, callable),
            false => Form::Method,
        };
        let method = method_of(callable, form);
        // SAFETY: `int get_object_id()` and `int hash()`. Only an invalid lambda would crash in them.
        let (id, hash) = unsafe {
            (
                builtin::<_, i64>(table().callable_object, callable, &[]),
                builtin::<_, i64>(table().callable_hash, callable, &[]),
            )
        };
        let object =
            InstanceId::try_from_i64(id).filter(|&id| form != Form::Delegate || !is_middleman(id));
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
            form,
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

    /// The body of C# that it stands for.
    #[inline]
    pub fn foreign(&self) -> Option<&ForeignBody> {
        (self.form == Form::Foreign).then(|| ForeignBody::of(as_callable(&self.value)?))?
    }

    /// If it is a delegate or a method of C#, a Callable that C# can look into.
    #[inline]
    pub fn as_csharp(&self) -> Option<Variant> {
        match self.form {
            _ if !engine_has_csharp() => None,
            Form::Foreign => None,
            Form::Delegate => Some(copy(&self.value)),
            // C# takes a bound Callable for a null one.
            Form::Method | Form::Custom => {
                let Target { object, script } = self.target?;
                is_class(script?, &"CSharpScript".into()).then_some(())?;
                Some(super::callable_of(object, &self.method)?.to_variant())
            }
        }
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
        let object = self
            .object()
            .filter(|_| self.form == Form::Method)
            .and_then(object);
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
