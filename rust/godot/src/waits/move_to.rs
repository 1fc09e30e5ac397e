//! Moving a node in a straight line.

use godot::classes::tween::{EaseType, TransitionType};
use godot::classes::{Control, Tween};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait;

use crate::raw;

enum Mover {
    Flat(Gd<Node2D>, Vector2),
    Control(Gd<Control>, Vector2),
    Spatial(Gd<Node3D>, Vector3),
}

/// One of Tween's curves.
#[derive(Clone, Copy)]
pub struct Curve(TransitionType, EaseType);

impl Curve {
    pub fn new(transition: i64, ease: i64) -> Result<Self, String> {
        fn find<T: EngineEnum + 'static>(number: i64, prefix: &str) -> Result<T, String> {
            let found = T::values().iter().find(|it| i64::from(it.ord()) == number);
            (found.copied())
                .ok_or_else(|| format!("{number} is not one of Tween's {prefix} constants"))
        }
        Ok(Self(find(transition, "TRANS_")?, find(ease, "EASE_")?))
    }

    /// Gives the share of the way after this share of the time.
    #[inline]
    fn at(self, time: f64) -> f64 {
        let Self(transition, ease) = self;
        if transition == TransitionType::LINEAR {
            return time;
        }
        let [from, by] = [0.0, 1.0].map(|number| number.to_variant());
        Tween::interpolate_value(&from, &by, time, 1.0, transition, ease).to()
    }
}

/// A `move_to` whose arguments have been checked.
pub struct Movement {
    mover: Mover,
    duration: f64,
    curve: Curve,
}

impl Movement {
    pub fn new(
        node: Gd<Node>,
        target: &Variant,
        duration: f64,
        curve: Curve,
    ) -> Result<Self, String> {
        if duration.is_nan() {
            return Err("the duration is NaN".to_owned());
        }
        let bad_target = |wanted: &str| match raw::type_name(target).to_string() {
            given if given == wanted => {
                format!("the target must be a finite {wanted}, not {target}")
            }
            given => format!("the target must be a finite {wanted}, not of type {given}"),
        };
        let flat = || {
            let target = target
                .try_to_relaxed::<Vector2>()
                .ok()
                .filter(|to| to.is_finite());
            target.ok_or_else(|| bad_target("Vector2"))
        };
        let mover = if let Ok(node) = node.clone().try_cast() {
            Mover::Flat(node, flat()?)
        } else if let Ok(node) = node.clone().try_cast() {
            Mover::Control(node, flat()?)
        } else if node.is_class("Node3D") {
            // A cast alone would upset an engine that was built without 3D.
            let node = node.cast();
            let target = target
                .try_to_relaxed::<Vector3>()
                .ok()
                .filter(|to| to.is_finite());
            Mover::Spatial(node, target.ok_or_else(|| bad_target("Vector3"))?)
        } else {
            let class = node.get_class();
            return Err(format!(
                "the node must be a Node2D, Node3D or Control, not of type {class}"
            ));
        };
        Ok(Self {
            mover,
            duration,
            curve,
        })
    }

    pub async fn run(self) -> bool {
        macro_rules! glide {
            ($node:ident, $to:ident) => {{
                if !$node.is_instance_valid() {
                    return false;
                }
                let from = $node.get_position();
                glide(self.duration, self.curve, |share| {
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

/// Gives `place` the share of the way, or `None` for the exact end, until `place` returns false.
async fn glide(duration: f64, curve: Curve, mut place: impl FnMut(Option<real>) -> bool) -> bool {
    let mut elapsed = 0.0;
    loop {
        elapsed += wait::next_frame().await;
        // The sum of the deltas may fall short of the duration by a rounding error.
        if elapsed + 1e-6 >= duration || embed::skip_hurries() {
            return place(None);
        }
        if !place(Some(curve.at(elapsed / duration) as real)) {
            return false;
        }
    }
}

/// Moves the `position` of a `Node2D`, `Node3D` or `Control` to `target` at a constant speed, and
/// gives `true` once it is exactly there, or `false` if the node is freed.
///
/// Another kind of node, a target of the wrong type or a NaN fails the coroutine.
#[track_caller]
pub fn move_to<N: Inherits<Node>, T: ToGodot>(
    node: &Gd<N>,
    target: T,
    duration: f64,
) -> impl Future<Output = bool> + use<N, T> {
    move_to_eased(
        node,
        target,
        duration,
        TransitionType::LINEAR,
        EaseType::IN_OUT,
    )
}

/// Works like [`move_to`], at the changing speed of one of Tween's curves.
#[track_caller]
pub fn move_to_eased<N: Inherits<Node>, T: ToGodot>(
    node: &Gd<N>,
    target: T,
    duration: f64,
    transition: TransitionType,
    ease: EaseType,
) -> impl Future<Output = bool> + use<N, T> {
    let movement = node.is_instance_valid().then(|| {
        let curve = Curve::new(transition.ord().into(), ease.ord().into())?;
        Movement::new(node.clone().upcast(), &target.to_variant(), duration, curve)
    });
    embed::described("move_to", async move {
        match movement {
            Some(Ok(movement)) => movement.run().await,
            Some(Err(cause)) => wait::fail(format!("wait::move_to: {cause}")).await,
            None => false,
        }
    })
}
