//! Coroutines that wait for their turn among those of one owner and name.
//!
//! A queued task is ready, yet counts as live, so that whatever stops a group finds it too. It is
//! linked to the tasks ahead of it, and starts when the last of those links has gone.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Flag, Task};
use crate::state::{State, StopReason};

/// Tasks by their ids.
type Tasks = BTreeMap<u64, Rc<Task>>;

#[derive(Default)]
pub(crate) struct Links {
    /// It stays set after the start, so that a restart takes its turn as well.
    enqueued: bool,
    ahead: Tasks,
    behind: Tasks,
}

fn link(first: &Rc<Task>, second: &Rc<Task>) {
    let (first_id, second_id) = (first.id(), second.id());
    first.with_links(|links| links.behind.insert(second_id, second.clone()));
    second.with_links(|links| links.ahead.insert(first_id, first.clone()));
}

impl Task {
    fn with_links<R>(&self, change: impl FnOnce(&mut Links) -> R) -> R {
        change(self.extra_mut().queue.get_or_insert_default())
    }

    fn read_links<R>(&self, read: impl FnOnce(&Links) -> R) -> Option<R> {
        self.extra()?.queue.as_deref().map(read)
    }

    pub fn is_queued(&self) -> bool {
        self.state.get() == State::Ready && self.has(Flag::COUNTED)
    }

    /// Whether it was enqueued, or has others queued behind it.
    pub fn takes_turns(&self) -> bool {
        self.read_links(|links| links.enqueued || !links.behind.is_empty()) == Some(true)
    }

    /// The last of those that it is queued behind.
    pub fn ahead(&self) -> Option<Rc<Self>> {
        self.read_links(|links| links.ahead.values().next_back().cloned())?
    }

    /// Starts a ready task after its namesakes, or in the place of one that it restarts.
    pub fn enqueue(self: &Rc<Self>, restarted: Option<Rc<Self>>) {
        self.with_links(|links| links.enqueued = true);
        let Some(old) = restarted.filter(|old| !old.has(Flag::FINISHED)) else {
            self.namesakes().iter().for_each(|it| link(it, self));
            return self.launch_or_wait();
        };
        let (ahead, behind) = old.with_links(|it| (it.ahead.clone(), it.behind.clone()));
        behind.values().for_each(|next| link(self, next));
        if ahead.is_empty() {
            return self.launch_after(vec![old]);
        }
        ahead.values().for_each(|earlier| link(earlier, self));
        self.launch_or_wait();
        old.stop(StopReason::Replaced);
    }

    /// Enough of them to wait for: the end of a queue stands for all before it.
    fn namesakes(self: &Rc<Self>) -> Vec<Rc<Self>> {
        let counts = |it: &Self| {
            Rc::ptr_eq(&it.core, &self.core) && (it.state.get() != State::Ready || it.is_queued())
        };
        let is_last = |it: &Self| {
            counts(it) && it.read_links(|it| it.enqueued && it.behind.is_empty()) == Some(true)
        };
        let named = self.owner().map(|it| it.named_since(&self.name(), is_last));
        let mut namesakes = named.unwrap_or_default();
        namesakes.retain(|it| counts(it) && !Rc::ptr_eq(it, self));
        namesakes
    }

    fn launch_or_wait(self: &Rc<Self>) {
        match self.ahead() {
            Some(_) => self.count_as_live(),
            None => self.launch(),
        }
    }

    /// For a task that has ended and been cleaned up.
    pub fn leave_queue(&self) {
        let take = |it: &mut Links| {
            (
                std::mem::take(&mut it.ahead),
                std::mem::take(&mut it.behind),
            )
        };
        let links = self.with_extra(|extra| extra.queue.as_deref_mut().map(take));
        let Some((ahead, behind)) = links.flatten() else {
            return;
        };
        let id = self.id();
        for earlier in ahead.values() {
            earlier.with_links(|links| links.behind.remove(&id));
        }
        for next in behind.values() {
            next.with_links(|links| links.ahead.remove(&id));
            ahead.values().for_each(|earlier| link(earlier, next));
        }
        for next in behind.values() {
            // Its first step is not taken here: that would nest a whole queue of short coroutines,
            // and start each one of a queue that a loop is stopping.
            if next.is_queued() && next.ahead().is_none() && next.come_alive() {
                next.wake();
            }
        }
    }
}
