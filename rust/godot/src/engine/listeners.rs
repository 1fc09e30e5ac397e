//! Other people's connections: listing them, and setting them aside for a moment.

use godot::prelude::*;

use super::report;
use crate::raw::{self, Connection};

/// This is `Object.CONNECT_REFERENCE_COUNTED`.
const COUNTED: i64 = 8;

pub struct Listener {
    pub callable: Callable,
    pub flags: i64,
    /// The Callable's object was asked for while it was connected, and so alive.
    pub target: Option<InstanceId>,
}

/// Lists a signal's listeners in the order of their calls.
pub fn of(signal: &Signal) -> Vec<Listener> {
    if !raw::has_connections(signal) {
        return Vec::new();
    }
    let read = |connection: VarDictionary| {
        let callable: Callable = connection.get("callable")?.try_to().ok()?;
        Some(Listener {
            flags: connection.get("flags")?.try_to().ok()?,
            target: callable.object_id(),
            callable,
        })
    };
    signal
        .connections()
        .iter_shared()
        .filter_map(read)
        .collect()
}

impl Listener {
    /// This is false if the Callable is known to keep nothing alive, as is a method, with at most plain values
    /// bound to it. Nothing tells what a lambda has captured.
    pub fn can_own(&self) -> bool {
        if !self.callable.is_custom() {
            return false;
        }
        // Asking a lambda whose script has gone for its name would crash.
        if !self.callable.is_valid() {
            return true;
        }
        let bound = self.callable.get_bound_arguments();
        let unbound = (self.callable.to_variant()).call("get_unbound_arguments_count", &[]);
        let unbound = unbound.to::<u32>() as usize;
        if bound.is_empty() && unbound == 0 || bound.iter_shared().any(|it| raw::can_own(&it)) {
            return true;
        }
        // The engine complains if it wraps an extension's Callable.
        let method = report::quietly(|| self.callable.method_name());
        let twin = self.target.zip(method);
        let Some(mut twin) = twin.and_then(|(id, name)| raw::callable_of(id, &name)) else {
            return true;
        };
        // Callables are equal if they wrap the same method in the same way.
        if !bound.is_empty() {
            twin = twin.bindv(&bound);
        }
        if unbound > 0 {
            twin = twin.unbind(unbound);
        }
        twin != self.callable
    }

    /// Disconnects the listener, and tells how often it had been connected.
    pub fn cut(&self, signal: &Signal) -> usize {
        let most = if self.flags & COUNTED == 0 {
            1
        } else {
            usize::MAX
        };
        let cut = |_: &usize| raw::try_disconnect(signal, &self.callable);
        (0..most).take_while(cut).count()
    }
}

/// Connections that are made again, in their order, when this is dropped.
pub struct SetAside {
    signal: Signal,
    connections: Vec<(usize, Listener)>,
}

impl SetAside {
    fn these(signal: &Signal, connections: impl IntoIterator<Item = Listener>) -> Self {
        let connections = connections.into_iter().map(|it| (it.cut(signal), it));
        Self {
            signal: signal.clone(),
            connections: connections.collect(),
        }
    }

    pub fn all(signal: &Signal) -> Self {
        Self::these(signal, of(signal))
    }

    /// Sets aside the listeners that are called after the listener of `target`.
    pub fn after(signal: &Signal, target: InstanceId) -> Self {
        let from = of(signal)
            .into_iter()
            .skip_while(|it| it.target != Some(target));
        Self::these(signal, from.skip(1))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Listener> {
        self.connections
            .iter_mut()
            .map(|(_, connection)| connection)
    }
}

impl Drop for SetAside {
    fn drop(&mut self) {
        for (times, connection) in &self.connections {
            let Listener {
                callable,
                flags,
                target,
            } = connection;
            if raw::emitter(&self.signal).is_some()
                && target.is_none_or(raw::is_alive)
                && callable.is_valid()
                && (flags & COUNTED != 0 || !self.signal.is_connected(callable))
            {
                (0..*times).for_each(|_| raw::connect(&self.signal, callable, *flags));
            }
        }
    }
}

/// Keeps everyone from hearing the emission that the engine is just about to make.
pub fn mute_next(signal: Signal) {
    let aside = SetAside::all(&signal);
    // An emission lists its connections before it calls the first.
    Connection::at_next(signal, move || drop(aside)).detach();
}
