//! Ending coroutines, in two phases.
//!
//! *Marking* gives a whole tree its final states and runs no user code, so no cleanup can resume a
//! coroutine that is about to stop. *Finalizing* then cleans up, children before their parents. A
//! coroutine on the call stack is only told to end, and its ancestors' cleanup waits for it.
//! Nothing here recurses, since trees may be of any depth.

use std::any::Any;
use std::rc::Rc;
use std::task::Waker;

use super::{Coroutine, Flag, Task};
use crate::context::{CONTEXT, Running};
use crate::fast_path::BoxedFuture;
use crate::report;
use crate::state::{State, StopReason};
use crate::{failure, inspect, timer};

pub(crate) fn stop_all(tasks: Vec<Rc<Task>>, reason: StopReason) {
    finalize_all(mark_all(tasks, reason));
}

/// Returns the marked tasks in the order for [`finalize_all`].
pub(crate) fn mark_all(mut tasks: Vec<Rc<Task>>, reason: StopReason) -> Vec<Rc<Task>> {
    // One pass does all the work, since each pass over a crowd reads every task from memory again.
    let (mut last, mut in_order, mut parents) = (0, true, Vec::new());
    tasks.retain(|task| {
        let ended = task.mark_stopped(reason);
        in_order &= std::mem::replace(&mut last, task.order.get()) <= task.order.get();
        if ended && task.has_children() {
            parents.push(task.clone());
        }
        ended
    });
    if !in_order {
        tasks.sort_unstable_by_key(|task| task.order.get());
        parents.sort_unstable_by_key(|task| task.order.get());
    }
    let roots = tasks.len();
    for parent in parents {
        parent.mark_descendants(&mut tasks);
    }
    tasks[roots..].reverse();
    tasks
}

pub(crate) fn finalize_all(marked: Vec<Rc<Task>>) {
    marked.into_iter().for_each(finalize_upwards);
}

/// This many cleanups and listeners may end further coroutines within one another.
const MAX_END_DEPTH: u32 = 64;

/// A task that ended too deep in the call stack to be finalized there.
pub(crate) struct Postponed {
    task: Rc<Task>,
    /// The cleanup goes on from this depth, so that an endless chain of starts still meets its
    /// limit.
    start_depth: u32,
}

/// Finalizes a task if it is ready for that, then each ancestor that only waited for it.
fn finalize_upwards(task: Rc<Task>) {
    CONTEXT.with(|context| {
        let (depth, start_depth) = (context.end_depth.get(), context.start_depth.get());
        if depth >= MAX_END_DEPTH {
            let postponed = Postponed { task, start_depth };
            return context.postponed.borrow_mut().push_back(postponed);
        }
        context.end_depth.set(depth + 1);
        finalize_ready(task);
        let next = || context.postponed.borrow_mut().pop_front();
        while depth == 0
            && let Some(postponed) = next()
        {
            context.start_depth.set(postponed.start_depth);
            finalize_ready(postponed.task);
        }
        context.start_depth.set(start_depth);
        context.end_depth.set(depth);
    });
}

fn finalize_ready(task: Rc<Task>) {
    let mut next = Some(task);
    while let Some(task) =
        next.filter(|task| task.is_done() && !task.has(Flag::FINALIZING) && !task.has_children())
    {
        next = task.finalize();
    }
}

impl Task {
    pub fn stop_because(self: &Rc<Self>, reason: StopReason) {
        if self.mark_stopped(reason) {
            self.finalize_tree();
        }
    }

    /// Fails the task now, or at the end of its step if it is on the call stack.
    pub fn fail(self: &Rc<Self>, message: String) {
        if self.is_done() {
            return;
        }
        self.extra_mut().error.get_or_insert(message);
        if self.is_on_stack() {
            self.set(Flag::ENDING, true);
            self.touch();
        } else {
            self.end(State::Failed);
        }
    }

    /// Ends a task that is not on the call stack.
    pub fn end(self: &Rc<Self>, state: State) {
        self.mark_ended(state);
        if state == State::Completed && self.is_plain() {
            // The task has no children, cleanups or joiners, and has dropped its locals by
            // returning.
            self.set(Flag::FINALIZING, true);
            let kept_alive = self.leave(self.drop_future());
            if !self.is_plain() {
                self.announce(false);
            }
            return self.release(kept_alive);
        }
        self.finalize_tree();
    }

    /// Returns the emptied box of the task's future.
    #[inline(always)]
    fn drop_future(&self) -> BoxedFuture {
        let arena = &self.core.arena;
        let mut boxed = arena.with_body(self.slot, |body| body.take_future());
        self.guard_cleanup(|| boxed.as_mut().clear());
        boxed
    }

