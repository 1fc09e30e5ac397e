//! A Timer node.

use godot::classes::Timer;
use godot::classes::timer::TimerProcessCallback;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, SkipFrame};

use super::takeover::Takeover;
use super::{Pace, Playback, Skipped, Subject};
use crate::engine::frame::FrameSignal;

pub struct TimerNode {
    subject: Subject,
    timeout: Signal,
    /// Then its next timeout is an end, even if it repeats.
    is_awaited: bool,
    takeover: Takeover,
}

impl TimerNode {
    pub fn of(subject: Subject, is_awaited: bool) -> Option<Self> {
        subject.is_a(&["Timer"]).then(|| Self {
            subject,
            timeout: subject.signal("timeout"),
            is_awaited,
            takeover: Takeover::new(subject),
        })
    }

    fn timer(&self) -> Option<Gd<Timer>> {
        Gd::try_from_instance_id(self.subject.0).ok()
    }

    fn running(&self) -> Option<Gd<Timer>> {
        (self.timer()).filter(|it| !it.is_stopped() && !it.is_paused())
    }

    fn callback(&self) -> Option<FrameSignal> {
        Some(match self.running()?.get_timer_process_callback() {
            TimerProcessCallback::PHYSICS => FrameSignal::Physics,
            _ => FrameSignal::Process,
        })
    }

    fn advance(&self, mut timer: Gd<Timer>, seconds: f64, pace: Pace) {
        let (left, period) = (timer.get_time_left() - seconds, timer.get_wait_time());
        if left < 0.0 && timer.is_one_shot() {
            timer.stop();
        } else {
            // Only a start sets `time_left`, and that sets `wait_time` too.
            let next = if left < 0.0 { left + period } else { left };
            timer
                .start_ex()
                .time_sec(next.max(f64::MIN_POSITIVE))
                .done();
            timer.set_wait_time(period);
            self.set_pace(pace);
        }
        if left < 0.0 {
            self.timeout.emit(&[]);
        }
    }
}

impl Playback for TimerNode {
    fn subject(&self) -> InstanceId {
        self.subject.0
    }

    fn signal(&self) -> &Signal {
        &self.timeout
    }

    fn set_pace(&self, pace: Pace) {
        self.takeover.set(pace, self.callback());
    }

    fn begin_frame(&self, frame: FrameSignal, pace: Pace) {
        let step = self.takeover.step(frame, pace, || self.callback());
        if let Some(((scaled, unscaled), timer)) = step.zip(self.running()) {
            let seconds = if timer.is_ignoring_time_scale() {
                unscaled
            } else {
                scaled
            };
            self.advance(timer, seconds, pace);
        }
    }

    fn motion(&self) -> Motion {
        match self.running().filter(|timer| timer.is_inside_tree()) {
            Some(timer) if self.is_awaited || timer.is_one_shot() => Motion::Finite,
            Some(_) => Motion::Endless,
            None => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        if let Some(timer) = self.running() {
            let rest = if frame.hurries {
                timer.get_time_left()
            } else {
                0.0
            };
            self.advance(timer, rest + frame.seconds, Pace::OWN);
        }
        Skipped::On
    }

    fn stop(&self) {
        self.timer().iter_mut().for_each(|timer| timer.stop());
    }
}
