//! Cleanups: those that wait for a coroutine's end, and those that go with a scope.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use crate::context;
use crate::coroutine::{Flag, Task};

type Action = Box<dyn FnOnce()>;

/// An entry of a task's list. A guard that is released first takes the action out of it.
#[derive(Clone)]
pub(crate) struct Cleanup(Rc<Cell<Option<Action>>>);

impl Cleanup {
    pub fn new(action: impl FnOnce() + 'static) -> Self {
        Self(Rc::new(Cell::new(Some(Box::new(action)))))
    }

    pub fn run(&self) {
        self.0.take().into_iter().for_each(|action| action());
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
    task: Weak<Task>,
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
    let cleanup = Cleanup::new(cleanup);
    // What a hidden task resumes is no coroutine, and a cleanup's own scopes end before it does.
    let task = context::running().filter(|task| !task.has(Flag::HIDDEN) && !task.is_done());
    task.iter().for_each(|task| cleanup.clone().add_to(task));
    Guard {
        cleanup,
        task: task.as_ref().map(Rc::downgrade).unwrap_or_default(),
    }
}

impl Guard {
    /// Runs the cleanup now, unless it has run.
    pub fn release(&self) {
        self.cleanup.run();
    }

    /// The task whose end releases it.
    pub(crate) fn task(&self) -> Option<Rc<Task>> {
        self.task.upgrade()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        match self.task.upgrade() {
            // The task's list has it, in its place among the other cleanups.
            Some(task) if task.is_done() => {}
            Some(task) => task.guard_cleanup(|| self.release()),
            None => self.release(),
        }
    }
}
