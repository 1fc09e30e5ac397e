//! A Tween, up to its own end or to that of one of its Tweeners.

use std::cell::Cell;

use godot::classes::Tween;
use godot::prelude::*;

use super::{FRAME, Outcome, Pace, Playback, Subject, awaiters};
use crate::engine::frame::FrameSignal;
use crate::engine::{self, report};
use crate::raw::{self, TweenerLayout};
use crate::waits::STATE;

/// Seconds by which a skip steps a tween. It is finite because a subtween may be endless.
const SKIP_STEP: f64 = 10_000.0;

/// Seconds. A power of two, so that dividing by it loses nothing.
const PROBE_STEP: f64 = 1.0 / (1 << 22) as f64;

pub struct Tweening {
    tween: Gd<Tween>,
    /// The `finished` of the tween or of a Tweener.
    signal: Signal,
    /// Whether it was we who paused it.
    paused: Cell<bool>,
    /// The game's speed for it and our factor, unless that is 1.
    scaled: Cell<Option<(f64, f64)>>,
}

impl Tweening {
    pub fn new(tween: Gd<Tween>) -> Self {
        Self {
            signal: Signal::from_object_signal(&tween, "finished"),
            tween,
            paused: Cell::new(false),
            scaled: Cell::new(None),
        }
    }

    /// For a Tween or a Tweener.
    pub fn of(subject: Subject) -> Option<Self> {
        let tween = match subject.is_a(&["Tweener"]) {
            true => tween_of(subject.0)?,
            false => Gd::try_from_instance_id(subject.0).ok()?,
        };
        Some(Self {
            signal: subject.signal("finished"),
            ..Self::new(tween)
        })
    }

    fn awaits_a_tweener(&self) -> bool {
        raw::emitter(&self.signal) != Some(self.subject())
    }

    /// A Tween does not tell its speed. But a step backwards moves nothing except its clock, and
    /// that by the speed. `None` if it cannot be stepped now.
    fn measure_speed(&self) -> Option<f64> {
        let mut tween = self.tween.clone();
        if !tween.is_valid() {
            return None;
        }
        let (before, running) = (tween.get_total_elapsed_time(), tween.is_running());
        if before == 0.0 {
            tween.custom_step(-PROBE_STEP);
        } else {
            // It complains if this is inside its own step.
            report::quietly(|| tween.custom_step(-PROBE_STEP));
        }
        let speed = (before - tween.get_total_elapsed_time()) / PROBE_STEP;
        if before == 0.0 && speed != 0.0 {
            // It is to read the values that it starts from at its real first step.
            tween.stop();
            if running {
                tween.play();
            }
        }
        (speed > 0.0).then_some(speed)
    }

    fn scale(&self, own: f64, factor: f64) {
        self.tween.clone().set_speed_scale((own * factor) as f32);
        self.scaled.set((factor != 1.0).then_some((own, factor)));
    }
}

fn tween_of(tweener: InstanceId) -> Option<Gd<Tween>> {
    let state = STATE.get();
    let layout = state.tweeners.get_or_init(|| {
        let mut tween = engine::tree()?.create_tween()?;
        let layout = TweenerLayout::find(&mut tween);
        tween.kill();
        layout
    });
    Gd::try_from_instance_id(layout.as_ref()?.tween_of(tweener)?).ok()
}

impl Playback for Tweening {
    fn subject(&self) -> InstanceId {
        self.tween.instance_id_unchecked()
    }

    fn signal(&self) -> &Signal {
        &self.signal
    }

    fn is_awaited_otherwise(&self) -> bool {
        ["finished", "step_finished", "loop_finished"]
            .map(|name| Signal::from_object_signal(&self.tween, name))
            .iter()
            .any(|signal| *signal != self.signal && !awaiters(signal).is_empty())
    }

    fn set_pace(&self, pace: Pace) {
        let mut tween = self.tween.clone();
        if pace.held && tween.is_running() {
            tween.pause();
            self.paused.set(true);
        } else if !pace.held
            && self.paused.take()
            && tween.is_valid()
            && tween.get_loops_left() != 0
        {
            tween.play();
        }
        let scaled = self.scaled.get();
        if pace.speed != scaled.map_or(1.0, |(_, factor)| factor)
            && let Some(own) = scaled.map(|(own, _)| own).or_else(|| self.measure_speed())
        {
            self.scale(own, pace.speed);
        }
    }

    /// Notices a speed that the game has set in place of ours.
    fn begin_frame(&self, frame: FrameSignal) {
        if let Some((own, factor)) = self.scaled.get()
            && frame == FrameSignal::Process
            && self.tween.is_running()
            && let Some(found) = self.measure_speed()
            && (found - own * factor).abs() > 1e-3 * found.max(1.0)
        {
            self.scale(found, factor);
        }
    }

    fn time_left(&self) -> Option<f64> {
        let loops = self.tween.get_loops_left();
        (self.tween.is_valid() && (loops > 0 || loops < 0 && self.awaits_a_tweener()))
            .then_some(0.0)
    }

    fn finish(&self) -> bool {
        let mut tween = self.tween.clone();
        if tween.get_total_elapsed_time() != 0.0 && self.measure_speed().is_none() {
            return false;
        }
        if !self.awaits_a_tweener() {
            tween.custom_step(SKIP_STEP);
            return false;
        }
        // The function may go on to await a later Tweener, which must not have finished by then.
        let mut stepped = 0.0_f64;
        while stepped < SKIP_STEP && !awaiters(&self.signal).is_empty() {
            let step = FRAME.max(stepped / 600.0);
            stepped += step;
            if !tween.custom_step(step) {
                break;
            }
        }
        false
    }

    fn abandon(&self) {
        self.tween.clone().kill();
    }
}

impl Outcome for Tweening {
    fn outcome(&self) -> Option<bool> {
        let tween = &self.tween;
        let started = tween.get_total_elapsed_time() > 0.0;
        if (tween.is_running() || self.paused.get()) && tween.is_valid() {
            None
        } else if started && tween.get_loops_left() == 0 {
            Some(true)
        } else {
            // `stop` resets the elapsed time, and `pause` does not.
            (!tween.is_valid() || !started).then_some(false)
        }
    }
}
