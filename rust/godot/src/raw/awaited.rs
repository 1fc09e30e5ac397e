//! Finds the signal that a suspended function awaits.
//!
//! Asking the engine takes as long as the `await` itself. But the operand of an `await` is still in
//! the function's saved stack, unless it is a member or a constant. A worker may be resuming the
//! function, so only [numbers](Trace) are read there. The engine then confirms the connection.

use std::cell::RefCell;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::{Trace, address_of};
use super::{FunctionState, STATE, call, emitter, existing_signal};

/// A game that makes up signals as it runs must not fill the memory.
const MOST_NAMES: usize = 4096;

pub(super) struct Finder {
    /// These are the names of signals that have been awaited, by their addresses. While we hold a
    /// name, no other can have its address.
    names: RefCell<FxHashMap<usize, StringName>>,
    incoming: StringName,
    signal_key: Variant,
}

impl Finder {
    pub fn new() -> Self {
        Self {
            names: RefCell::default(),
            incoming: "get_incoming_connections".into(),
            signal_key: "signal".to_variant(),
        }
    }

    #[inline]
    fn signal(&self, name: usize, emitter: InstanceId) -> Option<Signal> {
        let names = self.names.borrow();
        // An earlier operand may have lost its script, and the engine would complain of it.
        existing_signal(emitter, names.get(&name)?)
    }

    #[cold]
    fn ask(&self, state: &FunctionState) -> Option<Signal> {
        let list = call(&state.0, &self.incoming, &[]).ok()?;
        let connection = list.try_to::<AnyArray>().ok()?.get(0)?;
        let connection = connection.try_to::<VarDictionary>().ok()?;
        let signal: Signal = connection.get(&self.signal_key)?.try_to().ok()?;
        let (mut names, name) = (self.names.borrow_mut(), signal.name());
        if names.len() == MOST_NAMES {
            names.clear();
        }
        names.insert(address_of(&name), name);
        emitter(&signal).map(|_| signal)
    }
}

impl FunctionState {
    /// Offers signals of living objects until `is_connected` takes one. There is none if the
    /// emitter has been freed, or if the function has been resumed or captured.
    #[inline]
    pub fn awaited(&self, mut is_connected: impl FnMut(&Signal) -> bool) -> Option<Signal> {
        let state = STATE.get();
        let traces = state.functions.layout.get().and_then(|it| it.traces(self));
        let traces = traces.into_iter().flatten();
        let signals = traces.clone().filter_map(|trace| match trace {
            Trace::Signal { name, emitter } => state.finder.signal(name, emitter),
            Trace::Object(_) => None,
        });
        let calls = traces.filter_map(|trace| match trace {
            // A worker that has resumed the function is freeing the objects in its locals.
            Trace::Object(id) if self.follows(id) && self.is_waiting()? => {
                Some(Self::of(id)?.completed())
            }
            _ => None,
        });
        let found = signals.chain(calls).find(&mut is_connected);
        found.or_else(|| state.finder.ask(self).filter(is_connected))
    }
}
