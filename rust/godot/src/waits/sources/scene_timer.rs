//! A SceneTreeTimer. It cannot be taken from the engine, so we give back what that has counted off.

use std::cell::Cell;

use godot::classes::SceneTreeTimer;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, Phase, SkipFrame};

use super::{Pace, Playback, Skipped, Subject, awaiters};
use crate::engine::{self, time};

/// The rounding errors of its `time_left` stay below this.
const SLACK: f64 = 1e-9;

pub struct SceneTimer {
    subject: Subject,
    timeout: Signal,
    /// While its pace is not its own.
    left_as: Cell<Option<Reading>>,
}

/// A timer as we have left it, until the next frame or physics tick begins.
#[derive(Clone, Copy)]
struct Reading {
    own: f64,
    /// Its `time_left`. That differs only if the engine would otherwise end it in the wrong frame.
    shown: f64,
    factor: f64,
    /// The most that the engine counts off meanwhile. It does not tell which delta it takes.
    longest: f64,
}

fn longest_delta() -> f64 {
    let root = engine::root();
    root.map_or(0.0, |root| time::longest_delta(&root.upcast()))
}

impl SceneTimer {
    pub fn of(subject: Subject) -> Option<Self> {
        subject.is_a(&["SceneTreeTimer"]).then(|| Self {
            subject,
            timeout: subject.signal("timeout"),
            left_as: Cell::new(None),
        })
    }

    fn timer(&self) -> Option<Gd<SceneTreeTimer>> {
        Gd::try_from_instance_id(self.subject.0).ok()
    }
}

impl Playback for SceneTimer {
    fn subject(&self) -> InstanceId {
        self.subject.0
    }

    fn signal(&self) -> &Signal {
        &self.timeout
    }

    fn set_pace(&self, pace: Pace) {
        let Some(mut timer) = self.timer() else {
            return;
        };
        let found = timer.get_time_left();
        let own = match self.left_as.take() {
            Some(it) if (0.0..=it.longest + SLACK).contains(&(it.shown - found)) => {
                (it.own - (it.shown - found) * it.factor).max(0.0)
            }
            // The game has set it.
            _ => found,
        };
        let (factor, longest) = (pace.factor(), longest_delta());
        let shown = match factor {
            _ if own > longest * factor.max(1.0) + SLACK => own,
            0.0 => own + 2.0 * longest + SLACK,
            _ => own / factor,
        };
        timer.set_time_left(shown);
        let reading = Reading {
            own,
            shown,
            factor,
            longest,
        };
        self.left_as.set((pace != Pace::OWN).then_some(reading));
    }

    fn phase(&self) -> Phase {
        Phase::Middle
    }

    fn motion(&self) -> Motion {
        match self.timer().filter(|timer| !timer.is_blocking_signals()) {
            Some(timer) if timer.get_time_left().is_finite() => Motion::Finite,
            _ => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let Some(mut timer) = self.timer() else {
            return Skipped::On;
        };
        let found = timer.get_time_left();
        // The engine has emitted it, or is about to reach its awaiters.
        if found == 0.0 && awaiters(&self.timeout).is_empty() {
            return Skipped::Stuck;
        }
        timer.set_time_left(found - frame.seconds);
        if frame.hurries || found - frame.seconds <= 0.0 {
            timer.set_time_left(0.0);
            self.timeout.emit(&[]);
            self.stop();
        }
        Skipped::On
    }

    /// The tree emits it as it drops the timer, at the end of a frame.
    fn stop(&self) {
        if let Some(mut timer) = self.timer() {
            timer.set_time_left(0.0);
            timer.set_block_signals(true);
        }
    }

    fn is_spent(&self) -> bool {
        (self.timer()).is_none_or(|timer| timer.get_time_left() == 0.0)
    }
}
