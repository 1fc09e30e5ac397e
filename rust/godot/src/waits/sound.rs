//! The sound of an AudioStreamPlayer, or of its 2D or 3D twin, kept to a clock that outruns the mixer.
//!
//! The mixer cannot be stepped. So a [`Sound`] counts where the sound would be, ends the sound when
//! that is its end, and otherwise seeks there once the hurry is over.

use std::cell::Cell;

use godot::prelude::*;

use super::any_object::AnyObject;

pub const CLASSES: &[&str] = &[
    "AudioStreamPlayer",
    "AudioStreamPlayer2D",
    "AudioStreamPlayer3D",
];

/// These streams are made of others. Each comes with the property that counts those and the method
/// that gives one.
const COMPOSITES: [(&str, &str, &str); 3] = [
    ("AudioStreamPlaylist", "stream_count", "get_list_stream"),
    ("AudioStreamRandomizer", "streams_count", "get_stream"),
    ("AudioStreamSynchronized", "stream_count", "get_sync_stream"),
];

pub struct Sound {
    player: AnyObject,
    /// This voice has been advanced, and would have this position.
    advanced: Cell<Option<(InstanceId, f64)>>,
}

impl Sound {
    pub fn of(player: InstanceId) -> Option<Self> {
        let (player, advanced) = (AnyObject(player), Cell::new(None));
        player.is_a(CLASSES).then(|| Self { player, advanced })
    }

    /// Gives the player's latest voice. A player keeps its voice while it is paused, and until it
    /// has emitted `finished`.
    pub fn voice(&self) -> Option<InstanceId> {
        let voice = || self.player.call("get_stream_playback", &[])?.object_id();
        self.player.is("has_stream_playback").then(voice)?
    }

    /// Tells whether the player has a voice that will end by itself.
    pub fn ends(&self) -> bool {
        self.voice().is_some() && self.length().is_some()
    }

    /// A stream that loops has no length, nor has a stream that does not tell its length.
    fn length(&self) -> Option<f64> {
        let stream: Gd<Object> = self.player.get("get_stream")?;
        let length = AnyObject(stream.instance_id()).get("get_length")?;
        (length > 0.0 && !loops(&stream)).then_some(length)
    }

    /// Lets time pass for a sound that is playing and will end. This may emit `finished`.
    pub fn advance(&self, seconds: f64) {
        // A sample, which the web plays by default, counts as playing while it is paused.
        let plays = || self.player.is("is_playing") && !self.player.is("get_stream_paused");
        let voice = self.voice().filter(|_| plays());
        let Some((voice, length)) = voice.and_then(|it| Some((it, self.length()?))) else {
            return;
        };
        let position = self.take_advanced().unwrap_or_else(|| self.position());
        let position = position + seconds * self.player.get("get_pitch_scale").unwrap_or(1.0);
        if position < length {
            self.advanced.set(Some((voice, position)));
        } else {
            self.finish();
        }
    }

    /// Stops a player that has a voice, and emits its `finished`.
    pub fn finish(&self) {
        if self.voice().is_some() {
            self.player.call("stop", &[]);
            self.player.signal("finished").emit(&[]);
        }
    }

    /// Seeks to where the sound would be. This runs no user code.
    pub fn catch_up(&self) {
        if let Some(position) = self.take_advanced().filter(|&it| it > self.position()) {
            self.player.set("seek", position);
        }
    }

    fn take_advanced(&self) -> Option<f64> {
        let (voice, position) = self.advanced.take()?;
        (self.voice() == Some(voice)).then_some(position)
    }

    fn position(&self) -> f64 {
        self.player.get("get_playback_position").unwrap_or(0.0)
    }
}

impl Drop for Sound {
    fn drop(&mut self) {
        self.catch_up();
    }
}

/// No method of AudioStream tells whether a stream loops, so each class is asked in its own way.
fn loops(stream: &Gd<Object>) -> bool {
    let object = AnyObject(stream.instance_id());
    let is_set = |property: &str| stream.get(property).booleanize();
    let has_looping_part = |&(class, count, getter): &(&str, &str, &str)| {
        let part = |index: i64| object.ask(getter, &[index.to_variant()]);
        let mut parts = (0..stream.get(count).try_to().unwrap_or(0)).filter_map(part);
        stream.is_class(class) && parts.any(|part| loops(&part))
    };
    is_set("loop")
        || is_set("loop_mode")
        || object.is("_has_loop")
        || COMPOSITES.iter().any(has_looping_part)
}
