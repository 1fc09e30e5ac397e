//! Reference-counted classes that gdext does not register, for objects that are made by the
//! thousand. gdext's storage for an instance takes twice as long to make as the object itself.
//!
//! An instance is a reference to data that exists anyway. A `Gd<T>` of such a class works, except that it has nothing to
//! `bind`.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::rc::Rc;

use godot::prelude::*;
use godot::sys::{self, GDExtensionClassInstancePtr as Instance};

use super::class::{Exposed, Home, Type};
use super::{Held, Homebound, api, construct, pointer, registry, table, to_const, to_mut};

/// A notification that means nothing to the engine. An instance answers it with its address.
const WHO: i64 = 0x436F_726F;

thread_local! {
    static ANSWER: Cell<Instance> = const { Cell::new(ptr::null_mut()) };
}

/// A wrapper of an `Rc`, which the engine holds for each object.
pub trait Native: Exposed {
    /// The default is for an object that a script makes, on any thread, or that a reload leaves.
    type Data: Default;
    /// Each has one parameter: the names of both, and its type.
    const SIGNALS: &'static [(&'static str, &'static str, Type)];

    fn wrap(data: Rc<Self::Data>) -> Self;

    /// Its object is being freed, on whichever thread.
    fn freed(data: Homebound<Rc<Self::Data>>);
}

/// Lets a [`Native`] type be the `T` of a `Gd<T>`.
macro_rules! native_class {
    ($class:ident) => {
        impl GodotClass for $class {
            type Base = RefCounted;

            fn class_id() -> godot::meta::ClassId {
                static ID: std::sync::OnceLock<godot::meta::ClassId> = std::sync::OnceLock::new();
                let name = <Self as $crate::raw::Exposed>::NAME;
                *ID.get_or_init(|| godot::meta::ClassId::new_cached::<Self>(|| name.to_owned()))
            }
        }

        #[allow(unsafe_code)]
        const _: () = {
            godot::obj::bounds::implement_godot_bounds!($class);
            // SAFETY: `NativeClass::register` makes it a child of RefCounted.
            unsafe impl Inherits<RefCounted> for $class {}
            // SAFETY: as above.
            unsafe impl Inherits<Object> for $class {}
        };
    };
}
pub(crate) use native_class;

struct Counted;

impl<T: Native> Home<T> for Counted {
    #[inline]
    unsafe fn with<R>(instance: Instance, using: impl FnOnce(&T) -> R) -> R {
        // SAFETY: as the caller promises, and every instance is from `into_instance`. The engine's
        // reference is only borrowed.
        let data = unsafe { Rc::from_raw(instance.cast()) };
        using(&ManuallyDrop::new(T::wrap(data)))
    }
}

fn into_instance<T: Native>(data: Rc<T::Data>) -> Instance {
    Rc::into_raw(data).cast_mut().cast()
}

/// # Safety
/// The names have to be those of RefCounted and of `T`'s registered class.
#[inline]
unsafe fn make(
    base: &StringName,
    class: &StringName,
    instance: Instance,
) -> sys::GDExtensionObjectPtr {
    // SAFETY: as the caller promises. RefCounted has no use for `NOTIFICATION_POSTINITIALIZE`.
    unsafe {
        let object = (api().classdb_construct_object2)(to_const(base));
        (api().object_set_instance)(object, to_const(class), instance);
        object
    }
}

unsafe extern "C" fn create<T: Native>(_: *mut c_void, _: u8) -> sys::GDExtensionObjectPtr {
    let name = |text| super::callable::name(&std::ffi::CString::new(text).unwrap_or_default());
    let instance = into_instance::<T>(Rc::default());
    // SAFETY: the engine asks only while the class is registered.
    unsafe { make(name("RefCounted").get(), name(T::NAME).get(), instance) }
}

extern "C" fn recreate<T: Native>(_: *mut c_void, _: sys::GDExtensionObjectPtr) -> Instance {
    into_instance::<T>(Rc::default())
}

unsafe extern "C" fn free<T: Native>(_: *mut c_void, instance: Instance) {
    // SAFETY: the engine calls this once for each instance, after its last use.
    let data = Homebound::new(unsafe { Rc::from_raw(instance.cast()) });
    let _ = catch_unwind(AssertUnwindSafe(|| T::freed(data)));
}

extern "C" fn notified(instance: Instance, what: i32, _: u8) {
    if i64::from(what) == WHO {
        ANSWER.set(instance);
    }
}

/// The class is registered for as long as this lives.
pub struct NativeClass<T> {
    base: StringName,
    name: StringName,
    text: GString,
    class: PhantomData<T>,
}

impl<T: Native> NativeClass<T> {
    pub fn register() -> Self {
        let (base, name) = (StringName::from("RefCounted"), StringName::from(T::NAME));
        // SAFETY: all zeros is a valid description, without any function. The rest outlives the call.
        unsafe {
            let info = sys::GDExtensionClassCreationInfo4 {
                is_exposed: 1,
                notification_func: Some(notified),
                create_instance_func: Some(create::<T>),
                recreate_instance_func: Some(recreate::<T>),
                free_instance_func: Some(free::<T>),
                ..std::mem::zeroed()
            };
            let (add, library) = (api().classdb_register_extension_class4, sys::get_library());
            add(library, to_const(&name), to_const(&base), &raw const info);
        }
        registry::add_members::<T, Counted>(&name);
        for &(signal, parameter, kind) in T::SIGNALS {
            registry::add_signal(&name, signal, parameter, kind);
        }
        Self {
            base,
            name,
            text: T::NAME.into(),
            class: PhantomData,
        }
    }

    #[inline]
    pub fn instantiate(&self, data: Rc<T::Data>) -> Held {
        // SAFETY: the class is registered. The Variant takes the object's first reference.
        let value = unsafe {
            let object = make(&self.base, &self.name, into_instance::<T>(data));
            construct(|out| (table().from_object)(out, to_mut(&object)))
        };
        Held::new(value, |_| true).expect("it is reference-counted")
    }

    /// Reads the instance of an object of this class. A script that extends it is notified.
    pub fn read<R>(&self, id: InstanceId, read: impl FnOnce(&T) -> R) -> Option<R> {
        let _alive = Held::of(id).filter(|_| super::is_class(id, &self.text))?;
        // In reverse, so that the instance answers after any script, which may ask another.
        let (what, reversed) = (WHO, 1_u8);
        let args = [to_const(&what), to_const(&reversed)];
        // SAFETY: `void notification(int, bool)`, on a living object. It is of our class, so the
        // answer is its `T`.
        unsafe {
            let call = api().object_method_bind_ptrcall;
            call(table().notify, pointer(id)?, args.as_ptr(), ptr::null_mut());
            let instance = ANSWER.replace(ptr::null_mut());
            (!instance.is_null()).then(|| Counted::with(instance, read))
        }
    }
}

impl<T> Drop for NativeClass<T> {
    fn drop(&mut self) {
        // SAFETY: it was registered with this library.
        unsafe {
            (api().classdb_unregister_extension_class)(sys::get_library(), to_const(&self.name));
        }
    }
}
