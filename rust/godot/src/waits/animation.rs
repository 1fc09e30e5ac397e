//! Waiting for an animation.

use godot::classes::{AnimationPlayer, SpriteFrames};
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::fail;

use super::any_object::AnyObject;
use super::sources::{self, Kind};
use crate::raw;

pub fn check_animation(node: InstanceId, name: &StringName) -> Result<(), String> {
    let node = AnyObject(node);
    let is_found = match Kind::of(node.0) {
        Some(Kind::Sprite) => (node.get::<Gd<SpriteFrames>>("get_sprite_frames"))
            .is_some_and(|frames| frames.has_animation(name)),
        Some(Kind::Player | Kind::Tree) => node.ask("has_animation", vslice![*name]) == Some(true),
        _ => {
            return Err(format!(
                "the player is a {}, and not an AnimationPlayer, AnimationTree or animated sprite",
                node.class()
            ));
        }
    };
    let missing = || format!("the player has no animation \"{name}\"");
    is_found.then_some(()).ok_or_else(missing)
}

/// Waits for an animation that is playing or queued, and gives `true` only if it finished, now or
/// earlier. It also ends when the animation is stopped or replaced, or the player is freed. A skip
/// advances the animation to its end, unless it loops.
///
/// An `AnimationTree` may play the animation in the player's place. With
/// [`drives_sources`](crate::Coroutine::drives_sources), which is the default, the animation is
/// paused, scaled and stopped with the coroutine.
#[track_caller]
pub fn animation<N: Into<StringName>>(
    player: &Gd<AnimationPlayer>,
    name: N,
) -> impl Future<Output = bool> + use<N> {
    embed::described(
        "an animation",
        of(player.instance_id_unchecked(), name.into()),
    )
}

/// Works like [`animation`], for an `AnimatedSprite2D`, `AnimatedSprite3D`, `AnimationTree` or
/// `AnimationPlayer`. Another kind of node fails the coroutine.
#[track_caller]
pub fn animation_on<T: Inherits<Node>, N: Into<StringName>>(
    node: &Gd<T>,
    name: N,
) -> impl Future<Output = bool> + use<T, N> {
    embed::described(
        "an animation",
        of(node.instance_id_unchecked(), name.into()),
    )
}

pub async fn of(node: InstanceId, name: StringName) -> bool {
    if raw::is_alive(node)
        && let Err(cause) = check_animation(node, &name)
    {
        return fail(format!("wait::animation: {cause}")).await;
    }
    match Kind::playing(node, &name) {
        Some((kind, node)) => sources::end(kind, node, Some(name)).await,
        None => false,
    }
}
