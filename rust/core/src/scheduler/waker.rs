//! Standard, thread-safe wakers.

use std::rc::Weak;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Wake, Waker};

use crate::context::CONTEXT;

/// Wake-ups from other threads, which the scheduler collects in its next tick.
pub(crate) struct Inbox {
    /// The scheduler's key in its own thread's list of schedulers.
    pub key: usize,
    filled: AtomicBool,
    slots: Mutex<std::collections::BTreeSet<u32>>,
}

impl Inbox {
    pub fn new(key: usize) -> Arc<Self> {
        Arc::new(Self {
            key,
            filled: AtomicBool::new(false),
            slots: Mutex::default(),
        })
    }

    pub fn waker(self: &Arc<Self>, slot: u32) -> Waker {
        Arc::new(SlotWaker {
            inbox: self.clone(),
            slot,
        })
        .into()
    }

    pub fn drain(&self, wake: impl FnMut(u32)) {
        if self.filled.load(Ordering::Relaxed) && self.filled.swap(false, Ordering::Acquire) {
            let slots =
                std::mem::take(&mut *self.slots.lock().unwrap_or_else(PoisonError::into_inner));
            slots.into_iter().for_each(wake);
        }
    }
}

struct SlotWaker {
    inbox: Arc<Inbox>,
    slot: u32,
}

impl Wake for SlotWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let inbox = &self.inbox;
        let local = CONTEXT
            .with(|context| {
                context
                    .schedulers
                    .borrow()
                    .get(inbox.key)
                    .and_then(Weak::upgrade)
            })
            .filter(|core| Arc::ptr_eq(&core.inbox, inbox));
        match local {
            Some(core) => core.wake_slot(self.slot),
            None => {
                inbox
                    .slots
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(self.slot);
                inbox.filled.store(true, Ordering::Release);
            }
        }
    }
}
