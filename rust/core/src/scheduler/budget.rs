//! What one lane has used of its frame.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// `None` and 0 are unlimited.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub time: Option<Duration>,
    pub steps: u32,
}

impl Limits {
    pub fn any(self) -> bool {
        self.time.is_some() || self.steps > 0
    }
}

#[derive(Default)]
pub(crate) struct Budget {
    stamp: Cell<u64>,
    pub steps: Cell<u32>,
    /// These are queued wake-ups, which have a fixed limit of their own.
    pub wakeups: Cell<u32>,
    /// This counts passes over the woken.
    pub rounds: Cell<u32>,
    spent: Cell<Duration>,
    /// This is the latest reading of the clock in the stretch of work now going on.
    read_at: Cell<Option<Instant>>,
}

impl Budget {
    /// Starts afresh if the frame is a new one.
    pub fn enter_frame(&self, stamp: u64) {
        if self.stamp.replace(stamp) != stamp {
            self.steps.set(0);
            self.wakeups.set(0);
            self.rounds.set(0);
            self.spent.set(Duration::ZERO);
            self.read_at.set(None);
        }
    }

    #[inline]
    pub fn count_step(&self) {
        self.steps.update(|steps| steps.saturating_add(1));
    }

    /// Ends a stretch of work: the time until the next [`Self::lasts`] is the game's, not ours.
    pub fn rest(&self) {
        self.read_at.set(None);
    }

    /// Charges the time since the previous call, and tells whether anything is left.
    pub fn lasts(&self, limits: Limits) -> bool {
        let in_time = limits.time.is_none_or(|limit| {
            let now = Instant::now();
            if let Some(before) = self.read_at.replace(Some(now)) {
                self.spent.update(|spent| spent + (now - before));
            }
            self.spent.get() < limit
        });
        in_time && (limits.steps == 0 || self.steps.get() < limits.steps)
    }
}
