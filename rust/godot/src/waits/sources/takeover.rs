//! Takes a node's playing from the engine.
//!
//! Its internal processing is switched off, which no script sets and no scene saves. The node
//! switches that on again whenever it is told to play, so it is taken anew as each frame begins.

use std::cell::Cell;

use godot::prelude::*;

use super::{Pace, Subject};
use crate::engine::frame::FrameSignal;
use crate::engine::time::{self, Deltas};

pub struct Takeover {
    node: Subject,
    is_taken: Cell<bool>,
}

impl Takeover {
    pub fn new(node: Subject) -> Self {
        let is_taken = Cell::new(false);
        Self { node, is_taken }
    }

    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.node.0).ok()
    }

    /// `callback` is the kind of frame in which the engine would move it, if it is playing.
    pub fn set(&self, pace: Pace, callback: Option<FrameSignal>) {
        let take = pace != Pace::OWN;
        let was_taken = self.is_taken.replace(take);
        if let Some(mut node) = self.node().filter(|_| take || was_taken) {
            let callback = callback.filter(|_| !take);
            node.set_process_internal(callback == Some(FrameSignal::Process));
            node.set_physics_process_internal(callback == Some(FrameSignal::Physics));
        }
    }

    /// How far to move it in the engine's place as this frame begins, if at all.
    pub fn step(
        &self,
        frame: FrameSignal,
        pace: Pace,
        callback: impl FnOnce() -> Option<FrameSignal>,
    ) -> Option<Deltas> {
        let factor = pace.factor();
        if !self.is_taken.get() || factor == 0.0 || callback() != Some(frame) {
            return None;
        }
        let node = (self.node()).filter(|node| node.is_inside_tree() && node.can_process())?;
        let (scaled, unscaled) = time::deltas(frame, &node);
        Some((scaled * factor, unscaled * factor))
    }
}
