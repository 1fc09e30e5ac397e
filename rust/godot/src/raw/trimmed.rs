//! Loading into an engine that was built without 3D, or without some of its modules.
//!
//! gdext looks up every method of every class as it loads, and panics at the first that is missing.
//! So it is handed an interface whose lookup never fails: a missing method gets a placeholder, and
//! a call of that logs one error and does nothing.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use godot::prelude::*;
use godot::sys::{
    self, GDExtensionConstStringNamePtr as Name, GDExtensionConstTypePtr as Arg,
    GDExtensionMethodBindPtr as Bind, GDExtensionObjectPtr as Instance,
};

use super::{api, nil, to_const};

type GetFunction = unsafe extern "C" fn(*const c_char) -> sys::GDExtensionInterfaceFunctionPtr;

/// The engine's own functions, which ours stand in front of.
struct Originals {
    get_function: GetFunction,
    look_up: sys::GDExtensionInterfaceClassdbGetMethodBind,
    ptrcall: sys::GDExtensionInterfaceObjectMethodBindPtrcall,
    call: sys::GDExtensionInterfaceObjectMethodBindCall,
}

static ORIGINALS: OnceLock<Originals> = OnceLock::new();

struct Missing {
    /// Each method is here under the number of its placeholder, until it has been reported.
    methods: Vec<Option<String>>,
    /// The latest class is here, with whether it is missing. gdext asks for a class's methods in a
    /// row.
    class: (Vec<char>, bool),
}

fn missing() -> MutexGuard<'static, Missing> {
    static MISSING: Mutex<Missing> = Mutex::new(Missing {
        methods: Vec::new(),
        class: (Vec::new(), false),
    });
    MISSING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes what the engine gives an entry point, and returns what gdext's entry point is to get.
///
/// # Safety
/// `engine` has to be the engine's `get_proc_address`.
pub unsafe fn tolerate_missing_methods(
    engine: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    let engine = engine?;
    // SAFETY: as the caller promises, and each function gets the type that the interface declares.
    let originals = unsafe {
        Originals {
            get_function: engine,
            look_up: cast(engine(c"classdb_get_method_bind".as_ptr())?),
            ptrcall: cast(engine(c"object_method_bind_ptrcall".as_ptr())?),
            call: cast(engine(c"object_method_bind_call".as_ptr())?),
        }
    };
    ORIGINALS.get_or_init(|| originals);
    Some(get_function)
}

/// A placeholder is an odd number, which the address of a real method never is.
#[inline]
pub fn is_placeholder(method: Bind) -> bool {
    method.addr() & 1 == 1
}

/// # Safety
/// Both types have to be function pointers, and the function may only be called as what it is.
unsafe fn cast<F: Copy, G>(function: F) -> G {
    // SAFETY: as the caller promises.
    unsafe { std::mem::transmute_copy(&function) }
}

#[inline]
fn originals() -> &'static Originals {
    ORIGINALS.get().expect("set before ours are handed out")
}

unsafe extern "C" fn get_function(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: the name is a C string, and each of ours has the type of the one that it replaces.
    unsafe {
        Some(match CStr::from_ptr(name).to_bytes() {
            b"classdb_get_method_bind" => {
                cast::<sys::GDExtensionInterfaceClassdbGetMethodBind, _>(look_up)
            }
            b"object_method_bind_ptrcall" => {
                cast::<sys::GDExtensionInterfaceObjectMethodBindPtrcall, _>(ptrcall)
            }
            b"object_method_bind_call" => {
                cast::<sys::GDExtensionInterfaceObjectMethodBindCall, _>(call)
            }
            _ => (originals().get_function)(name)?,
        })
    }
}

/// The engine logs each failed lookup. That is muted, but still reaches an attached debugger, so
/// a class that is known to be missing is not asked about.
unsafe extern "C" fn look_up(class: Name, method: Name, hash: i64) -> Bind {
    // SAFETY: the interface passes two StringNames.
    let (class_name, method_name) =
        unsafe { (&*class.cast::<StringName>(), &*method.cast::<StringName>()) };
    let early = EarlyCalls::get();
    let mut missing = missing();
    if missing.class.0 != class_name.chars() {
        let is_missing = !early.may_have_class(class_name);
        missing.class = (class_name.chars().to_vec(), is_missing);
    }
    if !missing.class.1 {
        // SAFETY: the caller's own arguments.
        let found = early.quietly(|| unsafe { (originals().look_up)(class, method, hash) });
        if !found.is_null() {
            return found;
        }
        // SAFETY: any name may be looked up.
        missing.class.1 = unsafe { (api().classdb_get_class_tag)(class) }.is_null();
    }
    let number = missing.methods.len();
    let name = format!("{class_name}.{method_name}");
    missing.methods.push(Some(name));
    ptr::without_provenance(number << 1 | 1)
}