    /// Takes the task out of the arena and of its owner, and returns what kept the owner alive for
    /// it.
    #[inline(always)]
    fn leave(&self, emptied: BoxedFuture) -> Option<Box<dyn Any>> {
        if !self.is_plain() {
            self.set_listed(false);
        }
        let kept_alive = self.with_owner(|owner| owner.remove(self)).flatten();
        self.index_or_steps
            .set(self.core.arena.remove(self, emptied));
        self.set(Flag::FINISHED, true);
        kept_alive
    }

    #[inline]
    fn release(&self, kept_alive: Option<Box<dyn Any>>) {
        if kept_alive.is_some() {
            self.guard_cleanup(|| drop(kept_alive));
        }
    }

    fn finalize_tree(self: &Rc<Self>) {
        if self.has_children() {
            let mut descendants = Vec::new();
            self.mark_descendants(&mut descendants);
            descendants.reverse();
            finalize_all(descendants);
        }
        finalize_upwards(self.clone());
    }

    /// Tells whether the task has ended by this call. The first reason given is the one that stays.
    fn mark_stopped(&self, reason: StopReason) -> bool {
        if self.is_done() || self.has(Flag::ENDING) {
            return false;
        }
        self.reason.set(Some(reason));
        if self.is_on_stack() {
            self.set(Flag::ENDING, true);
            self.touch();
            return false;
        }
        self.mark_ended(State::Stopped);
        true
    }

    #[inline(always)]
    fn mark_ended(&self, state: State) {
        if self.has(Flag::SKIPPING) {
            self.catch_up_with_skip();
        }
        let now = self.now();
        timer::park_all(self);
        self.set(Flag::FROZEN, true);
        self.origin.set(now);
        self.state.set(state);
        if state != State::Stopped {
            self.reason.set(None);
        }
        if self.has(Flag::COUNTED) {
            self.set(Flag::COUNTED, false);
            self.core.live.update(|live| live - 1);
        }
        self.touch();
        if self.has(Flag::RACED) {
            // This comes before any cleanup, which might resume a loser.
            self.hold_rivals();
        }
    }

    /// Appends the descendants that the task ends, level by level and in start order.
    fn mark_descendants(&self, marked: &mut Vec<Rc<Task>>) {
        let mut next = marked.len();
        self.mark_children(marked);
        while let Some(task) = marked.get(next).cloned() {
            task.mark_children(marked);
            next += 1;
        }
    }

    fn mark_children(&self, marked: &mut Vec<Rc<Task>>) {
        let Some(extra) = self.extra() else { return };
        let first = marked.len();
        let ended = |child: &&Rc<Task>| child.mark_stopped(StopReason::ParentEnded);
        marked.extend(extra.children.iter().filter(ended).cloned());
        marked[first..].sort_unstable_by_key(|task| task.order.get());
    }

    /// Runs user code that has no coroutine left to fail, and logs its panic.
    #[inline]
    pub fn guard_cleanup(&self, code: impl FnOnce()) {
        if let Err(message) = failure::catch_panic(code) {
            self.report_cleanup(&message);
        }
    }

    #[cold]
    fn report_cleanup(&self, message: &str) {
        let name = self.name();
        report::error(&format!(
            "A cleanup of coroutine \"{name}\" failed: {message}"
        ));
    }

    /// Cleans the task up, and returns its parent.
    fn finalize(self: &Rc<Self>) -> Option<Rc<Task>> {
        self.set(Flag::FINALIZING, true);
        self.check_flags();
        let failed = self.state.get() == State::Failed;
        if failed && !self.extra_mut().is_reported {
            let error = self.extra_mut().error.clone().unwrap_or_default();
            let message = format!("Coroutine \"{}\" failed: {error}", self.name());
            let stack = Coroutine(self.clone()).stack();
            report::error(&inspect::with_stack(message, &stack));
        }
        let kept_alive = self.leave(self.clean_up());
        let parent = self.leave_parent();
        if !self.is_plain() {
            self.announce(failed);
        }
        self.release(kept_alive);
        parent
    }

    /// Returns the emptied box of the task's future.
    fn clean_up(self: &Rc<Self>) -> BoxedFuture {
        CONTEXT.with(|context| {
            let _entered = context.enter(Running::Task(self.clone()));
            let emptied = self.drop_future();
            while let Some(cleanup) = self.with_extra(|extra| extra.cleanups.pop()).flatten() {
                self.guard_cleanup(|| cleanup.run());
            }
            emptied
        })
    }

