//! The next frame, and the waits that look at every frame.

use std::ops::ControlFlow;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use crate::context::{self, CONTEXT};
use crate::coroutine::skip::{self, Due, SkipClock};
use crate::coroutine::{Flag, Task};
use crate::inspect::{Cause, Note, Place, described};

/// Waits for the next frame of the coroutine's callback, and gives its scaled delta.
#[track_caller]
#[inline]
pub fn next_frame() -> NextFrame {
    NextFrame {
        begun: NextFrame::NEW,
        place: Location::caller(),
    }
}

/// The future of [`next_frame`].
#[must_use = "a wait does nothing unless it is awaited"]
#[derive(Debug)]
pub struct NextFrame {
    /// This is the serial of the latest tick when the wait began, or one of the constants, all of
    /// which are greater than any serial.
    pub(crate) begun: u64,
    place: Place,
}

impl NextFrame {
    pub(crate) const NEW: u64 = u64::MAX;
    /// The wait has begun in a skip. The bits in between hold the skip's frame in which it is due.
    const SKIPPED: u64 = Self::BEFORE_TICK | 3;
    /// The wait has begun before its frame's tick. The low bits hold the lane and that frame's
    /// stamp.
    const BEFORE_TICK: u64 = 1 << 63;

    #[cold]
    #[inline(never)]
    pub(crate) fn poll_through_task(&mut self, cx: &mut Context<'_>, skippable: bool) -> Poll<f64> {
        let task = context::polling();
        let (callback, lane) = (task.callback.get(), task.lane());
        if task.only_checks_race() && self.begun != Self::NEW {
            return self.pending(&task, cx, skippable);
        }
        if let Some(skip) = skip::clock_of(&task).filter(|_| skippable) {
            return self.poll_skipping(&task, &skip, cx);
        }
        if self.begun & Self::SKIPPED == Self::SKIPPED && self.begun != Self::NEW {
            if !task.has(Flag::SKIPPING) {
                // The skip is over.
                return Poll::Ready(task.skip_delta());
            }
            self.begun = Self::NEW;
        }
        let before_tick = |stamp: u64| Self::BEFORE_TICK | stamp << 2 | callback as u64;
        let due = if self.begun == Self::NEW {
            let stamp = task.core.stamp_before_tick(callback);
            self.begun = stamp.map_or_else(|| CONTEXT.with(|c| c.last_serial.get()), before_tick);
            false
        } else if self.begun < Self::BEFORE_TICK {
            self.begun < lane.serial.get()
        } else if self.begun & 3 == callback as u64 {
            self.begun < before_tick(lane.stamp.get())
        } else {
            // The wait has moved to another lane, where its stamp means nothing.
            lane.ticking.get()
        };
        if due {
            return Poll::Ready(task.delta());
        }
        CONTEXT.with(|context| context.step.again.set(true));
        // This takes the task out of the hot loop, which would not see the request.
        let entry = task.touch();
        // A request made before the frame's tick sits the tick out, but an older wait is due in
        // that tick.
        if task
            .core
            .stamp_before_tick(callback)
            .is_some_and(|stamp| self.begun != before_tick(stamp))
        {
            lane.incoming.push(&task, entry);
        }
        self.pending(&task, cx, skippable)
    }

    fn poll_skipping(&mut self, task: &Rc<Task>, skip: &SkipClock, cx: &Context<'_>) -> Poll<f64> {
        let in_a_skip = self.begun & Self::SKIPPED == Self::SKIPPED;
        if in_a_skip && self.begun <= Self::SKIPPED | skip.frame() << 2 {
            return Poll::Ready(task.skip_delta());
        }
        self.begun = Self::SKIPPED | skip.schedule(task, 1, Due::NextFrame) << 2;
        self.pending(task, cx, true)
    }

    fn pending(&self, task: &Task, cx: &Context<'_>, skippable: bool) -> Poll<f64> {
        let cause = if skippable {
            Cause::Time
        } else {
            Cause::Outside
        };
        task.note(|| Note::event("next frame".into(), Some(self.place), cause));
        task.wake_at_next_step(cx.waker());
        Poll::Pending
    }
}

impl Future for NextFrame {
    type Output = f64;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<f64> {
        self.poll_skippable(cx, true)
    }
}

/// Waits for the next real frame, for waits that poll something which a skip cannot hurry.
pub async fn poll_frame() {
    let mut frame = next_frame();
    std::future::poll_fn(|cx| frame.poll_skippable(cx, false)).await;
}

/// Waits until `predicate` is true. It is checked now, then once a frame, even in a skip.
///
/// After 100,000 such waits have ended at once in one step, the next takes a frame, with a warning.
#[track_caller]
pub fn until(mut predicate: impl FnMut() -> bool) -> impl Future<Output = ()> {
    described("a predicate", async move {
        if predicate()
            && super::at_once::goes_on(&context::polling(), "a condition that stays true")
        {
            return super::yield_point().await;
        }
        loop {
            poll_frame().await;
            if predicate() {
                // The predicate may have stopped or paused its coroutine.
                return super::yield_point().await;
            }
        }
    })
}

/// Waits until `predicate` is false. It is checked now, then once a frame, even in a skip.
#[track_caller]
pub fn while_(mut predicate: impl FnMut() -> bool) -> impl Future<Output = ()> {
    until(move || !predicate())
}

/// Makes a custom wait: `step` is given each frame's delta until it breaks with a value.
///
/// ```
/// use std::ops::ControlFlow;
/// use godot_coroutines_core::{Scheduler, wait};
///
/// let scheduler = Scheduler::new();
/// let charging = scheduler.spawn(async {
///     let mut charge = 0.0;
///     wait::each_frame(|delta| {
///         charge += delta;
///         if charge < 1.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(charge) }
///     })
///     .await
/// });
/// (0..3).for_each(|_| scheduler.tick(0.5));
/// assert_eq!(charging.result(), Some(1.0));
/// ```
#[track_caller]
pub fn each_frame<T>(mut step: impl FnMut(f64) -> ControlFlow<T>) -> impl Future<Output = T> {
    described("each frame", async move {
        loop {
            if let ControlFlow::Break(value) = step(next_frame().await) {
                return value;
            }
        }
    })
}

/// Goes on at once while the frame's budget lasts, and otherwise in the next frame. Each
/// checkpoint counts as a step.
#[track_caller]
pub fn checkpoint() -> impl Future<Output = ()> {
    pass_checkpoint(next_frame())
}

async fn pass_checkpoint(next_frame: NextFrame) {
    let lasts = {
        let task = context::polling();
        let (budget, limits) = (&task.lane().budget, task.core.limits.get());
        !limits.any() || {
            budget.enter_frame(task.core.stamp(task.callback.get()));
            let lasts = budget.lasts(limits);
            budget
                .steps
                .update(|steps| steps.saturating_add(u32::from(lasts)));
            lasts
        }
    };
    if lasts {
        super::yield_point().await;
    } else {
        next_frame.await;
    }
}
