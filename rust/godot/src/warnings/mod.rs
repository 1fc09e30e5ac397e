//! The warnings of debug builds about mistakes in a game's code.
//!
//! Some mistakes are seen as they are made. Those that keep a coroutine from going on are found by
//! one sweep, which rests in proportion to its cost.

mod deadlocks;
mod function;
mod holds;
pub mod mistakes;
mod reloads;

use std::cell::{Cell, RefCell};

pub use self::function::{Function, Trace};
pub use self::holds::note_wait;
pub use self::reloads::note_reload;
use crate::engine::report;
use crate::raw::layer;
use crate::runner;

/// A sweep is followed by a frame of rest for each this many coroutines that it has looked at.
const COST_PER_FRAME: usize = 200;

#[derive(Default)]
struct State {
    /// The next sweep comes after this many frames.
    rest: Cell<usize>,
    holds: holds::Holds,
    /// A reload has stopped these coroutines, and no warning has named them yet.
    reloaded: RefCell<Vec<reloads::Reloaded>>,
    /// In the frame of this number, this many rationed traces have been taken.
    traces: Cell<(u64, u32)>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    STATE.close();
}

/// Warns of coroutines that may never go on. This function is called once a frame.
pub fn sweep() {
    if !report::is_debug_build() {
        return;
    }
    let state = STATE.get();
    state.holds.count_frame();
    if state.rest.get() > 0 {
        return state.rest.update(|rest| rest - 1);
    }
    let runners = runner::all();
    let mut cost = state.holds.search(&runners);
    if runner::take_changed_needs() {
        cost += deadlocks::search(&runners);
    }
    state.rest.set(cost / COST_PER_FRAME);
}
