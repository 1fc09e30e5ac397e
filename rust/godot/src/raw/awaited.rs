//! Finds the signal that a suspended function awaits.
//!
//! Asking the engine takes as long as the `await` itself. But the operand of an `await` is still in
//! the function's saved stack, unless it is a member or a constant. A worker may be resuming the
//! function, so only [numbers](Trace) are read there. The engine then confirms the connection.

use std::cell::RefCell;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::{Trace, address_of};
use super::{FunctionState, STATE, call, emitter, existing_signal, try_disconnect};

/// A game that makes up signals as it runs must not fill the memory.
const MOST_NAMES: usize = 4096;

pub(super) struct Finder {
    /// These are the names of signals that have been awaited, by their addresses. While we hold a
    /// name, no other can have its address.
    names: RefCell<FxHashMap<usize, StringName>>,
    /// These names are never forgotten, so that our reference to each is a constant.
    lasting: RefCell<FxHashMap<usize, StringName>>,
    incoming: StringName,
}

impl Finder {
    pub fn new() -> Self {
        Self {
            names: RefCell::default(),
            lasting: RefCell::default(),
            incoming: "get_incoming_connections".into(),
        }
    }

    #[inline]
    fn signal(&self, name: usize, emitter: InstanceId) -> Option<Signal> {
        let (names, lasting) = (self.names.borrow(), self.lasting.borrow());
        // An earlier operand may have lost its script, and the engine would complain of it.
        existing_signal(emitter, names.get(&name).or_else(|| lasting.get(&name))?)
    }

    #[cold]
    fn ask(&self, state: &FunctionState) -> Option<Signal> {
        let signal = state.connected_signal()?;
        let (mut names, name) = (self.names.borrow_mut(), signal.name());
        if names.len() == MOST_NAMES {
            names.clear();
        }
        if !self.lasting.borrow().contains_key(&address_of(&name)) {
            names.insert(address_of(&name), name);
        }
        emitter(&signal).map(|_| signal)
    }
}

/// Holds one reference to a signal's name from now on, and never takes another.
pub fn know_name_for_good(name: &StringName) {
    (STATE.get().finder.lasting.borrow_mut()).insert(address_of(name), name.clone());
}

impl FunctionState {
    /// Lists the connections whose target is this state, the oldest first.
    fn incoming(&self) -> impl Iterator<Item = (Signal, Callable)> {
        let list = call(&self.0, &STATE.get().finder.incoming, &[]).ok();
        let list = list.and_then(|list| list.try_to::<AnyArray>().ok());
        let read = |connection: Variant| {
            let connection = connection.try_to::<VarDictionary>().ok()?;
            let (signal, callable) = (connection.get("signal")?, connection.get("callable")?);
            Some((signal.try_to().ok()?, callable.try_to().ok()?))
        };
        Vec::from_iter(list.iter().flat_map(|it| it.iter_shared()).filter_map(read)).into_iter()
    }

    /// Asks the engine for the signal that it has connected the function to. This touches no emitter.
    pub fn connected_signal(&self) -> Option<Signal> {
        // The engine binds the state to its Callable. Our own connections bind nothing.
        let mut incoming = self.incoming();
        incoming
            .find(|(_, callable)| callable.get_bound_arguments_count() == 1)
            .map(|it| it.0)
    }

    /// Cuts the function's own connection, and those of ours that watch it, as the engine does when it
    /// clears a state.
    pub fn disconnect_all(&self) {
        for (signal, callable) in self.incoming() {
            try_disconnect(&signal, &callable);
        }
    }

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
