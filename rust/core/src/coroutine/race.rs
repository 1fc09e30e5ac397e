//! Keeps the losers of a race from stepping once it has been won.
//!
//! Only a poll of the racer tells whether an item has won. So a child that is an item, and every
//! descendant of one, stands back for as long as the racer owes a step. That step either stops it
//! or lets it go on, later in the same frame. A poll does not see an item's end before its cleanup
//! is over, so until then the step stays owed.

use std::rc::{Rc, Weak};
use std::task::Waker;

use super::{Flag, Joiner, Task};

/// Alive while an item of this racer has ended and is still cleaning up.
pub(crate) struct PendingWin(Weak<Task>);

impl Drop for PendingWin {
    fn drop(&mut self) {
        // The item's own waker may belong to a race that is long over.
        let racer = self.0.upgrade().filter(|it| it.has(Flag::BLOCKS_ITEMS));
        racer.iter().for_each(Task::wake);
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
            if task.has(Flag::ITEM) && parent.owes_step() {
                parent.set(Flag::BLOCKS_ITEMS, true);
                parent.touch();
                parent.extra_mut().blocked.push(Rc::downgrade(self));
                return true;
            }
            task = parent;
        }
        false
    }

    fn owes_step(&self) -> bool {
        self.has(Flag::WOKEN | Flag::KEPT | Flag::TIMER_FIRED | Flag::RACE_OVER)
            || (self.extra()).is_some_and(|extra| extra.pending_win.strong_count() > 0)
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
