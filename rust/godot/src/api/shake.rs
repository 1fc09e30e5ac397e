//! Starting a shake.

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::{Builder, CoroutineRunner};
use crate::engine::table::members;
use crate::handle::Handle;
use crate::raw::{self, Members};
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
    builder
        .replacing_on_any_runner(&shake::name(layer))
        .ignore_time_scale()
        .at_once()
        .spawn_restartable(move || shake::run(camera, shake))
}
