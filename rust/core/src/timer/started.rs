//! A wait's handle to its timer.

use std::rc::Rc;
use std::task::Waker;

use super::{
    Delay, ExtraTimer, INLINE, Status, Timer, arm, heap_for, park, queue, read, real_now, schedule,
};
use crate::clock::{NEVER, Nanos};
use crate::context::CONTEXT;
use crate::coroutine::{Task, skip};

/// A timer in use. Dropping it cancels the timer.
pub(crate) struct StartedTimer {
    task: Rc<Task>,
    index: u32,
}

impl StartedTimer {
    /// `length` is in nanoseconds or frames; `waker` is that of the wait.
    pub fn start(task: Rc<Task>, kind: Delay, length: i64, waker: &Waker) -> Self {
        let at = match kind {
            Delay::RealSeconds | Delay::RealTimeout => length.saturating_add(real_now(&task.core)),
            _ => length,
        };
        let lane = heap_for(&task, kind).0;
        let before_tick = match kind {
            Delay::RealSeconds | Delay::RealTimeout | Delay::Deadline => None,
            Delay::EndOfFrame => {
                let ending = CONTEXT.with(|context| context.ending_frame[lane as usize].get());
                ending.then(|| task.core.stamp(lane))
            }
            _ => task.core.stamp_before_tick(lane),
        };
        Self::place(task, (kind, at), before_tick, waker)
    }

    /// `at` is what a parked timer of that kind has.
    fn place(
        task: Rc<Task>,
        (kind, at): (Delay, i64),
        before_tick: Option<u64>,
        waker: &Waker,
    ) -> Self {
        let timer = Timer {
            at,
            kind,
            status: Status::Parked,
            ..Timer::default()
        };
        let waker = task.foreign_waker(waker).cloned();
        let index = if waker.is_none() && task.timer.get().status == Status::Free {
            task.timer.set(timer);
            INLINE
        } else {
            task.extra_mut().timers.insert(ExtraTimer { timer, waker }) as u32
        };
        if before_tick.is_some() && (skip::clock_of(&task).is_none() || timer.kind.is_timeout()) {
            schedule(&task, index, before_tick);
        } else {
            arm(&task, index);
        }
        Self { task, index }
    }

    /// Gives the game time of the deadline, once the timer has fired.
    #[inline]
    pub fn fired(&self) -> Option<Nanos> {
        Some(read(&self.task, self.index))
            .filter(|t| t.status == Status::Fired)
            .map(|t| t.at)
    }

    /// Follows a wait that is now polled by another task, or with another waker.
    pub fn follow(&mut self, task: Rc<Task>, waker: &Waker) {
        let same_task = Rc::ptr_eq(&task, &self.task);
        let foreign = task.foreign_waker(waker);
        if same_task && self.index != INLINE {
            let waker = foreign.cloned();
            let _old = std::mem::replace(
                &mut task.extra_mut().timers[self.index as usize].waker,
                waker,
            );
        } else if !same_task || foreign.is_some() {
            park(&self.task, self.index);
            let timer = read(&self.task, self.index);
            let lane = heap_for(&task, timer.kind).0;
            let before_tick = (timer.status == Status::BeforeTick).then(|| task.core.stamp(lane));
            let at = match timer.kind {
                kind if kind.is_real() && timer.at != NEVER => {
                    (timer.at - real_now(&self.task.core)).saturating_add(real_now(&task.core))
                }
                _ => timer.at,
            };
            *self = Self::place(task, (timer.kind, at), before_tick, waker);
        }
    }
}

impl Drop for StartedTimer {
    fn drop(&mut self) {
        let timer = read(&self.task, self.index);
        if timer.status == Status::Armed {
            queue(&self.task.core, timer.heap)
                .armed
                .update(|armed| armed - 1);
        }
        if self.index == INLINE {
            self.task.timer.set(Timer::default());
        } else {
            let mut extra = self.task.extra_mut();
            let removed = extra.timers.remove(self.index as usize);
            // Equal deadlines fire by index, so the next group has to be numbered from 0 again.
            if extra.timers.is_empty() {
                extra.timers.clear();
            }
            drop((extra, removed));
        }
    }
}
