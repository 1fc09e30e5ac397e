//! The clocks and queues of one kind of frame.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Weak;

use super::arena::{Arena, Entry};
use super::budget::Budget;
use super::queue::Queue;
use crate::clock::Clock;
use crate::coroutine::Task;
use crate::timer::TimerQueue;

/// Something begun in a frame whose tick is still to come. Time counts from the end of the frame
/// that began it, so it has to sit that tick out.
///
/// The references are weak: a task points back to its lane, and dropping one runs user code.
pub(crate) enum BeforeTick {
    Clock(Weak<Task>),
    Timer(Weak<Task>, u32),
    NextFrame(Entry),
}

#[derive(Default)]
pub(crate) struct Lane {
    scaled: Clock,
    unscaled: Clock,
    pub ticks: Cell<i64>,
    pub frame_ends: Cell<i64>,
    /// This is the frame of the latest tick; see `Core::stamp`.
    pub stamp: Cell<u64>,
    /// This is the latest tick's place among all ticks of the thread.
    pub serial: Cell<u64>,
    pub ticking: Cell<bool>,
    /// The latest tick is known to be this frame's, so there is no need to ask the host.
    pub up_to_date: Cell<bool>,
    pub budget: Budget,
    /// The index is a `Measure`.
    pub timers: [TimerQueue; 5],

    /// These steps are due in the next tick, in order. A coroutine that steps every frame stays in
    /// this list.
    pub ready: RefCell<Vec<Entry>>,
    /// A priority has changed, so `ready` may be out of order.
    pub reorder: Cell<bool>,
    /// These steps are due in the next tick.
    pub incoming: Queue,
    /// These steps are due in this frame.
    pub woken: Queue,
    /// This counts wake-ups that were past the limit, and so count in the next frame.
    pub overflow: Cell<u32>,
    /// The budget has left these steps over, and they go first.
    pub carried: RefCell<VecDeque<Entry>>,
    /// Each item has the stamp of the frame that began it.
    pub before_tick: RefCell<Vec<(u64, BeforeTick)>>,
}

impl Lane {
    #[inline]
    pub fn clock(&self, unscaled: bool) -> &Clock {
        if unscaled {
            &self.unscaled
        } else {
            &self.scaled
        }
    }

    pub fn push_before_tick(&self, arena: &Arena, stamp: u64, item: BeforeTick) {
        let mut before_tick = self.before_tick.borrow_mut();
        // A runner outside the tree has no ticks to empty the list.
        if before_tick.len() == before_tick.capacity() && before_tick.len() > 4 * arena.len() + 64 {
            before_tick.retain(|(_, item)| match item {
                BeforeTick::Clock(task) | BeforeTick::Timer(task, _) => {
                    task.upgrade().is_some_and(|task| !task.is_done())
                }
                BeforeTick::NextFrame(entry) => arena.is_valid(*entry),
            });
        }
        before_tick.push((stamp, item));
    }
}
