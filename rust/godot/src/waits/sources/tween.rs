//! A Tween, up to its own end or to that of one of its Tweeners.
//!
//! It does not tell in which frames or by which delta the engine steps it, so we cannot do that in
//! the engine's place. But it does not tell its speed either, so no script sees us change that.

use std::cell::Cell;

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, Phase, SkipFrame};

use super::{Pace, Playback, Skipped, Subject, awaiters};
use crate::engine::frame::FrameSignal;
use crate::engine::{self, report};
use crate::raw::{self, TweenerLayout};
use crate::waits::STATE;

/// Seconds by which a skip that is near its limit steps a tween. A subtween may be endless.
const HURRIED_STEP: f64 = 10_000.0;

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
    /// Its elapsed time after the latest step of a skip.
    skipped_to: Cell<f64>,
    /// It has outlasted a [`HURRIED_STEP`], so it waits for something else than time.
    is_beyond_skip: Cell<bool>,
}

impl Tweening {
    pub fn new(tween: Gd<Tween>) -> Self {
        Self {
            signal: Signal::from_object_signal(&tween, "finished"),
            tween,
            paused: Cell::new(false),
            scaled: Cell::new(None),
            skipped_to: Cell::new(0.0),
            is_beyond_skip: Cell::new(false),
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
        let mut tween = engine::new_tween()?;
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
    fn begin_frame(&self, frame: FrameSignal, _: Pace) {
        if let Some((own, factor)) = self.scaled.get()
            && frame == FrameSignal::Process
            && self.tween.is_running()
            && let Some(found) = self.measure_speed()
            && (found - own * factor).abs() > 1e-3 * found.max(1.0)
        {
            self.scale(found, factor);
        }
    }

    fn phase(&self) -> Phase {
        Phase::Late
    }

    fn motion(&self) -> Motion {
        let tween = &self.tween;
        if !tween.is_valid() || !tween.is_running() || self.is_beyond_skip.get() {
            Motion::Still
        } else if tween.get_loops_left() < 0 && !self.awaits_a_tweener() {
            Motion::Endless
        } else {
            Motion::Finite
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let mut tween = self.tween.clone();
        let found = tween.get_total_elapsed_time();
        // Unless we were the last to step it, we may be inside its step.
        let is_ours = found == 0.0 || found == self.skipped_to.get();
        let can_step = is_ours || self.measure_speed().is_some();
        let hurries = frame.hurries && tween.get_loops_left() > 0;
        let before = tween.get_total_elapsed_time();
        let lives = match can_step {
            true => tween.custom_step(if hurries { HURRIED_STEP } else { frame.seconds }),
            false => report::quietly(|| tween.custom_step(0.0)),
        };
        if !lives {
            // Its node has been freed. The engine would drop it in its next step.
            tween.kill();
            return Skipped::On;
        }
        if tween.get_total_elapsed_time() == before {
            return Skipped::Stuck;
        }
        self.skipped_to.set(tween.get_total_elapsed_time());
        self.is_beyond_skip.set(hurries);
        Skipped::On
    }

    fn stop(&self) {
        self.tween.clone().kill();
    }

    fn abandon(&self) {
        self.stop();
    }

    fn is_over(&self) -> bool {
        self.is_spent()
    }

    fn is_spent(&self) -> bool {
        !self.tween.is_valid() || self.tween.get_loops_left() == 0
    }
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
