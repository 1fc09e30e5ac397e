//! From a future to its first step.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::{Flag, Identity, Task, end, skip};
use crate::context::{self, CONTEXT};
use crate::fast_path::BoxedFuture;
use crate::inspect::Labelled;
use crate::owner::Owner;
use crate::scheduler::{self, BeforeTick, Core};
use crate::state::{State, StopReason};

/// This many starts may be nested in one another.
const MAX_START_DEPTH: u32 = 256;

/// Tells each successor that one of the coroutines that it replaces has been cleaned up.
pub(super) fn release(mut successors: Vec<Rc<Task>>) {
    let mut next = 0;
    while let Some(task) = successors.get(next).cloned() {
        next += 1;
        task.extra_mut().predecessors -= 1;
        if task.extra_mut().predecessors > 0 {
            continue;
        }
        task.set(Flag::REPLACING, false);
        if task.has(Flag::FINISHED) {
            // The task was replaced while it waited, and its own successors waited on in its place.
            successors.append(&mut task.extra_mut().successors);
        } else {
            task.first_step();
        }
    }
}

impl Task {
    #[inline(always)]
    pub fn create(core: &Rc<Core>, future: BoxedFuture, identity: Identity) -> Rc<Self> {
        core.arena.insert(core, future, |slot| {
            Self::new(core, slot, context::next_id(), identity)
        })
    }

    /// Makes a task that is only memory for a later one.
    pub fn vacant(core: &Rc<Core>) -> Self {
        let task = Self::new(core, 0, 0, Identity::Future(None));
        task.set(Flag::FINISHED, true);
        task
    }

    #[inline(always)]
    fn new(core: &Rc<Core>, slot: u32, order: u64, identity: Identity) -> Self {
        Self {
            core: core.clone(),
            order: Cell::new(order),
            owner: Cell::new(None),
            origin: Cell::new(0),
            timer: Cell::default(),
            identity,
            extra: OnceCell::new(),
            slot,
            flags: Cell::new(Flag::FROZEN),
            priority: Cell::new(0),
            index_or_steps: Cell::new(0),
            waiting_since: Cell::new(0.0),
            state: Cell::new(State::Ready),
            reason: Cell::new(None),
            callback: Cell::new(core.callback.get()),
            labelled: Cell::new(Labelled::Not),
        }
    }

    /// Gives a new task its owner, and its place in the index.
    #[inline(always)]
    pub fn join(self: &Rc<Self>, owner: Option<Owner>) {
        if let Some(owner) = &owner {
            owner.add(self);
        }
        self.owner.set(owner);
        if !self.is_plain() {
            self.set_listed(true);
        }
    }

    /// Starts a ready task.
    #[inline(always)]
    pub fn launch(self: &Rc<Self>) {
        if self.come_alive() {
            self.first_step();
        }
    }

    /// Gives `false` if the task has been stopped instead.
    #[inline(always)]
    pub(super) fn come_alive(self: &Rc<Self>) -> bool {
        let parent = self.parent();
        let lost = if self.core.closed.get() {
            Some(StopReason::RunnerFreed)
        } else if self.with_owner(Owner::has_been_freed) == Some(true) {
            Some(StopReason::OwnerFreed)
        } else {
            parent
                .as_ref()
                .filter(|parent| parent.is_done())
                .map(|_| StopReason::ParentEnded)
        };
        if let Some(reason) = lost {
            self.stop_because(reason);
            return false;
        }
        self.state.set(State::Running);
        self.count_as_live();
        self.inherit();
        if let Some(parent) = parent {
            skip::inherit(self, &parent);
        }
        if self.has_extra() {
            self.call_change_hooks();
        }
        true
    }

    #[inline(always)]
    pub(super) fn count_as_live(&self) {
        if !self.has(Flag::HIDDEN | Flag::COUNTED) {
            self.set(Flag::COUNTED, true);
            self.core.live.update(|live| live + 1);
        }
    }

    /// Starts a ready task, as soon as `predecessors` have been stopped and cleaned up.
    pub fn launch_after(self: &Rc<Self>, mut predecessors: Vec<Rc<Task>>) {
        if !self.come_alive() {
            return;
        }
        predecessors.retain(|old| !old.has(Flag::FINISHED) || old.has(Flag::REPLACING));
        if predecessors.is_empty() {
            return self.first_step();
        }
        // The newcomer is in place before any cleanup runs, so a `replace` from a cleanup finds it.
        self.set(Flag::REPLACING, true);
        // This call counts as one more predecessor, so that the task's first step comes after
        // `stop_all` has returned, and is not nested in this start twice.
        self.extra_mut().predecessors = predecessors.len() as u32 + 1;
        for old in &predecessors {
            old.extra_mut().successors.push(self.clone());
        }
        // The predecessors' cleanups may start further coroutines, which count as nested in this
        // start.
        self.nested(|| end::stop_all(predecessors, StopReason::Replaced));
        release(vec![self.clone()]);
    }

    #[inline(always)]
    fn first_step(self: &Rc<Self>) {
        if self.is_done() {
            return;
        }
        if !self.has(Flag::AT_ONCE) || self.has(Flag::OWN_PAUSE) {
            return self.wake();
        }
        self.first_step_now();
    }

    fn first_step_now(self: &Rc<Self>) {
        if CONTEXT.with(|context| context.start_depth.get()) >= MAX_START_DEPTH {
            let runner = self.core.host.names().scheduler;
            return self.fail(format!(
                "{runner}.start: more than {MAX_START_DEPTH} starts are nested in one another. \
                 Does a coroutine start itself before its first wait?"
            ));
        }
        self.nested(|| scheduler::step(self));
    }

    fn nested(&self, code: impl FnOnce()) {
        CONTEXT.with(|context| {
            context.start_depth.update(|depth| depth + 1);
            code();
            context.start_depth.update(|depth| depth - 1);
        });
    }

    /// Game time begins with the first step, or with the end of its frame.
    #[inline(always)]
    pub fn start_clock(self: &Rc<Self>) {
        self.set(Flag::STEPPED, true);
        self.set(Flag::FROZEN, self.has(Flag::PAUSED | Flag::HELD));
        self.set_now(0);
        if let Some(stamp) = self.core.stamp_before_tick(self.callback.get()) {
            self.lane().push_before_tick(
                &self.core.arena,
                stamp,
                BeforeTick::Clock(Rc::downgrade(self)),
            );
        }
    }
}
