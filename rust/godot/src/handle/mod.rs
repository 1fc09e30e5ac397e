//! The `CoroutineHandle` class.

mod methods;
mod record;
pub mod refusal;
mod typed;

use std::cell::OnceCell;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Ended, State};

pub use self::record::Record;
pub use self::typed::Handle;
use crate::local::local;
use crate::raw::{self, Exposed, Method, Property};

local!(CLASS: raw::ClassName<CoroutineHandle> = Default::default());

/// GDScript's handle to a coroutine of either language.
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct CoroutineHandle {
    /// Empty in one made by `new()` or by a reload of the extension, which counts as stopped.
    coroutine: OnceCell<Coroutine>,
    base: Base<RefCounted>,
}

#[godot_api]
impl CoroutineHandle {
    /// The coroutine has ended, in whichever way, and has been cleaned up.
    #[signal]
    pub fn ended(result: Variant);
}

impl CoroutineHandle {
    fn wrap(coroutine: Coroutine) -> Variant {
        let init = |handle: &Self| _ = handle.coroutine.set(coroutine);
        CLASS.with(|class| raw::instantiate(class, init))
    }

    /// The coroutine behind it, to stop, pause or inspect.
    pub fn coroutine(&self) -> Coroutine {
        self.coroutine
            .get_or_init(|| refusal::without_runner().spawn(async {}).untyped())
            .clone()
    }
}

impl Drop for CoroutineHandle {
    fn drop(&mut self) {
        let Some(coroutine) = self.coroutine.take() else {
            return;
        };
        if !raw::on_main_thread() {
            // Its count of references may only be touched on the main thread.
            let coroutine = raw::Homebound::new(coroutine);
            return crate::link::post(move || stop_if_unstarted(&coroutine.into_inner()));
        }
        Record::of(&coroutine)
            .iter()
            .for_each(|record| record.forget_handle());
        stop_if_unstarted(&coroutine);
    }
}

/// With its handle gone, nobody is left to start it.
fn stop_if_unstarted(coroutine: &Coroutine) {
    if coroutine.state() == State::Ready {
        coroutine.stop();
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
    let id = raw::object_id(value).filter(|id| id.is_ref_counted())?;
    Some(
        Gd::<CoroutineHandle>::try_from_instance_id(id)
            .ok()?
            .bind()
            .coroutine(),
    )
}

/// Null unless it has completed with a value that GDScript can take.
pub fn result(coroutine: &Coroutine) -> Variant {
    Record::ensure(coroutine).result(coroutine)
}

/// Waits for a coroutine's end, and gives its result as GDScript sees it.
pub async fn join(coroutine: Coroutine) -> Result<Variant, Ended> {
    coroutine.ended().await.map(|()| result(&coroutine))
}

pub fn shut_down() {
    refusal::shut_down();
    record::shut_down();
    CLASS.take();
}

impl Exposed for CoroutineHandle {
    type This = Coroutine;
    const NAME: &str = "CoroutineHandle";
    const METHODS: &[&[Method<Self>]] = &[methods::METHODS];
    const PROPERTIES: &[Property] = methods::PROPERTIES;
    const ENUMS: &[(&str, &[(&str, i64)])] = methods::ENUMS;

    fn this(&self) -> Coroutine {
        self.coroutine()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        refusal::refuse(Self::NAME, method)
    }
}
