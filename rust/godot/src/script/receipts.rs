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
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{Concealed, Received, Sent};
use rustc_hash::FxHashMap;

use super::STATE;
use super::ports::Port;
use crate::engine::frame::{self, Moment};
use crate::handle::{self, CoroutineGuard, CoroutineResult, SharedValue};
use crate::raw;

/// A wait ends with a value and a receipt. Dropping the outcome gives back what the wait has taken,
/// so no wait around another can lose that.
pub struct Outcome {
    value: Variant,
    receipt: Receipt,
}

/// A receipt lists what a wait has taken. It holds no object, so that none lives longer for it.
#[derive(Default)]
pub(super) struct Receipt(Vec<Taking>);

enum Taking {
    /// The id is the guard's.
    Acquired(InstanceId),
    /// The id is that of the result which has the value.
    Received(Received<SharedValue>, InstanceId),
    Sent(Sent<SharedValue>),
    /// In this turn, the port gives the wait's value to whoever awaits it.
    Shown(Rc<Port>, u64),
}

impl From<Variant> for Outcome {
    #[inline]
    fn from(value: Variant) -> Self {
        let receipt = Receipt::default();
        Self { value, receipt }
    }
}

impl From<CoroutineResult> for Outcome {
    fn from(result: CoroutineResult) -> Self {
        result.into_object().into()
    }
}

impl Outcome {
    fn with(mut self, takings: impl IntoIterator<Item = Taking>) -> Self {
        self.receipt.0.extend(takings);
        self
    }

    pub fn acquired(guard: CoroutineGuard) -> Self {
        let guard = guard.into_object();
        let id = raw::object_id(&guard);
        Self::from(guard).with_guards(id)
    }

    pub fn received(received: Option<(SharedValue, Received<SharedValue>)>) -> Self {
        let (value, received) = received.unzip();
        let outcome = Self::from(CoroutineResult::of(value.map(SharedValue::into_variant)));
        let received = received.zip(raw::object_id(&outcome.value));
        outcome.with(received.map(|(it, result)| Taking::Received(it, result)))
    }

    pub fn sent(sent: Option<Sent<SharedValue>>) -> Self {
        Self::from(sent.is_some().to_variant()).with(sent.map(Taking::Sent))
    }

    pub(super) fn with_guards(self, guards: impl IntoIterator<Item = InstanceId>) -> Self {
        self.with(guards.into_iter().map(Taking::Acquired))
    }

    /// If the receipt is revoked, the port has to forget the value.
    pub(super) fn shown_by(self, port: &Rc<Port>, turn: u64) -> Self {
        let shown = self.has_taken().then(|| Taking::Shown(port.clone(), turn));
        self.with(shown)
    }

    /// Puts the value into a result.
    pub(super) fn wrap(mut self, result: impl FnOnce(Variant) -> CoroutineResult) -> Self {
        self.value = result(self.value.clone()).into_object();
        self
    }

    #[inline]
    pub(super) fn value(&self) -> &Variant {
        &self.value
    }

    #[inline]
    pub(super) fn has_taken(&self) -> bool {
        !self.receipt.0.is_empty()
    }

    #[inline]
    pub(super) fn guards(&self) -> impl Iterator<Item = InstanceId> {
        self.receipt.0.iter().filter_map(|taking| match taking {
            Taking::Acquired(guard) => Some(*guard),
            _ => None,
        })
    }

    /// A script gets the value now, so what the wait has taken stays taken.
    #[inline]
    pub(super) fn deliver(mut self) -> Variant {
        self.receipt.0.clear();
        std::mem::replace(&mut self.value, raw::nil())
    }
}

impl Drop for Outcome {
    #[inline]
    fn drop(&mut self) {
        if self.has_taken() && !self.receipt.is_one_send() {
            std::mem::take(&mut self.receipt).revoke_beside(&mut Receipt::default());
        }
    }
}

impl Receipt {
    /// A send of its own stands, even if nobody awaits it.
    fn is_one_send(&self) -> bool {
        matches!(
            self.0[..],
            [Taking::Sent(_)] | [Taking::Sent(_), Taking::Shown(..)]
        )
    }

    fn sends(&self) -> impl Iterator<Item = &Sent<SharedValue>> {
        self.0.iter().filter_map(|taking| match taking {
            Taking::Sent(sent) => Some(sent),
            _ => None,
        })
    }

