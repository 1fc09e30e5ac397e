//! Values and work that cross threads.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

use super::{can_own, copy, discard, nil};

#[inline]
pub fn on_main_thread() -> bool {
    thread_local! {
        static IS_MAIN: Cell<Option<bool>> = const { Cell::new(None) };
    }
    IS_MAIN.with(|known| {
        let is_main = known.get().unwrap_or_else(godot::init::is_main_thread);
        known.set(Some(is_main));
        is_main
    })
}

#[inline]
fn require_main_thread() {
    assert!(on_main_thread(), "this value belongs on the main thread");
}

type Mail = Box<dyn FnOnce() + Send>;

static MAIL: Mutex<Vec<Mail>> = Mutex::new(Vec::new());
static UNDELIVERED: AtomicUsize = AtomicUsize::new(0);

/// Has the main thread run `work` at the start of its next frame.
pub fn post(work: impl FnOnce() + Send + 'static) {
    UNDELIVERED.fetch_add(1, Ordering::AcqRel);
    MAIL.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(work));
}

pub fn deliver_mail() {
    if !mail_is_empty() && on_main_thread() {
        let mail = std::mem::take(&mut *MAIL.lock().unwrap_or_else(PoisonError::into_inner));
        for work in mail {
            // A panic has been logged by its hook, and must not lose the rest.
            let _ = catch_unwind(AssertUnwindSafe(work));
            UNDELIVERED.fetch_sub(1, Ordering::AcqRel);
        }
    }
}

/// This is false until the last piece of work has been done.
#[inline]
pub fn mail_is_empty() -> bool {
    UNDELIVERED.load(Ordering::Acquire) == 0
}

/// A value of the main thread that any thread may hold. Dropped elsewhere, it is posted to the main one.
pub struct MainOnly<T: 'static>(ManuallyDrop<T>);

// SAFETY: the value is made, reached and dropped on the main thread alone, as each method checks.
unsafe impl<T> Send for MainOnly<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for MainOnly<T> {}

impl<T> MainOnly<T> {
    #[inline]
    pub fn new(value: T) -> Self {
        require_main_thread();
        Self(ManuallyDrop::new(value))
    }

    #[inline]
    pub fn get(&self) -> &T {
        require_main_thread();
        &self.0
    }
}

impl<T> Drop for MainOnly<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the value is taken once, here.
        let value = unsafe { ManuallyDrop::take(&mut self.0) };
        if !on_main_thread() {
            let returning = Self(ManuallyDrop::new(value));
            post(move || drop(returning));
        }
    }
}

/// A Variant that may go to another thread and be dropped there.
pub struct Portable(pub(super) ManuallyDrop<Variant>);

// SAFETY: the engine's reference counts are atomic, and off the main thread the value is touched
// through this module alone.
unsafe impl Send for Portable {}
// SAFETY: as above; through a shared reference it is only copied.
unsafe impl Sync for Portable {}

impl Portable {
    pub fn new(value: Variant) -> Self {
        Self(ManuallyDrop::new(value))
    }

    pub fn into_inner(mut self) -> Variant {
        require_main_thread();
        std::mem::replace(&mut *self.0, nil())
    }

    /// Has the main thread drop the value, if it may hold something that belongs there: gdext lets a
    /// Callable hold any closure.
    pub fn send_home(&mut self) {
        if !on_main_thread() && can_own(&self.0) {
            let value = std::mem::take(self);
            post(move || drop(value));
        }
    }

    pub fn to_variant(&self) -> Variant {
        Self::new(copy(&self.0)).into_inner()
    }
}

impl Default for Portable {
    fn default() -> Self {
        Self::new(nil())
    }
}

impl Drop for Portable {
    fn drop(&mut self) {
        discard(std::mem::replace(&mut *self.0, nil()));
    }
}
