//! Takes a node's playing from the engine.
//!
//! The node's internal processing is switched off, which no script sets and no scene saves. The node
//! switches it on again whenever the game plays it, so it is taken anew at the signal that tells of
//! that, and as each frame begins.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::AnyObject;
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::engine::time::{self, Deltas};
use crate::raw::{self, Connection, Event, Hears};

/// Gives the kind of frame in which the engine would move a node, if the node is playing.
type Callback = fn(AnyObject) -> Option<FrameSignal>;

pub struct Processing {
    node: AnyObject,
    callback: Callback,
    /// The node emits this signal after the game has played it.
    played: Option<&'static str>,
    connection: Cell<Option<Connection>>,
    is_taken: Cell<bool>,
    was_played: Rc<Cell<bool>>,
}

pub fn is_processing(node: &Node) -> bool {
    node.is_processing_internal() || node.is_physics_processing_internal()
}

/// Tells whether the node was processing.
fn set_processing(node: AnyObject, callback: Option<FrameSignal>) -> bool {
    let Some(mut node) = node.cast::<Node>() else {
        return false;
    };
    let was_processing = is_processing(&node);
    node.set_process_internal(callback == Some(FrameSignal::Process));
    node.set_physics_process_internal(callback == Some(FrameSignal::Physics));
    was_processing
}

impl Processing {
    pub fn new(node: AnyObject, callback: Callback, played: Option<&'static str>) -> Self {
        Self {
            node,
            callback,
            played,
            connection: Cell::new(None),
            is_taken: Cell::new(false),
            was_played: Rc::default(),
        }
    }

    pub fn set(&self, take: bool) {
        let (node, was_taken) = (self.node, self.is_taken.replace(take));
        if take != was_taken {
            let was_played = self.was_played.clone();
            let take_anew = Rc::new(move |event| {
                if matches!(event, Event::Fired(_)) && set_processing(node, None) {
                    was_played.set(true);
                }
            });
            let connect =
                |it| Connection::new(node.signal(it), None, Hears::Lasting, Some(take_anew));
            let played = self.played.filter(|_| take && raw::is_alive(node.0));
            self.connection.set(played.map(connect));
        }
        if take || was_taken {
            set_processing(node, if take { None } else { (self.callback)(node) });
        }
    }

    /// Tells how far to move the node in the engine's place as this frame begins, if at all.
    pub fn step(&self, frame: FrameSignal, factor: f64) -> Option<Deltas> {
        if !self.is_taken.get() || factor == 0.0 || (self.callback)(self.node) != Some(frame) {
            return None;
        }
        let node = self.node.cast::<Node>();
        let node = node.filter(|node| node.is_inside_tree() && node.can_process())?;
        let (scaled, unscaled) = time::deltas(frame, &node);
        Some((scaled * factor, unscaled * factor))
    }

    /// Holds the node until the deferred calls, where `stop` learns whether the game has played the
    /// same clip again. The signal `replaced` tells of another clip, which is left to play.
    pub fn stop_later(self, replaced: &str, stop: impl FnOnce(bool) + 'static) {
        self.set(true);
        super::skip::note_deferred_stop();
        let this = Rc::new(self);
        let taken = this.clone();
        let replaced = Connection::at_next(this.node.signal(replaced), move || taken.set(false));
        frame::at(Moment::Deferred, move || {
            drop(replaced);
            if this.is_taken.get() {
                this.set(false);
                stop(this.was_played.get());
            }
        });
    }
}
