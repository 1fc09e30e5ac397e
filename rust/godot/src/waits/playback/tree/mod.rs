//! One animation of an AnimationTree.

mod graph;

use std::cell::{Cell, RefCell};

use godot::classes::AnimationTree;
use godot::prelude::*;

use self::graph::Sighting;
use super::player::{loops, with_immediate_calls};
use super::{FRAME, Outcome, Pace, Playback, Subject};
use crate::engine::frame::FrameSignal;
use crate::engine::{Emission, Link, listeners};

/// The frames that a skip plays before it leaves the animation to take its time.
const SKIP_FRAMES: u32 = 60 * 120;

pub struct Tree {
    tree: Gd<AnimationTree>,
    name: StringName,
    finished: Signal,
    /// Fires when the tree next moves on. Until then, a request such as `travel` does not show.
    applied: RefCell<Link>,
    seen: Cell<Option<Sighting>>,
    skipped: Cell<bool>,
    /// What a skip has found out. The signal is deferred, and would come too late.
    result: Cell<Option<bool>>,
    /// While we advance it in the engine's place: in which frames, and by what factor.
    advanced: Cell<Option<(FrameSignal, f64)>>,
}

fn next_application(tree: &Gd<AnimationTree>) -> Link {
    Link::listen(Signal::from_object_signal(tree, "mixer_applied"), None)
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
                skipped: Cell::new(false),
                result: Cell::new(None),
                advanced: Cell::new(None),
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

    fn look(&self) -> Sighting {
        let look = |tree| graph::look(&tree, &self.name);
        self.active_tree().map_or(Sighting::Absent, look)
    }

    /// Judges a look that follows a step of the tree. One is not enough: a state shows its old
    /// position as it is entered, and is left before its deferred signal comes.
    fn judge(&self, sighting: Sighting) -> Option<bool> {
        let again = self.seen.replace(Some(sighting)) == Some(sighting);
        (again && sighting <= Sighting::Ended).then_some(sighting == Sighting::Ended)
    }

    fn play_out(&self) -> Option<bool> {
        let began = self.look();
        self.seen.set(None);
        for _ in 0..SKIP_FRAMES {
            self.active_tree()?.advance(FRAME);
            let sighting = self.look();
            if self.seen.get() == Some(Sighting::Playing) && sighting != Sighting::Playing {
                return Some(true);
            }
            if let Some(finished) = self.judge(sighting) {
                // It was left in the first step, and only its signal can tell why.
                self.seen.set(None);
                return Some(finished).filter(|_| finished || began != Sighting::Playing);
            }
        }
        None
    }
}

fn set_processing(tree: &mut Gd<AnimationTree>, frame: FrameSignal, on: bool) {
    match frame {
        FrameSignal::Physics => tree.set_physics_process_internal(on),
        _ => tree.set_process_internal(on),
    }
}

impl Playback for Tree {
    fn subject(&self) -> InstanceId {
        self.tree.instance_id_unchecked()
    }

    fn signal(&self) -> &Signal {
        &self.finished
    }

    /// A tree has no speed, and a change of its `active` or its callback mode restarts it.
    fn set_pace(&self, pace: Pace) {
        let Some(mut tree) = self.tree() else { return };
        if let Some((frame, _)) = self.advanced.take() {
            // It looks at its `active` and its mode itself, should those have changed.
            set_processing(&mut tree, frame, true);
        }
        let frame = match (
            tree.is_processing_internal(),
            tree.is_physics_processing_internal(),
        ) {
            _ if pace == Pace::OWN => return,
            (true, _) => FrameSignal::Process,
            (_, true) => FrameSignal::Physics,
            _ => return,
        };
        set_processing(&mut tree, frame, false);
        self.advanced.set(Some((frame, pace.factor())));
    }

    fn begin_frame(&self, frame: FrameSignal) {
        let advanced = self.advanced.get();
        if let Some((_, factor)) = advanced.filter(|&(own, factor)| own == frame && factor > 0.0)
            && let Some(mut tree) = self.active_tree()
            && tree.is_inside_tree()
            && tree.can_process()
        {
            let delta = match frame {
                FrameSignal::Physics => tree.get_physics_process_delta_time(),
                _ => tree.get_process_delta_time(),
            };
            tree.advance(delta * factor);
        }
    }

    fn time_left(&self) -> Option<f64> {
        let tree = self.active_tree()?;
        (!self.skipped.get() && !loops(&tree, &self.name)).then_some(0.0)
    }

    fn finish(&self) -> bool {
        self.skipped.set(true);
        if let Some(tree) = self.tree() {
            with_immediate_calls(tree.upcast(), || self.result.set(self.play_out()));
        }
        false
    }
}

impl Outcome for Tree {
    fn outcome(&self) -> Option<bool> {
        let Some(tree) = self.active_tree().filter(|_| self.result.get().is_none()) else {
            return self.result.get().or(Some(false));
        };
        self.applied.borrow().event()?;
        self.applied.replace(next_application(&tree));
        self.judge(self.look())
    }

    fn heard(&self, emission: Emission) -> Option<bool> {
        let finished = emission.into_value().try_to_relaxed::<StringName>();
        finished.is_ok_and(|name| name == self.name).then_some(true)
    }
}
