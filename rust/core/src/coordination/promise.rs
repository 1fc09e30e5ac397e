//! A result that comes once.

use std::fmt;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::line::{Guarded, Line, Served, ToWake, Waiter};
use crate::report::{self, Severity};

/// A value or an error that is set once, on any thread, for any number of waiters.
///
/// Clones stand for the same promise. If the last is dropped unsettled, it is rejected.
///
/// ```
/// use godot_coroutines_core::{Promise, Scheduler};
///
/// let (scheduler, answer) = (Scheduler::new(), Promise::new());
/// let waiter = scheduler.spawn(answer.wait());
/// scheduler.tick(0.1);
/// assert!(answer.resolve(42));
/// assert!(!answer.reject("too late"));
/// scheduler.tick(0.1);
/// assert_eq!(waiter.result(), Some(Ok(42)));
/// ```
pub struct Promise<T>(Arc<Settler<T>>);

/// What the clones of a promise share, and its waiters do not keep.
struct Settler<T> {
    outcome: Arc<Settlement<T>>,
    waiters: Arc<Guarded<Waiters>>,
}

struct Settlement<T> {
    value: OnceLock<Result<T, String>>,
    /// A waiter has got the value, or the promise has rejected itself as it was dropped.
    needs_no_warning: AtomicBool,
}

#[derive(Default)]
struct Waiters {
    settled: bool,
    line: Line,
}

impl Served for Waiters {
    const HAS_ENOUGH_FOR_ALL: bool = true;

    fn due(&mut self) -> [ToWake; 2] {
        let all = self.settled.then(|| self.line.call_all());
        [all.unwrap_or(ToWake::Nobody), ToWake::Nobody]
    }
}

impl<T> Settler<T> {
    fn settle(&self, value: Result<T, String>) -> bool {
        let refused = self.outcome.value.set(value).err();
        self.waiters.update(|waiters| waiters.settled = true);
        refused.is_none()
    }
}

impl<T> Drop for Settler<T> {
    fn drop(&mut self) {
        if self.outcome.value.get().is_none() {
            self.outcome.needs_no_warning.store(true, Relaxed);
            self.settle(Err("the promise was dropped unsettled".to_owned()));
        }
    }
}

impl<T> Drop for Settlement<T> {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.value.get()
            && !self.needs_no_warning.load(Relaxed)
        {
            let message = format!("A promise was rejected, and nobody waited for it: {error}");
            report::log(Severity::DebugWarning, &message);
        }
    }
}

impl<T> Promise<T> {
    /// Makes a promise that is not settled.
    pub fn new() -> Self {
        Self(Arc::new(Settler {
            outcome: Arc::new(Settlement {
                value: OnceLock::new(),
                needs_no_warning: AtomicBool::new(false),
            }),
            waiters: Guarded::new(Waiters::default()),
        }))
    }

    /// Settles the promise with a value. Gives `false`, and changes nothing, if it was settled
    /// already.
    pub fn resolve(&self, value: T) -> bool {
        self.0.settle(Ok(value))
    }

    /// Settles the promise with an error, like [`Self::resolve`]. If no waiter ever gets that, a
    /// warning is logged when the promise is dropped.
    pub fn reject(&self, error: impl Into<String>) -> bool {
        self.0.settle(Err(error.into()))
    }

    /// Tells whether the promise has been resolved or rejected.
    pub fn is_settled(&self) -> bool {
        self.0.outcome.value.get().is_some()
    }

    /// Waits until the promise is settled, and gives a clone of its value or error.
    #[track_caller]
    pub fn wait(&self) -> impl Future<Output = Result<T, String>> + use<T>
    where
        T: Clone,
    {
        let outcome = self.0.outcome.clone();
        let mut place = Waiter::new(&self.0.waiters, |it| &mut it.line, "a promise");
        async move {
            let value = poll_fn(|cx| place.poll(cx, |_, _| outcome.value.get())).await;
            outcome.needs_no_warning.store(true, Relaxed);
            value.clone()
        }
    }
}

impl<T> Clone for Promise<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Promise<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Promise<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Promise({:?})", self.0.outcome.value.get())
    }
}
