//! One-shot connections that also report when they can no longer fire.
//!
//! The engine holds the only copy of a link's Callable. It drops that when the emitter is freed,
//! when the link's target is freed, and when a target function state is cancelled, so all of those
//! are noticed without a scan. What happens on other threads is posted to the main one.

mod emission;
mod mail;
pub mod tap;

use std::rc::Rc;

use godot::prelude::*;
use slab::Slab;

pub use self::emission::Emission;
pub use self::mail::{deliver_mail, post};
use crate::local::local;
use crate::raw::{self, Portable};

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

impl Reaction {
    fn run(self, event: Event) {
        match self {
            Self::Once(reaction) => reaction(event),
            Self::Shared(listener) => listener.hear(event),
        }
    }
}

struct Slot {
    event: Option<Event>,
    emission: Option<Emission>,
    reaction: Option<Reaction>,
    /// The [`Link`] and the engine's Callable or tap. A key is reused only when both are gone, so a call
    /// that arrives after its disconnection finds nobody else in its place.
    holders: u8,
    /// The object that has the tap, if it is one.
    tapped: Option<InstanceId>,
}

impl Slot {
    /// Returns its key.
    #[inline]
    fn add(tapped: Option<InstanceId>) -> usize {
        let slot = Self {
            event: None,
            emission: None,
            reaction: None,
            holders: 2,
            tapped,
        };
        SLOTS.with(|slots| {
            let key = slots.insert(slot);
            // Where the next one will most likely lie.
            let distance = slots
                .vacant_key()
                .wrapping_sub(key)
                .wrapping_mul(size_of::<Self>());
            let next = std::ptr::from_ref(&slots[key])
                .addr()
                .wrapping_add(distance);
            [next, next.wrapping_add(64)]
                .into_iter()
                .for_each(raw::prefetch);
            key
        })
    }
}

local!(SLOTS: Slab<Slot> = Slab::new());

/// An object for signals of our own. It is a plain one, so it outlives a reload of the extension.
struct Anchor {
    object: Gd<Object>,
    never: Signal,
}

local!(ANCHOR: Anchor = {
    let mut object = Object::new_alloc();
    object.add_user_signal("never");
    Anchor { never: Signal::from_object_signal(&object, "never"), object }
});

/// Makes a signal that lasts until shutdown.
pub fn new_signal(name: &str) -> Signal {
    let mut object = ANCHOR.with(|anchor| anchor.object.clone());
    object.add_user_signal(name);
    Signal::from_object_signal(&object, name)
}

/// Whether this is the emitter of the signals from [`new_signal`].
pub fn is_anchor(id: InstanceId) -> bool {
    ANCHOR.if_made(|anchor| anchor.object.instance_id_unchecked() == id) == Some(true)
}

/// Cuts off everyone who awaits a signal that will never come. Our own links report that as lost.
pub fn disconnect_all(signal: &Signal) {
    if !raw::has_connections(signal) {
        return;
    }
    for connection in signal.connections().iter_shared() {
        if let Some(callable) = connection.get("callable").and_then(|c| c.try_to().ok()) {
            raw::try_disconnect(signal, &callable);
        }
    }
}

/// Disconnects when it is dropped.
pub struct Link {
    key: usize,
    /// `None` for a link that only watches its target.
    signal: Option<Rc<Signal>>,
    target: Option<InstanceId>,
}

impl Link {
    /// Listens for one emission of a signal whose emitter is alive.
    #[inline]
    pub fn listen(signal: impl Into<Rc<Signal>>, target: Option<InstanceId>) -> Self {
        Self::connect(Some(signal.into()), target)
    }

    /// Never fires, and is lost with its target.
    pub fn watch(target: InstanceId) -> Self {
        Self::connect(None, Some(target))
    }

    fn connect(signal: Option<Rc<Signal>>, target: Option<InstanceId>) -> Self {
        let link = Self {
            key: Slot::add(None),
            signal,
            target,
        };
        // If this fails, the Callable's drop reports the link as lost.
        let callable = raw::listener::<Self>(link.key, target);
        link.with_signal(|signal| raw::connect_once(signal, &callable));
        link
    }

