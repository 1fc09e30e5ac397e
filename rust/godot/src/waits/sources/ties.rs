//! All the ties there are, and which of them share a subject.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use godot_coroutines_core::Guard;
use rustc_hash::FxHashMap;

use super::Tie;
use crate::engine::frame::FrameSignal;
use crate::raw;
use crate::waits::STATE;

/// Listing a signal's connections is slow, so in a crowd the ties take turns.
const LISTINGS_PER_FRAME: usize = 128;

/// Only ties that have a coroutine are listed.
#[derive(Default)]
pub struct Ties {
    last_number: Cell<u64>,
    /// By their numbers, and so in the order in which they were made.
    all: RefCell<BTreeMap<u64, Weak<Tie>>>,
    counts: RefCell<FxHashMap<InstanceId, usize>>,
    /// The ties of `drive`, which no wait keeps, each with its coroutine's cleanup.
    drivers: RefCell<FxHashMap<InstanceId, (Rc<Tie>, Guard)>>,
}

/// Whether a coroutine has been told to `drive` the emitter of this signal.
#[inline]
pub fn is_driven(signal: &Signal) -> bool {
    let state = STATE.get();
    let drivers = state.ties.drivers.borrow();
    !drivers.is_empty() && raw::emitter(signal).is_some_and(|it| drivers.contains_key(&it))
}

impl Ties {
    pub fn begin_frame(&self, frame: FrameSignal) {
        let all: Vec<_> = self.all.borrow().values().cloned().collect();
        let turns = all.len() / LISTINGS_PER_FRAME + 1;
        for (index, tie) in all.iter().enumerate() {
            let has_turn = || index % turns == raw::process_frames() as usize % turns;
            if let Some(tie) = tie.upgrade() {
                tie.begin_frame(frame, has_turn());
            }
        }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.last_number.update(|number| number + 1);
        self.last_number.get()
    }

    pub(super) fn add(&self, number: u64, subject: InstanceId, tie: Weak<Tie>) {
        self.all.borrow_mut().insert(number, tie);
        *self.counts.borrow_mut().entry(subject).or_default() += 1;
    }

    pub(super) fn remove(&self, number: u64, subject: InstanceId) {
        self.all.borrow_mut().remove(&number);
        let mut counts = self.counts.borrow_mut();
        if let Some(count @ 2..) = counts.remove(&subject) {
            counts.insert(subject, count - 1);
        }
    }

    pub(super) fn count(&self, subject: InstanceId) -> usize {
        self.counts.borrow().get(&subject).copied().unwrap_or(0)
    }

    pub(super) fn on(&self, subject: InstanceId) -> Vec<Rc<Tie>> {
        if self.count(subject) == 0 {
            return Vec::new();
        }
        let all = self.all.borrow();
        let living = all.values().filter_map(Weak::upgrade);
        living
            .filter(|it| it.playback().subject() == subject)
            .collect()
    }

    pub(super) fn driver(&self, subject: InstanceId) -> Option<Rc<Tie>> {
        Some(self.drivers.borrow().get(&subject)?.0.clone())
    }

    pub(super) fn add_driver(&self, tie: Rc<Tie>, cleanup: Guard) {
        let subject = tie.playback().subject();
        let _old = self.drivers.borrow_mut().insert(subject, (tie, cleanup));
    }

    /// Its source is left to the engine, or to those who await it.
    pub(super) fn remove_driver(&self, subject: InstanceId) {
        let old = self.drivers.borrow_mut().remove(&subject);
        old.iter().for_each(|(tie, _)| tie.untie());
    }
}
