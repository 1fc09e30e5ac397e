//! What the hot loop and a frame wait tell each other.
//!
//! The same facts are in the thread's `Context`, but reaching a thread-local from a shared library
//! costs a third of a whole step. So one loop at a time, in the whole process, uses these statics
//! instead. Everyone else takes the usual way, to the same effect.
//!
//! Only the holder's thread writes. A wait reads on only if [`HotLoop::waker`] is its own waker's
//! address, which means that the holder is polling it; so relaxed ordering is enough.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::task::{self, Poll};

use crate::context::{self, CONTEXT, Context};
use crate::wait::NextFrame;

#[repr(align(64))]
pub(crate) struct HotLoop {
    /// This is the address of the holder's `Context`, or 0.
    holder: AtomicUsize,
    /// This is the address of the running task's waker, or 0.
    pub waker: AtomicUsize,
    /// This is the serial of the tick in progress.
    pub serial: AtomicU64,
    /// These are the bits of that tick's delta.
    pub delta: AtomicU64,
    /// A wait that wants the next frame sets this to `waker`, so that the field needs no clearing
    /// per step.
    pub again: AtomicUsize,
}

pub(crate) static HOT_LOOP: HotLoop = HotLoop {
    holder: AtomicUsize::new(0),
    waker: AtomicUsize::new(0),
    serial: AtomicU64::new(0),
    delta: AtomicU64::new(0),
    again: AtomicUsize::new(0),
};

/// The right to write to [`HOT_LOOP`], until the claim is dropped.
pub(crate) struct Claim(());

impl Claim {
    pub fn take(context: &Context, serial: u64, delta: f64) -> Option<Self> {
        let holder = std::ptr::from_ref(context).addr();
        HOT_LOOP
            .holder
            .compare_exchange(0, holder, Acquire, Relaxed)
            .ok()?;
        HOT_LOOP.serial.store(serial, Relaxed);
        HOT_LOOP.delta.store(delta.to_bits(), Relaxed);
        Some(Self(()))
    }

    /// Ends a run of the hot loop. Gives the waker of the last step that asked for the next frame.
    pub fn leave_steps(&self) -> usize {
        let again = HOT_LOOP.again.load(Relaxed);
        HOT_LOOP.waker.store(0, Relaxed);
        HOT_LOOP.again.store(0, Relaxed);
        again
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        HOT_LOOP.waker.store(0, Relaxed);
        HOT_LOOP.holder.store(0, Release);
    }
}

impl Context {
    /// Makes the frame waits of the running step look at their task from now on.
    pub fn close_shortcuts(&self) {
        self.step.shortcut.set(0);
        if HOT_LOOP.holder.load(Relaxed) == std::ptr::from_ref(self).addr() {
            HOT_LOOP.waker.store(0, Relaxed);
        }
    }
}

impl NextFrame {
    #[inline(always)]
    pub(crate) fn poll_skippable(
        &mut self,
        cx: &mut task::Context<'_>,
        skippable: bool,
    ) -> Poll<f64> {
        let waker = context::address(cx.waker());
        // With this test first, the compiler gives a wait's first poll a straight path of its own.
        if self.begun == Self::NEW {
            if HOT_LOOP.waker.load(Relaxed) == waker {
                self.begun = HOT_LOOP.serial.load(Relaxed);
                HOT_LOOP.again.store(waker, Relaxed);
                return Poll::Pending;
            }
        } else if HOT_LOOP.waker.load(Relaxed) == waker
            && self.begun < HOT_LOOP.serial.load(Relaxed)
        {
            return Poll::Ready(f64::from_bits(HOT_LOOP.delta.load(Relaxed)));
        }
        self.poll_through_context(cx, skippable)
    }

    #[cold]
    #[inline(never)]
    fn poll_through_context(&mut self, cx: &mut task::Context<'_>, skippable: bool) -> Poll<f64> {
        let shortcut = CONTEXT.with(|context| {
            let step = &context.step;
            if step.shortcut.get() != context::address(cx.waker()) {
                None
            } else if self.begun == Self::NEW {
                self.begun = step.serial.get();
                step.again.set(true);
                Some(Poll::Pending)
            } else {
                (self.begun < step.serial.get()).then(|| Poll::Ready(step.delta.get()))
            }
        });
        shortcut.unwrap_or_else(|| self.poll_through_task(cx, skippable))
    }
}
