//! Makes the whole engine play faster.
//!
//! The engine reads its time scale and its physics settings once, as a frame begins. So ours are
//! put in place after everything else in a frame, and the game's come back first thing in the next.
//! With the time scale and the tick rate multiplied alike, a physics tick keeps its length.

mod edges;
mod plan;
mod settings;
mod tick_rate;

use std::cell::{Cell, RefCell};

use self::edges::{FrameEnd, FrameStart};
use self::plan::Planner;
use self::settings::{Replaced, TIME_SCALE};
use self::tick_rate::Reading;
use super::STATE;

#[derive(Default)]
pub(super) struct FastForward {
    /// The speed of each [`Demand`].
    demands: RefCell<Vec<f64>>,
    /// From the end of the first frame with a demand to the end of the first without one.
    running: Cell<Option<(Planner, FrameStart)>>,
    end: RefCell<Option<FrameEnd>>,
    /// Our settings, which are in place only between two frames, and the speed that they give.
    replaced: RefCell<Option<(Vec<Replaced>, f64, edges::Quit)>>,
    /// The game's time scale, as the present frame began.
    scale: Cell<f64>,
}

/// While it lives, the game plays at least this fast. Making and dropping one runs no user code.
pub struct Demand(f64);

impl Demand {
    pub fn new(speed: f64) -> Self {
        if let Some(state) = STATE.if_open().filter(|it| it.phase.get().has_frames()) {
            state.fast_forward.demands.borrow_mut().push(speed);
            state.fast_forward.await_end();
        }
        Self(speed)
    }
}

impl Drop for Demand {
    fn drop(&mut self) {
        let Some(state) = STATE.if_open() else { return };
        let mut demands = state.fast_forward.demands.borrow_mut();
        if let Some(index) = demands.iter().position(|&speed| speed == self.0) {
            demands.swap_remove(index);
        }
        state.fast_forward.put_back();
    }
}

impl FastForward {
    pub fn start_frame(&self) {
        self.put_back();
        self.scale.set(TIME_SCALE.get());
    }

    /// The factor by which our settings hurry the frame that is starting.
    pub fn stretch(&self) -> f64 {
        self.replaced.borrow().as_ref().map_or(1.0, |it| it.1)
    }

    /// A fast-forward holds a script, and so has to be closed before the language is.
    pub fn close(&self) {
        self.put_back();
        self.demands.take();
        let _left = (self.end.take(), self.running.take());
    }

    fn put_back(&self) {
        self.replaced.take();
    }

    fn await_end(&self) {
        if self.end.borrow().is_none() {
            self.end.replace(FrameEnd::new());
        }
    }

    fn end_frame(&self) {
        let Some(end) = self.end.take() else { return };
        let running = self.running.take();
        let fastest = self.demands.borrow().iter().copied().reduce(f64::max);
        let Some(speed) = fastest else { return };
        let (mut planner, start) = running.unwrap_or_else(|| (Planner::new(), FrameStart::new()));
        let ticks = STATE.get().clock.borrow().ticks;
        let reading = Reading {
            rate: ticks.rate,
            length: end.length().max(1e-5),
            leftover: ticks.leftover.clamp(0.0, 1.0),
            scale: self.scale.get(),
        };
        let (ours, speed) = planner.plan(speed, reading);
        self.running.set(Some((planner, start)));
        self.replaced
            .replace(Some((ours, speed, edges::Quit::new())));
        // Even if no demand is left by then, that frame has to tidy up.
        self.await_end();
    }
}

fn with(work: fn(&FastForward)) {
    if let Some(state) = STATE.if_open() {
        work(&state.fast_forward);
    }
}
