//! Work that other threads leave for the main one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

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
    if !is_empty() {
        let mail = std::mem::take(&mut *MAIL.lock().unwrap_or_else(PoisonError::into_inner));
        for work in mail {
            work();
            UNDELIVERED.fetch_sub(1, Ordering::AcqRel);
        }
    }
}

/// False until the last piece of work has been done.
#[inline]
pub(super) fn is_empty() -> bool {
    UNDELIVERED.load(Ordering::Acquire) == 0
}
