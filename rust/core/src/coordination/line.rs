//! Waiting in line.
//!
//! Only the first of a line is woken. The next one's turn comes when that has taken its share, has
//! left or has frozen, so waiters go on in the order in which they came, whatever their priority.

use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::context;
use crate::coroutine::{Coroutine, Flag, Task};
use crate::embed::FreezeHook;
use crate::inspect::Need;

/// Numbers the waiters of a line in the order in which they came.
type Ticket = u64;

#[derive(Default)]
pub(super) struct Line {
    next_ticket: Ticket,
    waiting: BTreeMap<Ticket, Waker>,
    /// Those who are paused or held.
    aside: BTreeMap<Ticket, Waker>,
    /// The one who has been woken, and has not looked yet.
    called: Option<Ticket>,
}

/// Whom to wake, once the mutex is free again.
pub(super) enum Call {
    Nobody,
    One(Waker),
    All(Vec<Waker>),
}

impl Line {
    /// Without those who stand aside.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn call_first_if(&mut self, can_go_on: bool) -> Call {
        match self.waiting.first_key_value() {
            Some((&ticket, waker)) if can_go_on && self.called != Some(ticket) => {
                self.called = Some(ticket);
                Call::One(waker.clone())
            }
            _ => Call::Nobody,
        }
    }

    /// For when there is nothing left to take turns at.
    pub fn call_all(&mut self) -> Call {
        let (waiting, aside) = (&mut self.waiting, &mut self.aside);
        let all = std::mem::take(waiting).into_values();
        Call::All(all.chain(std::mem::take(aside).into_values()).collect())
    }

    /// A newcomer has no ticket.
    fn is_first(&self, ticket: Option<Ticket>) -> bool {
        let first = self.waiting.first_key_value();
        first.is_none_or(|(&first, _)| ticket.is_some_and(|own| own <= first))
    }

    fn insert(&mut self, ticket: Ticket, waker: Waker, frozen: bool) {
        match frozen {
            true => self.aside.insert(ticket, waker),
            false => self.waiting.insert(ticket, waker),
        };
    }

    fn remove(&mut self, ticket: Ticket) -> Option<Waker> {
        self.called.take_if(|called| *called == ticket);
        let waker = self.waiting.remove(&ticket);
        waker.or_else(|| self.aside.remove(&ticket))
    }
}

/// The state of a lock, a promise or a channel.
pub(super) trait Served: 'static {
    /// A promise has, so a held racer that reads one gets ahead of nobody.
    const HAS_ENOUGH_FOR_ALL: bool = false;

    /// Those who can go on now. It has to agree with the attempts that they make.
    fn due(&mut self) -> [Call; 2];

    /// What its waiters depend on.
    fn need(_shared: &Arc<Shared<Self>>) -> Need
    where
        Self: Sized,
    {
        Need::Event
    }
}

/// No user code runs while it is locked: values and wakers are dropped and woken afterwards.
pub(super) struct Shared<S>(Mutex<S>);

impl<S: Served> Shared<S> {
    pub fn new(state: S) -> Arc<Self> {
        Arc::new(Self(Mutex::new(state)))
    }

    fn lock(&self) -> MutexGuard<'_, S> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read<R>(&self, read: impl FnOnce(&S) -> R) -> R {
        read(&self.lock())
    }

    /// Every change goes through here, so that none can leave a waiter behind.
    pub fn update<R>(&self, change: impl FnOnce(&mut S) -> R) -> R {
        let mut state = self.lock();
        let (result, due) = (change(&mut state), state.due());
        drop(state);
        for call in due {
            match call {
                Call::Nobody => {}
                Call::One(waker) => waker.wake(),
                Call::All(wakers) => wakers.into_iter().for_each(Waker::wake),
            }
        }
        result
    }
}

/// One wait's place in a line, from its first poll that fails until it ends or is dropped.
pub(super) struct Place<S: Served> {
    pub shared: Arc<Shared<S>>,
    line: fn(&mut S) -> &mut Line,
    kind: &'static str,
    made_at: &'static Location<'static>,
    ticket: Option<Ticket>,
    hook: Option<FreezeHook>,
}

impl<S: Served> Place<S> {
    #[track_caller]
    pub fn new(shared: &Arc<Shared<S>>, line: fn(&mut S) -> &mut Line, kind: &'static str) -> Self {
        Self {
            shared: shared.clone(),
            line,
            kind,
            made_at: Location::caller(),
            ticket: None,
            hook: None,
        }
    }

    /// `attempt` is told whether nobody is ahead.
    pub fn poll<R>(
        &mut self,
        cx: &Context<'_>,
        attempt: impl FnOnce(&mut S, bool) -> Option<R>,
    ) -> Poll<R> {
        let task = context::running();
        let yields = (task.as_ref()).is_some_and(|task| crate::wait::must_yield(task, cx));
        let frozen = yields || task.as_ref().is_some_and(|task| task.has(Flag::FROZEN));
        let is_passed_over = |task: &&Rc<Task>| !S::HAS_ENOUGH_FOR_ALL && task.only_judges();
        if let Some(task) = task.as_ref().filter(is_passed_over) {
            // It leaves the line alone, or a closed channel would call it again and again.
            task.wake_at_next_step(cx.waker());
            if let Some(ticket) = self.ticket {
                self.follow(task.clone(), ticket);
            }
            return Poll::Pending;
        }
        let (result, _old_waker) = self.shared.update(|state| {
            let is_first = (self.line)(state).is_first(self.ticket);
            let result = (!yields).then(|| attempt(state, is_first)).flatten();
            let (line, ticket) = ((self.line)(state), self.ticket.take());
            let old_waker = ticket.and_then(|ticket| line.remove(ticket));
            if result.is_none() {
                line.next_ticket += 1;
                let ticket = *self.ticket.insert(ticket.unwrap_or(line.next_ticket));
                line.insert(ticket, cx.waker().clone(), frozen);
            }
            (result, old_waker)
        });
        match task.zip(self.ticket) {
            Some((task, ticket)) => self.follow(task, ticket),
            None => self.hook = None,
        }
        result.map_or(Poll::Pending, Poll::Ready)
    }

    /// Steps aside whenever this task is frozen.
    fn follow(&mut self, task: Rc<Task>, ticket: Ticket) {
        let need = || S::need(&self.shared);
        task.suspend_on(self.kind.into(), Some(self.made_at), need);
        let coroutine = Coroutine(task);
        if self.hook.as_ref().map(FreezeHook::coroutine) == Some(&coroutine) {
            return;
        }
        let (shared, line) = (self.shared.clone(), self.line);
        self.hook = Some(coroutine.on_freeze(Rc::new(move |frozen| {
            shared.update(|state| {
                if let Some(waker) = line(state).remove(ticket) {
                    line(state).insert(ticket, waker, frozen);
                }
            });
        })));
    }
}

impl<S: Served> Drop for Place<S> {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            let _waker = self.shared.update(|it| (self.line)(it).remove(ticket));
        }
    }
}
