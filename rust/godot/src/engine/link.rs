//! One-shot connections that also report when they can no longer fire.
//!
//! The engine holds the only copy of a link's Callable. It drops that when the emitter is freed,
//! when the link's target is freed, and when a target function state is cancelled, so all of those
//! are noticed without a scan. What happens on other threads is posted to the main one.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::{Emission, STATE};
use crate::raw;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Fired,
    /// This comes from inside the engine's destructors, so a reaction must run no user code.
    Lost,
}

/// Hears of the events of many links, and so spares each an allocation.
pub trait Listener {
    fn hear(self: Rc<Self>, event: Event);
}

enum Reaction {
    Once(Box<dyn FnOnce(Event)>),
    Shared(Rc<dyn Listener>),
}

/// What a link shares with its Callable.
#[derive(Default)]
struct Slot {
    event: Cell<Option<Event>>,
    emission: Cell<Option<Emission>>,
    reaction: Cell<Option<Reaction>>,
}

impl Slot {
    #[inline]
    fn happen(&self, event: Event) {
        self.event.set(Some(event));
        match self.reaction.take() {
            Some(Reaction::Once(reaction)) => reaction(event),
            Some(Reaction::Shared(listener)) => listener.hear(event),
            None => {}
        }
    }
}

impl raw::Receiver for Slot {
    #[inline]
    fn called(&self, args: impl ExactSizeIterator<Item = Variant>) {
        if self.event.get().is_none() {
            self.emission.set(Some(Emission::new(args)));
            self.happen(Event::Fired);
        }
    }

    #[inline]
    fn dropped(&self) {
        if self.event.get().is_none() {
            self.happen(Event::Lost);
        }
    }
}

/// Disconnects when it is dropped.
pub struct Link {
    slot: raw::Listener<Slot>,
    /// `None` for a link that only watches its target.
    signal: Option<Rc<Signal>>,
}

impl Link {
    /// Listens for one emission of a signal whose emitter is alive.
    #[inline]
    pub fn listen(signal: impl Into<Rc<Signal>>, target: Option<InstanceId>) -> Self {
        let signal = signal.into();
        Self {
            slot: raw::Listener::connect(&signal, Slot::default(), target),
            signal: Some(signal),
        }
    }

    /// Never fires, and is lost with its target.
    #[inline]
    pub fn watch(target: InstanceId) -> Self {
        Self {
            slot: raw::Listener::connect(&STATE.get().never, Slot::default(), Some(target)),
            signal: None,
        }
    }

    /// Runs `then` at an emission that the engine is just about to make.
    pub fn at_next(signal: Signal, then: impl FnOnce() + 'static) {
        let slot = raw::Listener::connect(&signal, Slot::default(), None);
        let reaction = move |event| (event == Event::Fired).then(then).unwrap_or(());
        slot.reaction.set(Some(Reaction::Once(Box::new(reaction))));
    }

    pub fn signal(&self) -> Option<&Signal> {
        self.signal.as_deref()
    }

    /// Replaces what is done at the event.
    #[inline]
    pub fn react(&self, reaction: impl FnOnce(Event) + 'static) {
        let reaction = Reaction::Once(Box::new(reaction));
        self.slot.reaction.set(Some(reaction));
    }

    #[inline]
    pub fn heard_by(self, listener: Rc<dyn Listener>) -> Self {
        self.slot.reaction.set(Some(Reaction::Shared(listener)));
        self
    }

    #[inline]
    pub fn event(&self) -> Option<Event> {
        self.slot.event.get()
    }

    /// False from the moment that an emission begins, even before it has reached this link.
    #[inline]
    pub fn is_listening(&self) -> bool {
        self.event().is_none() && self.signal().is_some_and(|it| self.slot.is_connected(it))
    }

    /// The arguments, once, after it has fired.
    #[inline]
    pub fn take(&self) -> Option<Emission> {
        self.slot.emission.take()
    }
}

impl Drop for Link {
    #[inline]
    fn drop(&mut self) {
        let _left = (self.slot.reaction.take(), self.take());
        if self.slot.event.replace(Some(Event::Lost)).is_some() {
            return;
        }
        match (&self.signal, STATE.if_open()) {
            (Some(signal), _) if raw::emitter(signal).is_some() => {
                self.slot.disconnect(signal, false)
            }
            // Only its target's end cuts a watch, and we have heard of none, unless it is in the mail.
            (None, Some(state)) => self.slot.disconnect(&state.never, raw::mail_is_empty()),
            _ => {}
        }
    }
}
