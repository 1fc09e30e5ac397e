//! Runs unmodified GDScript functions, and the enumerators and async methods of C#, as coroutines.

mod callbacks;
mod chain;
mod child;
pub mod csharp;
mod driver;
mod frame_signals;
mod freeing;
pub mod groups;
pub mod items;
mod lost;
pub mod permits;
pub mod ports;
mod receipts;
mod start;
mod suspension;
mod wait;

pub use self::callbacks::{Predicate, call_on_worker, on_exit, on_scope_exit};
pub use self::child::{Child, StopOnDrop};
pub use self::receipts::Outcome;
pub use self::start::Start;
pub use self::wait::Wait;
use crate::raw::layer;

#[derive(Default)]
struct State {
    ports: ports::Ports,
    frames: frame_signals::Batches,
    journal: receipts::Journal,
    permits: permits::Permits,
    removals: freeing::Removals,
    csharp: csharp::Values,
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
    STATE.get().csharp.clear();
    STATE.get().frames.clear();
    ports::disconnect();
    STATE.get().permits.clear();
    STATE.get().removals.take();
}
