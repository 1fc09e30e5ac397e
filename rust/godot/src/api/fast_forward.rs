//! Starting a fast-forward.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::{Builder, CoroutineRunner};
use crate::engine::table::members;
use crate::handle::{self, CoroutineHandle, Handle, HandleExt};
use crate::raw::{self, Callee, Members};
use crate::runner::Runner;
use crate::script::{self, Start};
use crate::waits::fast_forward::{self, NAME};

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    fn fast_forward(runner, until: Variant, speed: f64 = f64::INFINITY) -> Coroutine =>
        from_script(runner, until.clone(), speed)?;
};

fn from_script(runner: &Rc<Runner>, mut until: Variant, speed: f64) -> Result<Coroutine, String> {
    // As a child, it would stand whenever the fast-forward does, and be stopped with it.
    let mut created = None;
    if raw::type_of(&until) == VariantType::CALLABLE {
        Callee::new(&until)?;
        fast_forward::check(speed)?;
        until = handle::variant(created.insert(Start::on(runner, NAME).create(&until)));
    }
    // The item comes first, so that a refusal takes a wait with it.
    let wait = script::groups::timeout(runner, &until, f64::INFINITY, false)?.value();
    fast_forward::check(speed)?;
    let builder = Builder::for_script(runner, None).at_once();
    let forward = builder.fast_forward(speed, handle::coroutine_in(&until), wait);
    let forward = Gd::<CoroutineHandle>::from(forward);
    if let Some(created) = created {
        created.start();
    }
    Ok(forward.coroutine())
}

impl Builder {
    /// `until` waits for `awaited`, if there is one.
    #[track_caller]
    pub(super) fn fast_forward<F: Future<Output: 'static> + 'static>(
        self,
        speed: f64,
        awaited: Option<Coroutine>,
        until: F,
    ) -> Handle<F::Output> {
        let builder = match fast_forward::check(speed) {
            Ok(()) => self,
            Err(cause) => self.map(|it| it.failing(format!("RunnerExt::fast_forward: {cause}"))),
        };
        (builder.name(NAME).drives_sources(false)).spawn(fast_forward::run(speed, awaited, until))
    }
}