    /// The values of the receipt's waits have to be alive.
    fn revoke_beside(self, kept: &mut Self) {
        if self.0.is_empty() || STATE.if_open().is_none() {
            return;
        }
        // The sends come last, since the receives may have their values.
        let (results, mut sends) = (&handle::classes().results, Vec::new());
        for taking in self.0.into_iter().rev() {
            match taking {
                Taking::Acquired(guard) => CoroutineGuard::release(guard),
                Taking::Received(received, result) => {
                    if let Some(value) = results.read(result, CoroutineResult::value) {
                        received.revoke(value.into());
                    }
                }
                Taking::Sent(sent) => sends.push(sent),
                Taking::Shown(port, turn) => port.withdraw(turn),
            }
        }
        let standing = kept.0.iter_mut().filter_map(|taking| match taking {
            Taking::Sent(sent) if sent.has_displaced() => Some(sent),
            _ => None,
        });
        let mut standing: Vec<_> = standing.collect();
        standing.sort_by_key(|sent| sent.number());
        sends.sort_by_key(|sent| Reverse(sent.number()));
        for mut sent in sends {
            standing.iter_mut().for_each(|it| sent.leave_room_to(it));
            sent.revoke();
        }
    }
}

/// The journal has the receipts for the objects that calls have given since the latest deferred calls.
pub(super) type Journal = RefCell<FxHashMap<InstanceId, Receipt>>;

/// Gives the script the value of a wait that has ended in its call, unless nothing in that value could
/// lead to the receipt.
#[inline]
pub(super) fn file(mut outcome: Outcome) -> Result<Variant, Outcome> {
    match raw::object_id(&outcome.value).filter(|_| outcome.has_taken()) {
        Some(object) => {
            let journal = &STATE.get().journal;
            if journal.borrow().is_empty() {
                frame::at(Moment::Deferred, || drop(STATE.get().journal.take()));
            }
            let _old = (journal.borrow_mut()).insert(object, std::mem::take(&mut outcome.receipt));
        }
        None if outcome.receipt.is_one_send() => return Err(outcome),
        // Guards that lie in an Array go with the Array.
        None => {}
    }
    Ok(outcome.deliver())
}

/// Finds the receipt of the call that has given this value.
pub(super) fn claim(value: Variant) -> Outcome {
    let filed = raw::object_id(&value).and_then(|id| STATE.get().journal.borrow_mut().remove(&id));
    let receipt = filed.unwrap_or_default();
    Outcome { value, receipt }
}

/// This is what the items of a group have taken so far. Whatever is not kept is revoked.
#[derive(Default)]
pub(super) struct Taken {
    /// Each outcome is here with its item's index.
    outcomes: RefCell<Vec<(usize, Outcome)>>,
    concealed: Vec<Concealed<SharedValue>>,
}

impl Taken {
    pub fn is_empty(&self) -> bool {
        self.outcomes.borrow().is_empty()
    }

    /// Notes that an item's wait has ended, and gives its value.
    pub fn add(&self, index: usize, outcome: Outcome) -> Variant {
        if !outcome.has_taken() {
            return outcome.deliver();
        }
        let value = outcome.value.clone();
        self.outcomes.borrow_mut().push((index, outcome));
        value
    }

    /// This comes as a race begins. Until the race is over, nobody can receive what its items have sent.
    ///
    /// An item that has received a later item's value already must not win with that. It gives the
    /// value back, and its index is returned.
    pub fn conceal_sends(&mut self) -> Vec<usize> {
        let outcomes = self.outcomes.get_mut();
        let mut senders = FxHashMap::default();
        for (index, outcome) in &*outcomes {
            senders.extend(outcome.receipt.sends().map(|sent| (sent.key(), *index)));
        }
        let is_beaten = |(index, outcome): &mut (usize, Outcome)| {
            outcome.receipt.0.iter().any(|taking| match taking {
                Taking::Received(it, _) => senders.get(&it.key()).is_some_and(|at| *at > *index),
                _ => false,
            })
        };
        let beaten = outcomes.extract_if(.., is_beaten).map(|it| it.0).collect();
        let sends = outcomes.iter().flat_map(|it| it.1.receipt.sends());
        self.concealed = sends.filter_map(Sent::conceal).collect();
        beaten
    }

    /// Gives the group's outcome, which keeps what the items with these indices have taken.
    pub fn keep(mut self, result: CoroutineResult, is_kept: impl Fn(usize) -> bool) -> Outcome {
        let mut group = Outcome::from(result);
        for (_, mut item) in self.outcomes.get_mut().extract_if(.., |it| is_kept(it.0)) {
            group.receipt.0.append(&mut item.receipt.0);
        }
        self.revoke_beside(&mut group.receipt);
        group
    }

    fn revoke_beside(&mut self, kept: &mut Receipt) {
        let mut lost = self.outcomes.take();
        let takings = lost.iter_mut().flat_map(|it| it.1.receipt.0.drain(..));
        Receipt(takings.collect()).revoke_beside(kept);
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.revoke_beside(&mut Receipt::default());
    }
}
