//! Waiting for a sound.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::fail;

use super::sources::audio::Audio;
use super::sources::{self, Grip};
use super::subject::Subject;
use crate::raw;

/// The wait for a player that is alive, or what is wrong with it.
pub fn of(player: InstanceId) -> Result<impl Future<Output = bool>, String> {
    let player = Subject(player);
    match Audio::of(player, true) {
        Some(audio) => Ok(sources::end(Rc::new(audio), Grip::Skip)),
        None => Err(format!(
            "the player is a {}, and not an AudioStreamPlayer, AudioStreamPlayer2D or \
             AudioStreamPlayer3D",
            player.class()
        )),
    }
}

/// Waits for the sound that an `AudioStreamPlayer`, or its 2D or 3D twin, is playing. Gives `true`
/// at the end of its last voice, and `false` if the player is stopped, freed or silent. A skip stops the sound, which
/// counts as its end.
///
/// With [`drives_sources`](crate::Coroutine::drives_sources), the sound is paused and scaled with
/// the coroutine. Another kind of node fails the coroutine.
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
