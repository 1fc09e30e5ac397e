//! An AnimationPlayer.

pub(super) mod keys;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::classes::animation::LoopMode;
use godot::classes::animation_mixer::AnimationCallbackModeProcess;
use godot::classes::{AnimationMixer, AnimationPlayer};
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, SkipFrame};

use self::keys::{Keys, calls_at_once};
use super::takeover::Takeover;
use super::{FRAME, Pace, Playback, Skipped, Subject};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::engine::{self, report};
use crate::raw::{Connection, Emission, Event, Hears};

/// Steps of a clip in one frame of a skip that is near its limit: an hour's worth.
const HURRIED_STEPS: u32 = 60 * 3600;

pub struct Player {
    player: Gd<AnimationPlayer>,
    /// `None` for whichever animation finishes next.
    name: Option<StringName>,
    finished: Signal,
    takeover: Takeover,
    /// It has gone on to a queued animation. Before Godot 4.6, nothing else tells of that end.
    handed_on: OnceCell<Connection>,
    has_handed_on: Rc<Cell<bool>>,
    keys: RefCell<Option<(StringName, Rc<Keys>)>>,
    /// Where we last saw it outside a step.
    seen_at: Cell<Option<f64>>,
    has_shown_start: Cell<bool>,
    is_stepping: Cell<bool>,
}

impl Player {
    pub fn of(subject: Subject, name: Option<&StringName>) -> Option<Self> {
        subject.is_a(&["AnimationPlayer"]).then(|| Self {
            player: Gd::from_instance_id(subject.0),
            name: name.cloned(),
            finished: subject.signal("animation_finished"),
            takeover: Takeover::new(subject),
            handed_on: OnceCell::new(),
            has_handed_on: Rc::default(),
            keys: RefCell::default(),
            seen_at: Cell::new(None),
            has_shown_start: Cell::new(false),
            is_stepping: Cell::new(false),
        })
    }

    fn player(&self) -> Option<Gd<AnimationPlayer>> {
        (self.player.is_instance_valid()).then(|| self.player.clone())
    }

    fn playing(&self) -> Option<Gd<AnimationPlayer>> {
        (self.player()).filter(|it| it.is_playing() && it.is_active() && it.is_inside_tree())
    }

    fn callback(&self) -> Option<FrameSignal> {
        (self.player().filter(|it| it.is_playing())).and_then(|it| callback(&it))
    }

    fn keys(&self, player: &Gd<AnimationPlayer>) -> Rc<Keys> {
        let (name, mut known) = (clip_of(player), self.keys.borrow_mut());
        known.take_if(|(of, _)| *of != name);
        let read = || {
            let clip = player
                .has_animation(&name)
                .then(|| player.get_animation(&name));
            (
                name.clone(),
                Rc::new(clip.flatten().as_ref().map(Keys::of).unwrap_or_default()),
            )
        };
        known.get_or_insert_with(read).1.clone()
    }

    /// False if we cannot be inside one of its method keys. Nothing tells when the engine is calling
    /// one, but that can only be a key which the latest frame has passed.
    fn may_be_in_key(&self, player: &Gd<AnimationPlayer>) -> bool {
        let (keys, at) = (self.keys(player), player.get_current_animation_position());
        if !calls_at_once(player) || !keys.has_calls() {
            return false;
        }
        let delta = engine::time::longest_delta(&player.clone().upcast());
        let before = at - delta * f64::from(player.get_playing_speed());
        let has_wrapped = loops(player, &clip_of(player))
            && !(0.0..=player.get_current_animation_length()).contains(&before);
        let has_passed = has_wrapped || keys.calls_between(before, at);
        self.is_stepping.get() || has_passed && self.seen_at.get() != Some(at)
    }

    /// One step, as the engine would take it. True if that has passed a method key.
    fn step(&self, mut player: Gd<AnimationPlayer>, seconds: f64) -> bool {
        let (keys, clip) = (self.keys(&player), clip_of(&player));
        let (from, speed) = (
            player.get_current_animation_position(),
            player.get_playing_speed(),
        );
        let (start, end) = edges(&player);
        // The engine gives a clip's first frame no time, which `advance` would.
        let has_looped = self.seen_at.get() == Some(from) && loops(&player, &clip);
        let shows_start = from == start && !has_looped && !self.has_shown_start.get();
        self.has_shown_start.set(shows_start);
        let seconds = if shows_start { 0.0 } else { seconds };
        self.is_stepping.set(true);
        player.advance(seconds);
        self.is_stepping.set(false);
        let playing = self.playing();
        self.seen_at
            .set(playing.map(|it| it.get_current_animation_position()));
        let to = from + seconds * f64::from(speed);
        let wraps = (to - end) * f64::from(speed) > 0.0
            && self.player().is_some_and(|it| loops(&it, &clip));
        keys.calls_between(from, to) || wraps && keys.has_calls()
    }

    /// Whether the awaited animation has ended into a queued one.
    fn has_handed_on(&self, player: &Gd<AnimationPlayer>, wanted: &StringName) -> bool {
        self.handed_on.get_or_init(|| {
            let (has_handed_on, wanted) = (self.has_handed_on.clone(), wanted.clone());
            let handler = move |event| {
                let Event::Fired(emission) = event else {
                    return;
                };
                let old = emission.as_slice().first();
                let old = old.and_then(|it| it.try_to_relaxed::<StringName>().ok());
                has_handed_on.update(|it| it || old.as_ref() == Some(&wanted));
            };
            let changed = Signal::from_object_signal(player, "animation_changed");
            Connection::new(changed, None, Hears::Lasting, Some(Rc::new(handler)))
        });
        self.has_handed_on.get()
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
        self.takeover.set(pace, self.callback());
    }

