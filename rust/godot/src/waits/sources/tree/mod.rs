//! One animation of an AnimationTree.

mod graph;

use std::cell::{Cell, OnceCell, RefCell};

use godot::classes::AnimationTree;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, SkipFrame};

use self::graph::{Sighting, View};
use super::player::callback;
use super::player::keys::{Keys, calls_at_once};
use super::takeover::Takeover;
use super::{FRAME, Pace, Playback, Skipped, Subject};
use crate::engine::frame::FrameSignal;
use crate::engine::listeners;
use crate::raw::{Connection, Emission, Hears, Status};

/// The frames that a skip plays before it leaves the animation to take its time.
const SKIP_FRAMES: u32 = 60 * 120;

pub struct Tree {
    tree: Gd<AnimationTree>,
    name: StringName,
    finished: Signal,
    /// Fires when the tree next moves on. Until then, a request such as `travel` does not show.
    applied: RefCell<Connection>,
    seen: Cell<Option<Sighting>>,
    result: Cell<Option<bool>>,
    skipped_frames: Cell<u32>,
    /// Whether any of its animations has a method key.
    has_calls: OnceCell<bool>,
    takeover: Takeover,
}

fn next_application(tree: &Gd<AnimationTree>) -> Connection {
    Connection::new(
        Signal::from_object_signal(tree, "mixer_applied"),
        None,
        Hears::Once,
        None,
    )
}

impl Tree {
    pub fn of(subject: Subject, name: &StringName) -> Option<Self> {
        subject.is_a(&["AnimationTree"]).then(|| {
            let tree = Gd::from_instance_id(subject.0);
            Self {
                applied: RefCell::new(next_application(&tree)),
                tree,
                name: name.clone(),
                finished: subject.signal("animation_finished"),
                seen: Cell::new(None),
                result: Cell::new(None),
                skipped_frames: Cell::new(0),
                has_calls: OnceCell::new(),
                takeover: Takeover::new(subject),
            }
        })
    }

    /// The active tree that plays this player's animations. It listens for changes to those.
    pub fn driving(player: Subject, name: &StringName) -> Option<Self> {
        let drives = |it: &Self| {
            let path = it.tree.get_animation_player();
            let node = it.tree.get_node_or_null(&path);
            it.tree.is_active() && node.is_some_and(|node| node.instance_id() == player.0)
        };
        listeners::of(&player.signal("animation_list_changed"))
            .into_iter()
            .filter_map(|connection| Self::of(Subject(connection.target?), name))
            .find(drives)
    }

    fn tree(&self) -> Option<Gd<AnimationTree>> {
        (self.tree.is_instance_valid()).then(|| self.tree.clone())
    }

    fn active_tree(&self) -> Option<Gd<AnimationTree>> {
        (self.tree()).filter(|tree| tree.is_active() && tree.get_tree_root().is_some())
    }

    fn callback(&self) -> Option<FrameSignal> {
        self.tree().and_then(|it| callback(&it))
    }

    fn has_calls(&self, tree: &Gd<AnimationTree>) -> bool {
        *self.has_calls.get_or_init(|| {
            let names = tree.get_animation_list();
            let mut clips = names
                .as_slice()
                .iter()
                .filter_map(|it| tree.get_animation(&StringName::from(it)));
            clips.any(|clip| Keys::of(&clip).has_calls())
        })
    }

    fn look(&self) -> View {
        let look = |tree| graph::look(&tree, &self.name);
        self.active_tree().map(look).unwrap_or_default()
    }

    /// Judges a look that follows a step of the tree. One is not enough: a state shows its old
    /// position as it is entered, and is left before its deferred signal comes.
    fn judge(&self, sighting: Sighting) -> Option<bool> {
        let again = self.seen.replace(Some(sighting)) == Some(sighting);
        (again && sighting <= Sighting::Ended).then_some(sighting == Sighting::Ended)
    }

    /// One step of a skip. True if the engine's deferred signal has to tell whether it has finished.
    fn step(&self, mut tree: Gd<AnimationTree>, seconds: f64) -> bool {
        let was_playing =
            self.look().sighting == Sighting::Playing && self.skipped_frames.get() > 0;
        self.skipped_frames.update(|count| count + 1);
        tree.advance(seconds);
        let sighting = self.look().sighting;
        if was_playing && sighting == Sighting::Ended {
            self.result.set(Some(true));
        }
        sighting == Sighting::Absent
    }
}

impl Playback for Tree {
    fn subject(&self) -> InstanceId {
        self.tree.instance_id_unchecked()
    }

    fn signal(&self) -> &Signal {
        &self.finished
    }

    fn set_pace(&self, pace: Pace) {
        self.takeover.set(pace, self.callback());
    }

    fn begin_frame(&self, frame: FrameSignal, pace: Pace) {
        let step = self.takeover.step(frame, pace, || self.callback());
        if let Some(((seconds, _), mut tree)) = step.zip(self.active_tree()) {
            tree.advance(seconds);
        }
    }

    fn motion(&self) -> Motion {
        match self.active_tree().filter(|tree| tree.is_inside_tree()) {
            Some(_) if self.look().loops => Motion::Endless,
            Some(_) if self.skipped_frames.get() < SKIP_FRAMES => Motion::Finite,
            _ => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let Some(tree) = self.active_tree() else {
            return Skipped::On;
        };
        let (has_calls, at_once) = (self.has_calls(&tree), calls_at_once(&tree));
        // The skip may have been called by one of those keys.
        if has_calls && at_once && self.skipped_frames.get() == 0 {
            self.skipped_frames.set(1);
            return Skipped::UntilDeferred;
        }
        let steps = (frame.seconds / FRAME - 1e-9)
            .ceil()
            .clamp(1.0, SKIP_FRAMES.into());
        for _ in 0..steps as u32 {
            let tree = self.active_tree().filter(|_| self.result.get().is_none());
            if tree.is_some_and(|tree| self.step(tree, frame.seconds / steps)) {
                return Skipped::UntilDeferred;
            }
        }
        if has_calls && !at_once {
            Skipped::UntilDeferred
        } else {
            Skipped::On
        }
    }

    /// No tree can be given to `drive`.
    fn stop(&self) {}

    fn outcome(&self) -> Option<bool> {
        let Some(tree) = self.active_tree().filter(|_| self.result.get().is_none()) else {
            return self.result.get().or(Some(false));
        };
        (self.applied.borrow().status() != Status::Open).then_some(())?;
        self.applied.replace(next_application(&tree));
        self.result.set(self.judge(self.look().sighting));
        self.result.get()
    }

    fn heard(&self, emission: Emission) -> Option<bool> {
        let finished = emission.into_value().try_to_relaxed::<StringName>();
        finished.is_ok_and(|name| name == self.name).then_some(true)
    }
}
