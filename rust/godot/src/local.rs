//! State that lives on the main thread and holds Godot values.
//!
//! It has no destructor, because dropping a Godot value after the engine is gone aborts the
//! process. `lifecycle` takes each one out in time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::mem::ManuallyDrop;
use std::thread::LocalKey;

pub type Slot<T> = ManuallyDrop<RefCell<Option<T>>>;

/// Made on first use.
pub struct Local<T: 'static> {
    pub slot: &'static LocalKey<Slot<T>>,
    pub make: fn() -> T,
}

macro_rules! local {
    ($(#[$doc:meta])* $name:ident: $type:ty = $make:expr) => {
        $(#[$doc])*
        const $name: $crate::local::Local<$type> = {
            thread_local! {
                static SLOT: $crate::local::Slot<$type> =
                    const { std::mem::ManuallyDrop::new(std::cell::RefCell::new(None)) };
            }
            $crate::local::Local { slot: &SLOT, make: || $make }
        };
    };
}
pub(crate) use local;

impl<T> Local<T> {
    /// `using` must run no user code, and so drop no Variant that could hold an object.
    #[inline(always)]
    pub fn with<R>(&self, using: impl FnOnce(&mut T) -> R) -> R {
        self.slot.with(|slot| {
            let mut value = slot.borrow_mut();
            if value.is_none() {
                drop(value);
                self.fill(slot);
                value = slot.borrow_mut();
            }
            using(value.as_mut().expect("it was just filled"))
        })
    }

    #[cold]
    fn fill(&self, slot: &Slot<T>) {
        let value = (self.make)();
        slot.replace(Some(value));
    }

    /// Like [`Self::with`], but makes nothing.
    #[inline(always)]
    pub fn if_made<R>(&self, using: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.slot.with(|slot| slot.borrow_mut().as_mut().map(using))
    }

    pub fn take(&self) -> Option<T> {
        self.slot.with(|slot| slot.take())
    }
}

/// A map keyed by instance ids, which the engine hands out and no attacker chooses.
pub type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, id: u64) {
        self.0 = (self.0 ^ id)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
