//! Keeps the losers of a race from stepping once it has been won.
//!
//! Only a poll of the racer tells whether an item has won, and only news can have made one win: a
//! wake-up, a timer or the end of a coroutine. So a child that is an item, and every descendant of
//! one, stands back from such news until the racer's poll, which either stops it or lets it go on.
//! A poll does not see an item's end before its cleanup is over, so until then the poll stays owed.
//!
//! A held racer takes no step, yet an item with a process mode of its own may run on, and may be
//! what ends the hold. Such a racer is polled *only to judge*: its frames and locks stand still,
//! and the race keeps its winner until the hold is over.

use std::rc::{Rc, Weak};
use std::task::Waker;

use super::{Flag, Joiner, Task, skip};
use crate::state::{State, StopReason};

/// Alive while a task that has children is suspended in a race.
pub(crate) struct OpenRace(Rc<Task>);

impl OpenRace {
    pub fn of(task: Rc<Task>) -> Option<Self> {
        task.extra().filter(|extra| !extra.children.is_empty())?;
        task.extra_mut().open_races += 1;
        Some(Self(task))
    }
}

impl Drop for OpenRace {
    fn drop(&mut self) {
        self.0.extra_mut().open_races -= 1;
    }
}

/// Alive while an item of this racer has ended and is still cleaning up.
pub(crate) struct PendingWin(Weak<Task>);

impl Drop for PendingWin {
    fn drop(&mut self) {
        // The item's own waker may belong to a race that is long over.
        self.0.upgrade().iter().for_each(Task::wake);
    }
}

impl Joiner {
    pub fn new(waker: Waker, racer: Weak<Task>, has_ended: bool) -> Self {
        let mut joiner = Self {
            waker,
            racer,
            _pending_win: None,
        };
        if has_ended {
            joiner.hold_rivals();
        }
        joiner
    }

    fn hold_rivals(&mut self) {
        // A racer that has ended has its children borrowed while it stops them.
        if let Some(racer) = self.racer.upgrade().filter(|racer| !racer.is_done()) {
            let shared = &mut racer.extra_mut().pending_win;
            let new = || Rc::new(PendingWin(self.racer.clone()));
            let token = shared.upgrade().unwrap_or_else(new);
            *shared = Rc::downgrade(&token);
            self._pending_win = Some(token);
        }
    }
}

impl Task {
    /// If one in its tree is on the call stack, that ends with its step. Until then its descendants
    /// take none.
    pub fn stop_as_loser(self: &Rc<Self>) {
        self.stop(StopReason::Requested);
        if !self.has(Flag::FINISHED) {
            let rest = skip::tree(self);
            rest.iter().for_each(|task| task.set(Flag::ITEM, true));
            super::refresh(rest);
        }
    }
    /// Makes a child an item of its parent's race, or takes it out again.
    pub fn set_racing_for_parent(self: &Rc<Self>, racing: bool) {
        if self.has(Flag::ITEM) != racing && !self.is_done() {
            self.set(Flag::ITEM, racing);
            super::refresh(vec![self.clone()]);
        }
    }

    /// Whether a race that it could lose may be over. It is then woken after the racer's step.
    #[cold]
    pub fn stands_back(self: &Rc<Self>) -> bool {
        let mut task = self.clone();
        while let Some(parent) = task.parent().filter(|_| task.has(Flag::IN_RACE)) {
            if parent.flags.get().contains(Flag::ITEM | Flag::ENDING) {
                // It goes with that one, and needs no wake-up.
                return true;
            }
            if task.has(Flag::ITEM) && parent.owes_verdict() {
                parent.set(Flag::BLOCKS_ITEMS, true);
                parent.touch();
                parent.extra_mut().blocked.push(Rc::downgrade(self));
                // Its news may have come when no item was running.
                if parent.has(Flag::FROZEN) && parent.has(Flag::KEPT) {
                    parent.wake();
                }
                return true;
            }
            task = parent;
        }
        false
    }

    /// It runs again, so the held racers above it have to judge the news that they have kept.
    #[cold]
    pub fn wake_judges(&self) {
        std::iter::successors(self.parent(), |task| task.parent())
            .filter(|task| task.flags.get().contains(Flag::FROZEN | Flag::KEPT))
            .for_each(|racer| racer.wake());
    }

    fn owes_verdict(&self) -> bool {
        let can_be_polled = || !self.has(Flag::FROZEN) || self.has_to_judge();
        // A condition may be asked before the item that has the news is reached.
        let is_finding_out = self.flags.get().contains(Flag::RACING | Flag::HAD_NEWS)
            && (self.extra()).is_some_and(|extra| extra.open_races > 0);
        is_finding_out
            || self.has(Flag::RACE_OVER)
            || self.has_pending_win()
            || (self.has(Flag::NEWS) && can_be_polled())
    }

    pub fn has_pending_win(&self) -> bool {
        (self.extra()).is_some_and(|extra| extra.pending_win.strong_count() > 0)
    }

    /// For a frozen task: whether it is suspended in a race in which something runs on.
    #[cold]
    pub fn has_to_judge(&self) -> bool {
        let Some(extra) = self.extra().filter(|extra| extra.open_races > 0) else {
            return false;
        };
        let items = extra.children.iter().filter(|child| child.has(Flag::ITEM));
        let mut in_race = items.flat_map(skip::tree);
        in_race.any(|task| task.state.get() == State::Running && !task.is_stalled())
    }

    /// Within its poll: whether that is for [`Self::has_to_judge`], and no step of its own.
    #[inline]
    pub fn only_judges(&self) -> bool {
        self.flags.get().contains(Flag::DEFERRED | Flag::FROZEN)
    }

    /// It has ended, so the other items of its races stand back.
    #[cold]
    pub fn hold_rivals(&self) {
        let joiners = &mut self.extra_mut().joiners;
        joiners.iter_mut().for_each(|(_, it)| it.hold_rivals());
    }

    /// Comes after a racer's step.
    #[cold]
    pub fn release_items(&self) {
        self.set(Flag::BLOCKS_ITEMS, false);
        let blocked = std::mem::take(&mut self.extra_mut().blocked);
        for task in blocked.iter().filter_map(|task| task.upgrade()) {
            task.wake();
        }
    }

    /// The coroutines whose races this one is an item of.
    #[cold]
    pub fn racers(&self) -> Vec<Rc<Self>> {
        let extra = self.extra_mut();
        let joiners = extra.joiners.iter();
        joiners.filter_map(|(_, it)| it.racer.upgrade()).collect()
    }
}
