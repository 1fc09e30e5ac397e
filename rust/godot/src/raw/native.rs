//! Classes that gdext does not register. Their objects are made by the thousand, and gdext's storage
//! for an instance takes twice as long to make as the object itself. Any thread may also make, notify
//! and free them.
//!
//! A `Gd<T>` of such a class works, except that it has nothing to `bind`.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use godot::prelude::*;
use godot::sys::{self, GDExtensionClassInstancePtr, GDExtensionObjectPtr};

use super::class::{Exposed, Storage};
use super::{
    Counted, api, construct, is_class, on_main_thread, pointer, registry, search, table, to_const,
    to_mut,
};

/// Neither parent has a use for `NOTIFICATION_POSTINITIALIZE`, which we do not send.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parent {
    RefCounted,
    Node,
}

impl Parent {
    fn name(self) -> &'static str {
        match self {
            Self::RefCounted => "RefCounted",
            Self::Node => "Node",
        }
    }
}

/// The data of an object that a script makes, or that a reload leaves.
pub trait Blank {
    fn blank() -> Self;
}

impl<T: Default> Blank for T {
    fn blank() -> Self {
        Self::default()
    }
}

/// The data of an object.
pub trait Native: Blank + Send + Sync + 'static {
    const NAME: &'static str;
    /// Only a class that extends RefCounted is shown to scripts.
    const PARENT: Parent;

    /// The engine calls this on whichever thread notifies the object.
    fn notified(&self, _object: InstanceId, _what: i32) {}
}

/// Lets a [`Native`] type with one field be the `T` of a `Gd<T>`.
///
/// A game must never get a value of that type: `Gd::from_object` would put gdext's storage where
/// we expect an [`Instance`]. So the type has no public constructor, and a `Default` for it
/// conflicts with the `Blank` here.
macro_rules! native_class {
    ($class:ident) => {
        impl $crate::raw::Blank for $class {
            fn blank() -> Self {
                Self(Default::default())
            }
        }
        impl GodotClass for $class {
            type Base = RefCounted;

            fn class_id() -> godot::meta::ClassId {
                static ID: std::sync::OnceLock<godot::meta::ClassId> = std::sync::OnceLock::new();
                let name = <Self as $crate::raw::Native>::NAME;
                *ID.get_or_init(|| godot::meta::ClassId::new_cached::<Self>(|| name.to_owned()))
            }
        }

        #[allow(unsafe_code)]
        const _: () = {
            use $crate::raw::{Native, Parent};
            assert!(matches!(<$class as Native>::PARENT, Parent::RefCounted));
            godot::obj::bounds::implement_godot_bounds!($class);
            // SAFETY: the class is registered as a child of RefCounted, as asserted.
            unsafe impl Inherits<RefCounted> for $class {}
            // SAFETY: as above.
            unsafe impl Inherits<Object> for $class {}
        };
    };
}
pub(crate) use native_class;

/// The engine's pointer is an `Arc` of an instance, which so outlasts a call that frees its object.
struct Instance<T> {
    object: InstanceId,
    data: T,
}

impl<T> Instance<T> {
    /// # Safety
    /// `object` has to be alive.
    #[inline]
    unsafe fn make(object: GDExtensionObjectPtr, data: T) -> GDExtensionClassInstancePtr {
        // SAFETY: as the caller promises.
        let id = unsafe { (api().object_get_instance_id)(object) };
        let object = InstanceId::from_i64(id.cast_signed());
        Arc::into_raw(Arc::new(Self { object, data }))
            .cast_mut()
            .cast()
    }

    /// # Safety
    /// `instance` has to be from [`Self::make`], and not yet freed by the engine.
    #[inline]
    unsafe fn share(instance: GDExtensionClassInstancePtr) -> Arc<Self> {
        // SAFETY: as the caller promises.
        unsafe {
            Arc::increment_strong_count(instance.cast::<Self>());
            Arc::from_raw(instance.cast())
        }
    }
}

/// The storage of a [`Native`] class.
struct InArc;

impl<T: Native> Storage<T> for InArc {
    #[inline]
    unsafe fn with<R>(instance: GDExtensionClassInstancePtr, using: impl FnOnce(&T) -> R) -> R {
        // SAFETY: as the caller promises.
        using(&unsafe { Instance::<T>::share(instance) }.data)
    }

    fn crosses_threads() -> bool {
        true
    }
}

/// Makes an object, and gives it with its instance.
///
/// # Safety
/// The names have to be those of `T`'s parent and of its registered class.
#[inline]
unsafe fn make<T>(
    parent: &StringName,
    class: &StringName,
    data: T,
) -> (GDExtensionObjectPtr, GDExtensionClassInstancePtr) {
    // SAFETY: as the caller promises.
    unsafe {
        let object = (api().classdb_construct_object2)(to_const(parent));
        let instance = Instance::make(object, data);
        (api().object_set_instance)(object, to_const(class), instance);
        (object, instance)
    }
}

unsafe extern "C" fn create<T: Native>(_: *mut c_void, _: u8) -> GDExtensionObjectPtr {
    // SAFETY: the engine asks only while the class is registered.
    unsafe { make(&T::PARENT.name().into(), &T::NAME.into(), T::blank()).0 }
}

