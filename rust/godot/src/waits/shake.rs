//! Shaking a camera.

use godot::classes::fast_noise_lite::{FractalType, NoiseType};
use godot::classes::{Camera2D, FastNoiseLite};
use godot::prelude::*;
use godot_coroutines_core::{current, wait};

#[derive(Clone, Copy)]
pub struct Shake {
    pub duration: f64,
    pub magnitude: f64,
    pub frequency: f64,
}

impl Shake {
    pub fn check(self) -> Result<(), String> {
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
        Ok(())
    }
}

pub async fn run(camera: InstanceId, shake: Shake) {
    let (Some(this), Ok(camera)) = (current(), Gd::try_from_instance_id(camera)) else {
        return;
    };
    let mut noise = FastNoiseLite::new_gd();
    noise.set_noise_type(NoiseType::SIMPLEX);
    noise.set_fractal_type(FractalType::NONE);
    noise.set_frequency(1.0);
    // Each shake differs, and the game's own random numbers stay untouched.
    noise.set_seed(this.id() as i32);

    let mut offset = Offset {
        camera,
        added: Vector2::ZERO,
        left: None,
    };
    let mut elapsed = 0.0;
    loop {
        elapsed += wait::next_frame().await;
        if elapsed + 1e-6 >= shake.duration || this.is_skipping() {
            return;
        }
        // Simplex noise swings about once per unit. The wrap keeps an endless shake precise.
        let at = (elapsed * shake.frequency % 65_536.0) as f32;
        let (x, y) = (noise.get_noise_2d(at, 0.37), noise.get_noise_2d(at, 71.9));
        let direction = (Vector2::new(x as real, y as real) * 1.4).limit_length(Some(0.9999));
        let strength = shake.magnitude * (1.0 - elapsed / shake.duration);
        offset.set(direction * strength as real);
    }
}

/// Our share of a camera's `offset`, which is taken back on drop.
struct Offset {
    camera: Gd<Camera2D>,
    added: Vector2,
    /// The offset without our share, and the sum that we left in the camera.
    left: Option<(Vector2, Vector2)>,
}

impl Offset {
    fn set(&mut self, share: Vector2) {
        if !self.camera.is_instance_valid() {
            return;
        }
        let found = self.camera.get_offset();
        // Unless someone else has written since, use the exact base, which subtracting would blur.
        let untouched = self.left.filter(|&(_, sum)| sum == found);
        let base = untouched.map_or(found - self.added, |(base, _)| base);
        self.camera.set_offset(base + share);
        (self.added, self.left) = (share, Some((base, base + share)));
    }
}

impl Drop for Offset {
    fn drop(&mut self) {
        self.set(Vector2::ZERO);
    }
}
