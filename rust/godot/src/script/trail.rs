//! Fetches a coroutine's memory into the cache while those before it are still stepping.
//!
//! With thousands of functions, a step mostly waits for memory. They tend to step in the same order
//! in every frame, so the previous frame's trail tells what will be needed. A wrong or stale
//! address costs a little time and nothing else.

use crate::local::local;
use crate::raw;

/// How many steps ahead to fetch.
const LEAD: usize = 2;
/// A bound on the memory that the trail takes.
const LONGEST: usize = 1 << 17;
/// Fewer steps than this stay in the cache anyway.
const SHORTEST: usize = 256;

/// The addresses of a driver, its record, its task and its function's state.
pub type Places = [usize; 4];

/// How many cache lines of each of the [`Places`] a step uses.
const LINES: [usize; 4] = [5, 3, 3, 7];
/// The reference counts, or the allocator's data, just before each.
const HEADER: usize = 16;

#[derive(Default)]
struct Trail {
    steps: Vec<Places>,
    next: usize,
}

local!(TRAIL: Trail = Trail::default());

/// Notes a step that has just been taken.
#[inline]
pub fn step(places: Places) {
    TRAIL.with(|trail| {
        let (next, length) = (trail.next, trail.steps.len());
        if let Some(ahead) = trail.steps.get(next + LEAD).filter(|_| length >= SHORTEST) {
            raw::prefetch(std::ptr::from_ref(ahead).addr() + 4 * size_of::<Places>());
            for (place, lines) in ahead.iter().zip(LINES) {
                (0..lines).for_each(|line| raw::prefetch((place + 64 * line).wrapping_sub(HEADER)));
            }
        }
        match trail.steps.get_mut(next) {
            Some(noted) => *noted = places,
            None if next < LONGEST => trail.steps.push(places),
            None => return,
        }
        trail.next += 1;
    });
}

pub fn begin_frame() {
    TRAIL.if_made(|trail| {
        // A crowd on a common timer steps in the same order too, only not in every frame.
        if trail.next > 0 {
            trail.steps.truncate(std::mem::take(&mut trail.next));
        }
    });
}

pub fn shut_down() {
    TRAIL.take();
}