unsafe extern "C" fn ptrcall(
    method: Bind,
    object: Instance,
    args: *const Arg,
    result: sys::GDExtensionTypePtr,
) {
    if is_placeholder(method) {
        // The caller has put a default value into `result`.
        return report(method);
    }
    // SAFETY: the caller's own arguments.
    unsafe { (originals().ptrcall)(method, object, args, result) }
}

unsafe extern "C" fn call(
    method: Bind,
    object: Instance,
    args: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the caller's own arguments; `result` has room for a Variant.
    unsafe {
        if is_placeholder(method) {
            result.cast::<Variant>().write(nil());
            return report(method);
        }
        (originals().call)(method, object, args, count, result, error);
    }
}

#[cold]
fn report(placeholder: Bind) {
    let unreported = missing().methods[placeholder.addr() >> 1].take();
    if let Some(method) = unreported {
        godot_error!(
            "godot-coroutines: this build of Godot lacks {method}, so the feature that needs it \
             does not work; export with a template that has it"
        );
    }
}

/// Methods that we call by hand, since gdext is still looking up its own.
struct EarlyCalls {
    engine: Instance,
    is_printing: Bind,
    set_printing: Bind,
    has_singleton: Bind,
}

// SAFETY: the pointers are to the Engine singleton and to descriptions of methods, which never move.
unsafe impl Send for EarlyCalls {}
// SAFETY: as above.
unsafe impl Sync for EarlyCalls {}

impl EarlyCalls {
    fn get() -> &'static Self {
        static CALLS: OnceLock<EarlyCalls> = OnceLock::new();
        CALLS.get_or_init(|| Self {
            engine: singleton(&"Engine".into()),
            is_printing: bind("Engine", "is_printing_error_messages", 36_873_697),
            set_printing: bind("Engine", "set_print_error_messages", 2_586_408_642),
            has_singleton: bind("Engine", "has_singleton", NAME_TO_BOOL),
        })
    }

    /// The ClassDB singleton is there from the scene level on, where nearly all classes are.
    fn may_have_class(&self, class: &StringName) -> bool {
        let class_db = StringName::from("ClassDB");
        // SAFETY: both are `bool (StringName)` of these singletons.
        unsafe {
            !ask(self.has_singleton, self.engine, &[to_const(&class_db)])
                || ask(
                    bind("ClassDB", "class_exists", NAME_TO_BOOL),
                    singleton(&class_db),
                    &[to_const(class)],
                )
        }
    }

    fn quietly<R>(&self, attempt: impl FnOnce() -> R) -> R {
        // SAFETY: `bool ()` and `void (bool)` of the Engine.
        unsafe {
            let printing = ask(self.is_printing, self.engine, &[]);
            ask(self.set_printing, self.engine, &[to_const(&false)]);
            let result = attempt();
            ask(self.set_printing, self.engine, &[to_const(&printing)]);
            result
        }
    }
}

/// This is the hash of the signature `bool (StringName) const`.
const NAME_TO_BOOL: i64 = 2_619_796_661;

fn singleton(name: &StringName) -> Instance {
    // SAFETY: any name may be looked up.
    unsafe { (api().global_get_singleton)(to_const(name)) }
}

fn bind(class: &str, method: &str, hash: i64) -> Bind {
    let (class, method) = (StringName::from(class), StringName::from(method));
    // SAFETY: a lookup takes any arguments.
    let found = unsafe { (originals().look_up)(to_const(&class), to_const(&method), hash) };
    assert!(!found.is_null(), "every supported engine has {method}");
    found
}

/// # Safety
/// `method` has to be one of `object` that takes `args`, and returns a bool or nothing.
unsafe fn ask(method: Bind, object: Instance, args: &[Arg]) -> bool {
    let mut answer = 0_u8;
    // SAFETY: as the caller promises.
    unsafe { (originals().ptrcall)(method, object, args.as_ptr(), (&raw mut answer).cast()) };
    answer != 0
}
