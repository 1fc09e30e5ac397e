//! Stepping many coroutines in a row, with as little as possible done for each.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::task;

use super::Core;
use super::arena::{self, CHUNK, Chunk, Entry};
use super::step::{self, Outcome};
use crate::context::{self, CONTEXT, Context, NO_SLOT, Running};
use crate::coroutine::Task;
use crate::express::{EXPRESS, Ticket};
use crate::failure;
use crate::state::Callback;

/// Fewer futures than this stay in the cache from frame to frame.
const CROWD: usize = 2048;

/// One entry on the context's stack that serves a whole run of steps.
pub(super) struct Batch<'a> {
    context: &'a Context,
    core: &'a Core,
    /// The latest chunk and its number. Neighbours in order are mostly neighbours in the arena.
    chunk: Option<(u32, Rc<Chunk>)>,
    /// How many of its tasks have been looked at.
    tasks_seen: u32,
}

impl Batch<'_> {
    pub fn run<R>(core: &Rc<Core>, steps: impl FnOnce(&mut Batch<'_>) -> R) -> R {
        CONTEXT.with(|context| {
            let _entered = context.enter(Running::Batch(core.clone()));
            steps(&mut Batch {
                context,
                core,
                chunk: None,
                tasks_seen: 0,
            })
        })
    }

    #[inline(always)]
    fn chunk(&mut self, slot: u32) -> &Chunk {
        let left = self.chunk.take_if(|(number, _)| *number != slot / CHUNK);
        if left.is_some() && std::mem::take(&mut self.tasks_seen) > CHUNK / 2 {
            self.core.arena.prefetch(self.core, slot, true);
        }
        &self
            .chunk
            .get_or_insert_with(|| (slot / CHUNK, self.core.arena.chunk(slot)))
            .1
    }

    #[inline(always)]
    pub fn resolve(&mut self, entry: Entry) -> Option<Rc<Task>> {
        self.tasks_seen += 1;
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
                self.tasks_seen += 1;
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
                None => {}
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
        while let Some(&first) = entries.get(*next).filter(|_| !core.profiling.get()) {
            let entering = self
                .chunk
                .as_ref()
                .is_none_or(|(number, _)| *number != first.slot / CHUNK);
            if entering && entries.len() >= CROWD {
                prefetch(core, &entries[*next..]);
            }
            let chunk = self.chunk(first.slot);
            if chunk.bodies[arena::offset(first.slot)].tag.get() != first.tag {
                break;
            }
            context.step.again.set(false);
            let mut rest = Rest(&entries[*next..]);
            let run = AssertUnwindSafe(|| step_chunk(context, chunk, &mut rest));
            let outcome = panic::catch_unwind(run)
                .unwrap_or_else(|payload| Some(Outcome::Panicked(failure::describe(payload))));
            let stuck = entries.len() - rest.0.len() == *next;
            *next = entries.len() - rest.0.len();
            self.leave_step();
            let again = ticket.leave_step();
            context
                .step
                .again
                .update(|through_task| through_task || again);
            if outcome.is_some() || stuck {
                return outcome;
            }
        }
        None
    }
}

/// Has the host fetch the futures of the next chunk, if most of them are due.
#[inline]
fn prefetch(core: &Core, entries: &[Entry]) {
    const AHEAD: usize = CHUNK as usize;
    if let Some([first, .., last]) = entries.get(AHEAD..2 * AHEAD)
        && last.slot.wrapping_sub(first.slot) < 2 * CHUNK
    {
        core.arena.prefetch(core, first.slot, false);
    }
}

/// The entries that have not been stepped to their next frame yet.
struct Rest<'a>(&'a [Entry]);

/// Writes the loop's position back even if a step panics, so that it can live in registers.
struct Position<'a, 'b>(&'a [Entry], &'b mut Rest<'a>);

impl Drop for Position<'_, '_> {
    fn drop(&mut self) {
        self.1.0 = self.0;
    }
}

/// The hot loop. It ends at an entry of another chunk, or as [`Batch::step_plain`] does.
#[inline(never)]
fn step_chunk(context: &Context, chunk: &Chunk, rest: &mut Rest<'_>) -> Option<Outcome> {
    let mut at = Position(rest.0, rest);
    let base = at.0.first()?.slot & !(CHUNK - 1);
    let mut result = None;
    while let [entry, later @ ..] = at.0 {
        let index = entry.slot.wrapping_sub(base) as usize;
        let body = chunk
            .bodies
            .get(index)
            .filter(|body| body.tag.get() == entry.tag)?;
        let mut future = body.future.try_borrow_mut().ok()?;
        let routine = future.as_mut()?;
        let waker = &chunk.wakers[index];
        context.step.slot.set(entry.slot);
        EXPRESS.waker.store(context::address(waker), Relaxed);
        EXPRESS.again.store(false, Relaxed);
        body.steps.update(|steps| steps.wrapping_add(1));
        if routine
            .as_mut()
            .advance(&mut task::Context::from_waker(waker), &mut result)
        {
            return Some(Outcome::Returned(result));
        }
        if !EXPRESS.again.load(Relaxed) || body.tag.get() != entry.tag {
            return Some(Outcome::Pending);
        }
        at.0 = later;
    }
    None
}
