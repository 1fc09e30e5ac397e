//! An AudioStreamPlayer, or its 2D or 3D twin.

use std::cell::Cell;

use godot::classes::AudioStream;
use godot::prelude::*;

use super::{Outcome, Pace, Playback, Scaled, Subject};

const CLASSES: &[&str] = &[
    "AudioStreamPlayer",
    "AudioStreamPlayer2D",
    "AudioStreamPlayer3D",
];

/// A pitch has to be positive. Below this factor, the sound is paused.
const SLOWEST: f64 = 1e-3;

pub struct Audio {
    player: Subject,
    finished: Signal,
    pitch: Scaled,
    /// Whether it was we who paused it.
    paused: Cell<bool>,
}

impl Audio {
    pub fn of(player: Subject) -> Option<Self> {
        player.is_a(CLASSES).then(|| Self {
            player,
            finished: player.signal("finished"),
            pitch: Scaled::new(player, "get_pitch_scale", "set_pitch_scale"),
            paused: Cell::new(false),
        })
    }
}

impl Playback for Audio {
    fn subject(&self) -> InstanceId {
        self.player.0
    }

    fn signal(&self) -> &Signal {
        &self.finished
    }

    fn set_pace(&self, pace: Pace) {
        let (player, stands) = (self.player, pace.factor() < SLOWEST);
        self.pitch.set_factor(if stands { 1.0 } else { pace.speed });
        if stands && player.is("is_playing") {
            player.set("set_stream_paused", true);
            self.paused.set(true);
        } else if !stands && self.paused.take() {
            // Otherwise the engine has paused it too, and lets it go on with its node.
            if player.is("is_inside_tree") && player.is("can_process") {
                player.set("set_stream_paused", false);
            }
        }
    }

    fn time_left(&self) -> Option<f64> {
        let player = self.player;
        let stream: Gd<AudioStream> = player.get("get_stream")?;
        let left = stream.get_length() - player.get::<f64>("get_playback_position")?;
        let pitch: f64 = player.get("get_pitch_scale")?;
        self.outcome().is_none().then_some(left / pitch)
    }

    fn finish(&self) -> bool {
        if self.player.call("stop", &[]).is_some() {
            self.finished.emit(&[]);
        }
        false
    }
}

impl Outcome for Audio {
    /// It keeps its playback while it is paused, and until it has emitted `finished`.
    fn outcome(&self) -> Option<bool> {
        (!self.player.is("has_stream_playback")).then_some(false)
    }
}