    fn begin_frame(&self, frame: FrameSignal, pace: Pace) {
        let step = self.takeover.step(frame, pace, || self.callback());
        if let Some(((seconds, _), player)) = step.zip(self.playing()) {
            self.step(player, seconds);
        }
    }

    fn motion(&self) -> Motion {
        match self.playing().filter(|it| it.get_playing_speed() != 0.0) {
            Some(player) if loops(&player, &clip_of(&player)) => Motion::Endless,
            Some(_) => Motion::Finite,
            None => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let Some(player) = self.playing() else {
            return Skipped::On;
        };
        if self.keys(&player).plays_others {
            warn_of_playback_track(&player);
        }
        if self.may_be_in_key(&player) {
            self.seen_at
                .set(Some(player.get_current_animation_position()));
            return Skipped::UntilDeferred;
        }
        let hurries = frame.hurries && self.motion() == Motion::Finite;
        let (steps, seconds) = match (frame.seconds / FRAME - 1e-9).ceil() {
            _ if hurries => (HURRIED_STEPS, FRAME),
            steps => (
                (steps as u32).clamp(1, HURRIED_STEPS),
                frame.seconds / steps.max(1.0),
            ),
        };
        let (defers, mut has_called) = (!calls_at_once(&player), false);
        for _ in 0..steps {
            let Some(player) = self.playing() else { break };
            let reach = seconds * f64::from(player.get_playing_speed()).abs();
            let is_last =
                (edges(&player).1 - player.get_current_animation_position()).abs() <= reach;
            let is_last = is_last && self.motion() == Motion::Finite;
            has_called |= self.step(player, seconds);
            if is_last || self.has_shown_start.get() || hurries && has_called {
                break;
            }
        }
        if defers && has_called {
            Skipped::UntilDeferred
        } else {
            Skipped::On
        }
    }

    /// It keeps its pose, as a tween that is killed does.
    fn stop(&self) {
        let Some(mut player) = self.player().filter(|it| it.is_playing()) else {
            return;
        };
        if !self.may_be_in_key(&player) {
            return player.stop_ex().keep_state(true).done();
        }
        let clip = clip_of(&player);
        frame::at(Moment::Deferred, move || {
            if player.is_instance_valid() && clip_of(&player) == clip {
                player.stop_ex().keep_state(true).done();
            }
        });
    }

    fn is_over(&self) -> bool {
        (self.player()).is_some_and(|it| !it.is_playing() && rest(&it) == Some(true))
    }

    fn outcome(&self) -> Option<bool> {
        let wanted = self.name.as_ref()?;
        let Some(player) = self.player() else {
            return Some(false);
        };
        if self.has_handed_on(&player, wanted) {
            Some(true)
        } else if clip_of(&player) != *wanted {
            // The queue's type depends on gdext's API level, which a Rust game chooses.
            let queue = player.get_queue().to_variant();
            (!queue.call("has", &[wanted.to_variant()]).booleanize()).then_some(false)
        } else if player.is_playing() {
            None
        } else {
            rest(&player)
        }
    }

    fn heard(&self, emission: Emission) -> Option<bool> {
        (emission.into_value().try_to_relaxed().ok() == self.name).then_some(true)
    }
}

fn clip_of(player: &AnimationPlayer) -> StringName {
    // It is a String at API level 4.5, and a StringName from 4.6 on.
    let name = player.get_assigned_animation().to_variant();
    name.try_to_relaxed().unwrap_or_default()
}

/// Where a playing clip begins and ends, in the direction in which it plays.
fn edges(player: &AnimationPlayer) -> (f64, f64) {
    let (start, end) = (
        player.get_section_start_time(),
        player.get_section_end_time(),
    );
    if player.get_playing_speed() < 0.0 {
        (end, start)
    } else {
        (start, end)
    }
}

/// For a player that is not playing: whether it has finished, or `None` if it has been paused.
fn rest(player: &Gd<AnimationPlayer>) -> Option<bool> {
    if !has_position(player) {
        return Some(false);
    }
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

fn warn_of_playback_track(player: &Gd<AnimationPlayer>) {
    let (name, clip) = (player.get_name(), clip_of(player));
    report::warn_once(&format!("playback track {name} {clip}"), None, || {
        format!(
            "A skip does not reach what the animation playback track of \"{clip}\" (in \"{name}\") \
             plays. Use fast_forward in place of the skip, or play the other animation from the \
             coroutine and pass its player to runner.drive."
        )
    });
}

/// The kind of frame in which the engine moves a mixer that has something to play.
pub(super) fn callback(mixer: &AnimationMixer) -> Option<FrameSignal> {
    match mixer.get_callback_mode_process() {
        _ if !mixer.is_active() => None,
        AnimationCallbackModeProcess::PHYSICS => Some(FrameSignal::Physics),
        AnimationCallbackModeProcess::IDLE => Some(FrameSignal::Process),
        _ => None,
    }
}

pub(super) fn loops(mixer: &AnimationMixer, name: &StringName) -> bool {
    let animation = mixer.has_animation(name).then(|| mixer.get_animation(name));
    (animation.flatten()).is_none_or(|it| it.get_loop_mode() != LoopMode::NONE)
}
