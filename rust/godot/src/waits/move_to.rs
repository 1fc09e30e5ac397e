//! Moving a node in a straight line.

use godot::classes::Control;
use godot::prelude::*;
use godot_coroutines_core::{current, wait};

enum Mover {
    Flat(Gd<Node2D>, Vector2),
    Control(Gd<Control>, Vector2),
    Spatial(Gd<Node3D>, Vector3),
}

/// A `move_to` whose arguments have been checked.
pub struct Movement {
    mover: Mover,
    duration: f64,
}

impl Movement {
    pub fn new(node: Gd<Node>, target: &Variant, duration: f64) -> Result<Self, String> {
        if duration.is_nan() {
            return Err("the duration is NaN".to_owned());
        }
        let flat = || {
            let target = target
                .try_to_relaxed::<Vector2>()
                .ok()
                .filter(|to| to.is_finite());
            target.ok_or("the target must be a finite Vector2")
        };
        let mover = if let Ok(node) = node.clone().try_cast() {
            Mover::Flat(node, flat()?)
        } else if let Ok(node) = node.clone().try_cast() {
            Mover::Control(node, flat()?)
        } else {
            let node = node
                .try_cast()
                .map_err(|_| "the node is no Node2D, Node3D or Control")?;
            let target = target
                .try_to_relaxed::<Vector3>()
                .ok()
                .filter(|to| to.is_finite());
            Mover::Spatial(node, target.ok_or("the target must be a finite Vector3")?)
        };
        Ok(Self { mover, duration })
    }

    pub async fn run(self) -> bool {
        macro_rules! glide {
            ($node:ident, $to:ident) => {{
                if !$node.is_instance_valid() {
                    return false;
                }
                let from = $node.get_position();
                glide(self.duration, |share| {
                    let alive = $node.is_instance_valid();
                    if alive {
                        $node.set_position(share.map_or($to, |share| from.lerp($to, share)));
                    }
                    alive
                })
                .await
            }};
        }
        match self.mover {
            Mover::Flat(mut node, to) => glide!(node, to),
            Mover::Control(mut node, to) => glide!(node, to),
            Mover::Spatial(mut node, to) => glide!(node, to),
        }
    }
}

/// Gives `place` the share of the way, or `None` for the exact end, until it returns false.
async fn glide(duration: f64, mut place: impl FnMut(Option<real>) -> bool) -> bool {
    let mut elapsed = 0.0;
    loop {
        elapsed += wait::next_frame().await;
        // The sum of the deltas may fall short of the duration by a rounding error.
        if elapsed + 1e-6 >= duration || current().is_some_and(|this| this.is_skipping()) {
            return place(None);
        }
        if !place(Some((elapsed / duration) as real)) {
            return false;
        }
    }
}

/// Moves the `position` of a `Node2D`, `Node3D` or `Control` to `target` at a constant speed, and
/// gives `true` once it is exactly there, or `false` if the node is freed.
///
/// Another kind of node, a target of the wrong type or a NaN fails the coroutine.
pub fn move_to<N: Inherits<Node>, T: ToGodot>(
    node: &Gd<N>,
    target: T,
    duration: f64,
) -> impl Future<Output = bool> + use<N, T> {
    let movement = (node.is_instance_valid())
        .then(|| Movement::new(node.clone().upcast(), &target.to_variant(), duration));
    async move {
        match movement {
            Some(Ok(movement)) => movement.run().await,
            Some(Err(cause)) => wait::fail(format!("wait::move_to: {cause}")).await,
            None => false,
        }
    }
}
