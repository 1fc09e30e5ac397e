//! The keys of a clip that do more than set values.

use godot::classes::animation::TrackType;
use godot::classes::animation_mixer::AnimationCallbackModeMethod;
use godot::classes::{Animation, AnimationMixer};
use godot::prelude::*;

/// The engine compares times about this loosely.
const SLACK: f64 = 1e-4;

#[derive(Default)]
pub struct Keys {
    /// The times of its method keys.
    calls: Vec<f64>,
    /// Whether it has an animation playback track.
    pub plays_others: bool,
}

impl Keys {
    pub fn of(clip: &Gd<Animation>) -> Self {
        let mut keys = Self::default();
        for track in (0..clip.get_track_count()).filter(|&it| clip.track_is_enabled(it)) {
            let times =
                (0..clip.track_get_key_count(track)).map(|key| clip.track_get_key_time(track, key));
            match clip.track_get_type(track) {
                TrackType::METHOD => keys.calls.extend(times),
                TrackType::ANIMATION => keys.plays_others |= times.len() > 0,
                _ => {}
            }
        }
        keys
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// In either direction.
    pub fn calls_between(&self, a: f64, b: f64) -> bool {
        let range = a.min(b) - SLACK..=a.max(b) + SLACK;
        self.calls.iter().any(|time| range.contains(time))
    }
}

/// Such a key runs while the mixer walks its caches. To step or stop the mixer then would crash.
pub fn calls_at_once(mixer: &AnimationMixer) -> bool {
    mixer.get_callback_mode_method() == AnimationCallbackModeMethod::IMMEDIATE
}
