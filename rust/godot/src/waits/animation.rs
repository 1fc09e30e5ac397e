//! Waiting for an animation.

use godot::classes::AnimationPlayer;
use godot::classes::animation::LoopMode;
use godot::classes::animation_mixer::AnimationCallbackModeMethod;
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::{Either, fail, race};

use super::signal::SignalWait;
use crate::engine::report;

pub fn check_animation(player: &Gd<AnimationPlayer>, name: &StringName) -> Result<(), String> {
    match player.has_animation(name) {
        true => Ok(()),
        false => Err(format!("the player has no animation \"{name}\"")),
    }
}

/// Waits for an animation that is playing or queued, and gives `true` only if it finished, now or
/// earlier. It also ends when the animation is stopped or replaced, or the player is freed. A skip
/// advances the animation to its end, unless it loops.
pub fn animation<N: Into<StringName>>(
    player: &Gd<AnimationPlayer>,
    name: N,
) -> impl Future<Output = bool> + use<N> {
    let (player, name) = (player.instance_id_unchecked(), name.into());
    async move {
        let Ok(player) = Gd::try_from_instance_id(player) else {
            return false;
        };
        if let Err(cause) = check_animation(&player, &name) {
            return fail(format!("wait::animation: {cause}")).await;
        }
        let finished = end(player, name).await;
        embed::yield_point().await;
        finished
    }
}

async fn end(mut player: Gd<AnimationPlayer>, name: StringName) -> bool {
    let signal = Signal::from_object_signal(&player, "animation_finished");
    // Each round ends when some animation finishes, which may be one that was queued before ours.
    while let Ok(mut emission) = SignalWait::new(&signal, None) {
        let emission = loop {
            let skipping = embed::polling().is_skipping();
            if skipping && outcome(&player, &name).is_none() {
                skip(&mut player);
            }
            match race(&mut emission, async { outcome(&player, &name) }).await {
                Either::First(emission) => break emission,
                Either::Second(Some(finished)) => return finished,
                Either::Second(None) => {}
            }
            if let Either::First(emission) = race(&mut emission, embed::poll_frame(!skipping)).await
            {
                break emission;
            }
        };
        match emission.map(|emission| emission.into_value().try_to_relaxed::<StringName>()) {
            Some(Ok(finished)) if finished == name => return true,
            Some(_) => {}
            None => break,
        }
    }
    false
}

fn outcome(player: &Gd<AnimationPlayer>, name: &StringName) -> Option<bool> {
    if !player.is_instance_valid() {
        return Some(false);
    }
    let wanted = GString::from(name);
    if player.get_assigned_animation() != wanted {
        return (!player.get_queue().contains(&wanted)).then_some(false);
    }
    if player.is_playing() {
        return None;
    }
    if !has_position(player) {
        return Some(false);
    }
    // In between, it has been paused and may go on.
    let position = player.get_current_animation_position();
    if position >= player.get_section_end_time() - 1e-5 {
        Some(true)
    } else {
        (position <= player.get_section_start_time()).then_some(false)
    }
}

/// False after `stop`, when asking for the position would log an error.
fn has_position(player: &Gd<AnimationPlayer>) -> bool {
    if player.has_method("is_animation_active") {
        player.clone().call("is_animation_active", &[]).booleanize()
    } else {
        // Godot 4.5 has no way to ask.
        report::quietly(|| player.get_current_animation_length() > 0.0)
    }
}

/// Plays the current animation to its end, so that its tracks and signals do their work.
fn skip(player: &mut Gd<AnimationPlayer>) {
    let speed = f64::from(player.get_playing_speed());
    let current = player.get_animation(&StringName::from(&player.get_assigned_animation()));
    if speed == 0.0 || current.is_none_or(|current| current.get_loop_mode() != LoopMode::NONE) {
        return;
    }
    let end = if speed > 0.0 {
        player.get_section_end_time()
    } else {
        player.get_section_start_time()
    };
    let left = (end - player.get_current_animation_position()) / speed;
    // Deferred, its method tracks would run after the code that follows the wait.
    let mode = player.get_callback_mode_method();
    player.set_callback_mode_method(AnimationCallbackModeMethod::IMMEDIATE);
    player.advance(left + 1e-4);
    if player.is_instance_valid() {
        player.set_callback_mode_method(mode);
    }
}
