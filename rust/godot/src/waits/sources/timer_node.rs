//! A Timer node.

use godot::classes::Timer;
use godot::classes::timer::TimerProcessCallback;
use godot::prelude::*;

use super::processing::{Processing, is_processing};
use super::{AnyObject, FRAME, Source, Status};
use crate::engine::frame::{FrameSignal, Moment};

pub struct TimerNode {
    node: AnyObject,
    /// The next timeout of a Timer that is awaited is an end, even if the Timer repeats.
    is_awaited: bool,
    processing: Processing,
}

/// A repeating Timer that is shorter than a frame calls itself stopped while the engine runs it.
fn callback(node: AnyObject) -> Option<FrameSignal> {
    let timer = node.cast::<Timer>()?;
    let runs = is_processing(&timer) || !timer.is_stopped() && !timer.is_paused();
    runs.then(|| match timer.get_timer_process_callback() {
        TimerProcessCallback::PHYSICS => FrameSignal::Physics,
        _ => FrameSignal::Process,
    })
}

fn running(node: AnyObject) -> Option<Gd<Timer>> {
    let timer = node.cast::<Timer>();
    timer.filter(|it| it.is_inside_tree() && callback(node).is_some())
}

/// Only a start sets `time_left`, and a start sets `wait_time` too. The time is kept above 0, so
/// that `is_stopped` tells the truth while the Timer is taken.
fn set_time_left(timer: &mut Gd<Timer>, seconds: f64) {
    let period = timer.get_wait_time();
    let seconds = seconds.max(f64::MIN_POSITIVE);
    timer.start_ex().time_sec(seconds).done();
    timer.set_wait_time(period);
}

impl TimerNode {
    pub fn new(node: AnyObject, is_awaited: bool) -> Self {
        Self {
            node,
            is_awaited,
            processing: Processing::new(node, callback, None),
        }
    }

    fn advance(&self, mut timer: Gd<Timer>, seconds: f64, factor: f64) {
        let (left, period) = (timer.get_time_left() - seconds, timer.get_wait_time());
        if left < 0.0 && timer.is_one_shot() {
            timer.stop();
        } else {
            set_time_left(&mut timer, if left < 0.0 { left + period } else { left });
            self.set_speed(factor);
        }
        if left < 0.0 {
            self.node.signal("timeout").emit(&[]);
        }
    }
}

impl Source for TimerNode {
    fn status(&self) -> Status {
        match running(self.node) {
            Some(timer) if self.is_awaited || timer.is_one_shot() => Status::Ending,
            Some(_) => Status::Endless,
            None => Status::Still,
        }
    }

    fn set_speed(&self, factor: f64) {
        if let Some(mut timer) = running(self.node).filter(|it| it.is_stopped()) {
            set_time_left(&mut timer, 0.0);
        }
        // A Timer outside the tree cannot be started, and the engine does not move it either.
        (self.processing).set(factor != 1.0 && self.node.is("is_inside_tree"));
    }

    fn begin_frame(&self, frame: FrameSignal, factor: f64) {
        if let Some((scaled, unscaled)) = self.processing.step(frame, factor)
            && let Some(timer) = running(self.node)
        {
            let is_unscaled = timer.is_ignoring_time_scale();
            self.advance(timer, if is_unscaled { unscaled } else { scaled }, factor);
        }
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        let timer = running(self.node)?;
        let to_the_end = timer.get_time_left() + FRAME;
        let seconds = if seconds.is_finite() {
            seconds
        } else {
            to_the_end
        };
        self.advance(timer, seconds, 1.0);
        None
    }

    fn stop(&self) {
        self.node.call("stop", &[]);
    }
}
