//! Takes back a wait that has ended, yet whose value nobody gets.
//!
//! A wait that can end at once does so in its call, because `await` cannot be resumed any sooner. So
//! in `wait_any([a.receive(), b.receive()])` both may have taken a value before the race is known,
//! and it is given mere values. Each such wait therefore leaves a *receipt*, which a group finds by
//! that value. A group keeps its winners' receipts as its own, and revokes the rest.

use std::cell::RefCell;

use godot::prelude::*;
use godot_coroutines_core::embed::{Received, Sent};

use super::STATE;
use crate::handle::{self, CoroutineGuard, CoroutineResult, SharedValue};
use crate::raw::Exposed;
use crate::{engine, raw};

/// It holds no object, so that none lives longer for it.
pub enum Receipt {
    /// There is nothing to take back.
    None,
    /// With the guard.
    Acquired(InstanceId),
    /// With the result that has the value.
    Received(Received<SharedValue>, InstanceId),
    Sent(Sent<SharedValue>),
    Group(Vec<Receipt>),
}

impl Receipt {
    fn revoke(self) {
        let classes = handle::classes();
        match self {
            Self::None => {}
            Self::Acquired(guard) => {
                let guard = classes.guards.read(guard, CoroutineGuard::this).flatten();
                guard.iter().for_each(|guard| guard.release());
            }
            Self::Received(received, result) => {
                if let Some(value) = classes.results.read(result, CoroutineResult::value) {
                    received.revoke(value.into());
                }
            }
            Self::Sent(sent) => sent.revoke(),
            Self::Group(receipts) => receipts.into_iter().rev().for_each(Self::revoke),
        }
    }
}

/// The value that a receipt is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Object(InstanceId),
    /// Of a send. Only their order tells these apart, so every wait that gives `true` is listed.
    True,
}

impl Key {
    fn of(value: &Variant) -> Option<Self> {
        let is_true = || raw::type_of(value) == VariantType::BOOL && value.booleanize();
        let object = raw::object_id(value).map(Self::Object);
        object.or_else(|| is_true().then_some(Self::True))
    }
}

/// The waits that have ended since the engine's latest deferred calls, in their order.
pub(super) type Journal = RefCell<Vec<(Key, Receipt)>>;

/// For each wait as it ends.
pub(super) fn note(value: &Variant, receipt: Receipt) {
    let state = STATE.get();
    let (is_first, is_none) = (
        state.journal.borrow().is_empty(),
        matches!(receipt, Receipt::None),
    );
    if is_first && is_none {
        return;
    }
    if let Some(key) = Key::of(value).filter(|&key| !is_none || key == Key::True) {
        state.journal.borrow_mut().push((key, receipt));
        if is_first {
            engine::later(|| drop(STATE.get().journal.take()));
        }
    }
}

/// The receipt of the wait that has just ended with this value.
pub(super) fn claim(value: &Variant) -> Receipt {
    let state = STATE.get();
    let mut journal = state.journal.borrow_mut();
    let last = journal.pop_if(|(key, _)| Some(*key) == Key::of(value));
    last.map_or(Receipt::None, |(_, receipt)| receipt)
}

/// Nobody awaits the wait that has just ended with this value. True if it has been taken back; a
/// send of its own stands.
pub(super) fn abandon(value: &Variant) -> bool {
    match claim(value) {
        Receipt::None | Receipt::Sent(_) => {
            note(value, Receipt::None);
            false
        }
        receipt => {
            receipt.revoke();
            true
        }
    }
}

/// What the items of a group have taken so far. Whatever is not kept is revoked.
#[derive(Default)]
pub struct Taken(RefCell<Vec<(usize, Variant, Receipt)>>);

impl Taken {
    /// For the items that have ended in their calls.
    pub fn by(items: &[Variant]) -> Self {
        let state = STATE.get();
        let (mut journal, mut taken) = (state.journal.borrow_mut(), Vec::new());
        // The items were made in order, so an earlier one's entry lies before this.
        let mut end = journal.len();
        for (index, item) in items.iter().enumerate().rev() {
            let found = match Key::of(item) {
                _ if journal.is_empty() => break,
                Some(Key::True) => end.checked_sub(1).filter(|&it| journal[it].0 == Key::True),
                Some(key) if is_revocable(item) => journal.iter().rposition(|it| it.0 == key),
                _ => None,
            };
            if let Some(at) = found {
                end = end.min(at);
                taken.push((index, raw::copy(item), journal.remove(at).1));
            }
        }
        taken.reverse();
        Self(taken.into())
    }

    /// For an item whose wait has just ended.
    pub(super) fn add(&self, index: usize, value: &Variant) {
        let receipt = claim(value);
        if !matches!(receipt, Receipt::None) {
            self.0.borrow_mut().push((index, raw::copy(value), receipt));
        }
    }

    /// Keeps what these items have taken.
    pub fn keep(self, kept: impl Fn(usize) -> bool) -> Receipt {
        let mut taken = self.0.borrow_mut();
        let kept = taken.extract_if(.., |it| kept(it.0)).map(|it| it.2);
        let kept: Vec<_> = kept.filter(|it| !matches!(it, Receipt::None)).collect();
        if kept.is_empty() {
            Receipt::None
        } else {
            Receipt::Group(kept)
        }
    }
}

/// Spares other objects a search of the whole journal.
fn is_revocable(item: &Variant) -> bool {
    let classes = handle::classes();
    let is_ours = |id| classes.results.has_instance(id) || classes.guards.has_instance(id);
    raw::object_id(item).is_some_and(is_ours)
}

impl Drop for Taken {
    fn drop(&mut self) {
        for (_, _value, receipt) in self.0.take().into_iter().rev() {
            if STATE.if_open().is_some() {
                receipt.revoke();
            }
        }
    }
}
