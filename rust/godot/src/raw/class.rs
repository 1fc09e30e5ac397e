//! Tables of methods, properties and enums, and the calls of those methods.
//!
//! Unlike `#[func]`, a method here survives a call from another thread, holds no guard while it
//! runs, and is never handed the pointer of a freed object.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::obj::WithBaseField;
use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::register::info::PropertyHint;
use godot::sys;

use super::callable::borrow_args;
use super::{NO_ERROR, Portable, api, construct, to_mut};

pub(super) const MAX_PARAMS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Void,
    Any,
    Builtin(VariantType),
    /// As a parameter it has to be reference-counted, which registering checks.
    Class(&'static str),
    /// An object that may have been freed. Given a class name, GDScript would pass a bare pointer.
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

/// Arguments whose count is right and whose types convert to the declared ones.
#[derive(Clone, Copy)]
pub struct Args<'a>(&'a [&'a Variant]);

impl<'a> Args<'a> {
    pub fn get(self, index: usize) -> &'a Variant {
        self.0[index]
    }

    pub fn given(self, index: usize) -> Option<&'a Variant> {
        self.0.get(index).copied()
    }

    pub fn to<T: FromGodot + Default>(self, index: usize) -> T {
        self.get(index).try_to_relaxed().unwrap_or_default()
    }

    #[inline]
    pub fn float(self, index: usize) -> f64 {
        super::as_float(self.get(index)).unwrap_or_else(|| self.to(index))
    }
}

