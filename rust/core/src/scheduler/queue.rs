//! Lists of steps, and how they are brought into order.

use std::cell::{Cell, RefCell};

use super::arena::{Arena, Entry};
use crate::coroutine::Task;

/// Higher priorities sort first, then earlier starts. The lowest 32 bits are the slot.
pub(crate) type Rank = u128;

impl Task {
    #[inline]
    pub fn rank(&self) -> Rank {
        let priority = (!self.priority.get()).cast_unsigned() ^ (1 << 31);
        Rank::from(priority) << 96 | Rank::from(self.order.get()) << 32 | Rank::from(self.slot)
    }
}

#[inline]
fn rank(arena: &Arena, entry: Entry) -> Rank {
    arena.task(entry.slot).map_or(0, |task| task.rank())
}

/// Notices when its entries come in order, as they mostly do, and then needs no sorting.
#[derive(Default)]
pub(crate) struct Queue {
    entries: RefCell<Vec<Entry>>,
    /// This is the rank of the last entry; `Rank::MAX` once the order is in doubt.
    last: Cell<Rank>,
}

impl Queue {
    #[inline(always)]
    pub fn push(&self, task: &Task, entry: Entry) {
        let (arena, rank) = (&task.core.arena, task.rank());
        self.last
            .update(|last| if last <= rank { rank } else { Rank::MAX });
        let mut entries = self.entries.borrow_mut();
        // A lane that nobody ticks must not collect dead entries for ever.
        if entries.len() == entries.capacity() && entries.len() > 2 * arena.len() + 64 {
            entries.retain(|&entry| arena.is_valid(entry));
        }
        crate::push_lean(&mut entries, entry);
    }

    /// Says that the rank of one of the entries may have changed.
    pub fn doubt_order(&self) {
        if !self.is_empty() {
            self.last.set(Rank::MAX);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.borrow().is_empty()
    }

    /// Moves all entries to the end of `batch`, and tells whether `batch` is in order afterwards.
    pub fn move_to(&self, batch: &mut Vec<Entry>) -> bool {
        let mut entries = self.entries.borrow_mut();
        let in_order = self.last.take() != Rank::MAX && batch.is_empty();
        if batch.is_empty() && batch.capacity() < entries.len() {
            std::mem::swap(&mut *entries, batch);
        } else {
            batch.append(&mut entries);
        }
        in_order
    }
}

/// Sorts entries into the order of their steps, with a buffer that is kept from frame to frame.
#[derive(Default)]
pub(crate) struct Sorter {
    ranks: Vec<Rank>,
}

impl Sorter {
    /// The buffer grows up to this length. A larger one would serve a rare burst, and weigh on
    /// every coroutine's size for good.
    const BUFFER: usize = 2048;

    /// Also drops the entries that are no longer valid.
    pub fn sort(&mut self, arena: &Arena, entries: &mut Vec<Entry>) {
        if entries.len() > Self::BUFFER {
            entries.retain(|&entry| arena.is_valid(entry));
            // Sorting in place is slower than with the ranks at hand, but a frame must not
            // allocate.
            return entries.sort_unstable_by_key(|&entry| rank(arena, entry));
        }
        let valid = entries.drain(..).filter_map(|entry| arena.resolve(entry));
        self.ranks.extend(valid.map(|task| task.rank()));
        self.ranks.sort_unstable();
        entries.extend(self.ranks.drain(..).map(|rank| arena.entry(rank as u32)));
    }
}

/// Merges the sorted `new` into the sorted `ready`, and empties `new`.
pub(crate) fn merge(arena: &Arena, ready: &mut Vec<Entry>, new: &mut Vec<Entry>) {
    // A stale entry's slot may have a new occupant, whose rank would mislead.
    let valid = |entry: &&Entry| arena.is_valid(**entry);
    let Some(&first) = new.iter().find(valid) else {
        return new.clear();
    };
    if ready.is_empty() && ready.capacity() < new.len() {
        return std::mem::swap(ready, new);
    }
    if ready.capacity() < ready.len() + new.len() {
        ready.reserve_exact(new.len() + ready.len() / 4);
    }
    if ready
        .iter()
        .rfind(valid)
        .is_none_or(|&last| rank(arena, last) <= rank(arena, first))
    {
        return ready.append(new);
    }
    ready.retain(|&entry| arena.is_valid(entry));
    new.retain(|&entry| arena.is_valid(entry));
    let mut end = ready.len();
    ready.extend_from_slice(new);
    // The merge goes from the back, so that each old entry moves once.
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
