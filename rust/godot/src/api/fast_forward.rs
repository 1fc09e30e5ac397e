//! Starting a fast-forward.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::{Builder, CoroutineRunner};
use crate::engine::table::{FLOAT, HANDLE};
use crate::handle::{self, CoroutineHandle, Handle};
use crate::owner::Caller;
use crate::raw::{self, Args, Callee, Method, Type};
use crate::runner::Runner;
use crate::script::{self, Start};
use crate::vm::errors;
use crate::waits::fast_forward::{self, NAME};

type Row = Method<CoroutineRunner>;

pub const METHOD: Row = Row::with_defaults(
    Row::new(
        "fast_forward",
        &[("until", Type::Any), ("speed", FLOAT)],
        HANDLE,
        |runner, args| {
            from_script(&runner, args)
                .unwrap_or_else(|cause| handle::variant(&Start::on(&runner, NAME).refuse(&cause)))
        },
    ),
    &[|| raw::float(f64::INFINITY)],
);

fn from_script(runner: &Rc<Runner>, args: Args<'_>) -> Result<Variant, String> {
    let (mut until, speed) = (args.get(0).clone(), args.float(1));
    // As a child, it would stand whenever the fast-forward does, and be stopped with it.
    let mut created = None;
    if raw::type_of(&until) == VariantType::CALLABLE {
        Callee::new(&until)?;
        fast_forward::check(speed)?;
        until = handle::variant(created.insert(Start::on(runner, NAME).create(&until)));
    }
    // The item comes first, so that a refusal takes a wait with it.
    let wait = script::timeout(runner, &until, f64::INFINITY, false)?;
    fast_forward::check(speed)?;
    let mut builder = Builder::new(runner, None, Caller::Script).at_once();
    if let Some(place) = runner.profiling.get().then(errors::call_site).flatten() {
        builder = builder.map(|builder| builder.started_at(place));
    }
    let forward = builder.fast_forward(speed, handle::coroutine_in(&until), wait);
    let forward = Gd::<CoroutineHandle>::from(forward).to_variant();
    created.iter().for_each(Coroutine::start);
    Ok(forward)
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
