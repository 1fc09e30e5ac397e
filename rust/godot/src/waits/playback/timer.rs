//! A SceneTreeTimer. It has neither a pause nor a speed, so its `time_left` is stretched.

use std::cell::Cell;

use godot::classes::SceneTreeTimer;
use godot::prelude::*;

use super::{Pace, Playback, Subject};

pub struct Timer {
    subject: Subject,
    timeout: Signal,
    factor: Cell<f64>,
    /// What it had left when it was brought to a stand.
    left: Cell<f64>,
}

impl Timer {
    pub fn of(subject: Subject) -> Option<Self> {
        subject.is_a(&["SceneTreeTimer"]).then(|| Self {
            subject,
            timeout: subject.signal("timeout"),
            factor: Cell::new(1.0),
            left: Cell::new(0.0),
        })
    }

    fn timer(&self) -> Option<Gd<SceneTreeTimer>> {
        Gd::try_from_instance_id(self.subject.0).ok()
    }
}

impl Playback for Timer {
    fn subject(&self) -> InstanceId {
        self.subject.0
    }

    fn signal(&self) -> &Signal {
        &self.timeout
    }

    fn set_pace(&self, pace: Pace) {
        let (new, old) = (pace.factor(), self.factor.replace(pace.factor()));
        let Some(mut timer) = self.timer().filter(|_| new != old || new == 0.0) else {
            return;
        };
        let found = timer.get_time_left();
        if old != 0.0 {
            self.left.set(found * old);
        } else if found != f64::INFINITY {
            // The game has set it meanwhile.
            self.left.set(found);
        }
        timer.set_time_left(match new {
            0.0 => f64::INFINITY,
            _ => self.left.get() / new,
        });
    }

    fn time_left(&self) -> Option<f64> {
        Some(self.timer()?.get_time_left()).filter(|left| left.is_finite())
    }

    fn finish(&self) -> bool {
        if let Some(mut timer) = self.timer() {
            timer.set_time_left(0.0);
            self.timeout.emit(&[]);
            // The tree emits it again when it drops the timer, after this frame's `_process`.
            timer.set_block_signals(true);
        }
        false
    }
}
