//! Keeps the losers of a race from stepping once it has been won.
//!
//! Only a poll of the racer tells whether an item has won, and only news can have made one win: a
//! wake-up, a timer or the end of a coroutine. So a child that is an item, and every descendant of
//! one, waits after such news for the racer's poll, which either stops it or lets it go on. A poll
//! does not see an item's end before its cleanup is over, so until then the poll stays owed.
//!
//! A held racer takes no step, yet an item with a process mode of its own may run on, and may be
//! what ends the hold. Such a racer is polled *only to check its race*: its frames and locks stand
//! still, and the race keeps its winner until the hold is over.

use std::rc::{Rc, Weak};
use std::task::Waker;

use super::{Coroutine, Flag, Joiner, Task, skip};
use crate::state::State;

/// This lives while a task that has children is suspended in a race.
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

/// This lives while an item of the racer has ended and is still cleaning up.
pub(crate) struct PendingWin(Weak<Task>);

impl Drop for PendingWin {
    fn drop(&mut self) {
        // The item's own waker may belong to a race that is long over.
        if let Some(racer) = self.0.upgrade() {
            racer.wake();
        }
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

#[doc(hidden)]
impl Coroutine {
    /// Stops the coroutine. A member of its tree that is on the call stack ends with its step, and
    /// until then no descendant takes one.
    pub fn stop_as_loser(&self) {
        self.stop();
        if !self.is_finished() {
            let rest = skip::tree(&self.0);
            rest.iter().for_each(|task| task.set(Flag::ITEM, true));
            super::refresh(rest);
        }
    }
}

impl Task {
    /// Makes a child an item of its parent's race, or takes it out again.
    pub fn set_racing_for_parent(self: &Rc<Self>, racing: bool) {
        if self.has(Flag::ITEM) != racing && !self.is_done() {
            self.set(Flag::ITEM, racing);
            if racing && !self.has_children() {
                self.set(Flag::IN_RACE, true);
                self.touch();
            } else {
                super::refresh(vec![self.clone()]);
            }
        }
    }

    /// Tells whether a race that the task could lose may be over. The task is then woken after the
    /// racer's step.
    #[cold]
    pub fn waits_for_racer(self: &Rc<Self>) -> bool {
        let mut task = self.clone();
        while let Some(parent) = task.parent().filter(|_| task.has(Flag::IN_RACE)) {
            if parent.flags.get().contains(Flag::ITEM | Flag::ENDING) {
                // The task ends with this ancestor, which has lost, and so needs no wake-up.
                return true;
            }
            if task.has(Flag::ITEM) && parent.may_have_winner() {
                parent.set(Flag::BLOCKS_ITEMS, true);
                parent.touch();
                parent.extra_mut().blocked.push(Rc::downgrade(self));
                // The racer's news may have come when no item was running.
                if parent.has(Flag::FROZEN) && parent.has(Flag::KEPT) {
                    parent.wake();
                }
                return true;
            }
            task = parent;
        }
        false
    }

    /// The task runs again, so the held racers above it have to check the news that they have kept.
    #[cold]
    pub fn wake_held_racers(&self) {
        std::iter::successors(self.parent(), |task| task.parent())
            .filter(|task| task.flags.get().contains(Flag::FROZEN | Flag::KEPT))
            .for_each(|racer| racer.wake());
    }

    fn may_have_winner(&self) -> bool {
        let can_be_polled = || !self.has(Flag::FROZEN) || self.must_check_race();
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

    /// Tells whether a frozen task is suspended in a race in which something runs on.
    #[cold]
    pub fn must_check_race(&self) -> bool {
        let Some(extra) = self.extra().filter(|extra| extra.open_races > 0) else {
            return false;
        };
        let items = extra.children.iter().filter(|child| child.has(Flag::ITEM));
        let mut in_race = items.flat_map(skip::tree);
        in_race.any(|task| task.state.get() == State::Running && !task.must_not_step())
    }

    /// Tells, within the task's poll, whether the poll is for [`Self::must_check_race`] and no
    /// step.
    #[inline]
    pub fn only_checks_race(&self) -> bool {
        self.flags.get().contains(Flag::DEFERRED | Flag::FROZEN)
    }

    /// The task has ended, so the other items of its races have to wait for their racers.
    #[cold]
    pub fn hold_rivals(&self) {
        let joiners = &mut self.extra_mut().joiners;
        joiners.iter_mut().for_each(|(_, it)| it.hold_rivals());
    }

    /// This is called after a racer's step.
    #[cold]
    pub fn release_items(&self) {
        self.set(Flag::BLOCKS_ITEMS, false);
        let blocked = std::mem::take(&mut self.extra_mut().blocked);
        for task in blocked.iter().filter_map(|task| task.upgrade()) {
            task.wake();
        }
    }

    /// Gives the coroutines whose races this task is an item of.
    #[cold]
    pub fn racers(&self) -> Vec<Rc<Self>> {
        let extra = self.extra_mut();
        let joiners = extra.joiners.iter();
        joiners.filter_map(|(_, it)| it.racer.upgrade()).collect()
    }
}
