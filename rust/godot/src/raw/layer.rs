//! The one state struct of a layer.
//!
//! The state exists on the main thread only, from `open` to `close`, which `lifecycle` calls. Its
//! thread-local has no destructor, because dropping a Godot value after the engine is gone aborts
//! the process.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::thread::LocalKey;

pub type LayerSlot<T> = ManuallyDrop<RefCell<Option<Rc<T>>>>;

pub struct Layer<T: 'static>(pub &'static LocalKey<LayerSlot<T>>);

macro_rules! layer {
    ($name:ident: $type:ty) => {
        const $name: $crate::raw::Layer<$type> = {
            thread_local! {
                static SLOT: $crate::raw::LayerSlot<$type> =
                    const { std::mem::ManuallyDrop::new(std::cell::RefCell::new(None)) };
            }
            $crate::raw::Layer(&SLOT)
        };
    };
}
pub(crate) use layer;

impl<T> Layer<T> {
    pub fn open(&self, state: T) {
        self.0.with(|slot| slot.replace(Some(Rc::new(state))));
    }

    pub fn close(&self) -> Option<Rc<T>> {
        self.0.with(|slot| slot.take())
    }

    /// Gives `None` on other threads and after the end, where destructors may still run.
    #[inline(always)]
    pub fn if_open(&self) -> Option<Rc<T>> {
        self.0.with(|slot| slot.borrow().clone())
    }

    #[inline(always)]
    pub fn get(&self) -> Rc<T> {
        self.if_open().expect(
            "godot-coroutines was used on another thread, or outside the time from \
             on_stage_init to on_stage_deinit",
        )
    }
}
