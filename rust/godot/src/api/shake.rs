//! Starting a shake, and reading its noise.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, current};

use super::{Builder, CoroutineRunner};
use crate::engine::report;
use crate::engine::table::members;
use crate::handle::Handle;
use crate::raw::{self, Members};
use crate::runner;
use crate::waits::shake::{self, Camera, Shake};

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    fn shake(
        runner, camera: Object, duration: f64, magnitude: f64,
        frequency: f64 = 30.0, layer: StringName = StringName::default()
    ) -> Coroutine => {
        let shake = Shake { duration, magnitude, frequency };
        let camera = shake.check(camera)?;
        start(Builder::for_script(runner, Some(camera.id())), camera, shake, &layer).untyped()
    };
    fn get_shake_offset(_, camera: Object) -> Vector2 => shake::offset(Camera::new(camera)?);
};

/// This is `RunnerExt::shake_layer`. The builder has the camera as its owner.
pub(super) fn from_rust(
    builder: Builder,
    camera: InstanceId,
    (duration, magnitude, frequency): (f64, f64, f64),
    layer: &str,
) -> Handle<()> {
    let builder = builder.name("shake");
    let shake = Shake {
        duration,
        magnitude,
        frequency,
    };
    match shake.check(camera) {
        Ok(camera) => start(builder, camera, shake, layer),
        // The builder has noticed that its owner is freed.
        Err(_) if !raw::is_alive(camera) => builder.spawn(async {}),
        Err(cause) => builder
            .map(|it| it.failing(format!("RunnerExt::shake: {cause}")))
            .spawn(async {}),
    }
}

/// A camera has one shake in each layer, whichever runner that shake is on.
fn start(builder: Builder, camera: Camera, shake: Shake, layer: &str) -> Handle<()> {
    let name: Rc<str> = shake::name(layer).into();
    let builder = builder.replacing_on_any_runner(&name);
    builder
        .ignore_time_scale()
        .at_once()
        .spawn_restartable(move || {
            let name = name.clone();
            async move {
                let scale = current().and_then(|it| Some(runner::of(&it)?.shake_scale.clone()));
                if let Some(scale) = scale {
                    shake::run(camera, shake, &name, scale).await;
                }
            }
        })
}

/// This is `RunnerExt::get_shake_offset`.
pub(super) fn offset_from_rust(camera: InstanceId) -> Vector2 {
    Camera::new(camera)
        .map(shake::offset)
        .unwrap_or_else(|cause| {
            report::error(&format!("RunnerExt::get_shake_offset: {cause}"));
            Vector2::ZERO
        })
}

pub(super) fn check_scale(scale: f64) -> Result<(), String> {
    shake::check_amount("scale", scale)
}
