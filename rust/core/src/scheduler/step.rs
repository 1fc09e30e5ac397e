//! Polling a coroutine, and acting on what came of it.

use std::any::Any;
use std::rc::Rc;
use std::task::{self, Waker};
use std::time::Instant;

use super::arena::{self, Chunk, Entry};
use super::lane::Early;
use crate::context::{self, CONTEXT, Context, Running};
use crate::coroutine::{Flag, Task, skip};
use crate::failure;
use crate::state::{Callback, State};

/// Emissions that may resume coroutines within one another.
const MAX_SIGNAL_DEPTH: u32 = 64;

pub(super) enum Outcome {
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

/// True if the task wants the next frame.
fn poll_alone(context: &Context, task: &Rc<Task>) -> bool {
    let entered = context.enter(Running::Task(task.clone()));
    let polled = poll(context, &task.core.arena.chunk(task.slot), task);
    drop(entered);
    polled.is_some_and(|(outcome, again)| conclude(task, outcome, again))
}

/// Polls a task that is the context's innermost. Also tells whether it asked for the next frame.
/// `None` if it is on the call stack already, and has to be stepped when it has left that.
#[inline(always)]
pub(super) fn poll(context: &Context, chunk: &Chunk, task: &Rc<Task>) -> Option<(Outcome, bool)> {
    let (core, index) = (&task.core, arena::offset(task.slot));
    let (body, waker) = (&chunk.bodies[index], &chunk.wakers[index]);
    let Ok(mut future) = body.future.try_borrow_mut() else {
        task.set(Flag::KEPT, true);
        body.mark_special();
        return None;
    };
    task.check_flags();
    let only_judges = task.flags.get().contains(Flag::STEPPED | Flag::FROZEN);
    task.set(Flag::DEFERRED, only_judges);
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
    let outcome = match failure::guard(|| future.as_mut().advance(&mut cx, &mut result)) {
        Ok(false) => Outcome::Pending,
        Ok(true) => Outcome::Returned(result),
        Err(message) => Outcome::Panicked(message),
    };
    if let Some(began) = began {
        task.extra_mut().cpu += began.elapsed();
    }
    task.check_flags();
    Some((outcome, context.step.again.get()))
}

/// True if the task lives on and wants the next frame.
#[inline(always)]
pub(super) fn conclude(task: &Rc<Task>, outcome: Outcome, again: bool) -> bool {
    match outcome {
        _ if task.has(Flag::ENDING | Flag::SKIPPING | Flag::KEPT | Flag::BLOCKS_ITEMS) => {
            return conclude_eventful(task, outcome, again);
        }
        Outcome::Pending => {
            task.settle_wait(again);
            return again;
        }
        Outcome::Returned(None) => task.end(State::Completed),
        outcome => end_with(task, outcome),
    }
    false
}

fn end_with(task: &Rc<Task>, outcome: Outcome) {
    match outcome {
        Outcome::Panicked(message) => {
            task.extra_mut().error.get_or_insert(message);
            task.end(State::Failed);
        }
        Outcome::Returned(result) if !task.has(Flag::ENDING) => {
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
fn conclude_eventful(task: &Rc<Task>, outcome: Outcome, again: bool) -> bool {
    let skipping = skip::run_of(task);
    let generation = task.entry().tag;
    if task.has(Flag::ENDING) || !matches!(outcome, Outcome::Pending) {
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
    skipping.iter().for_each(skip::SkipRun::play);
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

    /// Whether its place in a queue may step it now. If it has to wait, the step stays owed.
    #[inline]
    pub fn may_step(self: &Rc<Self>) -> bool {
        self.may_step_for(self.has(Flag::NEWS))
    }

    /// Without `news`, it is due only because a frame has come.
    #[inline]
    fn may_step_for(self: &Rc<Self>, news: bool) -> bool {
        if self.state.get() != State::Running || self.has(Flag::GATED) {
            return false;
        }
        let frozen = self.is_stalled() && !(news && self.has_to_judge());
        let waits = frozen || (self.has(Flag::IN_RACE) && self.stands_back());
        if waits {
            if frozen && !self.has(Flag::KEPT | Flag::DEFERRED) {
                self.note_stall(0.0);
            }
            self.set(if news { Flag::KEPT } else { Flag::DEFERRED }, true);
            self.set(Flag::WOKEN, false);
        }
        !waits
    }

    /// Paused or held. No hold delays a first step.
    #[inline]
    pub fn is_stalled(&self) -> bool {
        self.has(match self.has(Flag::STEPPED) {
            true => Flag::FROZEN,
            false => Flag::SUSPENDED,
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
        if self.has(Flag::SKIPPING) {
            skip::run_of(self).iter().for_each(|run| run.enqueue(self));
        }
        if was_empty && !lane.ticking.get() && self.callback.get() != Callback::Manual {
            core.host.request_flush();
        }
    }

    /// Steps it on the spot if that is possible, and queues the step if not.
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
        match core.early_stamp(self.callback.get()) {
            Some(stamp) => lane.push_early(&core.arena, stamp, Early::NextFrame(entry)),
            None => lane.incoming.push(self, entry),
        }
    }

    /// Combinators with wakers of their own poll only what was woken. So a wait inside one that has
    /// to look at each step, as for its frame, is woken before the next.
    pub fn wake_at_next_step(&self, waker: &Waker) {
        if let Some(waker) = self.foreign(waker).cloned() {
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

    /// The waker, if it is some combinator's rather than the task's own.
    #[inline]
    pub fn foreign<'a>(&self, waker: &'a Waker) -> Option<&'a Waker> {
        (!self.core.arena.is_own_waker(self.slot, waker)).then_some(waker)
    }

    /// Lends out the task's own waker.
    pub fn with_waker<R>(&self, using: impl FnOnce(&Waker) -> R) -> R {
        using(&self.core.arena.chunk(self.slot).wakers[arena::offset(self.slot)])
    }
}
