//! Has the host fetch memory into the cache ahead of a pass over a crowd, which would otherwise
//! mostly wait for it. A wrong address costs a little time and nothing else.

use std::array;
use std::mem::offset_of;
use std::ptr;
use std::rc::Rc;

use super::Core;
use super::arena::{self, Body, CHUNK, Chunk, Entry};
use crate::coroutine::Task;

const LINE: usize = 64;
/// The counts of references that lie before the contents of an `Rc`.
const HEADER: usize = 16;

/// Fewer futures than this stay in the cache from frame to frame.
const MANY_FUTURES: usize = 16_384;
/// Likewise with their tasks.
const MANY_TASKS: u32 = 256;

/// How many tasks are fetched together, and how many slots ahead.
const GROUP: usize = 8;
const LEAD: u32 = 16;
/// How much of a future is fetched beyond its first line.
const FURTHER_LINES: usize = 4;

#[inline(always)]
fn future(body: &Body) -> usize {
    let routine = body.future.try_borrow();
    routine.map_or(0, |routine| ptr::from_ref(&**routine).addr())
}

#[inline(always)]
fn task(chunk: &Chunk, index: usize) -> usize {
    let place = &chunk.tasks[index];
    let task = place.take();
    let address = task.as_ref().map_or(HEADER, |task| Rc::as_ptr(task).addr());
    // What comes back is the `None` just left there, which needs no drop.
    std::mem::forget(place.replace(task));
    address - HEADER
}

/// For plain steps, which have reached `entries[at]`: fetches the futures of the chunk after its
/// own, if most of them are due.
#[inline]
pub(super) fn next_chunk(core: &Core, entries: &[Entry], at: usize) {
    const AHEAD: usize = CHUNK as usize;
    if entries.len() >= MANY_FUTURES
        && let Some([first, .., last]) = entries.get(at + AHEAD..at + 2 * AHEAD)
        && last.slot.wrapping_sub(first.slot) < 2 * CHUNK
    {
        futures(core, (first.slot / CHUNK) as usize);
    }
}

/// Fetches a chunk's futures, and the bodies of the next.
#[inline(never)]
fn futures(core: &Core, number: usize) {
    const LINES: usize = offset_of!(Chunk, tasks) / LINE + 1;
    let chunks = core.arena.chunks.borrow();
    let futures = chunks[number].bodies.each_ref().map(future);
    core.host.prefetch(&futures);
    if let Some(next) = chunks.get(number + 1) {
        let first = Rc::as_ptr(next).addr() - HEADER;
        let lines: [_; LINES] = array::from_fn(|line| first + LINE * line);
        core.host.prefetch(&lines);
    }
}

/// For a pass that goes from slot to slot and needs their tasks too.
#[inline(always)]
pub(super) fn look_ahead(core: &Core, slot: u32) {
    if slot >= MANY_TASKS && slot.is_multiple_of(GROUP as u32) {
        tasks(core, slot + LEAD);
    }
}

/// Fetches the tasks and futures of a group, and what tells where those of a later one lie.
#[inline(never)]
fn tasks(core: &Core, first: u32) {
    let chunks = core.arena.chunks.borrow();
    let group = |first: u32| {
        let chunk = chunks.get((first / CHUNK) as usize)?;
        Some((chunk, arena::offset(first) / GROUP * GROUP))
    };
    let (Some((chunk, at)), Some((later, later_at))) = (group(first), group(first + LEAD)) else {
        return;
    };
    let lines: [_; GROUP] = array::from_fn(|index| {
        let task = task(chunk, at + index);
        let later_body = ptr::from_ref(&later.bodies[later_at + index]).addr();
        let future = future(&chunk.bodies[at + index]);
        let end = task + HEADER + size_of::<Task>() - 1;
        [task, task + LINE, end, future, later_body]
    });
    core.host.prefetch(lines.as_flattened());
    // Neighbours are mostly alike. A large future is written whole as it starts.
    let routine = chunk.bodies[at].future.try_borrow();
    let size = routine.map_or(0, |routine| size_of_val(&**routine));
    for line in 1..=(size / LINE).min(FURTHER_LINES) {
        core.host
            .prefetch(&lines.map(|[.., future, _]| future + line * LINE));
    }
    let later_tasks = ptr::from_ref(&later.tasks[later_at]).addr();
    core.host.prefetch(&[later_tasks, later_tasks + LINE]);
}
