//! Shaking a camera.

mod camera;
mod noise;
mod rig;
mod writes;

use godot::prelude::*;
use godot_coroutines_core::{current, wait};

pub use self::camera::Camera;
pub use self::rig::Rigs;

#[derive(Clone, Copy)]
pub struct Shake {
    pub duration: f64,
    pub magnitude: f64,
    pub frequency: f64,
}

impl Shake {
    /// Gives the camera if all arguments are good.
    pub fn check(self, camera: InstanceId) -> Result<Camera, String> {
        let camera = Camera::new(camera)?;
        if self.duration.is_nan() {
            return Err("the duration is NaN".to_owned());
        }
        for (what, value) in [("magnitude", self.magnitude), ("frequency", self.frequency)] {
            if !((value as real).is_finite() && value >= 0.0) {
                return Err(format!(
                    "the {what} must be finite and not negative: {value}"
                ));
            }
        }
        Ok(camera)
    }
}

/// The name of a layer's coroutine. No game would use it.
pub fn name(layer: &str) -> String {
    match layer {
        "" => "CoroutineRunner.shake".to_owned(),
        _ => format!("CoroutineRunner.shake:{layer}"),
    }
}

pub async fn run(camera: Camera, shake: Shake) {
    let Some(this) = current() else { return };
    let layer = rig::Layer::on(camera);
    let mut elapsed = 0.0;
    loop {
        elapsed += wait::next_frame().await;
        if elapsed + 1e-6 >= shake.duration || godot_coroutines_core::embed::skip_hurries() {
            return;
        }
        // Each shake differs, and the game's own random numbers stay untouched.
        let direction = noise::wander(this.id(), elapsed * shake.frequency % 65_536.0);
        let strength = shake.magnitude * (1.0 - elapsed / shake.duration);
        layer.set(direction * strength as real);
    }
}
