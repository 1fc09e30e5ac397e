//! Finds coroutines by tag or by the record's key, whatever the number of others.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::coroutine::{Flag, Task};

/// Holds the slots of the tasks that have not finished.
#[derive(Default)]
pub(crate) struct Index {
    tags: RefCell<BTreeSet<(String, u32)>>,
    keys: RefCell<Keys>,
}

/// Every start of a script has a key. So the slots of one key form a linked list, which a task
/// enters and leaves without a search or an allocation.
#[derive(Default)]
struct Keys {
    first: FxHashMap<u64, u32>,
    /// The index is a slot.
    entries: Vec<Option<KeyEntry>>,
}

#[derive(Clone, Copy)]
struct KeyEntry {
    key: u64,
    previous: Option<u32>,
    next: Option<u32>,
}

impl Keys {
    fn entry(&mut self, slot: Option<u32>) -> Option<&mut KeyEntry> {
        self.entries.get_mut(slot? as usize)?.as_mut()
    }

    fn insert(&mut self, slot: u32, key: u64) {
        let (previous, next) = (None, self.first.insert(key, slot));
        if let Some(next) = self.entry(next) {
            next.previous = Some(slot);
        }
        let length = self.entries.len().max(slot as usize + 1);
        self.entries.resize(length, None);
        self.entries[slot as usize] = Some(KeyEntry {
            key,
            previous,
            next,
        });
    }

    fn remove(&mut self, slot: u32) {
        let Some(old) = self.entries.get_mut(slot as usize).and_then(Option::take) else {
            return;
        };
        if let Some(next) = self.entry(old.next) {
            next.previous = old.previous;
        }
        match (self.entry(old.previous), old.next) {
            (Some(previous), next) => previous.next = next,
            (None, Some(next)) => _ = self.first.insert(old.key, next),
            (None, None) => _ = self.first.remove(&old.key),
        }
    }
}

impl Index {
    pub fn tagged(&self, tag: &str) -> Vec<u32> {
        let range = (tag.to_owned(), 0)..=(tag.to_owned(), u32::MAX);
        self.tags.borrow().range(range).map(|it| it.1).collect()
    }

    pub fn keyed(&self, key: u64) -> Vec<u32> {
        let keys = self.keys.borrow();
        let next = |&slot: &u32| keys.entries[slot as usize]?.next;
        std::iter::successors(keys.first.get(&key).copied(), next).collect()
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
            let (mut tags, entry) = (index.tags.borrow_mut(), (tag.clone(), self.slot));
            if listed {
                tags.insert(entry);
            } else {
                tags.remove(&entry);
            }
        }
        let mut keys = index.keys.borrow_mut();
        keys.remove(self.slot);
        if listed && let Some(key) = self.record().and_then(|record| record.key()) {
            keys.insert(self.slot, key);
        }
    }
}
