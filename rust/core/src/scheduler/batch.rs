//! Stepping many coroutines in a row, with as little as possible done for each.

use std::rc::Rc;

use super::Core;
use super::arena::{CHUNK, Chunk, Entry};
use super::step;
use crate::context::{CONTEXT, Context, NO_SLOT, Running};
use crate::coroutine::Task;
use crate::fast_path::Claim;
use crate::state::Callback;

/// One entry on the context's stack that serves a whole run of steps.
pub(crate) struct Batch<'a> {
    pub context: &'a Context,
    pub core: &'a Core,
    /// This is the latest chunk, with its number. Neighbors in order are mostly neighbors in the
    /// arena.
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
    pub fn chunk(&mut self, slot: u32) -> &Chunk {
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
        let claim = Claim::take(context, lane.serial.get(), lane.clock(false).delta());
        let (mut next, mut kept) = (0, 0);
        while next < entries.len() {
            let first = next;
            let outcome = claim
                .as_ref()
                .and_then(|claim| self.step_plain(claim, entries, &mut next));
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
}
