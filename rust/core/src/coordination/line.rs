//! Waiting in line.
//!
//! Only the first waiter of a line is woken. The next waiter's turn comes when the first has taken
//! its share, has left or has frozen. So waiters go on in the order in which they came, whatever
//! their priority.

use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::context;
use crate::coroutine::{Coroutine, Flag, Task};
use crate::embed::ChangeHook;
use crate::inspect::{Cause, Need};

/// Numbers the waiters of a line in the order in which they came.
type Number = u64;

#[derive(Default)]
pub(super) struct Line {
    next_number: Number,
    waiting: BTreeMap<Number, Waker>,
    /// These waiters are frozen.
    aside: BTreeMap<Number, Waker>,
    /// This waiter has been woken, and has not looked yet.
    called: Option<Number>,
}

/// Whom to wake, once the mutex is free again.
pub(super) enum ToWake {
    Nobody,
    One(Waker),
    All(Vec<Waker>),
}

impl Line {
    /// Counts the waiters that are not frozen.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn call_first_if(&mut self, can_go_on: bool) -> ToWake {
        match self.waiting.first_key_value() {
            Some((&number, waker)) if can_go_on && self.called != Some(number) => {
                self.called = Some(number);
                ToWake::One(waker.clone())
            }
            _ => ToWake::Nobody,
        }
    }

    /// Empties the line, once there is nothing left to take turns at.
    pub fn call_all(&mut self) -> ToWake {
        let (waiting, aside) = (&mut self.waiting, &mut self.aside);
        let all = std::mem::take(waiting).into_values();
        ToWake::All(all.chain(std::mem::take(aside).into_values()).collect())
    }

    /// A newcomer has no number.
    fn is_first(&self, number: Option<Number>) -> bool {
        let first = self.waiting.first_key_value();
        first.is_none_or(|(&first, _)| number.is_some_and(|own| own <= first))
    }

    fn insert(&mut self, number: Number, waker: Waker, frozen: bool) {
        if frozen {
            self.aside.insert(number, waker);
        } else {
            self.waiting.insert(number, waker);
        }
    }

    fn remove(&mut self, number: Number) -> Option<Waker> {
        self.called.take_if(|called| *called == number);
        let waker = self.waiting.remove(&number);
        waker.or_else(|| self.aside.remove(&number))
    }
}

/// The state of a lock, a promise or a channel.
pub(super) trait Served: 'static {
    /// A promise has enough for all, so a held racer that reads one gets ahead of nobody.
    const HAS_ENOUGH_FOR_ALL: bool = false;

    /// Gives the waiters that can go on now. The answer has to agree with the attempts that they
    /// make.
    fn due(&mut self) -> [ToWake; 2];

    /// Tells what the waiters depend on.
    fn need(_shared: &Arc<Guarded<Self>>) -> Need
    where
        Self: Sized,
    {
        Need::Event(Cause::Time)
    }
}

/// No user code runs while the state is locked: values and wakers are dropped and woken afterwards.
pub(super) struct Guarded<S>(Mutex<S>);

impl<S: Served> Guarded<S> {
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
                ToWake::Nobody => {}
                ToWake::One(waker) => waker.wake(),
                ToWake::All(wakers) => wakers.into_iter().for_each(Waker::wake),
            }
        }
        result
    }
}

/// One wait's place in a line, from its first poll that fails until it ends or is dropped.
pub(super) struct Waiter<S: Served> {
    pub shared: Arc<Guarded<S>>,
    line: fn(&mut S) -> &mut Line,
    kind: &'static str,
    made_at: &'static Location<'static>,
    number: Option<Number>,
    hook: Option<ChangeHook>,
}

impl<S: Served> Waiter<S> {
    #[track_caller]
    pub fn new(
        shared: &Arc<Guarded<S>>,
        line: fn(&mut S) -> &mut Line,
        kind: &'static str,
    ) -> Self {
        Self {
            shared: shared.clone(),
            line,
            kind,
            made_at: Location::caller(),
            number: None,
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
        let is_passed_over = |task: &&Rc<Task>| !S::HAS_ENOUGH_FOR_ALL && task.only_checks_race();
        if let Some(task) = task.as_ref().filter(is_passed_over) {
            // A held racer leaves the line alone, or a closed channel would wake it again and
            // again.
            task.wake_at_next_step(cx.waker());
            if let Some(number) = self.number {
                self.follow(task.clone(), number);
            }
            return Poll::Pending;
        }
        let (result, _old_waker) = self.shared.update(|state| {
            let is_first = (self.line)(state).is_first(self.number);
            let result = (!yields).then(|| attempt(state, is_first)).flatten();
            let (line, number) = ((self.line)(state), self.number.take());
            let old_waker = number.and_then(|number| line.remove(number));
            if result.is_none() {
                line.next_number += 1;
                let number = *self.number.insert(number.unwrap_or(line.next_number));
                line.insert(number, cx.waker().clone(), frozen);
            }
            (result, old_waker)
        });
        match task.zip(self.number) {
            Some((task, number)) => self.follow(task, number),
            None => self.hook = None,
        }
        result.map_or(Poll::Pending, Poll::Ready)
    }

    /// Makes the waiter step aside whenever `task` is frozen.
    fn follow(&mut self, task: Rc<Task>, number: Number) {
        let need = || S::need(&self.shared);
        task.suspend_on(self.kind.into(), Some(self.made_at), need);
        let coroutine = Coroutine(task);
        if self.hook.as_ref().map(ChangeHook::coroutine) == Some(&coroutine) {
            return;
        }
        let (shared, line) = (self.shared.clone(), self.line);
        self.hook = Some(coroutine.on_change(Rc::new(move |frozen| {
            shared.update(|state| {
                if let Some(waker) = line(state).remove(number) {
                    line(state).insert(number, waker, frozen);
                }
            });
        })));
    }
}

impl<S: Served> Drop for Waiter<S> {
    fn drop(&mut self) {
        if let Some(number) = self.number {
            let _waker = self.shared.update(|it| (self.line)(it).remove(number));
        }
    }
}
