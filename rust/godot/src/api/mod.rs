//! What users call: the classes' methods, and the Rust API.

mod awaits;
mod coordination;
mod fast_forward;
mod foreign;
pub mod global;
mod handle;
mod node;
pub mod reference;
mod returns;
mod settings;
mod shake;
mod spawn;
mod starts;
mod ticker;
pub mod wait;
mod waits;

use std::cell::{Cell, RefCell};

use godot::prelude::*;

pub use self::coordination::{CoroutineChannel, CoroutineLock, CoroutinePromise, SharedExt};
pub use self::node::CoroutineRunner;
pub use self::spawn::{Builder, RunnerExt};
pub use self::ticker::check_tickers;
use crate::handle::{CoroutineHandle, refusal};
use crate::raw::{self, layer};

struct State {
    coordination: coordination::Classes,
    /// The global runner is here once it has been sent on its way into the tree.
    global: Cell<Option<InstanceId>>,
    recent: RefCell<Option<spawn::Recent>>,
    tickers: ticker::Tickers,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State {
        coordination: coordination::Classes::register(),
        global: Cell::default(),
        recent: RefCell::default(),
        tickers: ticker::Tickers::register(),
    });
    raw::register::<CoroutineRunner>();
    let classes = crate::handle::classes();
    classes.guards.expose();
    classes.handles.expose();
    classes.results.expose();
    refusal::prepare::<CoroutineRunner>();
    refusal::prepare::<CoroutineHandle>();
    global::open();
}

pub fn close() {
    global::close();
    STATE.close();
}
