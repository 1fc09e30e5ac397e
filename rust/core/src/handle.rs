//! Typed handles, and waiting for a coroutine's end.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe, Location};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll};

use crate::context;
use crate::coroutine::{Copier, Coroutine, Flag, Joiner, Task};
use crate::inspect::{Need, Place};
use crate::state::{Ended, State};

/// A handle to a coroutine that returns a `T`. Await it for the result.
///
/// It dereferences to [`Coroutine`] for everything else. Dropping it does not stop the coroutine.
pub struct Handle<T> {
    coroutine: Coroutine,
    result: PhantomData<fn() -> T>,
}

impl<T: 'static> Handle<T> {
    pub(crate) fn new(coroutine: Coroutine) -> Self {
        Self {
            coroutine,
            result: PhantomData,
        }
    }

    /// Gives up the result's type.
    pub fn untyped(self) -> Coroutine {
        self.coroutine
    }

    /// Does what [`Coroutine::restart`] does, and keeps the result's type.
    pub fn restart(&self) -> Option<Self> {
        self.coroutine.restart().map(Self::new)
    }
}

impl<T: Clone + 'static> Handle<T> {
    /// Gives the result, if the coroutine has completed.
    pub fn result(&self) -> Option<T> {
        self.share();
        (self.state() == State::Completed).then(|| claim(&self.coroutine.0))
    }

    /// Waits for the result and leaves the handle usable. Any number may join.
    #[track_caller]
    pub fn join(&self) -> Join<T> {
        self.clone().into_future()
    }

    fn share(&self) {
        let copier: Copier = |value| {
            Box::new(
                value
                    .downcast_ref::<T>()
                    .expect("a handle has its type")
                    .clone(),
            )
        };
        self.coroutine.0.extra_mut().copier = Some(copier);
    }
}

/// Takes the result of a completed task, or copies it if others may want it too.
fn claim<T: 'static>(task: &Task) -> T {
    let (result, copier) = task
        .with_extra(|extra| (extra.result.take(), extra.copier))
        .unwrap_or_default();
    let value: Box<dyn Any> = match (result, copier) {
        (Some(result), Some(copier)) => {
            let copy = panic::catch_unwind(AssertUnwindSafe(|| copier(&*result)));
            task.extra_mut().result = Some(result);
            copy.unwrap_or_else(|payload| panic::resume_unwind(payload))
        }
        (Some(result), None) => result,
        (None, _) => Box::new(()),
    };
    *value
        .downcast()
        .expect("only a unique handle takes the result")
}

impl<T: Clone + 'static> Clone for Handle<T> {
    fn clone(&self) -> Self {
        self.share();
        Self::new(self.coroutine.clone())
    }
}

impl<T> Deref for Handle<T> {
    type Target = Coroutine;

    fn deref(&self) -> &Coroutine {
        &self.coroutine
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.coroutine.fmt(f)
    }
}

impl<T: 'static> IntoFuture for Handle<T> {
    type Output = Result<T, Ended>;
    type IntoFuture = Join<T>;

    #[track_caller]
    fn into_future(self) -> Join<T> {
        Join {
            coroutine: self.coroutine,
            key: None,
            place: Location::caller(),
            claim,
        }
    }
}

/// Waits for a coroutine's end; at once if it has ended.
#[must_use = "a wait does nothing unless it is awaited"]
pub struct Join<T> {
    coroutine: Coroutine,
    /// This is the wait's place among the coroutine's joiners.
    key: Option<usize>,
    place: Place,
    claim: fn(&Task) -> T,
}

impl Join<()> {
    #[track_caller]
    pub(crate) fn untyped(coroutine: Coroutine) -> Self {
        Self {
            coroutine,
            key: None,
            place: Location::caller(),
            claim: |_| (),
        }
    }
}

impl<T> Future for Join<T> {
    type Output = Result<T, Ended>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let task = self.coroutine.0.clone();
        let joiner = context::running();
        if task.has(Flag::FINISHED) {
            if joiner.is_some_and(|joiner| crate::wait::must_yield(&joiner, cx)) {
                return Poll::Pending;
            }
            let outcome = self.coroutine.outcome().expect("it has finished");
            return Poll::Ready(outcome.map(|()| (self.claim)(&task)));
        }
        let mut racer = Weak::new();
        if let Some(joiner) = joiner {
            if Rc::ptr_eq(&joiner, &task) {
                let handle = task.core.host.names().handle;
                task.fail(format!(
                    "{handle}.join: a coroutine cannot wait for its own end"
                ));
                return Poll::Pending;
            }
            let need = || Need::End(Rc::downgrade(&task));
            joiner.suspend_on("another coroutine".into(), Some(self.place), need);
            if joiner.has(Flag::RACING) {
                racer = Rc::downgrade(&joiner);
                task.set(Flag::RACED, true);
                task.set_racing_for_parent(is_child(&task, &racer) || task.has(Flag::ITEM));
            }
        }
        let waker = cx.waker().clone();
        let joiner = Joiner::new(waker, racer, task.is_done());
        let _replaced = match self.key {
            Some(key) => Some(std::mem::replace(
                &mut task.extra_mut().joiners[key],
                joiner,
            )),
            None => {
                self.key = Some(task.extra_mut().joiners.insert(joiner));
                None
            }
        };
        Poll::Pending
    }
}

fn is_child(task: &Task, of: &Weak<Task>) -> bool {
    task.parent()
        .is_some_and(|it| Rc::as_ptr(&it) == of.as_ptr())
}

impl<T> Drop for Join<T> {
    fn drop(&mut self) {
        let task = &self.coroutine.0;
        let joiner = self
            .key
            .and_then(|key| task.extra_mut().joiners.try_remove(key));
        if joiner.is_some_and(|joiner| is_child(task, &joiner.racer)) {
            task.set_racing_for_parent(false);
        }
    }
}