    fn with_signal<R>(&self, using: impl FnOnce(&Signal) -> R) -> R {
        match &self.signal {
            Some(signal) => using(signal),
            None => ANCHOR.with(|anchor| using(&anchor.never)),
        }
    }

    pub fn signal(&self) -> Option<&Signal> {
        self.signal.as_deref()
    }

    /// Replaces what is done at the event.
    #[inline]
    pub fn react(&self, reaction: impl FnOnce(Event) + 'static) {
        self.set_reaction(Reaction::Once(Box::new(reaction)));
    }

    #[inline]
    pub fn heard_by(self, listener: Rc<dyn Listener>) -> Self {
        self.set_reaction(Reaction::Shared(listener));
        self
    }

    #[inline]
    fn set_reaction(&self, reaction: Reaction) {
        let _old = SLOTS.with(|slots| slots[self.key].reaction.replace(reaction));
    }

    #[inline]
    pub fn event(&self) -> Option<Event> {
        SLOTS.with(|slots| slots[self.key].event)
    }

    /// False from the moment that an emission begins, even before it has reached this link. Not for
    /// a tap.
    pub fn is_connected(&self) -> bool {
        let twin = || raw::listener_twin::<Self>(self.key, self.target);
        self.event().is_none() && self.with_signal(|signal| raw::is_connected(signal, &twin()))
    }

    /// The arguments, once, after it has fired.
    #[inline]
    pub fn take(&self) -> Option<Emission> {
        SLOTS.with(|slots| slots[self.key].emission.take())
    }

    fn fire(key: usize, emission: Emission) {
        let mut emission = Some(emission);
        let reaction = SLOTS.if_made(|slots| {
            let slot = slots.get_mut(key).filter(|slot| slot.event.is_none())?;
            slot.event = Some(Event::Fired);
            slot.emission = emission.take();
            slot.reaction.take()
        });
        reaction
            .flatten()
            .into_iter()
            .for_each(|reaction| reaction.run(Event::Fired));
    }

    /// One of the two holders lets go. Returns whether nothing had happened yet, and the leftovers.
    fn release(key: usize, by_link: bool) -> Option<(bool, Option<Reaction>, Option<Emission>)> {
        SLOTS.if_made(|slots| {
            let slot = slots.get_mut(key)?;
            let pending = slot.event.is_none();
            slot.event.get_or_insert(Event::Lost);
            let left = (
                pending,
                slot.reaction.take(),
                slot.emission.take_if(|_| by_link),
            );
            slot.holders -= 1;
            if slot.holders == 0 {
                slots.remove(key);
            }
            Some(left)
        })?
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let Some((true, _reaction, _)) = Self::release(self.key, true) else {
            return;
        };
        let tapped = SLOTS.with(|slots| slots.get(self.key)?.tapped);
        if let Some((signal, target)) = self.signal().zip(tapped) {
            return tap::disconnect(signal, target);
        }
        let twin = raw::listener_twin::<Self>(self.key, self.target);
        match &self.signal {
            // Only its target's end cuts a watch, and we have heard of none, unless it is in the mail.
            None if mail::is_empty() => self.with_signal(|never| raw::disconnect(never, &twin)),
            Some(signal) if raw::emitter(signal).is_none() => {}
            _ => _ = self.with_signal(|signal| raw::try_disconnect(signal, &twin)),
        }
    }
}

impl raw::Receiver for Link {
    fn called(key: usize, args: &[&Variant]) {
        let copies = args.iter().map(|value| raw::copy(value));
        if raw::on_main_thread() {
            return Self::fire(key, Emission::new(copies));
        }
        let args: Vec<_> = copies.map(Portable::new).collect();
        post(move || {
            Self::fire(
                key,
                Emission::new(args.into_iter().map(Portable::into_inner)),
            )
        });
    }

    fn dropped(key: usize) {
        if !raw::on_main_thread() {
            post(move || Self::dropped(key));
        } else if let Some((true, Some(reaction), _)) = Self::release(key, false) {
            reaction.run(Event::Lost);
        }
    }
}

/// Comes after every link has been dropped.
pub fn shut_down() {
    tap::disable();
    deliver_mail();
    ANCHOR
        .take()
        .into_iter()
        .for_each(|anchor| anchor.object.free());
    SLOTS.take();
}
