//! Deltas without `Engine.time_scale`.
//!
//! The engine scales a frame's delta by the time scale that it had when the frame began, and does
//! not tell the unscaled one.

use godot::classes::{Engine, SceneTreeTimer};
use godot::prelude::*;

use super::STATE;
use crate::raw;

const STOPWATCH: f64 = 1000.0;

pub(super) struct Time {
    frame: Option<u64>,
    scale: f64,
    unscaled: f64,
    /// Measures frames while the scale is 0, where there is no delta to divide.
    stopwatch: Option<Gd<SceneTreeTimer>>,
}

impl Default for Time {
    fn default() -> Self {
        Self {
            frame: None,
            scale: 1.0,
            unscaled: 1.0 / 60.0,
            stopwatch: None,
        }
    }
}

impl Time {
    pub fn sample(&mut self, engine: &Gd<Engine>) {
        let frame = raw::process_frames();
        if self.frame.replace(frame) == Some(frame) {
            return;
        }
        self.scale = engine.get_time_scale();
        if let Some(stopwatch) = &mut self.stopwatch {
            self.unscaled = STOPWATCH - stopwatch.get_time_left();
            stopwatch.set_time_left(if self.scale > 0.0 { 0.0 } else { STOPWATCH });
        }
        if self.scale > 0.0 {
            self.stopwatch = None;
        } else if self.stopwatch.is_none() {
            self.stopwatch = super::tree().and_then(|mut tree| {
                tree.create_timer_ex(STOPWATCH)
                    .ignore_time_scale(true)
                    .done()
            });
        }
    }
}

pub fn unscaled_delta(delta: f64) -> f64 {
    let state = STATE.get();
    let mut time = state.time.borrow_mut();
    if time.scale > 0.0 {
        time.unscaled = delta / time.scale;
    }
    time.unscaled
}

pub fn unscaled_physics_delta() -> f64 {
    1.0 / f64::from(STATE.get().engine.get_physics_ticks_per_second())
}
