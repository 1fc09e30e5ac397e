//! One animation of an AnimationTree.

mod graph;

use std::cell::{Cell, RefCell};

use godot::classes::AnimationTree;
use godot::prelude::*;

use self::graph::{ClipState, View};
use super::processing::Processing;
use super::{AnyObject, Kind, Source, Status, player};
use crate::engine::frame::{FrameSignal, Moment};
use crate::engine::listeners;
use crate::raw::{self, Connection, Emission, Hears};

/// A skip takes this many steps before it leaves the animation to take its time.
const SKIP_STEPS: u32 = 60 * 120;

pub struct Tree {
    node: AnyObject,
    name: StringName,
    /// This fires when the tree next moves on. Until then, a request such as `travel` does not show.
    applied: RefCell<Connection>,
    /// These are the latest two looks at the graph, each after a step of the tree.
    views: Cell<[Option<View>; 2]>,
    skipped_steps: Cell<u32>,
    processing: Processing,
}

fn next_application(node: AnyObject) -> Connection {
    Connection::new(node.signal("mixer_applied"), None, Hears::Once, None)
}

/// Finds the active tree that plays a player's animations, and so listens for changes to those.
pub(super) fn driving(player: AnyObject) -> Option<InstanceId> {
    let drives = |&id: &InstanceId| {
        let tree = Gd::<AnimationTree>::from_instance_id(id);
        let node = tree.get_node_or_null(&tree.get_animation_player());
        tree.is_active() && node.is_some_and(|node| node.instance_id() == player.0)
    };
    listeners::of(&player.signal("animation_list_changed"))
        .into_iter()
        .filter_map(|it| it.target.filter(|&id| Kind::of(id) == Some(Kind::Tree)))
        .find(drives)
}

impl Tree {
    pub fn new(node: AnyObject, name: StringName) -> Self {
        Self {
            node,
            name,
            applied: RefCell::new(next_application(node)),
            views: Cell::default(),
            skipped_steps: Cell::new(0),
            processing: Processing::new(node, player::callback, None),
        }
    }

    fn active_tree(&self) -> Option<Gd<AnimationTree>> {
        let tree = self.node.cast::<AnimationTree>();
        tree.filter(|tree| tree.is_active() && tree.get_tree_root().is_some())
    }
}

impl Source for Tree {
    /// One look at the graph is not enough: a state shows its old position as it is entered, and is
    /// left before its deferred signal comes.
    fn status(&self) -> Status {
        let Some(tree) = self.active_tree() else {
            return Status::Cancelled;
        };
        if self.applied.borrow().status() != raw::Status::Open {
            self.applied.replace(next_application(self.node));
            let view = graph::look(&tree, &self.name);
            self.views.update(|[_, latest]| [latest, Some(view)]);
        }
        let [before, latest] = self.views.get();
        match latest.filter(|_| before == latest).map(|it| it.state) {
            Some(ClipState::Ended) => Status::Finished,
            Some(ClipState::Absent) => Status::Cancelled,
            _ if !tree.is_inside_tree() => Status::Still,
            _ if latest.is_some_and(|it| it.loops) => Status::Endless,
            _ if self.skipped_steps.get() < SKIP_STEPS => Status::Ending,
            _ => Status::Still,
        }
    }

    fn set_speed(&self, factor: f64) {
        self.processing.set(factor != 1.0);
    }

    fn begin_frame(&self, frame: FrameSignal, factor: f64) {
        if let Some((seconds, _)) = self.processing.step(frame, factor) {
            self.node.set("advance", seconds);
        }
    }

    /// A tree defers its signals, and by default its method keys too.
    fn skip(&self, seconds: f64) -> Option<Moment> {
        for seconds in player::steps(seconds) {
            self.skipped_steps.update(|count| count + 1);
            self.node.set("advance", seconds);
            let has_left = |it: View| it.state <= ClipState::Ended;
            if !self.status().moves() || self.views.get()[1].is_some_and(has_left) {
                break;
            }
        }
        Some(Moment::AfterDeferred)
    }

    /// A tree has no stop. It goes on to whichever state the game asks for next.
    fn stop(&self) {}

    fn heard(&self, emission: Emission) -> Option<bool> {
        let finished = emission.into_value().try_to_relaxed::<StringName>();
        finished.is_ok_and(|name| name == self.name).then_some(true)
    }
}