unsafe extern "C" fn recreate<T: Native>(
    _: *mut c_void,
    object: GDExtensionObjectPtr,
) -> GDExtensionClassInstancePtr {
    // SAFETY: the engine passes a living object.
    unsafe { Instance::make(object, T::blank()) }
}

unsafe extern "C" fn free<T: Native>(_: *mut c_void, instance: GDExtensionClassInstancePtr) {
    // SAFETY: the engine calls this once for each instance, after its last use.
    let instance = unsafe { Arc::from_raw(instance.cast::<Instance<T>>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(instance)));
}

unsafe extern "C" fn notified<T: Native>(instance: GDExtensionClassInstancePtr, what: i32, _: u8) {
    if T::PARENT == Parent::Node {
        // SAFETY: the engine passes one of this class's instances.
        let instance = unsafe { Instance::<T>::share(instance) };
        let _ = catch_unwind(AssertUnwindSafe(move || {
            instance.data.notified(instance.object, what);
        }));
    }
}

/// The class is registered for as long as this lives.
pub struct NativeClass<T> {
    parent: StringName,
    name: StringName,
    text: GString,
    /// An object has its instance at this offset, and before that the address of the engine's
    /// description of its class. Only a class that extends RefCounted knows both.
    layout: Option<(usize, usize)>,
    /// This keeps the class on the main thread.
    class: PhantomData<*const T>,
}

impl<T: Native> NativeClass<T> {
    pub fn register() -> Self {
        assert!(on_main_thread(), "classes belong to the main thread");
        let (parent, name) = (T::PARENT.name().into(), T::NAME.into());
        // SAFETY: all zeros is a valid description, without any function. The rest outlives the call.
        unsafe {
            let info = sys::GDExtensionClassCreationInfo4 {
                is_exposed: u8::from(T::PARENT == Parent::RefCounted),
                notification_func: Some(notified::<T>),
                create_instance_func: Some(create::<T>),
                recreate_instance_func: Some(recreate::<T>),
                free_instance_func: Some(free::<T>),
                ..std::mem::zeroed()
            };
            let (add, library) = (api().classdb_register_extension_class4, sys::get_library());
            add(library, to_const(&name), to_const(&parent), &raw const info);
        }
        let is_counted = T::PARENT == Parent::RefCounted;
        Self {
            // SAFETY: the class has just been registered.
            layout: is_counted
                .then(|| unsafe { Self::find_layout(&parent, &name) })
                .flatten(),
            parent,
            name,
            text: T::NAME.into(),
            class: PhantomData,
        }
    }

    /// The interface has no call that gives an object's instance, so we look into a sample.
    ///
    /// # Safety
    /// The names have to be those of RefCounted and of `T`'s registered class.
    unsafe fn find_layout(parent: &StringName, name: &StringName) -> Option<(usize, usize)> {
        // SAFETY: as the caller promises. No other thread knows the sample.
        unsafe {
            let (object, instance) = make(parent, name, T::blank());
            let sample = construct(|out| (table().from_object)(out, to_mut(&object)));
            let sample = Counted::new(sample, |_| true).ok()?;
            let offset = search::place_of_address(&sample, instance.addr())?;
            let class = *object.byte_add(offset).cast::<usize>().sub(1);
            // An object of another class must differ in that word.
            let other = RefCounted::new_gd();
            let others = *other.obj_sys().byte_add(offset).cast::<usize>().sub(1);
            (class != 0 && others == 0).then_some((offset, class))
        }
    }

    /// Adds `T`'s members to the class.
    pub fn expose(&self)
    where
        T: Exposed,
    {
        // SAFETY: the instances of this class are `T`s in that storage.
        unsafe { registry::add_members::<T, InArc>(&self.name) }
    }

    #[inline]
    pub fn instantiate(&self, data: T) -> Variant {
        // SAFETY: the class is registered. The Variant takes a RefCounted's first reference.
        unsafe {
            let (object, _) = make(&self.parent, &self.name, data);
            construct(|out| (table().from_object)(out, to_mut(&object)))
        }
    }

    pub fn has_instance(&self, id: InstanceId) -> bool {
        is_class(id, &self.text)
    }

    /// Reads the data of a reference-counted object of this class.
    #[inline]
    pub fn read<R>(&self, id: InstanceId, read: impl FnOnce(&T) -> R) -> Option<R> {
        let (offset, class) = self.layout.filter(|_| id.is_ref_counted())?;
        // SAFETY: every living object has these two members, and the first tells that the second is
        // an instance of ours. That instance has not been freed if the object takes a reference.
        unsafe {
            let place = pointer(id)?.byte_add(offset);
            let _alive = (*place.cast::<usize>().sub(1) == class).then(|| Counted::of(id))??;
            Some(read(&(**place.cast::<*const Instance<T>>()).data))
        }
    }
}

impl<T> Drop for NativeClass<T> {
    fn drop(&mut self) {
        // SAFETY: the class was registered with this library.
        unsafe {
            (api().classdb_unregister_extension_class)(sys::get_library(), to_const(&self.name));
        }
    }
}