    /// Wakes those who wait for the task's end, and returns the coroutines that replace it.
    fn wake_waiters(&self) -> Vec<Rc<Task>> {
        let mut extra = self.extra_mut();
        let joiners = std::mem::take(&mut extra.joiners);
        let successors = if self.has(Flag::REPLACING) {
            Vec::new()
        } else {
            std::mem::take(&mut extra.successors)
        };
        let has_timers = !extra.timers.is_empty();
        let _unused = (extra.skip.take(), std::mem::take(&mut extra.step_wakers));
        drop(extra);
        self.guard_cleanup(|| joiners.into_iter().for_each(|(_, it)| it.waker.wake()));
        if has_timers {
            self.guard_cleanup(|| timer::take_wakers(self).into_iter().for_each(Waker::wake));
        }
        successors
    }

    fn announce(self: &Rc<Self>, failed: bool) {
        self.call_change_hooks();
        // A task that is ended from outside leaves its racers in the queue, as a freed emitter
        // does.
        let by_its_step = self.state.get() == State::Completed || self.has(Flag::ENDING);
        let racers = (by_its_step && self.has(Flag::RACED)).then(|| self.racers());
        let successors = self.has_extra().then(|| self.wake_waiters());
        let coroutine = Coroutine(self.clone());
        if failed {
            self.guard_cleanup(|| self.core.host.failed(&coroutine));
        }
        if let Some(record) = self.record() {
            self.guard_cleanup(|| record.ended(&coroutine));
        }
        if let Some(successors) = successors.filter(|it| !it.is_empty()) {
            super::start::release(successors);
        }
        if self.has_extra() {
            self.leave_queue();
        }
        racers.iter().flatten().for_each(Task::resume_now);
    }

    /// Moves the task under another parent, or under none. A parent that has ended stops it.
    pub fn set_parent(self: &Rc<Self>, parent: Option<&Rc<Task>>) {
        let mut ancestors = std::iter::successors(parent.cloned(), |task| task.parent());
        let has_children = self.has_children();
        let circular = match parent {
            Some(_) if has_children => ancestors.any(|task| Rc::ptr_eq(&task, self)),
            Some(parent) => Rc::ptr_eq(parent, self),
            None => false,
        };
        if self.is_done() || circular {
            return;
        }
        if parent.is_some_and(|parent| parent.is_done()) {
            return self.stop_because(StopReason::ParentEnded);
        }
        let old = self.leave_parent();
        self.set(Flag::ITEM, false);
        self.with_extra(|extra| extra.parent_id = 0);
        if let Some(parent) = parent {
            let mut extra = self.extra_mut();
            extra.parent_id = if parent.has(Flag::HIDDEN) {
                0
            } else {
                parent.id()
            };
            extra.parent = Some(parent.clone());
            let siblings = &mut parent.extra_mut().children;
            extra.parent_index = siblings.len() as u32;
            siblings.push(self.clone());
        }
        if self.state.get() != State::Ready {
            super::refresh(vec![self.clone()]);
            if let Some(parent) = parent {
                Coroutine(self.clone()).set_drives_sources(parent.has(Flag::DRIVES_SOURCES));
            }
            super::skip::adopt(self, parent);
        }
        if let Some(old) = old {
            finalize_upwards(old);
        }
    }

    fn leave_parent(&self) -> Option<Rc<Task>> {
        let (parent, index) = self.with_extra(|extra| (extra.parent.take(), extra.parent_index))?;
        let parent = parent?;
        let mut extra = parent.extra_mut();
        extra.children.swap_remove(index as usize);
        if let Some(moved) = extra.children.get(index as usize) {
            moved.extra_mut().parent_index = index;
        }
        drop(extra);
        Some(parent)
    }
}

/// The scheduler may be the last to let go, in the middle of a frame that no panic must end.
impl Drop for Task {
    fn drop(&mut self) {
        let kept = self.with_extra(|extra| (extra.result.take(), extra.factory.take()));
        if let Some((result, factory)) = kept {
            self.guard_cleanup(|| drop(result));
            self.guard_cleanup(|| drop(factory));
        }
    }
}

#[doc(hidden)]
impl Coroutine {
    pub fn set_parent(&self, parent: Option<&Self>) {
        self.0.set_parent(parent.map(|parent| &parent.0));
    }

    pub fn stop_because(&self, reason: StopReason) {
        self.0.stop_because(reason);
    }

    /// Gives the reason of the stop that has ended the coroutine. If a parent's end did that, it is
    /// the reason of the topmost ancestor that was stopped. This works until the cleanup is over.
    pub fn first_stop_reason(&self) -> Option<StopReason> {
        let line = std::iter::successors(Some(self.clone()), Self::parent);
        let mut reasons = line.map_while(|it| it.stop_reason());
        reasons
            .find(|&it| it != StopReason::ParentEnded)
            .or(self.stop_reason())
    }

    /// With `logged`, the message is not logged again.
    pub fn fail(&self, message: String, logged: bool) {
        if logged && !self.is_done() {
            self.0.extra_mut().is_reported = true;
        }
        self.0.fail(message);
    }
}
