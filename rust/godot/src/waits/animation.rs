//! Waiting for an animation.

use std::rc::Rc;

use godot::classes::AnimationPlayer;
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::fail;

use super::sources::player::Player;
use super::sources::sprite::Sprite;
use super::sources::tree::Tree;
use super::sources::{self, Grip, Playback};
use super::subject::Subject;
use crate::raw;

pub fn check_animation(node: InstanceId, name: &StringName) -> Result<(), String> {
    let node = Subject(node);
    let found = if let Some(sprite) = Sprite::of(node, None) {
        sprite.has_animation(name)
    } else if node.is_a(&["AnimationPlayer", "AnimationTree"]) {
        node.ask("has_animation", &[name.to_variant()]) == Some(true)
    } else {
        return Err(format!(
            "the player is a {}, and not an AnimationPlayer, AnimationTree or animated sprite",
            node.class()
        ));
    };
    match found {
        true => Ok(()),
        false => Err(format!("the player has no animation \"{name}\"")),
    }
}

/// Waits for an animation that is playing or queued, and gives `true` only if it finished, now or
/// earlier. It also ends when the animation is stopped or replaced, or the player is freed. A skip
/// advances the animation to its end, unless it loops.
///
/// An `AnimationTree` may play it in the player's place. With
/// [`drives_sources`](crate::Coroutine::drives_sources), it is paused and scaled with the coroutine.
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

/// Like [`animation`], for an `AnimatedSprite2D`, `AnimatedSprite3D`, `AnimationTree` or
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
    match find(Subject(node), &name) {
        Some(playback) => sources::end(playback, Grip::Skip).await,
        None => false,
    }
}

fn find(node: Subject, name: &StringName) -> Option<Rc<dyn Playback>> {
    if let Some(player) = Player::of(node, Some(name)) {
        let is_idle = player.outcome() == Some(false);
        return Some(match is_idle.then(|| Tree::driving(node, name)).flatten() {
            Some(tree) => Rc::new(tree),
            None => Rc::new(player),
        });
    }
    match Tree::of(node, name) {
        Some(tree) => Some(Rc::new(tree)),
        None => Some(Rc::new(Sprite::of(node, Some(name))?)),
    }
}
