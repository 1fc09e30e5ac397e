//! The hot loop, which steps coroutines that only wait for the next frame again.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::task;

use super::frame::{Claim, HOT_LOOP};
use crate::context::{self, NO_SLOT, Step};
use crate::failure;
use crate::scheduler::arena::{self, CHUNK, Chunk, Entry};
use crate::scheduler::{Batch, Polled};

impl Batch<'_> {
    /// Steps coroutines for as long as each just waits for the next frame again, which needs no
    /// look at its task. The loop stops at the first coroutine that needs more, and gives its
    /// outcome if it was stepped.
    #[inline(always)]
    pub fn step_plain(
        &mut self,
        claim: &Claim,
        entries: &[Entry],
        next: &mut usize,
    ) -> Option<Polled> {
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
                .unwrap_or_else(|payload| Err(Polled::Panicked(failure::describe(payload))));
            let slot = context.step.slot.replace(NO_SLOT);
            context.step.shortcut.set(0);
            let again = claim.leave_steps();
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

/// Steps the entries of one chunk, and counts the steps. The loop ends at an entry of another
/// chunk, or as [`Batch::step_plain`] does. An outcome or a panic belongs to the context's slot.
#[inline(always)]
fn step_chunk(step: &Step, chunk: &Chunk, entries: &[Entry]) -> Result<usize, Polled> {
    let here = |entry: &&Entry| entry.slot / CHUNK == entries[0].slot / CHUNK;
    let mut done = 0;
    while let Some(first) = entries.get(done).filter(here) {
        match step_neighbors(step, chunk, first.slot, &entries[done..])? {
            0 => break,
            count => done += count,
        }
    }
    Ok(done)
}

/// This is the hot loop, for the slots from `first` up to a gap. It counts along instead of
/// following the entries, so that no address has to wait for a load.
#[inline(never)]
fn step_neighbors(
    step: &Step,
    chunk: &Chunk,
    first: u32,
    entries: &[Entry],
) -> Result<usize, Polled> {
    let at = arena::offset(first);
    let count = entries.len().min(CHUNK as usize - at);
    let (bodies, wakers) = (&chunk.bodies[at..][..count], &chunk.wakers[at..][..count]);
    let mut result = None;
    for (index, entry) in entries[..count].iter().enumerate() {
        let (body, waker, tag) = (&bodies[index], &wakers[index], entry.tag);
        if entry.slot != first + index as u32 || body.tag.get() != tag {
            return Ok(index);
        }
        let Ok(mut boxed) = body.future.try_borrow_mut() else {
            return Ok(index);
        };
        step.slot.set(entry.slot);
        HOT_LOOP.waker.store(context::address(waker), Relaxed);
        body.steps.update(|steps| steps.wrapping_add(1));
        let mut cx = task::Context::from_waker(waker);
        if boxed.as_mut().advance(&mut cx, &mut result) {
            return Err(Polled::Returned(result));
        }
        drop(boxed);
        if HOT_LOOP.again.load(Relaxed) != context::address(waker) || body.tag.get() != tag {
            return Err(Polled::Pending);
        }
    }
    Ok(count)
}
