//! Takes back a wait that has ended, yet whose value nobody gets.
//!
//! A wait that can end at once does so in its call. So in `wait_any([a.receive(), b.receive()])`
//! both may have taken a value before the race is known. Each wait therefore ends with a *receipt*.
//! A group keeps its winners' receipts as its own, and revokes the rest.
//!
//! A receipt is found by an identity, never by a value. If the call has given an object, that is the
//! object's id. Otherwise the call has given a port, in which the receipt lies.

use std::cell::RefCell;
use std::cmp::Reverse;

use godot::prelude::*;
use godot_coroutines_core::embed::{Concealed, Received, Sent};
use rustc_hash::FxHashMap;

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::handle::{self, CoroutineGuard, CoroutineResult, SharedValue};
use crate::raw;
use crate::raw::Exposed;

/// What a wait ends with.
pub type Outcome = (Variant, Receipt);

/// It holds no object, so that none lives longer for it.
pub enum Receipt {
    /// There is nothing to take back.
    None,
    /// With the guard.
    Acquired(InstanceId),
    /// With the result that has the value.
    Received(Received<SharedValue>, InstanceId),
    Sent(Sent<SharedValue>),
    /// Of the three kinds above.
    Group(Vec<Receipt>),
}

impl Receipt {
    pub(super) fn of_all(receipts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::new();
        for receipt in receipts {
            match receipt {
                Self::None => {}
                Self::Group(inner) => parts.extend(inner),
                single => parts.push(single),
            }
        }
        match parts.is_empty() {
            true => Self::None,
            false => Self::Group(parts),
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Group(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    fn sends(&self) -> impl Iterator<Item = &Sent<SharedValue>> {
        self.parts().iter().filter_map(|part| match part {
            Self::Sent(sent) => Some(sent),
            _ => None,
        })
    }

    fn has_received_from(&self, other: &Self) -> bool {
        self.parts().iter().any(|part| match part {
            Self::Received(received, _) => other.sends().any(|sent| sent.went_to(received)),
            _ => false,
        })
    }

    /// Whether it is taken back if nobody awaits its wait. A send of its own is not.
    pub(super) fn needs_awaiter(&self) -> bool {
        !matches!(self, Self::None | Self::Sent(_))
    }

    /// Its wait's value has to be alive.
    pub(super) fn revoke(self) {
        self.revoke_beside(&mut Self::None);
    }

    fn revoke_beside(self, kept: &mut Self) {
        let (Self::Group(parts), Some(_)) = (Self::of_all([self]), STATE.if_open()) else {
            return;
        };
        // The sends come last, since the receives may have their values.
        let (classes, mut sends) = (handle::classes(), Vec::new());
        for part in parts.into_iter().rev() {
            match part {
                Self::None | Self::Group(_) => {}
                Self::Acquired(guard) => {
                    let guard = classes.guards.read(guard, CoroutineGuard::this).flatten();
                    guard.iter().for_each(|guard| guard.release());
                }
                Self::Received(received, result) => {
                    if let Some(value) = classes.results.read(result, CoroutineResult::value) {
                        received.revoke(value.into());
                    }
                }
                Self::Sent(sent) => sends.push(sent),
            }
        }
        let mut standing = Vec::new();
        if let Self::Group(parts) = kept {
            standing.extend(parts.iter_mut().filter_map(|part| match part {
                Self::Sent(sent) => Some(sent),
                _ => None,
            }));
        }
        standing.sort_by_key(|sent| sent.number());
        sends.sort_by_key(|sent| Reverse(sent.number()));
        for mut sent in sends {
            standing.iter_mut().for_each(|it| sent.leave_room_to(it));
            sent.revoke();
        }
    }
}

/// By the objects that calls have given since the engine's latest deferred calls.
pub(super) type Journal = RefCell<FxHashMap<InstanceId, Receipt>>;

/// For a wait that has ended in its call. Gives the value for the script, unless nothing in that
/// could lead to the receipt.
#[inline]
pub(super) fn file((value, receipt): Outcome) -> Result<Variant, Outcome> {
    if matches!(receipt, Receipt::None) {
        return Ok(value);
    }
    let Some(object) = raw::object_id(&value) else {
        return match receipt {
            Receipt::Sent(_) => Err((value, receipt)),
            // Guards in an Array, which go with that.
            _ => Ok(value),
        };
    };
    let state = STATE.get();
    if state.journal.borrow().is_empty() {
        frame::at(Moment::Deferred, || drop(STATE.get().journal.take()));
    }
    let _old = state.journal.borrow_mut().insert(object, receipt);
    Ok(value)
}

/// The receipt of the call that has given this value.
pub(super) fn claim(value: &Variant) -> Receipt {
    let filed = raw::object_id(value).and_then(|id| STATE.get().journal.borrow_mut().remove(&id));
    filed.unwrap_or(Receipt::None)
}

/// What the items of a group have taken so far. Whatever is not kept is revoked.
#[derive(Default)]
pub struct Taken {
    /// With the item's index and value.
    receipts: RefCell<Vec<(usize, Variant, Receipt)>>,
    concealed: Vec<Concealed<SharedValue>>,
}

impl Taken {
    /// For an item whose wait has ended. Gives its value.
    pub(super) fn add(&self, index: usize, (value, receipt): Outcome) -> Variant {
        if !matches!(receipt, Receipt::None) {
            (self.receipts.borrow_mut()).push((index, value.clone(), receipt));
        }
        value
    }

    /// As a race begins: until it is over, nobody can receive what its items have sent so far.
    ///
    /// An item that has received a later one's value already must not win with that. It gives the
    /// value back, and its index is returned.
    pub(super) fn conceal_sends(&mut self) -> Vec<usize> {
        let receipts = self.receipts.get_mut();
        let senders: Vec<_> = receipts
            .iter()
            .filter(|it| it.2.sends().next().is_some())
            .collect();
        let is_beaten = |(index, _, receipt): &&(usize, Variant, Receipt)| {
            (senders.iter()).any(|it| it.0 > *index && receipt.has_received_from(&it.2))
        };
        let beaten: Vec<_> = receipts.iter().filter(is_beaten).map(|it| it.0).collect();
        for (_, _value, receipt) in receipts.extract_if(.., |it| beaten.contains(&it.0)) {
            receipt.revoke();
        }
        let sends = receipts.iter().flat_map(|it| it.2.sends());
        self.concealed = sends.filter_map(Sent::conceal).collect();
        beaten
    }

    /// Keeps what these items have taken.
    pub fn keep(mut self, kept: impl Fn(usize) -> bool) -> Receipt {
        let kept = self.receipts.get_mut().extract_if(.., |it| kept(it.0));
        let mut kept = Receipt::of_all(kept.map(|it| it.2));
        self.revoke_beside(&mut kept);
        kept
    }

    fn revoke_beside(&mut self, kept: &mut Receipt) {
        let lost = self.receipts.take().into_iter().map(|it| (it.1, it.2));
        let (_values, lost): (Vec<_>, Vec<_>) = lost.unzip();
        Receipt::of_all(lost).revoke_beside(kept);
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.revoke_beside(&mut Receipt::None);
    }
}
