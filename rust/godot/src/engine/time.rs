//! The deltas of a frame, with and without `Engine.time_scale`.
//!
//! The engine scales a frame's delta by the time scale that it had when the frame began, and does
//! not tell the unscaled one.

use godot::classes::{Engine, SceneTreeTimer};
use godot::prelude::*;

use super::STATE;
use super::frame::FrameSignal;
use crate::raw;

const STOPWATCH: f64 = 1000.0;

/// With and without the time scale.
pub type Deltas = (f64, f64);

pub(super) struct Time {
    /// Of the present physics tick or `_process` phase, once a runner has asked.
    deltas: Option<(FrameSignal, Deltas)>,
    frame: Option<u64>,
    scale: f64,
    unscaled: f64,
    /// Measures frames while the scale is 0, where there is no delta to divide.
    stopwatch: Option<Gd<SceneTreeTimer>>,
}

impl Default for Time {
    fn default() -> Self {
        Self {
            deltas: None,
            frame: None,
            scale: 1.0,
            unscaled: 1.0 / 60.0,
            stopwatch: None,
        }
    }
}

impl Time {
    /// `played` is the previous frame's length in a fast-forward, which no timer of the engine tells.
    pub fn sample(&mut self, engine: &Gd<Engine>, played: Option<f64>) {
        self.deltas = None;
        let frame = raw::process_frames();
        if self.frame.replace(frame) == Some(frame) {
            return;
        }
        self.scale = engine.get_time_scale();
        if let Some(stopwatch) = &mut self.stopwatch {
            self.unscaled = played.unwrap_or(STOPWATCH - stopwatch.get_time_left());
            stopwatch.set_time_left(if self.scale > 0.0 { 0.0 } else { STOPWATCH });
        }
        if self.scale > 0.0 {
            self.stopwatch = None;
        } else if self.stopwatch.is_none() {
            self.stopwatch = super::new_unscaled_timer(STOPWATCH);
        }
    }
}

/// The longest of this frame's deltas and its physics ticks', with or without the time scale.
pub fn longest_delta(node: &Gd<Node>) -> f64 {
    let both = [FrameSignal::Process, FrameSignal::Physics].map(|frame| read(frame, node));
    both.iter().fold(0.0, |most, it| it.0.max(it.1).max(most))
}

/// They are the same for every node in the tree.
pub fn deltas(frame: FrameSignal, node: &Gd<Node>) -> Deltas {
    let state = STATE.get();
    let known = state.time.borrow().deltas.filter(|(of, _)| *of == frame);
    let deltas = known.map_or_else(|| read(frame, node), |(_, deltas)| deltas);
    state.time.borrow_mut().deltas = Some((frame, deltas));
    deltas
}

fn read(frame: FrameSignal, node: &Gd<Node>) -> Deltas {
    let state = STATE.get();
    let mut time = state.time.borrow_mut();
    if frame == FrameSignal::Physics {
        let rate = f64::from(state.engine.get_physics_ticks_per_second());
        (node.get_physics_process_delta_time().max(0.0), 1.0 / rate)
    } else {
        let delta = node.get_process_delta_time().max(0.0);
        if time.scale > 0.0 {
            time.unscaled = delta / time.scale;
        }
        (delta, time.unscaled.max(0.0))
    }
}
