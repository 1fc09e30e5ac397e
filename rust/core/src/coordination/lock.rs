//! A lock with one permit or several.

use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Context;

use slab::Slab;

use super::line::{Guarded, Line, Served, ToWake, Waiter};
use crate::cleanup::Guard;
use crate::context::{self, CONTEXT};
use crate::coroutine::{Coroutine, Flag, Task};
use crate::inspect::{Need, Permits};
use crate::report;

/// Lets a limited number of coroutines go on at a time, first come, first served.
///
/// Clones stand for the same lock. A waiter that is paused or held keeps its place, but is passed
/// over. A *holder* that is paused keeps its permit.
///
/// ```
/// use godot_coroutines_core::{Lock, Scheduler, wait};
///
/// let (scheduler, door) = (Scheduler::new(), Lock::new(1));
/// let pass = |door: Lock| async move {
///     let _guard = door.acquire().await;
///     wait::seconds(1.0).await;
/// };
/// let first = scheduler.spawn(pass(door.clone()));
/// let second = scheduler.spawn(pass(door.clone()));
/// scheduler.tick(1.0);
/// first.stop();
/// scheduler.tick(1.0);
/// scheduler.tick(1.0);
/// assert!(second.is_done());
/// ```
#[derive(Clone)]
pub struct Lock(Arc<Guarded<State>>);

/// Tells whether the function that polls a wait holds every permit, though no coroutine does.
type HoldsAll = fn(&Lock, &Context<'_>) -> bool;

/// A task, in a form that may cross threads. A task has released its permits when it leaves its
/// slot.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Holder {
    scheduler: u32,
    slot: u32,
}

impl Holder {
    fn of(task: &Task) -> Self {
        Self {
            scheduler: task.core.inbox.key,
            slot: task.slot,
        }
    }

    /// Gives `None` on another thread than the task's.
    fn coroutine(self) -> Option<Coroutine> {
        let core = CONTEXT.with(|it| it.schedulers.borrow().get(&self.scheduler)?.upgrade());
        core?.arena.task(self.slot).map(Coroutine)
    }
}

/// A permit that has been taken.
#[derive(Clone)]
pub(crate) struct Permit(Arc<Guarded<State>>, usize);

impl Permit {
    pub fn is_of(&self, lock: &Lock) -> bool {
        Arc::ptr_eq(&self.0, &lock.0)
    }

    /// This may be called only until the permit is given back, since its number then goes to
    /// another.
    pub fn set_holder(&self, task: Option<&Task>) {
        self.0
            .update(|state| state.held[self.1] = task.map(Holder::of));
    }

    fn give_back(self) {
        self.0.update(|state| state.held.remove(self.1));
    }
}

struct State {
    permits: usize,
    /// A permit that is held outside any coroutine has `None`.
    held: Slab<Option<Holder>>,
    line: Line,
}

impl State {
    fn free(&self) -> usize {
        self.permits.saturating_sub(self.held.len())
    }

    /// A caller that is not first in line gets only a permit that the line has no use for.
    fn take(&mut self, is_first: bool) -> Option<usize> {
        let spoken_for = if is_first { 0 } else { self.line.len() };
        (self.free() > spoken_for).then(|| self.held.insert(None))
    }
}

impl Served for State {
    fn due(&mut self) -> [ToWake; 2] {
        [self.line.call_first_if(self.free() > 0), ToWake::Nobody]
    }

    fn need(shared: &Arc<Guarded<Self>>) -> Need {
        Need::Release(Arc::<Guarded<Self>>::downgrade(shared))
    }
}

impl Lock {
    /// Makes a lock that `permits` coroutines may hold at a time. Zero is logged, and counts as
    /// one.
    pub fn new(permits: usize) -> Self {
        let lock = Self::default();
        lock.set_permits(permits);
        lock
    }

    /// Gives how many may hold the lock at a time.
    pub fn permits(&self) -> usize {
        self.0.read(|state| state.permits)
    }

    /// Changes how many may hold the lock; no holder loses its permit. Zero is logged and ignored.
    pub fn set_permits(&self, permits: usize) {
        match permits {
            0 => report::error("Lock: permits must be at least 1"),
            _ => self.0.update(|state| state.permits = permits),
        }
    }

    /// Takes a permit, unless each is held or about to be taken by a waiter.
    pub fn try_acquire(&self) -> Option<Guard> {
        let permit = self.0.update(|state| state.take(false))?;
        Some(self.guard(permit))
    }

