//! An AnimationPlayer.

use godot::classes::animation::LoopMode;
use godot::classes::animation_mixer::AnimationCallbackModeMethod;
use godot::classes::{AnimationMixer, AnimationPlayer};
use godot::prelude::*;

use super::{Outcome, Pace, Playback, Scaled, Subject};
use crate::engine::{Emission, report};

pub struct Player {
    player: Gd<AnimationPlayer>,
    /// `None` for whichever animation finishes next.
    name: Option<StringName>,
    finished: Signal,
    speed: Scaled,
}

impl Player {
    pub fn of(subject: Subject, name: Option<&StringName>) -> Option<Self> {
        subject.is_a(&["AnimationPlayer"]).then(|| Self {
            player: Gd::from_instance_id(subject.0),
            name: name.cloned(),
            finished: subject.signal("animation_finished"),
            // Unlike `pause`, a speed of 0 keeps its queue.
            speed: Scaled::speed_of(subject),
        })
    }

    fn player(&self) -> Option<Gd<AnimationPlayer>> {
        (self.player.is_instance_valid()).then(|| self.player.clone())
    }
}

impl Playback for Player {
    fn subject(&self) -> InstanceId {
        self.player.instance_id_unchecked()
    }

    fn signal(&self) -> &Signal {
        &self.finished
    }

    fn is_current(&self) -> bool {
        self.outcome().is_none()
    }

    fn set_pace(&self, pace: Pace) {
        self.speed.set_factor(pace.factor());
    }

    /// Of the current animation, which may be one that was queued before ours.
    fn time_left(&self) -> Option<f64> {
        let player = self.player()?;
        let speed = f64::from(player.get_playing_speed());
        if speed == 0.0 || loops(&player, &StringName::from(&player.get_assigned_animation())) {
            return None;
        }
        let end = if speed > 0.0 {
            player.get_section_end_time()
        } else {
            player.get_section_start_time()
        };
        Some((end - player.get_current_animation_position()) / speed)
    }

    fn finish(&self) -> bool {
        let Some((mut player, left)) = self.player().zip(self.time_left()) else {
            return false;
        };
        let queued = player.get_queue().len();
        with_immediate_calls(player.clone().upcast(), || player.advance(left + 1e-4));
        queued > 0
            && self
                .player()
                .is_some_and(|it| it.get_queue().len() != queued)
    }
}

impl Outcome for Player {
    fn outcome(&self) -> Option<bool> {
        let wanted = GString::from(self.name.as_ref()?);
        let Some(player) = self.player() else {
            return Some(false);
        };
        if player.get_assigned_animation() != wanted {
            return (!player.get_queue().contains(&wanted)).then_some(false);
        }
        if player.is_playing() {
            return None;
        }
        if !has_position(&player) {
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

    fn heard(&self, emission: Emission) -> Option<bool> {
        (emission.into_value().try_to_relaxed().ok() == self.name).then_some(true)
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

pub(super) fn loops(mixer: &AnimationMixer, name: &StringName) -> bool {
    let animation = mixer.has_animation(name).then(|| mixer.get_animation(name));
    (animation.flatten()).is_none_or(|it| it.get_loop_mode() != LoopMode::NONE)
}

/// Deferred, the method tracks of a skipped animation would run after the code that follows it.
pub(super) fn with_immediate_calls(mut mixer: Gd<AnimationMixer>, advance: impl FnOnce()) {
    let mode = mixer.get_callback_mode_method();
    mixer.set_callback_mode_method(AnimationCallbackModeMethod::IMMEDIATE);
    advance();
    if mixer.is_instance_valid() {
        mixer.set_callback_mode_method(mode);
    }
}
