//! Links that take over a connection which exists already.
//!
//! The connection calls a method of an object and binds that object as the last argument. A tap
//! takes the call, and sees the connection go by the object's count of references. That costs a
//! fraction of disconnecting it and making one of our own.

use std::rc::Rc;

use godot::prelude::*;

use super::{Event, Link, SLOTS, Slot, mail};
use crate::local::local;
use crate::raw::{self, Held, Receiver, TapReceiver, Tapper};

local!(TAPPER: Option<Tapper<Tap>> = None);

/// Allows taps on this method.
pub fn enable(method: StringName) {
    let tapper = Tapper::new(method);
    TAPPER.with(|slot| *slot = Some(tapper));
}

/// Takes every tap off, since an object may outlive our code.
pub fn disable() {
    let Some(tapper) = TAPPER.take().flatten() else {
        return;
    };
    let tapped = |(_, slot): (_, &Slot)| slot.tapped;
    let objects: Vec<_> = SLOTS.with(|slots| slots.iter().filter_map(tapped).collect());
    objects.into_iter().for_each(|id| tapper.untap(id));
}

impl Link {
    /// Listens for the emission that is to call `target`. `None` unless the caller and that
    /// connection have the only references to it; the method can then no longer be called by name.
    #[inline]
    pub fn tap(signal: &Rc<Signal>, target: &Held) -> Option<Self> {
        let (key, references) = TAPPER.if_made(|tapper| {
            let tapper = tapper.as_ref()?;
            let key = Slot::add(Some(target.id()));
            Some((key, tapper.tap(target, key)))
        })??;
        if references != 2 {
            Self::release(key, true);
            return None;
        }
        Some(Self {
            key,
            signal: Some(signal.clone()),
            target: Some(target.id()),
        })
    }
}

/// Cuts the connection behind a tap.
pub(super) fn disconnect(signal: &Signal, target: InstanceId) {
    let Some(target) = Held::of(target).filter(|_| raw::emitter(signal).is_some()) else {
        return;
    };
    let method = |tapper: &mut Option<Tapper<Tap>>| {
        Some(raw::method_callable(&target, &tapper.as_ref()?.method))
    };
    if let Some(callable) = TAPPER.if_made(method).flatten() {
        raw::try_disconnect(signal, &callable);
    }
}

struct Tap;

impl Receiver for Tap {
    fn called(key: usize, args: &[&Variant]) {
        if let [args @ .., _target] = args {
            Link::called(key, args);
        }
    }

    fn dropped(key: usize) {
        // The key must not be reused ahead of what another thread has posted for it.
        match mail::is_empty() {
            true => Link::dropped(key),
            false => mail::post(move || Link::dropped(key)),
        }
    }
}

impl TapReceiver for Tap {
    fn deserted(key: usize) {
        if !raw::on_main_thread() {
            return mail::post(move || Self::deserted(key));
        }
        let reaction = SLOTS.if_made(|slots| {
            let slot = slots.get_mut(key).filter(|slot| slot.event.is_none())?;
            slot.event = Some(Event::Lost);
            slot.reaction.take()
        });
        if let Some(reaction) = reaction.flatten() {
            reaction.run(Event::Lost);
        }
    }
}
