//! A Callable that a wait runs as a child: an item of a group, or the work of `lock.run`.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};

use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::{Coroutine, Ended};

use super::Start;
use super::receipts::Outcome;
use crate::handle::{self, CoroutineGuard, Record};
use crate::raw::{self, Callee};

pub struct Child {
    callee: Callee,
    /// This keeps the Callable's object alive until the child starts.
    keep_alive: Option<Variant>,
}

impl Child {
    pub fn new(callable: &Variant) -> Result<Self, String> {
        let callee = Callee::new(callable)?;
        let keep_alive = callee.keep_alive();
        Ok(Self { callee, keep_alive })
    }

    pub fn object_is_freed(&self) -> bool {
        self.callee.object().is_some_and(|id| !raw::is_alive(id))
    }

    /// Gives `None` if the child ends without completing.
    pub async fn run(self, start: Start) -> Option<Outcome> {
        self.race(start, &Cell::new(false)).await
    }

    /// Runs an item of a race. An item that ends in its first step sets `is_won`, and then
    /// the later items never start, even if a pause or a stop keeps the racer from going on.
    pub async fn race(self, start: Start, is_won: &Cell<bool>) -> Option<Outcome> {
        // A coroutine that has been stopped from inside ends at this await.
        if is_won.get() || embed::polling().is_ending() {
            return pending().await;
        }
        let child = self.start(start);
        is_won.set(child.0.is_done());
        child.outcome().await.ok()
    }

    fn start(self, start: Start) -> StopOnDrop {
        let child = StopOnDrop::start(start, Ok(self.callee));
        drop(self.keep_alive);
        child
    }
}

/// Stops a coroutine along with the wait that started it.
pub struct StopOnDrop(pub(super) Coroutine);

impl StopOnDrop {
    /// Starts a child of the polling coroutine.
    pub fn start(start: Start, callee: Result<Callee, String>) -> Self {
        Self(start.item_of(&embed::polling()).run_kept(callee))
    }

    pub async fn value(self) -> Result<Variant, Ended> {
        self.outcome().await.map(Outcome::deliver)
    }

    /// The outcome's receipt is for the guards that the child returns.
    async fn outcome(self) -> Result<Outcome, Ended> {
        let mut end = pin!(handle::join(self.0.clone()));
        let value = poll_fn(|cx| {
            // A wait belongs to the coroutine that suspends on it, and so do the wait's children.
            let polling = embed::polling();
            if self.0.parent().as_ref() != Some(&polling) {
                self.0.set_parent(Some(&polling));
            }
            Pin::new(&mut end).poll(cx)
        })
        .await?;
        Ok(Outcome::from(value).with_guards(self.take_guards()))
    }

    fn take_guards(&self) -> impl DoubleEndedIterator<Item = InstanceId> + use<> {
        let guards = Record::of(&self.0).map(|record| record.take_guards());
        guards.into_iter().flatten()
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop_as_loser();
        // Any guards that are left come from a child that has completed, and lost all the same.
        self.take_guards().rev().for_each(CoroutineGuard::release);
    }
}
