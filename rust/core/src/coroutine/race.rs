//! Keeps the losers of a race from stepping once it has been won.
//!
//! Only a poll of the racer tells whether an item has won. So a child that is an item, and every
//! descendant of one, stands back for as long as the racer owes a step. That step either stops it
//! or lets it go on, later in the same frame.

use std::rc::Rc;

use super::{Flag, Task};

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
            let owed = Flag::WOKEN | Flag::KEPT | Flag::TIMER_FIRED | Flag::RACE_OVER;
            if task.has(Flag::ITEM) && parent.has(owed) {
                parent.set(Flag::BLOCKS_ITEMS, true);
                parent.touch();
                parent.extra_mut().blocked.push(Rc::downgrade(self));
                return true;
            }
            task = parent;
        }
        false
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