    /// Waits for a permit. The guard gives it back, at the latest when this coroutine ends.
    ///
    /// A coroutine fails if it holds every permit itself and waits for nothing else. The groups of
    /// [`wait`](crate::wait) count as something else; another crate's `join` may not.
    #[track_caller]
    pub fn acquire(&self) -> impl Future<Output = Guard> + use<> {
        self.acquire_or_fail("acquire", "", |_, _| false)
    }

    /// Takes a permit, awaits `work`, and gives the permit back however that ends.
    ///
    /// ```
    /// use godot_coroutines_core::{Lock, Scheduler, wait};
    ///
    /// let (scheduler, door) = (Scheduler::new(), Lock::new(1));
    /// let pass = scheduler.spawn(door.run(async {
    ///     wait::seconds(1.0).await;
    ///     "through"
    /// }));
    /// scheduler.tick(0.5);
    /// assert!(door.try_acquire().is_none());
    /// scheduler.tick(1.0);
    /// assert_eq!(pass.result(), Some("through"));
    /// assert!(door.try_acquire().is_some());
    /// ```
    #[track_caller]
    pub fn run<F: IntoFuture>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        let acquire = self.acquire_or_fail("run", "", |_, _| false);
        async move {
            let _guard = acquire.await;
            work.await
        }
    }

    fn guard(&self, number: usize) -> Guard {
        let permit = Permit(self.0.clone(), number);
        let held = Some(permit.clone());
        Guard::new(move || permit.give_back(), held)
    }

    /// A deadlock takes two polls by one task, because the Godot crate may make the first poll on
    /// behalf of a function that turns out not to be that task's.
    fn look_for_deadlock(
        &self,
        cx: &Context<'_>,
        first_poller: &mut Option<Holder>,
        (method, advice): (&str, &str),
        caller_holds_all: HoldsAll,
    ) {
        let waits_alone = |task: &Task| {
            !task.has(Flag::RACING | Flag::PAIRING) && task.foreign_waker(cx.waker()).is_none()
        };
        let Some(task) = context::running().filter(|task| waits_alone(task)) else {
            return;
        };
        let own = Some(Holder::of(&task));
        let (is_taken, holds_all) = self.0.read(|it| {
            let is_taken = it.free() == 0;
            (
                is_taken,
                is_taken && it.held.iter().all(|(_, by)| *by == own),
            )
        });
        if is_taken && caller_holds_all(self, cx)
            || holds_all && std::mem::replace(first_poller, own) == own
        {
            let cause = "this coroutine holds every permit already, so it would wait for itself";
            let class = task.core.host.names().lock;
            task.fail(format!("{class}.{method}: {cause}{advice}"));
        } else if holds_all {
            cx.waker().wake_by_ref();
        }
    }
}

/// The default is one permit.
impl Default for Lock {
    fn default() -> Self {
        Self(Guarded::new(State {
            permits: 1,
            held: Slab::new(),
            line: Line::default(),
        }))
    }
}

impl fmt::Debug for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (held, permits) = self.0.read(|state| (state.held.len(), state.permits));
        write!(f, "Lock({held} of {permits} held)")
    }
}

/// Who has the permits of a lock.
#[derive(Default)]
pub(crate) struct Holders {
    /// A coroutine is here once for each of its permits.
    pub coroutines: Vec<Coroutine>,
    /// Some permit is held by no coroutine of this thread.
    pub outside: bool,
}

impl Permits for Guarded<State> {
    fn has_free(&self) -> bool {
        self.read(|state| state.free() > 0)
    }

    fn holders(&self) -> Holders {
        let held: Vec<_> = self.read(|it| it.held.iter().map(|it| *it.1).collect());
        let coroutines: Vec<_> = held.iter().filter_map(|it| (*it)?.coroutine()).collect();
        Holders {
            outside: coroutines.len() < held.len(),
            coroutines,
        }
    }
}

#[doc(hidden)]
impl Lock {
    /// Does what [`Lock::acquire`] does, with a failure that names `method` and ends with `advice`.
    #[track_caller]
    pub fn acquire_or_fail(
        &self,
        method: &'static str,
        advice: &'static str,
        caller_holds_all: HoldsAll,
    ) -> impl Future<Output = Guard> + use<> {
        let lock = self.clone();
        let place = Waiter::new(&lock.0, |state| &mut state.line, "a lock");
        async move {
            let mut place = place;
            let mut first_poller = None;
            let permit = poll_fn(|cx| {
                let poll = place.poll(cx, State::take);
                if poll.is_pending() {
                    lock.look_for_deadlock(
                        cx,
                        &mut first_poller,
                        (method, advice),
                        caller_holds_all,
                    );
                }
                poll
            });
            lock.guard(permit.await)
        }
    }
}
