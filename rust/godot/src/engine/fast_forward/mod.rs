//! Makes the whole engine play faster.
//!
//! The engine reads its time scale and its physics settings once, as a frame begins. So ours are
//! put in place after everything else in a frame, and the game's come back first thing in the next.
//! With the time scale and the tick rate multiplied alike, a physics tick keeps its length.

mod edges;
mod gear;
mod plan;
mod settings;

use std::cell::{Cell, RefCell};

use self::edges::{FrameEnd, FrameStart};
use self::plan::{Frame, Planner};
use self::settings::{Overridden, Settings};
use super::STATE;

#[derive(Default)]
pub(super) struct Pace {
    /// The speed of each [`Demand`].
    demands: RefCell<Vec<f64>>,
    /// From the end of the first frame with a demand to the end of the first without one.
    running: Cell<Option<(Planner, FrameStart)>>,
    end: RefCell<Option<FrameEnd>>,
    /// Only between two frames.
    overridden: Cell<Option<(Overridden, edges::Quit)>>,
    /// Our tick rate and the game's time scale, as the present frame began.
    began: Cell<Option<(f64, f64)>>,
    played: Cell<Option<f64>>,
}

/// While it lives, the game plays at least this fast. Making and dropping one runs no user code.
pub struct Demand(f64);

impl Demand {
    pub fn new(speed: f64) -> Self {
        if let Some(state) = STATE.if_open().filter(|it| it.phase.get().has_frames()) {
            state.pace.demands.borrow_mut().push(speed);
            state.pace.await_end();
        }
        Self(speed)
    }
}

impl Drop for Demand {
    fn drop(&mut self) {
        let Some(state) = STATE.if_open() else { return };
        let mut demands = state.pace.demands.borrow_mut();
        if let Some(index) = demands.iter().position(|&speed| speed == self.0) {
            demands.swap_remove(index);
        }
        state.pace.put_back();
    }
}

impl Pace {
    /// May come several times in a frame.
    pub fn begin_frame(&self) {
        let is_new = self.began.get().is_none() && self.end.borrow().is_some();
        let rate = is_new.then(Settings::read_tick_rate);
        self.put_back();
        if let Some(rate) = rate {
            self.began.set(Some((rate, Settings::read_time_scale())));
        }
    }

    /// The previous frame's length without the game's own time scale, if its pace was ours.
    pub fn played(&self) -> Option<f64> {
        self.played.get().filter(|_| self.end.borrow().is_some())
    }

    /// It holds a script, and so has to be closed before the language is.
    pub fn close(&self) {
        self.put_back();
        self.demands.take();
        let _left = (self.end.take(), self.running.take());
    }

    fn put_back(&self) {
        self.overridden.take();
    }

    fn await_end(&self) {
        if self.end.borrow().is_none() {
            self.end.replace(FrameEnd::new(Self::end_frame));
        }
    }

    fn end_frame(&self) {
        let (Some(end), began) = (self.end.take(), self.began.take()) else {
            return;
        };
        self.played.set(None);
        let running = self.running.take();
        let fastest = self.demands.borrow().iter().copied().reduce(f64::max);
        let Some(speed) = fastest else { return };
        let (mut planner, start) = running.unwrap_or_else(|| (Planner::new(), FrameStart::new()));
        let game = Settings::read();
        let began = began.unwrap_or((game.tick_rate, game.time_scale));
        let frame = Frame::ending(began, end.length());
        self.played.set(planner.played(&frame));
        let ours = planner.plan(speed, &frame, game);
        self.running.set(Some((planner, start)));
        let overridden = (Overridden::new(game, ours), edges::Quit::new());
        self.overridden.set(Some(overridden));
        // Even if no demand is left by then, that frame has to tidy up.
        self.await_end();
    }
}

fn with(work: fn(&Pace)) {
    STATE.if_open().iter().for_each(|state| work(&state.pace));
}
