//! What every later layer needs of the engine: reports, connections, frames and deferred work.

pub mod fast_forward;
pub mod frame;
pub mod listeners;
mod names;
mod nodes;
pub mod report;
pub mod table;
pub mod time;
mod tree;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use godot::classes::Engine;
use godot::prelude::*;

pub use self::frame::run_later;
pub use self::names::{name_of, signal_label};
pub use self::nodes::NodesOf;
pub use self::tree::{new_tween, new_unscaled_timer, root, tree};

use crate::raw::{Connection, Hear, Hears, layer};

/// How far the extension is on its way out. The phases come in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShutdownPhase {
    Running,
    /// The main loop is ending, and every runner is being closed.
    Stopping,
    /// There are no more frames, but `_exit_tree` and destructors may still want a runner.
    Stopped,
    /// Every runner is being closed for good.
    Unloading,
}

impl ShutdownPhase {
    pub fn has_frames(self) -> bool {
        matches!(self, Self::Running | Self::Stopping)
    }

    pub fn closes_runners(self) -> bool {
        matches!(self, Self::Stopping | Self::Unloading)
    }
}

struct State {
    phase: Cell<ShutdownPhase>,
    engine: Gd<Engine>,
    /// The anchor has the signals of our own. As a plain Object, it outlives a reload of the extension.
    anchor: Gd<Object>,
    /// This signal of the anchor is never emitted.
    never: crate::raw::SharedSignal,
    frames: frame::Frames,
    clock: RefCell<time::Clock>,
    fast_forward: fast_forward::FastForward,
    /// [`report::warn_once`] has warned for these keys.
    warned: RefCell<HashSet<String>>,
}

layer!(STATE: State);

/// `on_frame` is called as each physics tick and each `_process` phase begins.
pub fn open(on_frame: fn(frame::FrameSignal)) {
    // The answer is kept for other threads, which may not ask the engine.
    report::is_debug_build();
    let anchor = Object::new_alloc();
    STATE.open(State {
        phase: Cell::new(ShutdownPhase::Running),
        engine: Engine::singleton(),
        never: add_signal(&anchor, "never").into(),
        frames: frame::Frames::new(&anchor, on_frame),
        clock: RefCell::default(),
        fast_forward: fast_forward::FastForward::default(),
        warned: RefCell::default(),
        anchor,
    });
}

pub fn close() {
    if let Some(state) = STATE.close() {
        state.anchor.clone().free();
    }
}

pub fn is_open() -> bool {
    STATE.if_open().is_some()
}

pub fn phase() -> ShutdownPhase {
    STATE
        .if_open()
        .map_or(ShutdownPhase::Unloading, |state| state.phase.get())
}

pub fn enter(phase: ShutdownPhase) {
    let state = STATE.get();
    state.phase.set(phase);
    if !phase.has_frames() {
        state.frames.disconnect();
        state.fast_forward.close();
    }
}

fn add_signal(anchor: &Gd<Object>, name: &str) -> Signal {
    anchor.clone().add_user_signal(name);
    Signal::from_object_signal(anchor, name)
}

/// Makes a signal that lasts until shutdown.
pub fn new_signal(name: &str) -> Signal {
    add_signal(&STATE.get().anchor, name)
}

/// Makes a connection that never fires, and that is lost with its target.
#[inline]
pub fn watch(target: InstanceId, handler: Option<Rc<dyn Hear>>) -> Connection {
    let never = STATE.get().never.clone();
    Connection::new(never, Some(target), Hears::Never, handler)
}

/// Gives the emitter of the signals from [`new_signal`].
pub fn anchor() -> InstanceId {
    STATE.get().anchor.instance_id_unchecked()
}
