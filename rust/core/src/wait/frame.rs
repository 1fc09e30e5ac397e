//! The next frame, and the waits that look at every frame.

use std::ops::ControlFlow;
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use crate::context::{self, CONTEXT};
use crate::coroutine::Task;
use crate::coroutine::skip::{self, Due, SkipRun};
use crate::express::EXPRESS;
use crate::inspect::{Note, Place, described};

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
    /// The serial of the latest tick when it began, or one of the constants, all of which are
    /// greater than any serial.
    begun: u64,
    place: Place,
}

impl NextFrame {
    const NEW: u64 = u64::MAX;
    /// Begun in a skip. The bits in between hold the skip's frame in which it is due.
    const SKIPPED: u64 = Self::EARLY | 3;
    /// Begun before its frame's tick. The low bits hold the lane and that frame's stamp.
    const EARLY: u64 = 1 << 63;

    #[inline(always)]
    fn poll_skippable(&mut self, cx: &mut Context<'_>, skippable: bool) -> Poll<f64> {
        let waker = context::address(cx.waker());
        // With this test first, the compiler gives a wait's first poll a straight path of its own.
        if self.begun == Self::NEW {
            if EXPRESS.waker.load(Relaxed) == waker {
                self.begun = EXPRESS.serial.load(Relaxed);
                EXPRESS.again.store(waker, Relaxed);
                return Poll::Pending;
            }
        } else if EXPRESS.waker.load(Relaxed) == waker && self.begun < EXPRESS.serial.load(Relaxed)
        {
            return Poll::Ready(f64::from_bits(EXPRESS.delta.load(Relaxed)));
        }
        self.poll_through_context(cx, skippable)
    }

    #[cold]
    #[inline(never)]
    fn poll_through_context(&mut self, cx: &mut Context<'_>, skippable: bool) -> Poll<f64> {
        let shortcut = CONTEXT.with(|context| {
            let step = &context.step;
            if step.shortcut.get() != context::address(cx.waker()) {
                None
            } else if self.begun == Self::NEW {
                self.begun = step.serial.get();
                step.again.set(true);
                Some(Poll::Pending)
            } else {
                (self.begun < step.serial.get()).then(|| Poll::Ready(step.delta.get()))
            }
        });
        shortcut.unwrap_or_else(|| self.poll_through_task(cx, skippable))
    }

    #[cold]
    #[inline(never)]
    fn poll_through_task(&mut self, cx: &mut Context<'_>, skippable: bool) -> Poll<f64> {
        let task = context::polling();
        let (callback, lane) = (task.callback.get(), task.lane());
        if task.only_judges() && self.begun != Self::NEW {
            return self.pending(&task, cx);
        }
        if let Some(run) = skip::run_of(&task).filter(|_| skippable) {
            return self.poll_skipping(&task, &run, cx);
        }
        if self.begun & Self::SKIPPED == Self::SKIPPED && self.begun != Self::NEW {
            // The skip is over.
            return Poll::Ready(task.skip_delta());
        }
        let early = |stamp: u64| Self::EARLY | stamp << 2 | callback as u64;
        let due = if self.begun == Self::NEW {
            let stamp = task.core.early_stamp(callback);
            self.begun = stamp.map_or_else(|| CONTEXT.with(|c| c.last_serial.get()), early);
            false
        } else if self.begun < Self::EARLY {
            self.begun < lane.serial.get()
        } else if self.begun & 3 == callback as u64 {
            self.begun < early(lane.stamp.get())
        } else {
            // It has moved to another lane, where its stamp means nothing.
            lane.ticking.get()
        };
        if due {
            return Poll::Ready(task.delta());
        }
        CONTEXT.with(|context| context.step.again.set(true));
        // That takes it out of the hot loop, which would not see this request.
        let entry = task.touch();
        // A request made before the frame's tick sits it out, but an older wait is due in it.
        if task
            .core
            .early_stamp(callback)
            .is_some_and(|stamp| self.begun != early(stamp))
        {
            lane.incoming.push(&task, entry);
        }
        self.pending(&task, cx)
    }

    fn poll_skipping(&mut self, task: &Rc<Task>, run: &SkipRun, cx: &Context<'_>) -> Poll<f64> {
        let in_a_skip = self.begun & Self::SKIPPED == Self::SKIPPED;
        if in_a_skip && self.begun <= Self::SKIPPED | run.frame() << 2 {
            return Poll::Ready(task.skip_delta());
        }
        self.begun = Self::SKIPPED | run.schedule(task, 1, Due::NextFrame) << 2;
        self.pending(task, cx)
    }

    fn pending(&self, task: &Task, cx: &Context<'_>) -> Poll<f64> {
        task.note(|| Note::event("next frame".into(), Some(self.place)));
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

/// The next real frame, for waits that poll something which a skip cannot hurry.
pub(crate) async fn poll_frame() {
    let mut frame = next_frame();
    std::future::poll_fn(|cx| frame.poll_skippable(cx, false)).await;
}

/// Waits until `predicate` is true. It is checked now, then once a frame, even in a skip.
///
/// After 100,000 such waits have ended at once in one step, the next takes a frame, with a warning.
#[track_caller]
pub fn until(mut predicate: impl FnMut() -> bool) -> impl Future<Output = ()> {
    described("a predicate", async move {
        if predicate() && super::streak::goes_on(&context::polling(), "a condition that stays true")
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

/// A custom wait: `step` is given each frame's delta until it breaks with a value.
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
