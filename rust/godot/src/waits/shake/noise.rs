//! Smooth noise. The engine's own noise is a module, which a trimmed engine may lack.

use godot::prelude::*;

/// Gives a point that wanders within the unit circle, and turns about once per unit of `at`.
pub fn wander(seed: u64, at: f64) -> Vector2 {
    // The axes turn at different moments, so that the path has no corners.
    let (x, y) = (value(seed << 1, at), value(seed << 1 | 1, at + 0.37));
    (Vector2::new(x as real, y as real) * 1.2).limit_length(Some(0.9999))
}

/// Eases from one random number between -1 and 1 to the next. The numbers lean to either side in turn.
fn value(seed: u64, at: f64) -> f64 {
    let [from, to] = [at as u64, at as u64 + 1].map(|index| {
        let side = if (index ^ seed >> 1) & 1 == 0 {
            1.0
        } else {
            -1.0
        };
        0.4 * side + 0.6 * random(seed, index)
    });
    let share = at.fract();
    from + (to - from) * share * share * (3.0 - 2.0 * share)
}

fn random(seed: u64, index: u64) -> f64 {
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(mix(mix(mix(!seed) ^ index)));
    (bits >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}
