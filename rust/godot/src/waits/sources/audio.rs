//! An AudioStreamPlayer, or its 2D or 3D twin. A sound cannot be stepped, so its pitch is changed.

use std::cell::Cell;

use godot::classes::AudioStream;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, SkipFrame};

use super::{Pace, Playback, Skipped, Subject};
use crate::engine::frame::FrameSignal;
use crate::raw::Emission;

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
    /// Then a skip ends it even if it loops.
    is_awaited: bool,
    /// The game's pitch, and the one that we have left in its place.
    pitch: Cell<Option<(f64, f64)>>,
    /// Whether it was we who paused it.
    paused: Cell<bool>,
    /// A voice, and the seconds of it that a skip has passed over.
    skipped: Cell<Option<(InstanceId, f64)>>,
}

impl Audio {
    pub fn of(player: Subject, is_awaited: bool) -> Option<Self> {
        player.is_a(CLASSES).then(|| Self {
            player,
            finished: player.signal("finished"),
            is_awaited,
            pitch: Cell::new(None),
            paused: Cell::new(false),
            skipped: Cell::new(None),
        })
    }

    /// The latest. It keeps one while it is paused, and until it has emitted `finished`.
    fn voice(&self) -> Option<InstanceId> {
        let voice = || self.player.call("get_stream_playback", &[])?.object_id();
        self.player.is("has_stream_playback").then(voice)?
    }

    fn stream(&self) -> Option<Gd<AudioStream>> {
        self.player.get("get_stream")
    }

    fn take_skipped(&self) -> f64 {
        let skipped = self.skipped.take().filter(|it| Some(it.0) == self.voice());
        skipped.map_or(0.0, |(_, seconds)| seconds)
    }

    fn position(&self) -> f64 {
        self.player.get("get_playback_position").unwrap_or(0.0)
    }

    /// A skip that has not reached its end leaves it where it would be.
    fn catch_up(&self) {
        let skipped = self.take_skipped();
        if skipped > 0.0 {
            self.player.set("seek", self.position() + skipped);
        }
    }

    /// A pitch that the game has set meanwhile is kept.
    fn scale_pitch(&self, factor: f64) {
        let Some(found) = self.player.get::<f64>("get_pitch_scale") else {
            return;
        };
        let untouched = self.pitch.take().filter(|&(_, left)| left == found);
        let own = untouched.map_or(found, |(own, _)| own);
        self.player.set("set_pitch_scale", own * factor);
        // The engine rounds it.
        let left = self.player.get("get_pitch_scale").filter(|_| factor != 1.0);
        self.pitch.set(left.map(|left| (own, left)));
    }
}

/// Each class of stream has its own property for that.
fn ends(stream: &Gd<AudioStream>) -> bool {
    stream.get_length() > 0.0
        && !["loop", "loop_mode"]
            .iter()
            .any(|it| stream.get(*it).booleanize())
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
        self.scale_pitch(if stands { 1.0 } else { pace.speed });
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

    fn begin_frame(&self, _: FrameSignal, _: Pace) {
        self.catch_up();
    }

    fn motion(&self) -> Motion {
        match self.voice().and_then(|_| self.stream()) {
            Some(stream) if self.is_awaited || ends(&stream) => Motion::Finite,
            _ => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let pitch = self.player.get("get_pitch_scale").unwrap_or(1.0);
        let skipped = self.take_skipped() + frame.seconds * pitch;
        let length = self.stream().map_or(0.0, |stream| stream.get_length());
        if frame.hurries || self.position() + skipped >= length {
            self.hurry();
        } else {
            self.skipped.set(self.voice().map(|voice| (voice, skipped)));
        }
        Skipped::On
    }

    fn hurry(&self) {
        if self.voice().is_some() {
            self.stop();
            self.finished.emit(&[]);
        }
    }

    fn stop(&self) {
        self.player.call("stop", &[]);
    }

    fn outcome(&self) -> Option<bool> {
        self.voice().is_none().then_some(false)
    }

    /// It comes for each voice. With only one, a listener may have played the next by now.
    fn heard(&self, _: Emission) -> Option<bool> {
        let has_one = self.player.get("get_max_polyphony").unwrap_or(1) <= 1;
        (has_one || self.voice().is_none()).then_some(true)
    }
}

impl Drop for Audio {
    fn drop(&mut self) {
        self.catch_up();
    }
}
