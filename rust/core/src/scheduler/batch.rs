//! Stepping many coroutines in a row, with as little as possible done for each.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::task;

use super::Core;
use super::arena::{self, CHUNK, Chunk, Entry};
use super::step::{self, Outcome};
use crate::context::{self, CONTEXT, Context, NO_SLOT, Running, Step};
use crate::coroutine::Task;
use crate::express::{EXPRESS, Ticket};
use crate::failure;
use crate::state::Callback;

/// One entry on the context's stack that serves a whole run of steps.
pub(super) struct Batch<'a> {
    context: &'a Context,
    core: &'a Core,
    /// The latest chunk and its number. Neighbours in order are mostly neighbours in the arena.
    chunk: Option<(u32, Rc<Chunk>)>,
}

impl Batch<'_> {
    pub fn run<R>(core: &Rc<Core>, steps: impl FnOnce(&mut Batch<'_>) -> R) -> R {
        CONTEXT.with(|context| {
            let _entered = context.enter(Running::Batch(core.clone()));
            steps(&mut Batch {
                context,
                core,
                chunk: None,
            })
        })
    }

    #[inline(always)]
    fn chunk(&mut self, slot: u32) -> &Chunk {
        self.chunk.take_if(|(number, _)| *number != slot / CHUNK);
        &self
            .chunk
            .get_or_insert_with(|| (slot / CHUNK, self.core.arena.chunk(slot)))
            .1
    }

    #[inline(always)]
    pub fn resolve(&mut self, entry: Entry) -> Option<Rc<Task>> {
        self.chunk(entry.slot).resolve(entry)
    }

    #[inline(always)]
    fn leave_step(&self) {
        self.context.step.slot.set(NO_SLOT);
        self.context.step.shortcut.set(0);
    }

    /// Steps a task that [`Task::may_step`]. If it wants the next frame, gives its entry for that.
    #[inline(always)]
    pub fn step(&mut self, task: &Rc<Task>) -> Option<Entry> {
        let context = self.context;
        context.step.slot.set(task.slot);
        let polled = step::poll(context, self.chunk(task.slot), task);
        self.leave_step();
        let (outcome, again) = polled?;
        step::conclude(task, outcome, again).then(|| self.chunk(task.slot).entry(task.slot))
    }

    /// Steps a tick's sorted entries, and leaves in the list those who want the next frame.
    pub fn step_all(&mut self, callback: Callback, entries: &mut Vec<Entry>) {
        let (core, context) = (self.core, self.context);
        let lane = core.lane(callback);
        let ticket = Ticket::take(context, lane.serial.get(), lane.clock(false).delta());
        let (mut next, mut kept) = (0, 0);
        while next < entries.len() {
            let first = next;
            let outcome = ticket
                .as_ref()
                .and_then(|ticket| self.step_plain(ticket, entries, &mut next));
            if next > first {
                core.steps.update(|steps| steps + (next - first) as u64);
                if kept < first {
                    entries.copy_within(first..next, kept);
                }
                kept += next - first;
            }
            let Some(&entry) = entries.get(next) else {
                break;
            };
            next += 1;
            let (task, again) = if let Some(outcome) = outcome {
                let task = self
                    .chunk(entry.slot)
                    .task(entry.slot)
                    .expect("it has not ended yet");
                core.steps.update(|steps| steps + 1);
                let again = step::conclude(&task, outcome, context.step.again.get());
                let entry = again.then(|| task.entry());
                (task, entry)
            } else {
                let Some(task) = self.resolve(entry).filter(|task| task.may_step()) else {
                    continue;
                };
                let entry = self.step(&task);
                (task, entry)
            };
            match again {
                Some(entry) if task.callback.get() == callback => {
                    entries[kept] = entry;
                    kept += 1;
                }
                Some(_) => task.request_next_frame(),
                None => task.recycle(),
            }
        }
        entries.truncate(kept);
    }

    /// Steps coroutines for as long as each just waits for the next frame again, which needs no
    /// look at its task. It stops at the first that does, with its outcome if it was stepped.
    #[inline(always)]
    fn step_plain(
        &mut self,
        ticket: &Ticket,
        entries: &[Entry],
        next: &mut usize,
    ) -> Option<Outcome> {
        let (core, context) = (self.core, self.context);
        while let Some(&first) = entries.get(*next).filter(|_| !core.tracing.get()) {
            let chunk = self.chunk(first.slot);
            if chunk.bodies[arena::offset(first.slot)].tag.get() != first.tag {
                break;
            }
            context.step.again.set(false);
            let rest = &entries[*next..];
            let run = AssertUnwindSafe(|| step_chunk(&context.step, chunk, rest));
            let stepped = panic::catch_unwind(run)
                .unwrap_or_else(|payload| Err(Outcome::Panicked(failure::describe(payload))));
            let slot = context.step.slot.replace(NO_SLOT);
            context.step.shortcut.set(0);
            let again = ticket.leave_steps();
            match stepped {
                Ok(0) => break,
                Ok(count) => *next += count,
                Err(outcome) => {
                    *next += rest.iter().take_while(|entry| entry.slot != slot).count();
                    if again == context::address(&chunk.wakers[arena::offset(slot)]) {
                        context.step.again.set(true);
                    }
                    return Some(outcome);
                }
            }
        }
        None
    }
}

/// Counts its steps. It ends at an entry of another chunk, or as [`Batch::step_plain`] does. An
/// outcome or a panic is that of the context's slot.
#[inline(always)]
fn step_chunk(step: &Step, chunk: &Chunk, entries: &[Entry]) -> Result<usize, Outcome> {
    let here = |entry: &&Entry| entry.slot / CHUNK == entries[0].slot / CHUNK;
    let mut done = 0;
    while let Some(first) = entries.get(done).filter(here) {
        match step_neighbours(step, chunk, first.slot, &entries[done..])? {
            0 => break,
            count => done += count,
        }
    }
    Ok(done)
}

/// The hot loop, for the slots from `first` up to a gap. It counts along instead of following the
/// entries, so that no address has to wait for a load.
#[inline(never)]
fn step_neighbours(
    step: &Step,
    chunk: &Chunk,
    first: u32,
    entries: &[Entry],
) -> Result<usize, Outcome> {
    let at = arena::offset(first);
    let count = entries.len().min(CHUNK as usize - at);
    let (bodies, wakers) = (&chunk.bodies[at..][..count], &chunk.wakers[at..][..count]);
    let mut result = None;
    for (index, entry) in entries[..count].iter().enumerate() {
        let (body, waker, tag) = (&bodies[index], &wakers[index], entry.tag);
        if entry.slot != first + index as u32 || body.tag.get() != tag {
            return Ok(index);
        }
        let Ok(mut routine) = body.future.try_borrow_mut() else {
            return Ok(index);
        };
        step.slot.set(entry.slot);
        EXPRESS.waker.store(context::address(waker), Relaxed);
        body.steps.update(|steps| steps.wrapping_add(1));
        let mut cx = task::Context::from_waker(waker);
        if routine.as_mut().advance(&mut cx, &mut result) {
            return Err(Outcome::Returned(result));
        }
        drop(routine);
        if EXPRESS.again.load(Relaxed) != context::address(waker) || body.tag.get() != tag {
            return Err(Outcome::Pending);
        }
    }
    Ok(count)
}
