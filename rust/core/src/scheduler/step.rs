//! Polling a coroutine, and acting on what came of it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::task::{self, Waker};
use std::time::Instant;

use super::Core;
use super::arena::{self, CHUNK, Chunk, Entry};
use super::lane::Early;
use crate::context::{self, CONTEXT, Context, NO_SLOT, Running};
use crate::coroutine::{Flag, Task, Waiting, skip};
use crate::state::{Callback, State};
use crate::{clock, failure};

/// Emissions that may resume coroutines within one another.
const MAX_SIGNAL_DEPTH: u32 = 64;

enum Outcome {
    Pending,
    Returned(Option<Box<dyn Any>>),
    Panicked(String),
}

/// Steps a task that [`Task::may_step`].
pub(crate) fn step(task: &Rc<Task>) {
    if CONTEXT.with(|context| poll(context, task)) {
        task.request_next_frame();
    }
}

/// True if the task wants the next frame.
fn poll(context: &Context, task: &Rc<Task>) -> bool {
    let core = &task.core;
    let chunk = core.arena.chunk(task.slot);
    let (body, waker) = (
        &chunk.bodies[arena::offset(task.slot)],
        &chunk.wakers[arena::offset(task.slot)],
    );
    let Ok(mut future) = body.future.try_borrow_mut() else {
        task.set(Flag::KEPT, true);
        body.mark_special();
        return false;
    };
    if task.has(Flag::FRAME_WAKERS) {
        task.wake_frame_wakers();
    }
    if !task.has(Flag::STEPPED) {
        task.start_clock();
    }
    task.set(Flag::WOKEN | Flag::KEPT, false);
    task.waiting.set(Waiting::Future);
    body.renew(task.has(Flag::FROZEN | Flag::SCALED | Flag::UNSCALED | Flag::SKIPPING));
    body.steps.update(|steps| steps.wrapping_add(1));
    core.steps.update(|steps| steps + 1);

    let entered = context.enter(Running::Task(task.clone()));
    let lane = task.lane();
    if lane.up_to_date.get() && !task.has(Flag::SKIPPING) {
        context.step.shortcut.set(context::address(waker));
        context.step.serial.set(lane.serial.get());
        context.step.delta.set(task.delta());
    }
    let began = core.profiling.get().then(Instant::now);
    let routine = future.as_mut().expect("a task that may step has a future");
    let mut result = None;
    let mut cx = task::Context::from_waker(waker);
    let outcome = match failure::guard(|| routine.as_mut().advance(&mut cx, &mut result)) {
        Ok(false) => Outcome::Pending,
        Ok(true) => Outcome::Returned(result),
        Err(message) => Outcome::Panicked(message),
    };
    if let Some(began) = began {
        task.extra_mut().cpu += began.elapsed();
    }
    let again = context.step.again.get();
    drop((entered, future));
    conclude(task, outcome, again)
}

/// True if the task lives on and wants the next frame.
fn conclude(task: &Rc<Task>, outcome: Outcome, again: bool) -> bool {
    let skipping = task
        .has(Flag::SKIPPING)
        .then(|| task.extra()?.skip.clone())
        .flatten();
    let skipping = skipping.map(|run| (run, task.entry().tag));
    match outcome {
        Outcome::Panicked(message) => {
            task.extra_mut().error.get_or_insert(message);
            task.end(State::Failed);
        }
        _ if task.has(Flag::ENDING) => {
            let failed = task.extra().is_some_and(|extra| extra.error.is_some());
            task.end(if failed {
                State::Failed
            } else {
                State::Stopped
            });
            task.guard_cleanup(|| drop(outcome));
        }
        Outcome::Returned(result) => {
            if result.is_some() {
                task.extra_mut().result = result;
            }
            task.end(State::Completed);
        }
        Outcome::Pending => {
            if !(task.has(Flag::RECHECKED) && task.waiting.get() == Waiting::Predicate) {
                task.waiting_since.set(clock::to_seconds(task.now()) as f32);
            }
            match (again, task.waiting.get()) {
                (true, Waiting::Future) => task.waiting.set(Waiting::NextFrame),
                (false, Waiting::NextFrame) => task.waiting.set(Waiting::Future),
                _ => {}
            }
            if task.has(Flag::KEPT) && !task.has(Flag::FROZEN) {
                task.set(Flag::WOKEN, false);
                task.wake();
            }
        }
    }
    if let Some((run, generation)) = skipping {
        skip::drain(&run);
        // If that stepped the task again, the later step has asked for what it needs.
        return again && !task.is_done() && task.entry().tag == generation;
    }
    again && !task.is_done()
}

/// Steps a sorted batch, and leaves in it those who want the next frame.
pub(super) fn run_batch(core: &Rc<Core>, callback: Callback, batch: &mut Vec<Entry>) {
    if batch.is_empty() {
        return;
    }
    CONTEXT.with(|context| {
        let lane = core.lane(callback);
        let _entered = context.enter(Running::Batch(core.clone()));
        context.step.serial.set(lane.serial.get());
        context.step.delta.set(lane.clock(false).delta());
        let mut cursor = Cursor { next: 0, kept: 0 };
        while cursor.next < batch.len() {
            let first = cursor.next;
            let interruption = if core.profiling.get() {
                Some(Interruption::Special)
            } else {
                let plain = || run_plain(context, core, batch, &mut cursor);
                panic::catch_unwind(AssertUnwindSafe(plain)).unwrap_or_else(|payload| {
                    Some(Interruption::Stepped(Outcome::Panicked(failure::describe(
                        payload,
                    ))))
                })
            };
            context.step.slot.set(NO_SLOT);
            context.step.shortcut.set(0);
            core.steps
                .update(|steps| steps + (cursor.next - first) as u64);
            let Some(interruption) = interruption else {
                break;
            };
            let entry = batch[cursor.next];
            cursor.next += 1;
            let (task, again) = match interruption {
                Interruption::Special => {
                    let task = core.arena.resolve(entry).filter(|task| task.may_step());
                    let Some(task) = task else { continue };
                    let again = poll(context, &task);
                    (task, again)
                }
                Interruption::Stepped(outcome) => {
                    let task = core.arena.task(entry.slot).expect("it has not ended yet");
                    core.steps.update(|steps| steps + 1);
                    let again = conclude(&task, outcome, context.step.again.get());
                    (task, again)
                }
            };
            if again && task.callback.get() == callback {
                batch[cursor.kept] = task.entry();
                cursor.kept += 1;
            } else if again {
                task.request_next_frame();
            }
        }
        batch.truncate(cursor.kept);
    });
}

