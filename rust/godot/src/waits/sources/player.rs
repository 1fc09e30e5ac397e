//! An AnimationPlayer.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::animation_mixer::{AnimationCallbackModeMethod, AnimationCallbackModeProcess};
use godot::classes::{AnimationMixer, AnimationPlayer};
use godot::prelude::*;

use super::processing::Processing;
use super::{AnyObject, FRAME, Source, Status};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::engine::report;
use crate::raw::{Connection, Emission, Event, Hears};

/// A skip that is near its limit takes this many steps of a clip in one frame: an hour's worth.
const HURRIED_STEPS: f64 = 60.0 * 3600.0;

/// The engine compares the times of keys about this loosely.
const SLACK: f64 = 1e-4;

pub struct Player {
    node: AnyObject,
    /// `wait_animation` has named this clip.
    wanted: Option<StringName>,
    /// This clip was playing as the wait began.
    first: Option<StringName>,
    processing: Processing,
    /// The wanted clip has ended into a queued one. Before Godot 4.6, nothing else tells of that end.
    has_handed_on: Rc<Cell<bool>>,
    _change: Option<Connection>,
    /// Our latest step has left the player at the start of its clip, and has shown that start.
    has_shown_start: Cell<bool>,
}

impl Player {
    pub fn new(node: AnyObject, wanted: Option<StringName>) -> Self {
        let has_handed_on = Rc::<Cell<bool>>::default();
        let _change = wanted.clone().map(|wanted| {
            let has_handed_on = has_handed_on.clone();
            let changed = Rc::new(move |event| {
                if let Event::Fired(emission) = event
                    && let [old, _] = emission.as_slice()
                    && old.try_to_relaxed().ok().as_ref() == Some(&wanted)
                {
                    has_handed_on.set(true);
                }
            });
            Connection::new(
                node.signal("animation_changed"),
                None,
                Hears::Lasting,
                Some(changed),
            )
        });
        Self {
            node,
            wanted,
            first: playing(node).map(|it| clip_of(&it)),
            processing: processing(node),
            has_handed_on,
            _change,
            has_shown_start: Cell::new(false),
        }
    }

    /// Takes one step as the engine would, and gives the positions before and after it. The second
    /// is `None` if the clip has ended, wrapped around or been replaced.
    fn step(&self, mut player: Gd<AnimationPlayer>, seconds: f64) -> (f64, Option<f64>) {
        let (clip, from) = (clip_of(&player), player.get_current_animation_position());
        let (start, speed) = (start_of(&player), f64::from(player.get_playing_speed()));
        // The engine gives a clip's first frame no time, which `advance` would.
        let shows_start = from == start && !self.has_shown_start.get();
        player.advance(if shows_start { 0.0 } else { seconds });
        let same = playing(self.node).filter(|it| clip_of(it) == clip);
        let to = same.as_ref().map(|it| it.get_current_animation_position());
        let has_looped = same.is_some_and(|it| loops(&it, &clip));
        (self.has_shown_start).set(to == Some(start) && (shows_start || has_looped));
        (from, to.filter(|to| (to - from) * speed >= 0.0))
    }
}

impl Source for Player {
    fn status(&self) -> Status {
        if self.has_handed_on.get() {
            return Status::Finished;
        }
        status(self.node, self.wanted.as_ref())
    }

    fn is_current(&self) -> bool {
        match (&self.wanted, &self.first) {
            (Some(_), _) => self.status().outcome().is_none(),
            (None, Some(first)) => self
                .node
                .cast::<AnimationPlayer>()
                .is_some_and(|it| clip_of(&it) == *first),
            (None, None) => true,
        }
    }

    fn set_speed(&self, factor: f64) {
        self.processing.set(factor != 1.0);
    }

    fn begin_frame(&self, frame: FrameSignal, factor: f64) {
        if let Some(((seconds, _), player)) =
            self.processing.step(frame, factor).zip(playing(self.node))
        {
            self.step(player, seconds);
        }
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        let player = playing(self.node)?;
        let (calls, is_endless) = (deferred_keys(&player), loops(&player, &clip_of(&player)));
        let (mut has_called, hurries) = (false, seconds.is_infinite());
        for seconds in steps(seconds) {
            let Some(player) = playing(self.node) else {
                break;
            };
            let (from, to) = self.step(player, seconds);
            let is_passed = |time: &f64| {
                to.is_none_or(|to| (from.min(to) - SLACK..=from.max(to) + SLACK).contains(time))
            };
            has_called |= calls.iter().any(is_passed);
            if to == Some(from) || to.is_none() && !is_endless || hurries && has_called {
                break;
            }
        }
        has_called.then_some(Moment::AfterDeferred)
    }

    fn stop(&self) {
        stop(self.node);
    }

    fn heard(&self, emission: Emission) -> Option<bool> {
        (emission.into_value().try_to_relaxed().ok() == self.wanted).then_some(true)
    }
}

/// Divides a frame of a skip into the steps of an animation.
pub(super) fn steps(seconds: f64) -> impl Iterator<Item = f64> {
    let count = (seconds / FRAME - 1e-9).ceil().clamp(1.0, HURRIED_STEPS);
    std::iter::repeat_n((seconds / count).min(FRAME), count as usize)
}

