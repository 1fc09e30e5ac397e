//! Polling a coroutine, and acting on what came of it.

use std::any::Any;
use std::rc::Rc;
use std::task::{self, Poll, Waker};
use std::time::Instant;

use super::arena::{self, Chunk, Entry};
use super::lane::BeforeTick;
use crate::context::{self, CONTEXT, Context, Running};
use crate::coroutine::{Coroutine, Flag, Task, skip};
use crate::failure;
use crate::state::{Callback, State};

/// This many emissions may resume coroutines within one another.
const MAX_SIGNAL_DEPTH: u32 = 64;

pub(crate) enum Polled {
    Pending,
    Returned(Option<Box<dyn Any>>),
    Panicked(String),
}

/// Steps a task that [`Task::may_step`].
pub(crate) fn step(task: &Rc<Task>) {
    if CONTEXT.with(|context| poll_alone(context, task)) {
        task.request_next_frame();
    }
}

/// Tells whether the task wants the next frame.
fn poll_alone(context: &Context, task: &Rc<Task>) -> bool {
    let entered = context.enter(Running::Task(task.clone()));
    let polled = poll(context, &task.core.arena.chunk(task.slot), task);
    drop(entered);
    polled.is_some_and(|(outcome, again)| conclude(task, outcome, again))
}

/// Polls a task that is the context's innermost, and also tells whether it asked for the next
/// frame. Gives `None` if the task is on the call stack already, and so has to be stepped later.
#[inline(always)]
pub(super) fn poll(context: &Context, chunk: &Chunk, task: &Rc<Task>) -> Option<(Polled, bool)> {
    let (core, index) = (&task.core, arena::offset(task.slot));
    let (body, waker) = (&chunk.bodies[index], &chunk.wakers[index]);
    let Ok(mut future) = body.future.try_borrow_mut() else {
        task.set(Flag::KEPT, true);
        body.mark_special();
        return None;
    };
    task.check_flags();
    let only_checks_race = task.flags.get().contains(Flag::STEPPED | Flag::FROZEN);
    task.set(Flag::DEFERRED, only_checks_race);
    task.set(Flag::HAD_NEWS, task.has(Flag::NEWS));
    if task.has(Flag::STEP_WAKERS) {
        task.wake_step_wakers();
    }
    if task.has(Flag::SKIPPING) {
        task.catch_up_with_skip();
    }
    if !task.has(Flag::STEPPED) {
        task.start_clock();
    }
    task.set(Flag::NEWS, false);
    task.forget_waits();
    body.renew(
        task.has(Flag::FROZEN | Flag::SCALED | Flag::UNSCALED | Flag::SKIPPING | Flag::IN_RACE),
    );
    body.steps.update(|steps| steps.wrapping_add(1));
    core.steps.update(|steps| steps + 1);

    let lane = task.lane();
    context.step.again.set(false);
    if !core.tracing.get() && lane.up_to_date.get() && !task.has(Flag::SKIPPING | Flag::DEFERRED) {
        context.step.shortcut.set(context::address(waker));
        context.step.serial.set(lane.serial.get());
        context.step.delta.set(task.delta());
    }
    let began = core.profiling.get().then(Instant::now);
    let mut result = None;
    let mut cx = task::Context::from_waker(waker);
    let outcome = match failure::catch_panic(|| future.as_mut().advance(&mut cx, &mut result)) {
        Ok(false) => Polled::Pending,
        Ok(true) => Polled::Returned(result),
        Err(message) => Polled::Panicked(message),
    };
    if let Some(began) = began {
        task.extra_mut().cpu += began.elapsed();
    }
    task.check_flags();
    Some((outcome, context.step.again.get()))
}

/// Tells whether the task lives on and wants the next frame.
#[inline(always)]
pub(super) fn conclude(task: &Rc<Task>, outcome: Polled, again: bool) -> bool {
    match outcome {
        _ if task.has(Flag::ENDING | Flag::SKIPPING | Flag::KEPT | Flag::BLOCKS_ITEMS) => {
            return conclude_eventful(task, outcome, again);
        }
        Polled::Pending => {
            task.settle_wait(again);
            return again;
        }
        Polled::Returned(None) => task.end(State::Completed),
        outcome => end_with(task, outcome),
    }
    false
}

fn end_with(task: &Rc<Task>, outcome: Polled) {
    match outcome {
        Polled::Panicked(message) => {
            task.extra_mut().error.get_or_insert(message);
            task.end(State::Failed);
        }
        Polled::Returned(result) if !task.has(Flag::ENDING) => {
            if result.is_some() {
                task.extra_mut().result = result;
            }
            task.end(State::Completed);
        }
        discarded => {
            let failed = task.extra().is_some_and(|extra| extra.error.is_some());
            task.end(if failed {
                State::Failed
            } else {
                State::Stopped
            });
            task.guard_cleanup(|| drop(discarded));
        }
    }
}

#[cold]
fn conclude_eventful(task: &Rc<Task>, outcome: Polled, again: bool) -> bool {
    let skipping = skip::skip_of(task);
    let generation = task.entry().tag;
    if task.has(Flag::ENDING) || !matches!(outcome, Polled::Pending) {
        end_with(task, outcome);
    } else {
        task.settle_wait(again);
        if task.has(Flag::KEPT) && !task.has(Flag::FROZEN) {
            task.set(Flag::WOKEN, false);
            task.wake();
        }
    }
    if task.has(Flag::BLOCKS_ITEMS) {
        task.release_items();
    }
    if let Some(skip) = &skipping {
        skip.go_on(&task.core);
    }
    // If the skip stepped the task again, the later step has asked for what it needs.
    again && !task.is_done() && (skipping.is_none() || task.entry().tag == generation)
}

