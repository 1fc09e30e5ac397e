//! The `CoroutineHandle` class.

mod methods;
mod record;
pub mod refusal;
mod typed;

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Ended};

pub use self::record::Record;
pub use self::typed::Handle;
use crate::local::local;
use crate::raw::{self, Exposed, Held, Homebound, Method, Native, NativeClass, Property, Type};
use crate::report;

local!(CLASS: Rc<NativeClass<CoroutineHandle>> = Rc::new(NativeClass::register()));

/// GDScript's handle to a coroutine of either language.
///
/// From Rust, use a `Gd<CoroutineHandle>` through [`HandleExt`]. It has nothing to `bind`.
pub struct CoroutineHandle(Rc<Record>);

raw::native_class!(CoroutineHandle);

impl Native for CoroutineHandle {
    type Data = Record;
    const SIGNALS: &[(&str, &str, Type)] = &[("ended", "result", Type::Any)];

    fn wrap(record: Rc<Record>) -> Self {
        Self(record)
    }

    fn freed(record: Homebound<Rc<Record>>) {
        match raw::on_main_thread() {
            true => record.into_inner().handle_freed(),
            false => crate::link::post(move || Self::freed(record)),
        }
    }
}

#[inline]
fn instantiate(record: Rc<Record>) -> Held {
    CLASS.with(|class| class.instantiate(record))
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for godot::obj::Gd<super::CoroutineHandle> {}
}

/// The Rust methods of a `Gd<CoroutineHandle>`.
pub trait HandleExt: sealed::Sealed {
    /// The coroutine behind it, to stop, pause or inspect. On another thread than the main one,
    /// that is one which has failed, with an error.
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

/// The one Godot object of a coroutine.
pub fn of(coroutine: &Coroutine) -> Gd<CoroutineHandle> {
    variant(coroutine).to()
}

#[inline]
pub fn variant(coroutine: &Coroutine) -> Variant {
    Record::ensure(coroutine).handle(coroutine)
}

/// The coroutine behind a value that is a handle.
pub fn coroutine_in(value: &Variant) -> Option<Coroutine> {
    coroutine_of(raw::object_id(value)?)
}

/// Other threads have no `CLASS`.
fn coroutine_of(id: InstanceId) -> Option<Coroutine> {
    let class = CLASS.if_made(|class| class.clone())?;
    class.read(id, CoroutineHandle::this)
}

/// Null unless it has completed with a value that GDScript can take.
pub fn result(coroutine: &Coroutine) -> Variant {
    Record::ensure(coroutine).result(coroutine)
}

/// Waits for a coroutine's end, and gives its result as GDScript sees it.
pub async fn join(coroutine: Coroutine) -> Result<Variant, Ended> {
    coroutine.ended().await.map(|()| result(&coroutine))
}

pub fn register() {
    CLASS.with(|_| ());
    refusal::prepare();
}

pub fn shut_down() {
    refusal::shut_down();
    record::shut_down();
}

/// Comes last, since a reload frees the instances here.
pub fn unregister() {
    CLASS.take();
}

impl Exposed for CoroutineHandle {
    type This = Coroutine;
    const NAME: &str = "CoroutineHandle";
    const METHODS: &[&[Method<Self>]] = &[methods::METHODS];
    const PROPERTIES: &[Property] = methods::PROPERTIES;
    const ENUMS: &[(&str, &[(&str, i64)])] = methods::ENUMS;

    fn this(&self) -> Coroutine {
        self.0.handled()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        refusal::refuse(Self::NAME, method)
    }
}
