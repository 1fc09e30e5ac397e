//! What the hot loop and a frame wait tell each other.
//!
//! The same is in the thread's `Context`, but reaching a thread-local from a shared library costs a
//! third of a whole step. So one loop at a time, in the whole process, uses these statics instead.
//! Everyone else takes the usual way, to the same effect.
//!
//! Only the holder's thread writes. A wait reads on only if [`Express::waker`] is its own waker's
//! address, which means that the holder is polling it; so relaxed ordering is enough.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::context::Context;

#[repr(align(64))]
pub(crate) struct Express {
    /// The address of the holder's `Context`, or 0.
    holder: AtomicUsize,
    /// The address of the running task's waker, or 0.
    pub waker: AtomicUsize,
    /// The serial of the tick in progress.
    pub serial: AtomicU64,
    /// The bits of its delta.
    pub delta: AtomicU64,
    /// Set to `waker` by a wait that wants the next frame, so that it needs no clearing per step.
    pub again: AtomicUsize,
}

pub(crate) static EXPRESS: Express = Express {
    holder: AtomicUsize::new(0),
    waker: AtomicUsize::new(0),
    serial: AtomicU64::new(0),
    delta: AtomicU64::new(0),
    again: AtomicUsize::new(0),
};

/// The right to write, until it is dropped.
pub(crate) struct Ticket(());

impl Ticket {
    pub fn take(context: &Context, serial: u64, delta: f64) -> Option<Self> {
        let holder = std::ptr::from_ref(context).addr();
        EXPRESS
            .holder
            .compare_exchange(0, holder, Acquire, Relaxed)
            .ok()?;
        EXPRESS.serial.store(serial, Relaxed);
        EXPRESS.delta.store(delta.to_bits(), Relaxed);
        Some(Self(()))
    }

    /// Ends a run of the hot loop. Gives the waker of the last step that asked for the next frame.
    pub fn leave_steps(&self) -> usize {
        let again = EXPRESS.again.load(Relaxed);
        EXPRESS.waker.store(0, Relaxed);
        EXPRESS.again.store(0, Relaxed);
        again
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        EXPRESS.waker.store(0, Relaxed);
        EXPRESS.holder.store(0, Release);
    }
}

impl Context {
    /// Makes the frame waits of the running step look at their task from now on.
    pub fn close_shortcuts(&self) {
        self.step.shortcut.set(0);
        if EXPRESS.holder.load(Relaxed) == std::ptr::from_ref(self).addr() {
            EXPRESS.waker.store(0, Relaxed);
        }
    }
}
