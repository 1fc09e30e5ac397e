//! Waits that sleep on a timer, and cost nothing until it fires.

use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::{Either, at_once};
use crate::clock::{self, NEVER, Nanos, SLACK};
use crate::context;
use crate::coroutine::Task;
use crate::inspect::{Cause, Label, Labelled, Note, Place};
use crate::timer::{Delay, StartedTimer};

/// Waits for game time. Zero or less waits one frame.
#[inline]
#[track_caller]
pub fn seconds(seconds: f64) -> Sleep {
    Sleep::new(Delay::Seconds, seconds)
}

/// Waits for wall-clock time, which counts on while the coroutine is paused or held. It never
/// ends early. Zero or less waits one frame.
#[track_caller]
pub fn real_seconds(seconds: f64) -> Sleep {
    Sleep::new(Delay::RealSeconds, seconds)
}

/// Waits until a period after this coroutine's previous interval deadline, so that a loop does not
/// drift. Deadlines that have already passed are left out, so that it does not burst either.
#[track_caller]
pub fn interval(period: f64) -> Sleep {
    Sleep::new(Delay::Deadline, period)
}

/// Works like [`interval`], but a deadline that has passed ends at once, so that a loop can outrun
/// the frame rate. After 100,000 such waits in one step, the next takes a frame, with a warning.
///
/// ```
/// use godot_coroutines_core::{Scheduler, wait};
///
/// let scheduler = Scheduler::new();
/// let typing = scheduler.build().at_once().spawn(async {
///     for _letter in 0..200 {
///         wait::interval_catching_up(0.005).await;
///     }
/// });
/// (0..60).for_each(|_| scheduler.tick(1.0 / 60.0));
/// assert!(typing.is_done());
/// ```
#[track_caller]
pub fn interval_catching_up(period: f64) -> impl Future<Output = ()> {
    let interval = interval(period);
    async move {
        if catch_up(&context::polling(), period) {
            super::yield_point().await;
        } else {
            interval.await;
        }
    }
}

/// Moves on to the next deadline if that has passed.
fn catch_up(task: &Task, period: f64) -> bool {
    let previous = task.extra().and_then(|extra| extra.interval);
    let passed = previous
        .filter(|_| period > 0.0)
        .map(|previous| previous.saturating_add(clock::to_nanos(period).max(1)))
        .filter(|deadline| deadline.saturating_sub(SLACK) <= task.now());
    let at_once = passed.is_some() && at_once::goes_on(task, "an interval that is catching up");
    if at_once {
        task.extra_mut().interval = passed;
    }
    at_once
}

/// Works like [`timeout`](super::timeout), in wall-clock time, which counts on while the coroutine
/// is paused or held. A future that has finished by the coroutine's next step still wins.
#[track_caller]
pub fn real_timeout<F: IntoFuture>(
    seconds: f64,
    future: F,
) -> impl Future<Output = Option<F::Output>> {
    let race = super::race(future, Sleep::new(Delay::RealTimeout, seconds));
    async {
        match race.await {
            Either::First(value) => Some(value),
            Either::Second(()) => None,
        }
    }
}

/// Waits exactly `count` rendered frames, or one if `count` is 0.
#[track_caller]
pub fn frames(count: u64) -> Sleep {
    Sleep::new(Delay::Frames, count as f64)
}

/// Waits exactly `count` physics ticks, or one if `count` is 0, and resumes inside the last.
#[track_caller]
pub fn physics_frames(count: u64) -> Sleep {
    Sleep::new(Delay::PhysicsFrames, count as f64)
}

/// Waits for the end of this frame; from there, for the end of the next.
#[track_caller]
pub fn end_of_frame() -> Sleep {
    Sleep::new(Delay::EndOfFrame, 1.0)
}

/// The future of the waits that count frames or seconds.
#[must_use = "a wait does nothing unless it is awaited"]
pub struct Sleep {
    kind: Delay,
    length: f64,
    timer: Option<StartedTimer>,
    place: Place,
}

impl Sleep {
    #[track_caller]
    #[inline]
    pub(super) fn new(kind: Delay, length: f64) -> Self {
        Self {
            kind,
            length,
            timer: None,
            place: Location::caller(),
        }
    }

    /// Gives the timer to start: its kind, and its length in nanoseconds or frames.
    fn plan(&self, task: &Task) -> (Delay, i64) {
        let less_slack = |nanos: Nanos| {
            if nanos == NEVER {
                NEVER
            } else {
                (nanos - SLACK).max(1)
            }
        };
        match self.kind {
            Delay::Frames | Delay::PhysicsFrames | Delay::EndOfFrame => {
                (self.kind, (self.length as i64).max(1))
            }
            _ if self.length <= 0.0 => (Delay::OwnFrames, 1),
            kind if kind.is_real() => (kind, clock::to_nanos(self.length).saturating_add(1)),
            Delay::Deadline => {
                let period = clock::to_nanos(self.length).max(1);
                match task.extra().and_then(|extra| extra.interval) {
                    Some(previous) if period != NEVER => {
                        let since = (task.now() - previous).saturating_add(SLACK).max(0);
                        (Delay::Deadline, period - since % period)
                    }
                    _ => (Delay::Seconds, less_slack(period)),
                }
            }
            kind => (kind, less_slack(clock::to_nanos(self.length))),
        }
    }

    fn cause(&self) -> Cause {
        if self.kind.is_timeout() {
            Cause::Timeout {
                is_finite: self.length.is_finite(),
            }
        } else {
            Cause::Time
        }
    }

    fn finish(&mut self, deadline: Nanos) {
        self.timer = None;
        if self.kind == Delay::Deadline {
            let exact = (self.length > 0.0).then(|| deadline.saturating_add(SLACK));
            context::polling().extra_mut().interval = exact;
        }
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(deadline) = self.timer.as_ref().and_then(StartedTimer::fired) {
            self.finish(deadline);
            return Poll::Ready(());
        }
        let task = context::polling();
        if !self.kind.is_timeout() {
            task.labelled.set(Labelled::ByTimer);
        }
        task.note(|| {
            Note::event(
                Label::timer(self.kind, self.length),
                Some(self.place),
                self.cause(),
            )
        });
        if let Some(timer) = &mut self.timer {
            timer.follow(task, cx.waker());
        } else if self.length.is_nan() {
            let call = match self.kind {
                Delay::RealSeconds => "real_seconds",
                Delay::Deadline => "interval",
                Delay::Timeout => "timeout",
                Delay::RealTimeout => "real_timeout",
                _ => "seconds",
            };
            task.fail(format!("wait::{call}: the length is NaN"));
        } else {
            let (kind, length) = self.plan(&task);
            self.timer = Some(StartedTimer::start(task, kind, length, cx.waker()));
        }
        Poll::Pending
    }
}
