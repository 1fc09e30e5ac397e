//! Owners: what a group of coroutines lives and is held with.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::coroutine::{self, Coroutine, Flag, Task};
use crate::state::StopReason;

/// Up to this many members, a search by name needs no index.
const FEW: usize = 16;

/// Gives a value that keeps the owner with this key alive.
pub type KeepAlive = fn(u64) -> Option<Box<dyn Any>>;

type NameIndex = BTreeMap<(Rc<str>, u64), Rc<Task>>;

/// Stands for a game object whose coroutines are held while it is inactive and stopped when it is
/// gone. Clones stand for the same object, and it may own coroutines on several schedulers.
#[derive(Clone, Default)]
pub struct Owner(Rc<Inner>);

#[derive(Default)]
struct Inner {
    key: u64,
    /// `None` leaves the decision to the parent or the scheduler.
    held: Cell<Option<bool>>,
    was_released: Cell<bool>,
    freed: Cell<bool>,
    members: RefCell<Vec<Rc<Task>>>,
    /// The first search among many members builds this index, since names can be costly to make.
    names: RefCell<Option<NameIndex>>,
    keep_alive: Option<KeepAlive>,
    kept: Cell<Option<Box<dyn Any>>>,
}

impl Owner {
    /// Makes an owner that has no coroutine yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds or releases the owner's coroutines. A held coroutine takes no step but its first, and
    /// its game time stands.
    pub fn set_held(&self, held: bool) {
        self.0.was_released.update(|before| before || !held);
        if self.0.held.replace(Some(held)) != Some(held) {
            coroutine::refresh(self.members());
        }
    }

    /// Stops the owner's coroutines, now and from now on, with [`StopReason::OwnerFreed`].
    pub fn free(&self) {
        self.free_later()();
    }

    /// Does the first half of [`Self::free`], which runs no user code. The closure runs the
    /// cleanups.
    #[doc(hidden)]
    pub fn free_later(&self) -> impl FnOnce() + use<> {
        self.0.freed.set(true);
        let marked = coroutine::mark_all(self.members(), StopReason::OwnerFreed);
        move || coroutine::finalize_all(marked)
    }

    /// `keep_alive` is called when the owner gains its first coroutine, and its value is dropped
    /// with the last.
    #[doc(hidden)]
    pub fn keyed(key: u64, keep_alive: Option<KeepAlive>) -> Self {
        Self(Rc::new(Inner {
            key,
            keep_alive,
            ..Inner::default()
        }))
    }

    #[doc(hidden)]
    pub fn object_key(&self) -> u64 {
        self.0.key
    }

    pub(crate) fn held(&self) -> Option<bool> {
        self.0.held.get()
    }

    /// Tells whether the owner has held its coroutines from the beginning.
    #[doc(hidden)]
    pub fn never_released(&self) -> bool {
        self.held() == Some(true) && !self.0.was_released.get()
    }

    #[inline]
    #[doc(hidden)]
    pub fn has_been_freed(&self) -> bool {
        self.0.freed.get()
    }

    #[doc(hidden)]
    pub fn owns_nothing(&self) -> bool {
        self.0.members.borrow().is_empty()
    }

    /// Gives the owner's live coroutines on every scheduler, in start order.
    #[doc(hidden)]
    pub fn coroutines(&self) -> Vec<Coroutine> {
        let mut tasks = self.members();
        tasks.retain(|task| task.has(Flag::COUNTED));
        tasks.sort_unstable_by_key(|task| task.order.get());
        tasks.into_iter().map(Coroutine).collect()
    }

    pub(crate) fn members(&self) -> Vec<Rc<Task>> {
        self.0.members.borrow().clone()
    }

    pub(crate) fn named(&self, name: &str) -> Vec<Rc<Task>> {
        self.named_since(name, |_| false)
    }

    /// The answer may leave out the members that are older than the latest which is `enough`.
    pub(crate) fn named_since(&self, name: &str, enough: impl Fn(&Task) -> bool) -> Vec<Rc<Task>> {
        let members = self.0.members.borrow();
        let mut names = self.0.names.borrow_mut();
        if names.is_none() && members.len() <= FEW {
            return members
                .iter()
                .filter(|task| &*task.name() == name)
                .cloned()
                .collect();
        }
        let index = names.get_or_insert_with(|| {
            members
                .iter()
                .map(|task| (index_key(task), task.clone()))
                .collect()
        });
        let name = Rc::<str>::from(name);
        let all = index.range((name.clone(), 0)..=(name.clone(), u64::MAX));
        let since = all.rev().find(|(_, task)| enough(task));
        index
            .range((name.clone(), since.map_or(0, |(key, _)| key.1))..=(name, u64::MAX))
            .map(|(_, task)| task.clone())
            .collect()
    }

    #[inline]
    pub(crate) fn add(&self, task: &Rc<Task>) {
        let mut members = self.0.members.borrow_mut();
        task.index_or_steps.set(members.len() as u32);
        crate::push_lean(&mut members, task.clone());
        if let Some(names) = &mut *self.0.names.borrow_mut() {
            names.insert(index_key(task), task.clone());
        }
        if let (1, Some(keep_alive)) = (members.len(), self.0.keep_alive) {
            self.0.kept.set(keep_alive(self.0.key));
        }
    }

    /// Returns what kept the owner alive, if the task was its last member. Dropping that runs user
    /// code.
    #[must_use]
    #[inline]
    pub(crate) fn remove(&self, task: &Task) -> Option<Box<dyn Any>> {
        let mut members = self.0.members.borrow_mut();
        let index = task.index_or_steps.get();
        members.swap_remove(index as usize);
        if let Some(moved) = members.get(index as usize) {
            moved.index_or_steps.set(index);
        }
        let mut names = self.0.names.borrow_mut();
        if members.is_empty() {
            *names = None;
            return self.0.kept.take();
        }
        if let Some(names) = &mut *names {
            names.remove(&index_key(task));
        }
        None
    }

    /// Keeps the index right while `change` renames a member.
    pub(crate) fn rename(&self, task: &Rc<Task>, change: impl FnOnce()) {
        let mut names = self.0.names.borrow_mut();
        let Some(names) = &mut *names else {
            return change();
        };
        names.remove(&index_key(task));
        change();
        names.insert(index_key(task), task.clone());
    }
}

/// Also pins a default name, which a record may be unable to give again later.
fn index_key(task: &Task) -> (Rc<str>, u64) {
    let name = task.name();
    task.extra_mut().name = Some(name.clone());
    (name, task.id())
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Owner {}
