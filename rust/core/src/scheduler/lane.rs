//! The clocks and queues of one kind of frame.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Weak;

use super::arena::{Arena, Entry};
use super::budget::Budget;
use crate::clock::Clock;
use crate::coroutine::Task;
use crate::timer::TimerQueue;

/// Something begun in a frame whose tick is still to come. Time counts from the end of the frame
/// that began it, so it has to sit that tick out.
///
/// The references are weak: a task points back to its lane, and dropping one runs user code.
pub(crate) enum Early {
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
    /// The frame of the latest tick; see `Core::stamp`.
    pub stamp: Cell<u64>,
    /// The latest tick's place among all ticks of the thread.
    pub serial: Cell<u64>,
    pub ticking: Cell<bool>,
    pub budget: Budget,
    /// Indexed by `Measure`.
    pub timers: [TimerQueue; 5],

    /// Due in the next tick, in order. A coroutine that steps every frame stays in this list.
    pub ready: RefCell<Vec<Entry>>,
    /// A priority has changed, so `ready` may be out of order.
    pub reorder: Cell<bool>,
    /// Due in the next tick, in no order.
    pub incoming: Queue,
    /// Due in this frame.
    pub woken: Queue,
    /// Wake-ups that were past the limit, and so count in the next frame.
    pub overflow: Cell<u32>,
    /// Left over by the budget; these go first.
    pub carried: RefCell<VecDeque<Entry>>,
    /// With the stamp of the frame that began each.
    pub early: RefCell<Vec<(u64, Early)>>,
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

    pub fn push_early(&self, arena: &Arena, stamp: u64, item: Early) {
        let mut early = self.early.borrow_mut();
        // A runner outside the tree has no ticks to empty the list.
        if early.len() == early.capacity() && early.len() > 4 * arena.len() + 64 {
            early.retain(|(_, item)| match item {
                Early::Clock(task) | Early::Timer(task, _) => {
                    task.upgrade().is_some_and(|task| !task.is_done())
                }
                Early::NextFrame(entry) => arena.is_valid(*entry),
            });
        }
        early.push((stamp, item));
    }
}

#[derive(Default)]
pub(crate) struct Queue(RefCell<Vec<Entry>>);

impl Queue {
    #[inline]
    pub fn push(&self, arena: &Arena, entry: Entry) {
        let mut entries = self.0.borrow_mut();
        // A lane that nobody ticks must not collect dead entries for ever.
        if entries.len() == entries.capacity() && entries.len() > 2 * arena.len() + 64 {
            entries.retain(|&entry| arena.is_valid(entry));
        }
        crate::push_lean(&mut entries, entry);
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Moves all entries to the end of `batch`.
    pub fn move_to(&self, batch: &mut Vec<Entry>) {
        let mut entries = self.0.borrow_mut();
        if batch.is_empty() && batch.capacity() < entries.len() {
            std::mem::swap(&mut *entries, batch);
        } else {
            batch.append(&mut entries);
        }
    }
}

fn rank(arena: &Arena, entry: Entry) -> (i32, u64) {
    arena.task(entry.slot).map_or((0, 0), |task| task.rank())
}

/// Sorts entries into the order of their steps, with buffers that are kept from frame to frame.
#[derive(Default)]
pub(crate) struct Sorter {
    ranked: Vec<(u128, Entry)>,
}

impl Sorter {
    /// The buffer is kept up to this length. A larger one serves a rare burst, and would weigh on
    /// every coroutine's size for good.
    const KEPT: usize = 1024;

    /// Also drops the entries that are no longer valid.
    pub fn sort(&mut self, arena: &Arena, entries: &mut Vec<Entry>) {
        let mut last = (i32::MIN, 0);
        let mut sorted = true;
        entries.retain(|&entry| {
            let Some(task) = arena.resolve(entry) else {
                return false;
            };
            sorted &= std::mem::replace(&mut last, task.rank()) <= task.rank();
            true
        });
        if sorted {
            return;
        }
        let key = |entry: Entry| {
            let (priority, order) = rank(arena, entry);
            u128::from(priority.cast_unsigned() ^ (1 << 31)) << 64 | u128::from(order)
        };
        if entries.len() > Self::KEPT {
            // In place: slower than with cached keys, but a frame must not allocate.
            entries.sort_unstable_by_key(|&entry| key(entry));
            return;
        }
        self.ranked.clear();
        self.ranked
            .extend(entries.iter().map(|&entry| (key(entry), entry)));
        self.ranked.sort_unstable_by_key(|&(key, _)| key);
        entries.clear();
        entries.extend(self.ranked.iter().map(|&(_, entry)| entry));
    }
}

/// Merges the sorted `new` into the sorted `ready`, and empties it.
pub(crate) fn merge(arena: &Arena, ready: &mut Vec<Entry>, new: &mut Vec<Entry>) {
    if new.is_empty() {
        return;
    }
    // A stale entry's slot may have a new occupant, whose rank would mislead the search.
    ready.retain(|&entry| arena.is_valid(entry));
    if ready.is_empty() && ready.capacity() < new.len() {
        return std::mem::swap(ready, new);
    }
    let mut end = ready.len();
    if ready.capacity() < end + new.len() {
        ready.reserve_exact(new.len() + end / 4);
    }
    ready.extend_from_slice(new);
    // From the back, so that each old entry moves once.
    while let Some(entry) = new.pop() {
        let own = rank(arena, entry);
        let at = match ready[..end].last() {
            Some(&last) if rank(arena, last) > own => {
                ready[..end].partition_point(|&other| rank(arena, other) <= own)
            }
            _ => end,
        };
        ready.copy_within(at..end, at + new.len() + 1);
        ready[at + new.len()] = entry;
        end = at;
    }
}
