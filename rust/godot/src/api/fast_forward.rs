//! Starting a fast-forward.

use std::future::pending;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, ProcessMode, embed};

use super::{Builder, CoroutineRunner};
use crate::engine::fast_forward::game_speed;
use crate::engine::table::members;
use crate::handle::{self, CoroutineHandle, CoroutineResult, Handle, HandleExt};
use crate::raw::{self, Callee, Members};
use crate::runner::Runner;
use crate::script::{self, Start};
use crate::waits::fast_forward::{self, LIMIT, NAME};

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    fn fast_forward(runner, until: Variant, speed: f64 = f64::INFINITY, limit: f64 = LIMIT) -> Coroutine =>
        from_script(runner, until.clone(), speed, limit)?;
    fn get_game_speed(_runner) -> f64 => game_speed();
};

fn from_script(
    runner: &Rc<Runner>,
    mut until: Variant,
    speed: f64,
    limit: f64,
) -> Result<Coroutine, String> {
    // As a child, the Callable's coroutine would be paused and stopped with the fast-forward.
    let mut created = None;
    if raw::type_of(&until) == VariantType::CALLABLE {
        Callee::new(&until)?;
        fast_forward::check(speed, limit)?;
        until = handle::variant(created.insert(Start::on(runner, NAME).create(&until)));
    }
    // The item comes first, so that a refusal takes a wait with it.
    let wait = script::groups::timeout(runner, &until, f64::INFINITY, false)?.value();
    fast_forward::check(speed, limit)?;
    let builder = Builder::for_script(runner, None).at_once();
    let awaited = handle::coroutine_in(&until);
    let timed_out = async { CoroutineResult::timed_out().into_object() };
    let forward = builder.fast_forward(speed, limit, awaited, wait, timed_out);
    let forward = Gd::<CoroutineHandle>::from(forward);
    if let Some(created) = created {
        created.start();
    }
    Ok(forward.coroutine())
}

/// Ends a fast-forward whose result has no way to say that it has timed out.
pub(super) async fn stop<T>() -> T {
    embed::polling().stop();
    pending().await
}

impl Builder {
    /// `until` waits for `awaited`, if there is one. At the limit, `timed_out` gives the result.
    #[track_caller]
    pub(super) fn fast_forward<T: 'static>(
        mut self,
        speed: f64,
        limit: f64,
        awaited: Option<Coroutine>,
        until: impl Future<Output = T> + 'static,
        timed_out: impl Future<Output = T> + 'static,
    ) -> Handle<T> {
        if let Err(cause) = fast_forward::check(speed, limit) {
            self = self.map(|it| it.failing(format!("RunnerExt::fast_forward: {cause}")));
        }
        if awaited.is_some() {
            // The awaited coroutine's process mode decides whether the game's pause is hurried.
            self = self.process_mode(ProcessMode::Always);
        }
        self.name(NAME).drives_sources(false).spawn(async move {
            match fast_forward::run(speed, limit, awaited, until).await {
                Some(value) => value,
                None => timed_out.await,
            }
        })
    }
}