impl Task {
    #[inline]
    pub fn entry(&self) -> Entry {
        self.core.arena.entry(self.slot)
    }

    /// Makes the task's next step consult the task, and returns a place in a queue for it.
    #[inline]
    pub fn touch(&self) -> Entry {
        debug_assert!(
            !self.has(Flag::FINISHED),
            "task {} has left its slot",
            self.id()
        );
        self.core.arena.with_body(self.slot, |body| {
            body.mark_special();
            Entry {
                slot: self.slot,
                tag: body.generation(),
            }
        })
    }

    /// Tells whether the task's place in a queue may step it now. If it has to wait, the step stays
    /// owed.
    #[inline]
    pub fn may_step(self: &Rc<Self>) -> bool {
        self.may_step_for(self.has(Flag::NEWS))
    }

    /// Without `news`, the task is due only because a frame has come.
    #[inline]
    fn may_step_for(self: &Rc<Self>, news: bool) -> bool {
        if self.state.get() != State::Running || self.has(Flag::REPLACING) {
            return false;
        }
        let frozen = self.must_not_step() && !(news && self.must_check_race());
        let waits = frozen || (self.has(Flag::IN_RACE) && self.waits_for_racer());
        if waits {
            self.set(if news { Flag::KEPT } else { Flag::DEFERRED }, true);
            self.set(Flag::WOKEN, false);
        }
        !waits
    }

    /// No hold delays a first step.
    #[inline]
    pub fn must_not_step(&self) -> bool {
        self.has(if self.has(Flag::STEPPED) {
            Flag::FROZEN
        } else {
            Flag::PAUSED
        })
    }

    /// Queues a step in this frame.
    #[inline(always)]
    pub fn wake(self: &Rc<Self>) {
        if self.has(Flag::WOKEN) || !self.may_step_for(true) {
            return;
        }
        self.set(Flag::WOKEN, true);
        let (core, lane) = (&self.core, self.lane());
        let was_empty = lane.woken.is_empty();
        lane.woken.push(self, self.touch());
        if let Some(skip) = skip::clock_of(self) {
            skip.enqueue(self);
        }
        if was_empty && !lane.ticking.get() && self.callback.get() != Callback::Manual {
            core.host.request_flush();
        }
    }

    /// Steps the task on the spot if that is possible, and queues the step if not.
    pub fn resume_now(self: &Rc<Self>) {
        self.core.follow_pause();
        if !self.may_step_for(true) {
            return;
        }
        CONTEXT.with(|context| {
            let depth = context.signal_depth.get();
            if depth >= MAX_SIGNAL_DEPTH || self.is_on_stack() {
                return self.wake();
            }
            context.signal_depth.set(depth + 1);
            let again = poll_alone(context, self);
            context.signal_depth.set(depth);
            if again {
                self.request_next_frame();
            }
        });
    }

    #[inline]
    pub fn request_next_frame(&self) {
        self.queue_next_frame(self.entry());
    }

    #[inline(always)]
    pub(super) fn queue_next_frame(&self, entry: Entry) {
        let (core, lane) = (&self.core, self.lane());
        match core.stamp_before_tick(self.callback.get()) {
            Some(stamp) => lane.push_before_tick(&core.arena, stamp, BeforeTick::NextFrame(entry)),
            None => lane.incoming.push(self, entry),
        }
    }

    /// Combinators with wakers of their own poll only what was woken. A wait inside such a
    /// combinator may have to look at each step, as a frame wait does. This wakes the wait before
    /// the next step.
    pub fn wake_at_next_step(&self, waker: &Waker) {
        if let Some(waker) = self.foreign_waker(waker).cloned() {
            self.extra_mut().step_wakers.push(waker);
            self.set(Flag::STEP_WAKERS, true);
        }
    }

    #[cold]
    fn wake_step_wakers(&self) {
        self.set(Flag::STEP_WAKERS, false);
        self.set(Flag::WOKEN, true);
        let mut wakers = std::mem::take(&mut self.extra_mut().step_wakers);
        self.guard_cleanup(|| wakers.drain(..).for_each(Waker::wake));
        self.extra_mut().step_wakers = wakers;
    }

    /// Gives the waker, if it is some combinator's rather than the task's own.
    #[inline]
    pub fn foreign_waker<'a>(&self, waker: &'a Waker) -> Option<&'a Waker> {
        (!self.core.arena.is_own_waker(self.slot, waker)).then_some(waker)
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Steps the coroutine on the spot, as a signal does, or queues the step if that cannot be.
    #[inline]
    pub fn resume_now(&self) {
        self.0.resume_now();
    }

    /// Queues a step in this frame.
    pub fn wake(&self) {
        self.0.wake();
    }

    /// Gives a clone of `waker`, unless it is the coroutine's own.
    pub fn foreign_waker(&self, waker: &Waker) -> Option<Waker> {
        self.0.foreign_waker(waker).cloned()
    }

    /// Polls something on the coroutine's behalf, from within its step.
    pub fn poll_inside<T>(&self, poll: impl FnOnce(&mut task::Context<'_>) -> Poll<T>) -> Poll<T> {
        let chunk = self.0.core.arena.chunk(self.0.slot);
        poll(&mut task::Context::from_waker(
            &chunk.wakers[arena::offset(self.0.slot)],
        ))
    }
}