pub enum Call<T: Exposed> {
    Instance(fn(T::This, Args<'_>) -> Variant),
    Action(fn(T::This, Args<'_>)),
    /// Runs on a borrowed instance, and on other threads too where instances may be used there.
    Getter(fn(&T) -> Variant),
    /// Like a getter.
    Setter(fn(&T, Args<'_>)),
    /// Like a getter, and on any thread if the class is a `Native` one. Other threads are not given
    /// the default arguments.
    AnyThread(fn(&T, Args<'_>) -> Variant),
    Static(fn(Args<'_>) -> Variant),
    /// A static method that any thread may call.
    Shared(fn() -> Variant),
}

pub struct Method<T: Exposed> {
    pub name: &'static str,
    pub params: &'static [(&'static str, Type)],
    /// For the last parameters.
    pub defaults: &'static [fn() -> Variant],
    pub returns: Type,
    pub call: Call<T>,
}

pub struct Property {
    pub name: &'static str,
    pub kind: Type,
    pub getter: &'static str,
    /// Empty if it is read-only.
    pub setter: &'static str,
    /// How the inspector shows it. Only properties that have this are stored in scenes.
    pub export: Option<(PropertyHint, &'static str)>,
}

pub trait Exposed: Sized + 'static {
    /// What methods work on, so that the instance is not borrowed while they run.
    type This;
    const METHODS: &'static [&'static [Method<Self>]];
    const PROPERTIES: &'static [Property] = &[];
    const ENUMS: &'static [(&'static str, &'static [(&'static str, i64)])] = &[];
    /// Each has one parameter: the names of both, and its type.
    const SIGNALS: &'static [(&'static str, &'static str, Type)] = &[];

    fn this(&self) -> Self::This;

    /// What [`Self::this`] would give, if the object's id tells that. It spares one of gdext's
    /// borrows, which end in a system call where gdext allows threads.
    fn find(_object: InstanceId) -> Option<Self::This> {
        None
    }

    /// Logs a call from another thread, and names the object to return from it.
    fn refuse(method: &'static str) -> Option<InstanceId>;
}

/// Where the instances of a class live.
pub(super) trait Home<T> {
    /// Whether any thread may borrow an instance.
    const IS_SYNC: bool = false;

    /// # Safety
    /// `instance` has to be the engine's instance pointer of a living `T` that has this home.
    unsafe fn with<R>(instance: sys::GDExtensionClassInstancePtr, using: impl FnOnce(&T) -> R)
    -> R;

    /// # Safety
    /// As for [`Self::with`].
    #[inline]
    unsafe fn this(instance: sys::GDExtensionClassInstancePtr) -> T::This
    where
        T: Exposed,
    {
        // SAFETY: as the caller promises.
        unsafe { Self::with(instance, T::this) }
    }

    /// Whether an instance may be used on other threads.
    fn crosses_threads() -> bool;
}

/// gdext has made an instance on another thread, so it was built to allow that.
static GDEXT_CROSSES_THREADS: AtomicBool = AtomicBool::new(false);

/// For `init`, the only place that has a new `Base`.
pub fn note_instance<T: GodotClass>(_: &Base<T>) {
    if !super::on_main_thread() {
        GDEXT_CROSSES_THREADS.store(true, Ordering::Relaxed);
    }
}

/// gdext's own storage. The way into it is no public API, which is one reason that gdext is pinned.
pub(super) struct Gdext;

impl<T: WithBaseField> Home<T> for Gdext {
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
        (api().variant_get_ptr_destructor)(kind.sys())
            .into_iter()
            .for_each(|run| run(value))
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
/// `instance` has to be null, or the engine's instance pointer of a living `T` in that home.
#[inline]
unsafe fn invoke<T: Exposed, H: Home<T>>(
    method: &Method<T>,
    instance: sys::GDExtensionClassInstancePtr,
    given: &[&Variant],
) -> Variant {
    let args = Args(given);
    let instance = Some(instance).filter(|instance| !instance.is_null());
    // SAFETY: as the caller promises; only one of the two is called, and nothing before it.
    let this = || Some(unsafe { H::this(instance?) });
    // SAFETY: as above.
    let borrowing = |call: &dyn Fn(&T) -> Option<Variant>| unsafe { H::with(instance?, call) };
    let run = || match (&method.call, super::on_main_thread()) {
        (Call::Instance(call), true) => Some(call(this()?, args)),
        (Call::Action(call), true) => {
            call(this()?, args);
            None
        }
        (Call::Static(call), true) => Some(call(args)),
        (Call::Shared(call), _) => Some(call()),
        (Call::Getter(call), main) if main || H::crosses_threads() => {
            borrowing(&|it| Some(call(it)))
        }
        (Call::Setter(call), main) if main || H::crosses_threads() => borrowing(&|it| {
            call(it, args);
            None
        }),
        (Call::AnyThread(call), main) if main || H::IS_SYNC => {
            borrowing(&|it| Some(call(it, args)))
        }
        _ => T::refuse(method.name).and_then(super::object),
    };
    let result = catch_unwind(AssertUnwindSafe(run)).ok().flatten();
    let (kind, any) = (
        method.returns.kind(),
        method.returns.kind() == VariantType::NIL,
    );
    let fits =
        |value: &Variant| any || kind == VariantType::OBJECT || super::type_of(value) == kind;
    result.filter(fits).unwrap_or_else(|| default_value(kind))
}

/// # Safety
/// As for [`invoke`].
#[cold]
unsafe fn invoke_with_defaults<T: Exposed, H: Home<T>>(
    method: &Method<T>,
    instance: sys::GDExtensionClassInstancePtr,
    given: &[&Variant],
) -> Variant {
    let missing = &method.defaults[method.defaults.len() + given.len() - method.params.len()..];
    // Another thread could not make them.
    let missing = missing.iter().filter(|_| super::on_main_thread());
    let defaults: Vec<_> = missing.map(|make| make()).collect();
    let args: Vec<_> = given.iter().copied().chain(&defaults).collect();
    // SAFETY: as the caller promises.
    unsafe { invoke::<T, H>(method, instance, &args) }
}

pub(super) unsafe extern "C" fn varcall<T: Exposed, H: Home<T>>(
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
        let (most, least) = (
            method.params.len(),
            method.params.len() - method.defaults.len(),
        );
        let wrong = given
            .iter()
            .zip(method.params)
            .position(|(value, (_, declared))| {
                let (from, to) = (super::type_of(value), declared.kind());
                let converts = || (api().variant_can_convert_strict)(from.sys(), to.sys()) != 0;
                !(from == to || *declared == Type::Any || converts())
            });
        let (code, argument, expected) = match wrong {
            _ if given.len() > most => (sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, most),
            _ if given.len() < least => (sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, least),
            Some(at) => {
                let expected = method.params[at].1.kind().sys() as usize;
                (sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, at, expected)
            }
            None => {
                return result.cast::<Variant>().write(match given.len() == most {
                    true => invoke::<T, H>(method, instance, given),
                    false => invoke_with_defaults::<T, H>(method, instance, given),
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

pub(super) unsafe extern "C" fn ptrcall<T: Exposed, H: Home<T>>(
    method: *mut std::ffi::c_void,
    instance: sys::GDExtensionClassInstancePtr,
    args: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine passes one pointer per parameter, each to a value of the declared type,
    // and a constructed value of the declared return type to overwrite.
    unsafe {
        let method = &*method.cast::<Method<T>>();
        let mut values = [const { None }; MAX_PARAMS];
        for (index, (_, declared)) in method.params.iter().enumerate() {
            let value = *args.add(index);
            let from = || (api().get_variant_from_type_constructor)(declared.kind().sys());
            values[index] = Some(Portable::new(match declared {
                Type::Any => super::copy(&*value.cast()),
                _ => construct(|out| from().expect("it is no nil")(out, value.cast_mut())),
            }));
        }
        let unused = std::mem::ManuallyDrop::new(super::nil());
        let given = values
            .each_ref()
            .map(|value| value.as_ref().map_or(&*unused, |v| &*v.0));
        let value = invoke::<T, H>(method, instance, &given[..method.params.len()]);
        match method.returns {
            Type::Void => {}
            Type::Any => return super::discard(result.cast::<Variant>().replace(value)),
            Type::Class(_) | Type::Object => {
                return match super::Counted::new(value, |_| true) {
                    Ok(counted) => (api().ref_set_object)(result.cast(), counted.pointer),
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
