//! The members that a class shows to scripts, and the engine's calls of its methods.
//!
//! Unlike `#[func]`, a method here survives a call from another thread, holds no guard while it
//! runs, and is never handed the pointer of a freed object.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::obj::WithBaseField;
use godot::prelude::*;
use godot::private::{Storage as _, as_storage};
use godot::register::info::PropertyHint;
use godot::sys;

use super::callable::borrow_args;
use super::{NO_ERROR, Portable, api, construct, on_main_thread, to_mut};

pub(super) const MAX_PARAMS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Void,
    Any,
    Builtin(VariantType),
    /// The class of a parameter has to be reference-counted, which registering checks.
    Class(&'static str),
    /// This object may have been freed. Given a class name, GDScript would pass a bare pointer.
    Object,
    Enum(&'static str),
    ArrayOf(&'static str),
}

impl Type {
    pub(super) fn kind(self) -> VariantType {
        match self {
            Self::Void | Self::Any => VariantType::NIL,
            Self::Builtin(kind) => kind,
            Self::Class(_) | Self::Object => VariantType::OBJECT,
            Self::Enum(_) => VariantType::INT,
            Self::ArrayOf(_) => VariantType::ARRAY,
        }
    }
}

/// A method's body. It gets one argument for each parameter, of a type that converts to the
/// declared one.
type Body<This> = fn(&This, &[&Variant]) -> Variant;

/// What a method's body works on, and which threads may call the method.
pub enum Dispatch<T: Exposed> {
    Main(Body<T::This>),
    /// The instance is borrowed during the call. An instance of gdext's is lent to other threads
    /// only if gdext was built to allow that.
    AnyThread(Body<T>),
    Static(Body<()>),
    StaticAnyThread(Body<()>),
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Type,
    pub default: Option<fn() -> Variant>,
}

pub struct Method<T: Exposed> {
    pub class: &'static str,
    pub name: &'static str,
    pub params: &'static [Parameter],
    pub returns: Type,
    pub dispatch: Dispatch<T>,
    /// Answers a call from a thread that may not make it, given the class and the method's name.
    pub refuse: fn(&str, &str) -> Variant,
}

/// A property has the type that its getter returns.
pub struct Property {
    pub name: &'static str,
    pub getter: &'static str,
    /// A read-only property has an empty name here.
    pub setter: &'static str,
    /// The inspector shows the property in this way. Scenes store only properties that have this.
    pub export: Option<(PropertyHint, &'static str)>,
}

pub enum Member<T: Exposed> {
    Method(Method<T>),
    Property(Property),
    Enum(&'static str, &'static [(&'static str, i64)]),
    /// Each of our signals has one parameter.
    Signal(&'static str, Parameter),
}

pub type Members<T> = &'static [Member<T>];

pub trait Exposed: Sized + 'static {
    /// Methods work on this value, so that the instance is not borrowed while they run.
    type This;
    const MEMBERS: &'static [Members<Self>];

    fn this(&self) -> Self::This;

    /// Gives what [`Self::this`] would, if the object's id tells that. This spares one of gdext's
    /// borrows, which end in a system call where gdext allows threads.
    fn find(_object: InstanceId) -> Option<Self::This> {
        None
    }
}

pub fn methods_of<T: Exposed>() -> impl Iterator<Item = &'static Method<T>> {
    let members = T::MEMBERS.iter().copied().flatten();
    members.filter_map(|member| match member {
        Member::Method(method) => Some(method),
        _ => None,
    })
}

/// The way in which the instances of a class are kept.
pub(super) trait Storage<T> {
    /// # Safety
    /// `instance` has to be the engine's instance pointer of a living `T` in this storage.
    unsafe fn with<R>(instance: sys::GDExtensionClassInstancePtr, using: impl FnOnce(&T) -> R)
    -> R;

    /// # Safety
    /// The condition is that of [`Self::with`].
    #[inline]
    unsafe fn this(instance: sys::GDExtensionClassInstancePtr) -> T::This
    where
        T: Exposed,
    {
        // SAFETY: as the caller promises.
        unsafe { Self::with(instance, T::this) }
    }

    /// Tells whether other threads may borrow an instance.
    fn crosses_threads() -> bool;
}

/// This is set once gdext has made an instance on another thread, and so was built to allow that.
static GDEXT_CROSSES_THREADS: AtomicBool = AtomicBool::new(false);

/// This is for `init`, the only place that has a new `Base`.
pub fn note_instance<T: GodotClass>(_: &Base<T>) {
    if !on_main_thread() {
        GDEXT_CROSSES_THREADS.store(true, Ordering::Relaxed);
    }
}

/// gdext's own storage. The way into it is no public API, which is one reason that gdext is pinned.
pub(super) struct Gdext;

impl<T: WithBaseField> Storage<T> for Gdext {
    fn crosses_threads() -> bool {
        GDEXT_CROSSES_THREADS.load(Ordering::Relaxed)
    }

    #[inline]
    unsafe fn with<R>(
        instance: sys::GDExtensionClassInstancePtr,
        using: impl FnOnce(&T) -> R,
    ) -> R {
        // SAFETY: as the caller promises.
        using(&unsafe { as_storage::<T>(instance) }.get())
    }

    #[inline]
    unsafe fn this(instance: sys::GDExtensionClassInstancePtr) -> T::This
    where
        T: Exposed,
    {
        // SAFETY: as the caller promises.
        unsafe {
            let id = (api().object_get_instance_id)(as_storage::<T>(instance).base().obj_sys());
            let found = InstanceId::try_from_i64(id.cast_signed()).and_then(T::find);
            found.unwrap_or_else(|| Self::with(instance, T::this))
        }
    }
}

/// # Safety
/// `value` has to be a constructed value of that type, which is not used afterwards.
pub(super) unsafe fn destroy(kind: VariantType, value: sys::GDExtensionTypePtr) {
    // SAFETY: as the caller promises. Plain types have no destructor.
    unsafe {
        if let Some(destructor) = (api().variant_get_ptr_destructor)(kind.sys()) {
            destructor(value);
        }
    }
}

fn default_value(kind: VariantType) -> Variant {
    let mut error = NO_ERROR;
    // SAFETY: every type has a constructor without arguments.
    unsafe {
        construct(|out| (api().variant_construct)(kind.sys(), out, ptr::null(), 0, &raw mut error))
    }
}

/// # Safety
/// `instance` has to be null, or the engine's instance pointer of a living `T` in that storage.
#[inline]
unsafe fn invoke<T: Exposed, S: Storage<T>>(
    method: &Method<T>,
    instance: sys::GDExtensionClassInstancePtr,
    args: &[&Variant],
) -> Variant {
    let instance = Some(instance).filter(|instance| !instance.is_null());
    let run = || match (&method.dispatch, on_main_thread()) {
        // SAFETY: as the caller promises.
        (Dispatch::Main(body), true) => Some(body(&unsafe { S::this(instance?) }, args)),
        (Dispatch::AnyThread(body), main) if main || S::crosses_threads() => {
            // SAFETY: as the caller promises.
            Some(unsafe { S::with(instance?, |data| body(data, args)) })
        }
        (Dispatch::Static(body), true) | (Dispatch::StaticAnyThread(body), _) => {
            Some(body(&(), args))
        }
        _ => Some((method.refuse)(method.class, method.name)),
    };
    let kind = method.returns.kind();
    let takes_all = matches!(kind, VariantType::NIL | VariantType::OBJECT);
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Some(value)) if takes_all || super::type_of(&value) == kind => value,
        unfit => {
            // gdext would drop the value on the main thread only.
            drop(unfit.map(|value| value.map(Portable::new)));
            default_value(kind)
        }
    }
}

/// Calls [`invoke`] with the arguments in `given`, and with those that `make` makes for the rest.
///
/// # Safety
/// The condition is that of [`invoke`].
#[inline]
unsafe fn invoke_making<T: Exposed, S: Storage<T>>(
    method: &Method<T>,
    instance: sys::GDExtensionClassInstancePtr,
    given: &[&Variant],
    make: impl Fn(usize, &Parameter) -> Option<Variant>,
) -> Variant {
    let mut made = [const { None }; MAX_PARAMS];
    for (index, param) in method.params.iter().enumerate().skip(given.len()) {
        made[index] = make(index, param).map(Portable::new);
    }
    let unused = std::mem::ManuallyDrop::new(super::nil());
    let mut args = (made.each_ref()).map(|value| value.as_ref().map_or(&*unused, |it| &*it.0));
    args[..given.len()].copy_from_slice(given);
    // SAFETY: as the caller promises.
    unsafe { invoke::<T, S>(method, instance, &args[..method.params.len()]) }
}

pub(super) unsafe extern "C" fn varcall<T: Exposed, S: Storage<T>>(
    method: *mut std::ffi::c_void,
    instance: sys::GDExtensionClassInstancePtr,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: `register` gave the method as user data; the rest is as the engine passes it, with a
    // nil for the result.
    unsafe {
        let (method, given) = (&*method.cast::<Method<T>>(), borrow_args(args, count));
        let required = method.params.iter().filter(|it| it.default.is_none());
        let (most, least) = (method.params.len(), required.count());
        let wrong = given.iter().zip(method.params).position(|(value, param)| {
            let (from, to) = (super::type_of(value), param.kind.kind());
            let converts = || (api().variant_can_convert_strict)(from.sys(), to.sys()) != 0;
            !(from == to || param.kind == Type::Any || converts())
        });
        let (code, argument, expected) = match wrong {
            _ if given.len() > most => (sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, most),
            _ if given.len() < least => (sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, least),
            Some(at) => {
                let expected = method.params[at].kind.kind().sys() as usize;
                (sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, at, expected)
            }
            None => {
                // Another thread may be unable to make a default, and gets null in its place.
                let default = |_, it: &Parameter| on_main_thread().then(it.default?);
                return result.cast::<Variant>().write(if given.len() == most {
                    invoke::<T, S>(method, instance, given)
                } else {
                    invoke_making::<T, S>(method, instance, given, default)
                });
            }
        };
        let (argument, expected) = (argument as i32, expected as i32);
        error.write(sys::GDExtensionCallError {
            error: code,
            argument,
            expected,
        });
    }
}

pub(super) unsafe extern "C" fn ptrcall<T: Exposed, S: Storage<T>>(
    method: *mut std::ffi::c_void,
    instance: sys::GDExtensionClassInstancePtr,
    args: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine passes one pointer per parameter, each to a value of the declared type,
    // and a constructed value of the declared return type to overwrite.
    unsafe {
        let method = &*method.cast::<Method<T>>();
        let value = invoke_making::<T, S>(method, instance, &[], |index, param| {
            let value = *args.add(index);
            if param.kind == Type::Any {
                return Some(super::copy(&*value.cast()));
            }
            let from = (api().get_variant_from_type_constructor)(param.kind.kind().sys())?;
            Some(construct(|out| from(out, value.cast_mut())))
        });
        match method.returns {
            Type::Void => {}
            Type::Any => return super::discard(result.cast::<Variant>().replace(value)),
            Type::Class(_) | Type::Object => {
                return match super::Counted::new(value, |_| true) {
                    Ok(counted) => {
                        (api().ref_set_object)(result.cast(), counted.pointer);
                        super::discard(counted.into_value());
                    }
                    Err(value) => {
                        let object = super::object_id(&value).and_then(super::pointer);
                        let place = result.cast::<sys::GDExtensionObjectPtr>();
                        place.write(object.unwrap_or_default());
                        super::discard(value);
                    }
                };
            }
            declared => {
                let to = (api().get_variant_to_type_constructor)(declared.kind().sys());
                destroy(declared.kind(), result);
                to.expect("it is no nil")(result.cast(), to_mut(&value));
            }
        }
        super::discard(value);
    }
}
