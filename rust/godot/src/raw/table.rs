//! The engine functions that have to be looked up. A hash stands for the signature that we call
//! with, and later engines keep honouring it.

use std::ffi::c_void;
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys::{self, GDExtensionConstTypePtr as Arg, GDExtensionTypePtr as Place};

use super::{api, to_const, to_mut, trimmed};

pub type Builtin = unsafe extern "C" fn(Place, *const Arg, Place, i32);
pub type Constructor = unsafe extern "C" fn(sys::GDExtensionUninitializedTypePtr, *const Arg);
type FromType = unsafe extern "C" fn(sys::GDExtensionUninitializedVariantPtr, Place);
type Contents = unsafe extern "C" fn(sys::GDExtensionVariantPtr) -> *mut c_void;

pub struct Table {
    pub engine: sys::GDExtensionObjectPtr,
    pub process_frames: sys::GDExtensionMethodBindPtr,
    pub physics_frames: sys::GDExtensionMethodBindPtr,
    pub is_class: sys::GDExtensionMethodBindPtr,
    pub has_signal: sys::GDExtensionMethodBindPtr,
    pub get_script: sys::GDExtensionMethodBindPtr,
    pub emit_signal: sys::GDExtensionMethodBindPtr,
    pub set_translation: sys::GDExtensionMethodBindPtr,
    pub reference_count: sys::GDExtensionMethodBindPtr,
    pub connect: Builtin,
    pub has_connections: Builtin,
    pub signal_object: Builtin,
    pub is_valid: Builtin,
    pub is_custom: Builtin,
    pub callable_object: Builtin,
    pub callable_method: Builtin,
    pub callable_hash: Builtin,
    pub method_callable: Constructor,
    pub signal: Constructor,
    pub from_object: FromType,
    pub as_callable: Contents,
    pub as_float: Contents,
    pub as_object: Contents,
}

// SAFETY: the pointers are to functions, to descriptions of methods and to the Engine singleton,
// none of which moves or is written through them.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}

pub fn method_bind(class: &str, name: &str, hash: i64) -> Option<sys::GDExtensionMethodBindPtr> {
    let (class, name) = (StringName::from(class), StringName::from(name));
    // SAFETY: a lookup takes any arguments.
    let method =
        unsafe { (api().classdb_get_method_bind)(to_const(&class), to_const(&name), hash) };
    (!method.is_null() && !trimmed::is_placeholder(method)).then_some(method)
}

/// # Safety
/// `args` and `R` have to be what `method` of `T` takes and returns.
#[inline]
pub unsafe fn builtin<T, R: Default>(method: Builtin, this: &T, args: &[Arg]) -> R {
    let (mut result, count) = (R::default(), args.len() as i32);
    // SAFETY: as the caller promises.
    unsafe { method(to_mut(this), args.as_ptr(), (&raw mut result).cast(), count) };
    result
}

#[inline]
pub fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(look_up)
}

fn look_up() -> Table {
    const MISSING: &str = "every supported engine has this function";
    use sys::{
        GDEXTENSION_VARIANT_TYPE_CALLABLE as CALLABLE, GDEXTENSION_VARIANT_TYPE_FLOAT as FLOAT,
        GDEXTENSION_VARIANT_TYPE_OBJECT as OBJECT, GDEXTENSION_VARIANT_TYPE_SIGNAL as SIGNAL,
    };
    let bind = |class, name, hash| method_bind(class, name, hash).expect(MISSING);
    // SAFETY: a lookup takes any arguments.
    unsafe {
        let builtin = |kind, name: &str, hash| {
            let name = StringName::from(name);
            (api().variant_get_ptr_builtin_method)(kind, to_const(&name), hash).expect(MISSING)
        };
        let from = |kind| (api().get_variant_from_type_constructor)(kind).expect(MISSING);
        let inside = |kind| (api().variant_get_ptr_internal_getter)(kind).expect(MISSING);
        let of_object = |kind| (api().variant_get_ptr_constructor)(kind, 2).expect(MISSING);
        Table {
            engine: (api().global_get_singleton)(to_const(&StringName::from("Engine"))),
            process_frames: bind("Engine", "get_process_frames", 3_905_245_786),
            physics_frames: bind("Engine", "get_physics_frames", 3_905_245_786),
            is_class: bind("Object", "is_class", 3_927_539_163),
            has_signal: bind("Object", "has_signal", 2_619_796_661),
            get_script: bind("Object", "get_script", 1_214_101_251),
            emit_signal: bind("Object", "emit_signal", 4_047_867_050),
            set_translation: bind("Object", "set_message_translation", 2_586_408_642),
            reference_count: bind("RefCounted", "get_reference_count", 3_905_245_786),
            connect: builtin(SIGNAL, "connect", 979_702_392),
            has_connections: builtin(SIGNAL, "has_connections", 3_918_633_141),
            signal_object: builtin(SIGNAL, "get_object_id", 3_173_160_232),
            is_valid: builtin(CALLABLE, "is_valid", 3_918_633_141),
            is_custom: builtin(CALLABLE, "is_custom", 3_918_633_141),
            callable_object: builtin(CALLABLE, "get_object_id", 3_173_160_232),
            callable_method: builtin(CALLABLE, "get_method", 1_825_232_092),
            callable_hash: builtin(CALLABLE, "hash", 3_173_160_232),
            method_callable: of_object(CALLABLE),
            signal: of_object(SIGNAL),
            from_object: from(OBJECT),
            as_callable: inside(CALLABLE),
            as_float: inside(FLOAT),
            as_object: inside(OBJECT),
        }
    }
}
