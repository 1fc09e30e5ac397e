//! Finds coroutines by tag or by the record's key, whatever the number of others.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use super::arena::Arena;
use crate::coroutine::{Flag, Task};

/// Holds the slots of the tasks that have not finished.
#[derive(Default)]
pub(crate) struct Index {
    tags: RefCell<BTreeSet<(String, u32)>>,
    keys: RefCell<BTreeSet<(u64, u32)>>,
    /// Keys are entered from the first search by key on, which many games never make.
    has_keys: Cell<bool>,
}

fn slots<K: Ord + Clone>(set: &RefCell<BTreeSet<(K, u32)>>, key: K) -> Vec<u32> {
    let range = (key.clone(), 0)..=(key, u32::MAX);
    set.borrow().range(range).map(|(_, slot)| *slot).collect()
}

fn update<K: Ord>(set: &RefCell<BTreeSet<(K, u32)>>, entry: (K, u32), listed: bool) {
    if listed {
        set.borrow_mut().insert(entry);
    } else {
        set.borrow_mut().remove(&entry);
    }
}

impl Index {
    pub fn tagged(&self, tag: &str) -> Vec<u32> {
        slots(&self.tags, tag.to_owned())
    }

    pub fn keyed(&self, arena: &Arena, key: u64) -> Vec<u32> {
        if !self.has_keys.replace(true) {
            arena.tasks().iter().for_each(|task| task.set_listed(true));
        }
        slots(&self.keys, key)
    }
}

impl Task {
    /// Enters the task's tags and key into the index, or takes them out.
    pub fn set_listed(&self, listed: bool) {
        if self.has(Flag::FINISHED) {
            return;
        }
        let index = &self.core.index;
        for tag in self.extra().iter().flat_map(|extra| &extra.tags) {
            update(&index.tags, (tag.clone(), self.slot), listed);
        }
        if index.has_keys.get()
            && let Some(key) = self.record().and_then(|record| record.key())
        {
            update(&index.keys, (key, self.slot), listed);
        }
    }
}
