//! Runs unmodified GDScript functions, and the enumerators and async methods of C#, as coroutines.

mod callbacks;
mod chain;
mod child;
mod csharp;
mod driver;
mod frame_signals;
pub mod items;
mod lost;
pub mod ports;
mod receipts;
mod start;
mod stray;
mod suspension;
mod timeout;
mod wait;

use std::cell::RefCell;

pub use self::callbacks::{Predicate, call_on_worker, filtered, on_exit, on_scope_exit};
pub use self::child::{Child, StopOnDrop};
pub use self::receipts::Receipt;
pub use self::start::Start;
pub use self::timeout::timeout;
pub use self::wait::Wait;
use crate::raw::layer;

#[derive(Default)]
struct State {
    pool: RefCell<ports::Pool>,
    frames: frame_signals::Batches,
    journal: receipts::Journal,
    unawaited: stray::Unawaited,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    disconnect();
    STATE.close();
}

/// Lets go of every script's Callable, which has to happen before the language shuts down.
pub fn disconnect() {
    STATE.get().frames.clear();
    ports::disconnect();
}
