//! Cleanups: those that wait for a coroutine's end, and those that go with a scope.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use crate::context;
use crate::coordination::{Lock, Permit};
use crate::coroutine::{Coroutine, Flag, Task};

type Action = Box<dyn FnOnce()>;

/// An entry of a task's list. A guard that is released first takes the action out of it.
#[derive(Clone)]
pub(crate) struct Cleanup(Rc<Cell<Option<Action>>>);

impl Cleanup {
    pub fn new(action: impl FnOnce() + 'static) -> Self {
        Self(Rc::new(Cell::new(Some(Box::new(action)))))
    }

    pub fn run(&self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }

    fn is_pending(&self) -> bool {
        let action = self.0.take();
        let pending = action.is_some();
        self.0.set(action);
        pending
    }

    pub fn add_to(self, task: &Task) {
        let cleanups = &mut task.extra_mut().cleanups;
        // An endless loop leaves a spent entry in each round.
        if cleanups.len() == cleanups.capacity() {
            cleanups.retain(Self::is_pending);
            cleanups.reserve(cleanups.len());
        }
        cleanups.push(self);
    }
}

/// Runs its cleanup once: when it is dropped or released, or when the coroutine that made it ends.
#[must_use = "a guard that is not kept runs its cleanup at once"]
pub struct Guard {
    cleanup: Cleanup,
    task: RefCell<Weak<Task>>,
    /// A lock's guard has the permit, because the lock has to know the holder.
    permit: Option<Permit>,
}

/// Makes a [`Guard`], in a coroutine or outside one.
///
/// When a coroutine is stopped, its guards and its [`on_exit`](crate::on_exit) cleanups run in one
/// order, last added first, after its future has been dropped.
///
/// ```
/// use std::{cell::Cell, rc::Rc};
/// use godot_coroutines_core::{Scheduler, on_scope_exit, wait};
///
/// let (scheduler, busy) = (Scheduler::new(), Rc::new(Cell::new(true)));
/// let flag = busy.clone();
/// let attack = scheduler.spawn(async move {
///     let _guard = on_scope_exit(move || flag.set(false));
///     wait::seconds(5.0).await;
/// });
/// scheduler.tick(1.0);
/// attack.stop();
/// assert!(!busy.get());
/// ```
pub fn on_scope_exit(cleanup: impl FnOnce() + 'static) -> Guard {
    Guard::new(cleanup, None)
}

impl Guard {
    pub(crate) fn new(cleanup: impl FnOnce() + 'static, permit: Option<Permit>) -> Self {
        let guard = Self {
            cleanup: Cleanup::new(cleanup),
            task: RefCell::default(),
            permit,
        };
        guard.give_to(context::running());
        guard
    }

    /// Runs the cleanup now, unless it has run.
    pub fn release(&self) {
        self.cleanup.run();
    }

    fn give_to(&self, task: Option<Rc<Task>>) {
        // What a hidden task resumes is no coroutine, and a cleanup's own scopes end before it does.
        let task = task.filter(|task| !task.has(Flag::HIDDEN) && !task.is_done());
        if let Some(task) = &task {
            self.cleanup.clone().add_to(task);
            self.task.replace(Rc::downgrade(task));
        }
        if let Some(permit) = &self.permit {
            permit.set_holder(task.as_deref());
        }
    }
}

#[doc(hidden)]
impl Guard {
    /// Tells whether the guard still holds a permit of `lock`.
    pub fn is_permit_of(&self, lock: &Lock) -> bool {
        self.cleanup.is_pending() && self.permit.as_ref().is_some_and(|it| it.is_of(lock))
    }

    /// Tells whether this coroutine's end is going to release the guard.
    pub fn belongs_to(&self, coroutine: &Coroutine) -> bool {
        self.cleanup.is_pending() && self.task.borrow().as_ptr() == Rc::as_ptr(&coroutine.0)
    }

    /// Leaves the guard's release to the end of another coroutine, or of none.
    pub fn pass_to(&self, heir: Option<&Coroutine>) {
        if !self.cleanup.is_pending() {
            return;
        }
        if let Some(old) = self.task.take().upgrade() {
            let is_other = |it: &Cleanup| !Rc::ptr_eq(&it.0, &self.cleanup.0);
            old.extra_mut().cleanups.retain(is_other);
        }
        self.give_to(heir.map(|heir| heir.0.clone()));
    }
}

/// Gives `false` if no guard belongs to the coroutine.
pub fn has_cleanups(coroutine: &Coroutine) -> bool {
    (coroutine.0.extra()).is_some_and(|extra| extra.cleanups.iter().any(Cleanup::is_pending))
}

impl Drop for Guard {
    fn drop(&mut self) {
        match self.task.get_mut().upgrade() {
            // The task's list has the cleanup, in its place among the others.
            Some(task) if task.is_done() => {}
            Some(task) => task.guard_cleanup(|| self.release()),
            None => self.release(),
        }
    }
}
