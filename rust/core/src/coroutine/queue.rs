//! Coroutines that wait for their turn among those of one owner and name.
//!
//! A queued task is ready, yet counts as live, so that whatever stops a group finds it too. The
//! task knows the tasks ahead of it, and starts when the last of those has gone.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Coroutine, Flag, Task};
use crate::state::{State, StopReason};

/// Tasks by their ids.
type Tasks = BTreeMap<u64, Rc<Task>>;

#[derive(Default)]
pub(crate) struct Neighbors {
    /// This flag stays set after the start, so that a restart takes its turn as well.
    enqueued: bool,
    ahead: Tasks,
    behind: Tasks,
}

fn put_behind(first: &Rc<Task>, second: &Rc<Task>) {
    let (first_id, second_id) = (first.id(), second.id());
    first.with_neighbors(|neighbors| neighbors.behind.insert(second_id, second.clone()));
    second.with_neighbors(|neighbors| neighbors.ahead.insert(first_id, first.clone()));
}

impl Task {
    fn with_neighbors<R>(&self, change: impl FnOnce(&mut Neighbors) -> R) -> R {
        change(self.extra_mut().queue.get_or_insert_default())
    }

    fn read_neighbors<R>(&self, read: impl FnOnce(&Neighbors) -> R) -> Option<R> {
        self.extra()?.queue.as_deref().map(read)
    }

    pub fn is_queued(&self) -> bool {
        self.state.get() == State::Ready && self.has(Flag::COUNTED)
    }

    /// Gives the last of the tasks that this task is queued behind.
    pub fn queued_behind(&self) -> Option<Rc<Self>> {
        self.read_neighbors(|neighbors| neighbors.ahead.values().next_back().cloned())?
    }

    /// Starts a ready task after its namesakes, or in the place of one that it restarts.
    pub fn enqueue(self: &Rc<Self>, restarted: Option<Rc<Self>>) {
        self.with_neighbors(|neighbors| neighbors.enqueued = true);
        let Some(old) = restarted.filter(|old| !old.has(Flag::FINISHED)) else {
            self.namesakes().iter().for_each(|it| put_behind(it, self));
            return self.launch_or_wait();
        };
        let (ahead, behind) = old.with_neighbors(|it| (it.ahead.clone(), it.behind.clone()));
        behind.values().for_each(|next| put_behind(self, next));
        if ahead.is_empty() {
            return self.launch_after(vec![old]);
        }
        ahead.values().for_each(|earlier| put_behind(earlier, self));
        self.launch_or_wait();
        old.stop_because(StopReason::Replaced);
    }

    /// Gives enough namesakes to wait for: the last task of a queue stands for all before it.
    fn namesakes(self: &Rc<Self>) -> Vec<Rc<Self>> {
        let counts = |it: &Self| {
            Rc::ptr_eq(&it.core, &self.core) && (it.state.get() != State::Ready || it.is_queued())
        };
        let is_last = |it: &Self| {
            counts(it) && it.read_neighbors(|it| it.enqueued && it.behind.is_empty()) == Some(true)
        };
        let named = self.owner().map(|it| it.named_since(&self.name(), is_last));
        let mut namesakes = named.unwrap_or_default();
        namesakes.retain(|it| counts(it) && !Rc::ptr_eq(it, self));
        namesakes
    }

    fn launch_or_wait(self: &Rc<Self>) {
        match self.queued_behind() {
            Some(_) => self.count_as_live(),
            None => self.launch(),
        }
    }

    /// This is for a task that has ended and been cleaned up.
    pub fn leave_queue(&self) {
        let take = |it: &mut Neighbors| {
            (
                std::mem::take(&mut it.ahead),
                std::mem::take(&mut it.behind),
            )
        };
        let neighbors = self.with_extra(|extra| extra.queue.as_deref_mut().map(take));
        let Some((ahead, behind)) = neighbors.flatten() else {
            return;
        };
        let id = self.id();
        for earlier in ahead.values() {
            earlier.with_neighbors(|neighbors| neighbors.behind.remove(&id));
        }
        for next in behind.values() {
            next.with_neighbors(|neighbors| neighbors.ahead.remove(&id));
            ahead.values().for_each(|earlier| put_behind(earlier, next));
        }
        for next in behind.values() {
            // The next task does not take its first step here. That would nest a whole queue of
            // short coroutines, and start each one of a queue that a loop is stopping.
            if next.is_queued() && next.queued_behind().is_none() && next.come_alive() {
                next.wake();
            }
        }
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives the coroutine just ahead, while this one waits for its turn in a queue.
    pub fn queued_behind(&self) -> Option<Self> {
        self.0.queued_behind().map(Self)
    }

    /// Tells whether the coroutine was enqueued, or has others queued behind it.
    pub fn takes_turns(&self) -> bool {
        self.0
            .read_neighbors(|neighbors| neighbors.enqueued || !neighbors.behind.is_empty())
            == Some(true)
    }
}
