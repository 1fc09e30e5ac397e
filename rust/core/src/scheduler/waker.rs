//! Standard, thread-safe wakers.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Weak;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};

use super::Core;
use crate::context::CONTEXT;

/// These are the inboxes of all threads' schedulers. There is a waker for each coroutine, so a
/// waker holds only a key to this map.
static INBOXES: Mutex<BTreeMap<u32, Arc<Inbox>>> = Mutex::new(BTreeMap::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wake-ups from other threads, which the scheduler collects in its next tick.
pub(crate) struct Inbox {
    pub key: u32,
    filled: AtomicBool,
    slots: Mutex<BTreeSet<u32>>,
}

impl Inbox {
    /// Makes a scheduler known to its wakers, until [`Self::close`].
    pub fn open(core: Weak<Core>) -> Arc<Self> {
        static NEXT_KEY: AtomicU32 = AtomicU32::new(0);
        let mut inboxes = lock(&INBOXES);
        let key = std::iter::repeat_with(|| NEXT_KEY.fetch_add(1, Ordering::Relaxed))
            .find(|key| !inboxes.contains_key(key))
            .expect("the keys never end");
        let inbox = Arc::new(Self {
            key,
            filled: AtomicBool::new(false),
            slots: Mutex::default(),
        });
        inboxes.insert(key, inbox.clone());
        CONTEXT.with(|context| context.schedulers.borrow_mut().insert(key, core));
        inbox
    }

    pub fn close(&self) {
        lock(&INBOXES).remove(&self.key);
        CONTEXT.with(|context| context.schedulers.borrow_mut().remove(&self.key));
    }

    pub fn waker(&self, slot: u32) -> Waker {
        let key = self.key;
        Arc::new(SlotWaker { key, slot }).into()
    }

    pub fn drain(&self, wake: impl FnMut(u32)) {
        if self.filled.load(Ordering::Relaxed) && self.filled.swap(false, Ordering::Acquire) {
            let slots = std::mem::take(&mut *lock(&self.slots));
            slots.into_iter().for_each(wake);
        }
    }
}

struct SlotWaker {
    key: u32,
    slot: u32,
}

impl Wake for SlotWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let local = CONTEXT.with(|context| context.schedulers.borrow().get(&self.key)?.upgrade());
        if let Some(core) = local {
            return core.wake_slot(self.slot);
        }
        let inbox = lock(&INBOXES).get(&self.key).cloned();
        if let Some(inbox) = inbox {
            lock(&inbox.slots).insert(self.slot);
            inbox.filled.store(true, Ordering::Release);
        }
    }
}