struct Cursor {
    next: usize,
    kept: usize,
}

/// Why the entry at [`Cursor::next`] needs its task.
enum Interruption {
    /// It has not been stepped.
    Special,
    Stepped(Outcome),
}

/// Writes the loop's position back even if a step panics, so that it can live in a register.
struct Progress<'a> {
    cursor: &'a mut Cursor,
    next: usize,
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.cursor.kept += self.next - self.cursor.next;
        self.cursor.next = self.next;
    }
}

/// The hot loop: coroutines that wait for the next frame, again and again.
#[inline(never)]
fn run_plain(
    context: &Context,
    core: &Core,
    batch: &mut [Entry],
    cursor: &mut Cursor,
) -> Option<Interruption> {
    let gap = cursor.next - cursor.kept;
    let mut at = Progress {
        next: cursor.next,
        cursor,
    };
    let mut result = None;
    loop {
        let base = batch.get(at.next)?.slot / CHUNK;
        let chunk: Rc<Chunk> = core.arena.chunk(base * CHUNK);
        while let Some(&entry) = batch
            .get(at.next)
            .filter(|entry| entry.slot / CHUNK == base)
        {
            let body = &chunk.bodies[arena::offset(entry.slot)];
            if body.tag.get() != entry.tag {
                return Some(Interruption::Special);
            }
            let Ok(mut future) = body.future.try_borrow_mut() else {
                return Some(Interruption::Special);
            };
            let Some(routine) = future.as_mut() else {
                return Some(Interruption::Special);
            };
            let waker: &Waker = &chunk.wakers[arena::offset(entry.slot)];
            context.step.slot.set(entry.slot);
            context.step.shortcut.set(context::address(waker));
            context.step.again.set(false);
            body.steps.update(|steps| steps.wrapping_add(1));
            if routine
                .as_mut()
                .advance(&mut task::Context::from_waker(waker), &mut result)
            {
                return Some(Interruption::Stepped(Outcome::Returned(result)));
            }
            if !context.step.again.get() || body.tag.get() != entry.tag {
                return Some(Interruption::Stepped(Outcome::Pending));
            }
            if gap != 0 {
                batch[at.next - gap] = entry;
            }
            at.next += 1;
        }
    }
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

    /// Whether a wake-up may step it now. If it is only frozen, the wake-up is kept for later.
    #[inline]
    pub fn may_step(&self) -> bool {
        if self.state.get() != State::Running || self.has(Flag::GATED) {
            return false;
        }
        // No hold delays a first step.
        let frozen = self.has(if self.has(Flag::STEPPED) {
            Flag::FROZEN
        } else {
            Flag::SUSPENDED
        });
        if frozen {
            self.set(Flag::KEPT, true);
            self.set(Flag::WOKEN, false);
        }
        !frozen
    }

    /// Queues a step in this frame.
    pub fn wake(self: &Rc<Self>) {
        if self.has(Flag::WOKEN) || !self.may_step() {
            return;
        }
        self.set(Flag::WOKEN, true);
        let (core, lane) = (&self.core, self.lane());
        let was_empty = lane.woken.is_empty();
        lane.woken.push(self, self.touch());
        if self.has(Flag::SKIPPING) {
            skip::enqueue(self);
        }
        if was_empty && !lane.ticking.get() && self.callback.get() != Callback::Manual {
            core.host.request_flush();
        }
    }

    /// Steps it on the spot if that is possible, and queues the step if not.
    pub fn resume_now(self: &Rc<Self>) {
        if !self.may_step() {
            return;
        }
        CONTEXT.with(|context| {
            let depth = context.signal_depth.get();
            if depth >= MAX_SIGNAL_DEPTH || self.is_on_stack() {
                return self.wake();
            }
            context.signal_depth.set(depth + 1);
            let again = poll(context, self);
            context.signal_depth.set(depth);
            if again {
                self.request_next_frame();
            }
        });
    }

    #[inline]
    pub fn request_next_frame(&self) {
        let (core, lane) = (&self.core, self.lane());
        match core.early_stamp(self.callback.get()) {
            Some(stamp) => lane.push_early(&core.arena, stamp, Early::NextFrame(self.entry())),
            None => lane.incoming.push(self, self.entry()),
        }
    }

    /// Combinators with wakers of their own poll only what was woken, so the frame waits inside
    /// them are woken before each step. They check for themselves whether their frame has come.
    #[cold]
    fn wake_frame_wakers(&self) {
        self.set(Flag::FRAME_WAKERS, false);
        self.set(Flag::WOKEN, true);
        let mut wakers = std::mem::take(&mut self.extra_mut().frame_wakers);
        self.guard_cleanup(|| wakers.drain(..).for_each(Waker::wake));
        self.extra_mut().frame_wakers = wakers;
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
