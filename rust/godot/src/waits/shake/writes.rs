//! Makes sense of what someone else has written into an offset that held our noise.
//!
//! `offset += x` keeps the noise, and `offset = x` wipes it out. Nothing tells which it was, but
//! noise is never a round number, and what people write mostly is.

use godot::prelude::*;

/// Of a write to both axes, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Write {
    Added,
    /// It is taken for an addition. That is the guess to make, since a writer that assigns will
    /// mostly do so again, which mends it.
    Unclear,
    Assigned,
}

/// We `left` the sum of `base` and the noise. Gives the new base.
pub fn interpret(base: Vector2, left: Vector2, found: Vector2) -> (Vector2, Write) {
    let axes = [(base.x, left.x, found.x), (base.y, left.y, found.y)];
    let write = axes.map(|(base, left, found)| classify(base, left, found));
    let write = write[0].max(write[1]);
    let [x, y] = axes.map(|(base, left, found)| match write {
        Write::Assigned if found != left => found,
        _ => base + (found - left),
    });
    (Vector2::new(x, y), write)
}

fn classify(base: real, left: real, found: real) -> Write {
    let rounding = real::EPSILON * found.abs().max(left.abs());
    let nearest = |value: real| (value * 20.0).round() / 20.0;
    let is_round = |value: real| (value - nearest(value)).abs() <= rounding;
    if found == left {
        Write::Added
    } else if found == base {
        Write::Assigned
    } else if is_round(found - left) {
        Write::Added
    } else if found == nearest(found) {
        Write::Assigned
    } else {
        Write::Unclear
    }
}
