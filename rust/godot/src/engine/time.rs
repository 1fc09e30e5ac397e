//! The clock: the deltas of a frame, with and without `Engine.time_scale`.
//!
//! The engine does not tell a frame's unscaled delta. Dividing by the time scale would be wrong,
//! since the game may have changed that scale since the engine read it, and the scale may be 0. But
//! the engine turns all unscaled time into physics ticks, and it tells the share of a tick that is
//! left over. So the clock counts ticks.

use godot::classes::Engine;
use godot::prelude::*;

use super::STATE;
use super::frame::FrameSignal;
use crate::raw;

/// A delta with the time scale, and the same delta without it.
pub type Deltas = (f64, f64);

#[derive(Default)]
pub(super) struct Clock {
    /// The latest frame that has started has this number.
    frame: Option<u64>,
    /// The engine has read this many ticks per real second for this frame.
    pub rate: f64,
    /// This share of a tick is left over after this frame's last tick.
    pub leftover: f64,
    /// This many ticks came before the latest `_process` phase, in its frame.
    pub ticks: f64,
    /// At the latest `_process` phase, the engine had this number of ticks, and these seconds left
    /// over.
    passed: Option<(u64, f64)>,
    /// The latest `_process` phase stands for this many seconds of the engine's clock.
    pub step: f64,
    /// A fast-forward multiplies this frame's unscaled deltas by this factor.
    pub stretch: f64,
    /// The deltas of the present physics tick or `_process` phase are here once a runner has asked
    /// for them.
    deltas: Option<(FrameSignal, Deltas)>,
}

impl Clock {
    /// Sets the clock going at any moment, so that it can tell the length of the next frame.
    pub fn new(engine: &Gd<Engine>) -> Self {
        let mut clock = Self::default();
        clock.start_frame(engine);
        clock.begin(FrameSignal::Process);
        // The engine may not have started the frame of this number yet.
        clock.frame = None;
        clock
    }

    /// Returns false if this frame has been started already.
    pub fn start_frame(&mut self, engine: &Gd<Engine>) -> bool {
        let frame = raw::process_frames();
        let is_new = self.frame.replace(frame) != Some(frame);
        if is_new {
            self.rate = engine.get_physics_ticks_per_second().into();
            self.leftover = engine.get_physics_interpolation_fraction();
            self.stretch = 1.0;
        }
        is_new
    }

    pub fn begin(&mut self, signal: FrameSignal) {
        self.deltas = None;
        if signal == FrameSignal::Process {
            let now = (raw::physics_frames(), self.leftover / self.rate);
            let before = self.passed.replace(now).unwrap_or(now);
            self.ticks = (now.0 - before.0) as f64;
            self.step = self.ticks / self.rate + (now.1 - before.1);
        }
    }

    fn read(&self, signal: FrameSignal, node: &Gd<Node>) -> Deltas {
        let (scaled, unscaled) = match signal {
            FrameSignal::Physics => (node.get_physics_process_delta_time(), 1.0 / self.rate),
            _ => (node.get_process_delta_time(), self.step),
        };
        (scaled.max(0.0), (unscaled * self.stretch).max(0.0))
    }
}

/// Gives the longest of this frame's deltas and its physics ticks', with or without the time scale.
pub fn longest_delta(node: &Gd<Node>) -> f64 {
    let state = STATE.get();
    let read = |signal| state.clock.borrow().read(signal, node);
    let both = [FrameSignal::Process, FrameSignal::Physics].map(read);
    both.iter().fold(0.0, |most, it| it.0.max(it.1).max(most))
}

/// The deltas are the same for every node in the tree.
pub fn deltas(signal: FrameSignal, node: &Gd<Node>) -> Deltas {
    let state = STATE.get();
    let mut clock = state.clock.borrow_mut();
    let known = clock.deltas.filter(|(of, _)| *of == signal);
    let deltas = known.map_or_else(|| clock.read(signal, node), |(_, deltas)| deltas);
    clock.deltas = Some((signal, deltas));
    deltas
}
