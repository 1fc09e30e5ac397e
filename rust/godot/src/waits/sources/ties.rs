//! The registry of the ties that have something to do in each frame.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use godot_coroutines_core::Guard;
use rustc_hash::FxHashMap;

use super::Tie;
use crate::engine::frame::FrameSignal;
use crate::raw;

/// Listing a signal's connections is slow, so in a crowd the ties take turns.
const LISTINGS_PER_FRAME: usize = 128;

/// Every listed tie is under this number. The tie of a skipped coroutine is also under its skip's.
pub(super) const ALL: u64 = 0;

#[derive(Default)]
pub struct Ties {
    pub(super) last_number: Cell<u64>,
    /// A key is a list, a source and a tie's number. Sources so come in the order of their making.
    listed: RefCell<BTreeMap<(u64, i64, u64), Weak<Tie>>>,
    /// No wait keeps the ties of `drive`. Each is kept here with its coroutine's cleanup.
    pub(super) drivers: RefCell<FxHashMap<InstanceId, (Rc<Tie>, Guard)>>,
    /// These functions were found to await an object in this frame. While one of them lives, a crowd
    /// that is stopped one by one needs no further listing.
    pub(super) awaiters: RefCell<FxHashMap<InstanceId, Vec<InstanceId>>>,
}

impl Ties {
    pub fn begin_frame(&self, frame: FrameSignal) {
        self.awaiters.take();
        let all = self.list(ALL);
        let turns = all.len() / LISTINGS_PER_FRAME + 1;
        for (index, tie) in all.enumerate() {
            let has_turn = || index % turns == raw::process_frames() as usize % turns;
            if let Some(tie) = tie.upgrade() {
                tie.begin_frame(frame, frame == FrameSignal::Process && has_turn());
            }
        }
    }

    /// Gives a copy of a list, which user code may change while the copy is gone through.
    pub(super) fn list(&self, list: u64) -> std::vec::IntoIter<Weak<Tie>> {
        let listed = self.listed.borrow();
        let ties = listed.range((list, i64::MIN, 0)..(list + 1, i64::MIN, 0));
        Vec::from_iter(ties.map(|(_, tie)| tie.clone())).into_iter()
    }

    /// Gives the first `most` of the listed ties of one source.
    pub(super) fn on(&self, source: InstanceId, most: usize) -> Vec<Rc<Tie>> {
        let (listed, id) = (self.listed.borrow(), source.to_i64());
        let ties = listed.range((ALL, id, 0)..=(ALL, id, u64::MAX)).take(most);
        ties.filter_map(|(_, tie)| tie.upgrade()).collect()
    }

    /// Moves a tie from the lists of `old` to those of `new`. Each is a skip, [`ALL`] or no list.
    pub(super) fn relist(&self, tie: &Tie, old: Option<u64>, new: Option<u64>) {
        let keys = |list| [ALL, list].map(|list| (list, tie.id.to_i64(), tie.number));
        let mut listed = self.listed.borrow_mut();
        for key in old.into_iter().flat_map(keys) {
            listed.remove(&key);
        }
        for key in new.into_iter().flat_map(keys) {
            listed.insert(key, tie.this.clone());
        }
    }

    pub(super) fn driver(&self, source: InstanceId) -> Option<Rc<Tie>> {
        Some(self.drivers.borrow().get(&source)?.0.clone())
    }

    /// Leaves the source to the engine, or to those who await it.
    pub(super) fn remove_driver(&self, source: InstanceId) {
        let old = self.drivers.borrow_mut().remove(&source);
        if let Some((tie, _cleanup)) = old {
            tie.untie();
        }
    }
}
