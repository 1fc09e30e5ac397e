//! Smooth noise. The engine's own is a module, which a trimmed engine may lack.

use godot::prelude::*;

/// A point that wanders within the unit circle, and turns about once per unit of `at`.
pub fn wander(seed: u64, at: f64) -> Vector2 {
    // The axes turn at different moments, so that the path has no corners.
    let (x, y) = (value(seed << 1, at), value(seed << 1 | 1, at + 0.37));
    (Vector2::new(x as real, y as real) * 1.2).limit_length(Some(0.9999))
}

/// Eases from one random number between -1 and 1 to the next.
fn value(seed: u64, at: f64) -> f64 {
    let [from, to] = [0, 1].map(|step| random(seed, (at as u64).wrapping_add(step)));
    let share = at.fract();
    from + (to - from) * share * share * (3.0 - 2.0 * share)
}

fn random(seed: u64, index: u64) -> f64 {
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(mix(mix(mix(!seed) ^ index)));
    (bits >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}
