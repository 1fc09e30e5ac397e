//! Connections that last, and that report when their emitter is gone.

use std::cell::Cell;

use godot::prelude::*;

use super::Emission;
use crate::raw;

struct Slot {
    hear: Box<dyn Fn(Option<Emission>)>,
    unwanted: Cell<bool>,
    lost: Cell<bool>,
}

impl raw::Receiver for Slot {
    fn called(&self, args: impl ExactSizeIterator<Item = Variant>) {
        if !self.unwanted.get() {
            (self.hear)(Some(Emission::new(args)));
        }
    }

    fn dropped(&self) {
        self.lost.set(true);
        if !self.unwanted.get() {
            (self.hear)(None);
        }
    }
}

/// Disconnects when it is dropped.
pub struct Subscription {
    slot: raw::Listener<Slot>,
    signal: Signal,
}

impl Subscription {
    /// `hear` gets each emission of a signal whose emitter is alive. At last it gets `None`, from
    /// inside the engine's destructors, and must then run no user code. Only emissions from other
    /// threads, which come by mail, may follow that.
    pub fn new(signal: &Signal, hear: impl Fn(Option<Emission>) + 'static) -> Self {
        let slot = Slot {
            hear: Box::new(hear),
            unwanted: Cell::new(false),
            lost: Cell::new(false),
        };
        Self {
            slot: raw::Listener::connect_with(signal, slot, None, 0),
            signal: signal.clone(),
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.slot.unwanted.set(true);
        if !self.slot.lost.get() && raw::emitter(&self.signal).is_some() {
            self.slot.disconnect(&self.signal, false);
        }
    }
}
