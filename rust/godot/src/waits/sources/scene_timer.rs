//! A SceneTreeTimer. It cannot be taken from the engine, so we give back what the engine counts off.

use std::cell::Cell;

use godot::classes::SceneTreeTimer;

use super::{AnyObject, Source, Status, awaiters};
use crate::engine::frame::Moment;
use crate::engine::{self, time};

/// The rounding errors of a timer's `time_left` stay below this.
const SLACK: f64 = 1e-9;

pub struct SceneTimer {
    timer: AnyObject,
    left_as: Cell<Option<Reading>>,
}

/// A timer as we have left it, until the next frame or physics tick begins.
#[derive(Clone, Copy)]
struct Reading {
    own: f64,
    /// This `time_left` differs from `own` only if the engine would else end it in the wrong frame.
    shown: f64,
    factor: f64,
    /// The engine counts off at most this much meanwhile. It does not tell which delta it takes.
    longest: f64,
}

impl SceneTimer {
    pub fn new(timer: AnyObject) -> Self {
        let left_as = Cell::new(None);
        Self { timer, left_as }
    }
}

impl Source for SceneTimer {
    fn status(&self) -> Status {
        let timer = self
            .timer
            .cast::<SceneTreeTimer>()
            .filter(|timer| !timer.is_blocking_signals());
        match timer.map(|timer| timer.get_time_left()) {
            None => Status::Gone,
            // The engine has emitted the timeout, or is about to reach its awaiters.
            Some(0.0) if awaiters(&self.timer.signal("timeout")).is_empty() => Status::Finished,
            Some(f64::INFINITY) => Status::Still,
            Some(_) => Status::Ending,
        }
    }

    fn set_speed(&self, factor: f64) {
        let Some((mut timer, root)) = self.timer.cast::<SceneTreeTimer>().zip(engine::root())
        else {
            return;
        };
        let (found, longest) = (timer.get_time_left(), time::longest_delta(&root.upcast()));
        let own = match self.left_as.take() {
            Some(it) if (0.0..=it.longest + SLACK).contains(&(it.shown - found)) => {
                (it.own - (it.shown - found) * it.factor).max(0.0)
            }
            // The game has set the time.
            _ => found,
        };
        let shown = match factor {
            _ if own > longest * factor.max(1.0) + SLACK => own,
            0.0 => own + 2.0 * longest + SLACK,
            _ => own / factor,
        };
        timer.set_time_left(shown);
        self.left_as.set((factor != 1.0).then_some(Reading {
            own,
            shown,
            factor,
            longest,
        }));
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        let mut timer = self.timer.cast::<SceneTreeTimer>()?;
        let left = (timer.get_time_left() - seconds).max(0.0);
        timer.set_time_left(left);
        if left == 0.0 {
            self.timer.signal("timeout").emit(&[]);
            self.stop();
        }
        None
    }

    /// The tree emits the timeout as it drops the timer, at the end of a frame.
    fn stop(&self) {
        if let Some(mut timer) = self.timer.cast::<SceneTreeTimer>() {
            timer.set_time_left(0.0);
            timer.set_block_signals(true);
        }
    }
}