/// Tells how far the player has come with the clip `wanted`, or else with any clip.
pub(super) fn status(node: AnyObject, wanted: Option<&StringName>) -> Status {
    let Some(player) = node.cast::<AnimationPlayer>() else {
        return Status::Gone;
    };
    let clip = clip_of(&player);
    let other = wanted.filter(|it| **it != clip);
    if other.is_some_and(|it| !queue_of(&player).contains(it)) || !has_position(&player) {
        return Status::Cancelled;
    }
    let position = player.get_current_animation_position();
    match playing(node).filter(|it| it.get_playing_speed() != 0.0) {
        Some(_) if loops(&player, &clip) => Status::Endless,
        Some(_) => Status::Ending,
        None if player.is_playing() => Status::Still,
        None if position >= player.get_section_end_time() - 1e-5 => Status::Finished,
        None if position <= player.get_section_start_time() => Status::Cancelled,
        // The game has paused the player, and may play it again.
        None => Status::Still,
    }
}

/// Stops the clip among the deferred calls. The player keeps its pose, as a killed tween's node does.
fn stop(node: AnyObject) {
    let Some(mut player) = node
        .cast::<AnimationPlayer>()
        .filter(|it| it.is_playing() && has_position(it))
    else {
        return;
    };
    // A `play` of the clip that is playing emits nothing, but it takes this mark off the section.
    let mark = player.get_section_end_time().next_down();
    let (position, queued) = (
        player.get_current_animation_position(),
        queue_of(&player).len(),
    );
    let start = player.get_section_start_time();
    player
        .set_section_ex()
        .start_time(start)
        .end_time(mark)
        .done();
    // A step that is going on may still end the clip, and go on to a queued one.
    let handed_on = Connection::at_next(node.signal("animation_changed"), move || stop(node));
    frame::at(Moment::Deferred, move || drop(handed_on));
    processing(node).stop_later("animation_started", move |_| {
        let Some(mut player) = node.cast::<AnimationPlayer>().filter(has_position) else {
            return;
        };
        if (mark - 1e-9..=mark).contains(&player.get_section_end_time()) {
            let later = queue_of(&player).into_iter().skip(queued);
            player.reset_section();
            player.stop_ex().keep_state(true).done();
            later.for_each(|clip| node.set("queue", clip));
        } else if player.is_playing() && player.get_current_animation_position() == position {
            // After a stop, that `play` would have begun the clip anew.
            let start = start_of(&player);
            player.seek_ex(start).update(true).done();
        }
    });
}

fn processing(node: AnyObject) -> Processing {
    let callback = |node: AnyObject| callback(node).filter(|_| node.is("is_playing"));
    Processing::new(node, callback, Some("animation_started"))
}

fn playing(node: AnyObject) -> Option<Gd<AnimationPlayer>> {
    node.cast::<AnimationPlayer>()
        .filter(|it| it.is_playing() && it.is_active() && it.is_inside_tree())
}

fn clip_of(player: &AnimationPlayer) -> StringName {
    // The name is a String at API level 4.5, and a StringName from 4.6 on.
    let name = player.get_assigned_animation().to_variant();
    name.try_to_relaxed().unwrap_or_default()
}

/// The queue's type depends on gdext's API level, which a Rust game chooses.
fn queue_of(player: &Gd<AnimationPlayer>) -> Vec<StringName> {
    let queue = player.get_queue().to_variant();
    let names = queue
        .try_to_relaxed::<PackedStringArray>()
        .unwrap_or_default();
    names.as_slice().iter().map(StringName::from).collect()
}

/// Tells where a playing clip begins, in the direction in which it plays.
fn start_of(player: &AnimationPlayer) -> f64 {
    if player.get_playing_speed() < 0.0 {
        player.get_section_end_time()
    } else {
        player.get_section_start_time()
    }
}

/// This is false after `stop`, when asking for the position would log an error.
fn has_position(player: &Gd<AnimationPlayer>) -> bool {
    if player.has_method("is_animation_active") {
        player.clone().call("is_animation_active", &[]).booleanize()
    } else {
        // Godot 4.5 has no way to ask.
        report::quietly(|| player.get_current_animation_length() > 0.0)
    }
}

/// Gives the times of the playing clip's method keys, if their calls are deferred. This also warns
/// of a track that a skip cannot reach.
fn deferred_keys(player: &Gd<AnimationPlayer>) -> Vec<f64> {
    let (name, mut times) = (clip_of(player), Vec::new());
    let Some(clip) = player.get_animation(&name) else {
        return times;
    };
    let defers = player.get_callback_mode_method() != AnimationCallbackModeMethod::IMMEDIATE;
    for track in (0..clip.get_track_count()).filter(|&it| clip.track_is_enabled(it)) {
        let keys = 0..clip.track_get_key_count(track);
        match clip.track_get_type(track) {
            TrackType::METHOD if defers => {
                times.extend(keys.map(|it| clip.track_get_key_time(track, it)))
            }
            TrackType::ANIMATION if !keys.is_empty() => warn_of_playback_track(player, &name),
            _ => {}
        }
    }
    times
}

fn warn_of_playback_track(player: &Gd<AnimationPlayer>, clip: &StringName) {
    let name = player.get_name();
    report::warn_once(&format!("playback track {name} {clip}"), None, || {
        format!(
            "A skip does not reach what the animation playback track of \"{clip}\" (in \"{name}\") \
             plays. Use fast_forward in place of the skip, or play the other animation from the \
             coroutine and pass its player to runner.drive."
        )
    });
}

/// Gives the kind of frame in which the engine moves a mixer that has something to play.
pub(super) fn callback(mixer: AnyObject) -> Option<FrameSignal> {
    let mixer = mixer.cast::<AnimationMixer>()?;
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
