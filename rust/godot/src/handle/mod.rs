//! A coroutine's record, and the objects through which scripts see it.

mod guard;
mod record;
pub mod refusal;
mod result;
mod shared_value;
mod stack;
mod typed;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;

use godot::prelude::*;
use godot_coroutines_core::embed::ClassNames;
use godot_coroutines_core::{Coroutine, Ended};

pub use self::guard::CoroutineGuard;
pub use self::record::Record;
pub use self::result::CoroutineResult;
pub use self::shared_value::SharedValue;
pub use self::typed::Handle;
use crate::engine::report;
use crate::raw::{self, MainOnly, Native, NativeClass, Parent, layer};

/// The core's messages name our classes with these.
pub const CLASS_NAMES: ClassNames = ClassNames {
    scheduler: "CoroutineRunner",
    handle: "CoroutineHandle",
    lock: "CoroutineLock",
};

pub struct State {
    /// The signal's name is kept as a Variant too, for `emit_signal`.
    ended: (Variant, StringName),
    /// These handles were made in this frame, after the end of their coroutines.
    late: RefCell<Vec<InstanceId>>,
    /// A [`RecordRef`] is being dropped, so that further ones have to wait their turn.
    releasing: Cell<bool>,
    released: RefCell<Vec<Rc<Record>>>,
    refusals: RefCell<Vec<Variant>>,
    pub guards: NativeClass<CoroutineGuard>,
    pub handles: NativeClass<CoroutineHandle>,
    pub results: NativeClass<CoroutineResult>,
}

layer!(STATE: State);

pub fn open() {
    let ended = StringName::from("ended");
    STATE.open(State {
        ended: (ended.to_variant(), ended),
        late: RefCell::default(),
        releasing: Cell::new(false),
        released: RefCell::default(),
        refusals: RefCell::default(),
        guards: NativeClass::register(),
        handles: NativeClass::register(),
        results: NativeClass::register(),
    });
}

/// On a reload, this frees the instances of the classes.
pub fn close() {
    refusal::withdraw();
    STATE.close();
}

/// The `api` layer gives these classes their methods.
pub fn classes() -> Rc<State> {
    STATE.get()
}

/// GDScript's handle to a coroutine of either language.
///
/// From Rust, use a `Gd<CoroutineHandle>` through [`HandleExt`]. It has nothing to `bind`.
pub struct CoroutineHandle(OnceLock<MainOnly<RecordRef>>);

raw::native_class!(CoroutineHandle);

impl Native for CoroutineHandle {
    const NAME: &str = "CoroutineHandle";
    const PARENT: Parent = Parent::RefCounted;
}

impl CoroutineHandle {
    fn new(record: Rc<Record>) -> Self {
        Self(MainOnly::new(RecordRef(Some(record))).into())
    }

    /// A handle made by `new()`, or left by a reload of the extension, counts as stopped.
    #[inline]
    pub(crate) fn handled(&self) -> Coroutine {
        let blank = || MainOnly::new(RecordRef(Some(Rc::default())));
        let record = self.0.get_or_init(blank).get().0.as_ref();
        record.expect("it is taken only by the drop").handled()
    }
}

/// A handle's reference to its record.
///
/// A record holds its Callable and its result, which may hold further handles. Those are released
/// one after the other, so that no length of such a chain overflows the stack.
struct RecordRef(Option<Rc<Record>>);

impl Drop for RecordRef {
    fn drop(&mut self) {
        let Some(record) = self.0.take() else { return };
        let Some(state) = STATE.if_open() else {
            return record.handle_freed();
        };
        if state.releasing.replace(true) {
            return state.released.borrow_mut().push(record);
        }
        let further = std::iter::from_fn(|| state.released.borrow_mut().pop());
        for record in [record].into_iter().chain(further) {
            record.handle_freed();
        }
        state.releasing.set(false);
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for godot::obj::Gd<super::CoroutineHandle> {}
}

/// The Rust methods of a `Gd<CoroutineHandle>`.
pub trait HandleExt: sealed::Sealed {
    /// Gives the handle's coroutine, to stop, pause or inspect. On another thread than the main one,
    /// it logs an error and gives a coroutine that has failed.
    fn coroutine(&self) -> Coroutine;
}

impl HandleExt for Gd<CoroutineHandle> {
    fn coroutine(&self) -> Coroutine {
        coroutine_of(self.instance_id_unchecked()).unwrap_or_else(|| {
            let message = report::off_thread_message("HandleExt", "coroutine");
            report::error(&message);
            refusal::failed(message)
        })
    }
}

/// Gives the one Godot object of a coroutine.
pub fn of(coroutine: &Coroutine) -> Gd<CoroutineHandle> {
    variant(coroutine).to()
}

#[inline]
pub fn variant(coroutine: &Coroutine) -> Variant {
    Record::ensure(coroutine).handle(coroutine)
}

/// Gives the coroutine behind a value, if the value is a handle.
pub fn coroutine_in(value: &Variant) -> Option<Coroutine> {
    coroutine_of(raw::object_id(value)?)
}

/// Gives the coroutine whose `ended` this signal is.
#[inline]
pub fn ending_with(signal: &Signal, emitter: InstanceId) -> Option<Coroutine> {
    let is_ended = emitter.is_ref_counted() && signal.name() == STATE.get().ended.1;
    coroutine_of(is_ended.then_some(emitter)?)
}

/// Tells whether this signal is the `ended` of a handle, and has been emitted already.
#[inline]
pub fn has_ended(signal: &Signal, emitter: InstanceId) -> bool {
    ending_with(signal, emitter).is_some_and(|it| it.is_finished())
}

fn coroutine_of(id: InstanceId) -> Option<Coroutine> {
    STATE.if_open()?.handles.read(id, CoroutineHandle::handled)
}

/// Gives null unless the coroutine has completed with a value that GDScript can take.
pub fn result(coroutine: &Coroutine) -> Variant {
    Record::ensure(coroutine).result(coroutine)
}

/// Waits for a coroutine's end, and gives its result as GDScript sees it.
pub async fn join(coroutine: Coroutine) -> Result<Variant, Ended> {
    coroutine.ended().await.map(|()| result(&coroutine))
}
