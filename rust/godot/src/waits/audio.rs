//! Waiting for a sound.

use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::fail;

use super::any_object::AnyObject;
use super::sources::{self, Kind};
use crate::raw;

/// Gives the wait for a living player, or says what is wrong with the player.
pub fn of(player: InstanceId) -> Result<impl Future<Output = bool>, String> {
    match Kind::of(player) {
        Some(Kind::Audio) => Ok(sources::end(Kind::Audio, player, None)),
        _ => Err(format!(
            "the player is a {}, and not an AudioStreamPlayer, AudioStreamPlayer2D or \
             AudioStreamPlayer3D",
            AnyObject(player).class()
        )),
    }
}

/// Waits for the sound that an `AudioStreamPlayer`, or its 2D or 3D twin, is playing. Gives `true`
/// at the end of its last voice, and `false` if the player is stopped, freed or silent. A skip stops
/// the sound, which counts as its end.
///
/// With [`drives_sources`](crate::Coroutine::drives_sources), which is the default, the sound is
/// paused and stopped with the coroutine. Another kind of node fails the coroutine.
#[track_caller]
pub fn audio<T: Inherits<Node>>(player: &Gd<T>) -> impl Future<Output = bool> + use<T> {
    let player = player.instance_id_unchecked();
    embed::described("a sound", async move {
        match raw::is_alive(player).then(|| of(player)) {
            Some(Ok(wait)) => wait.await,
            Some(Err(cause)) => fail(format!("wait::audio: {cause}")).await,
            None => false,
        }
    })
}
