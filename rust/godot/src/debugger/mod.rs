//! Lists of live coroutines: in a game, in the editor's Debugger, and as Performance monitors.
//!
//! A `view` asks and an `inspector` answers, directly in a `monitor` and over the engine's debugger
//! connection in the `editor`. A game only ever answers, so it does nothing while nobody asks.

mod details;
mod editor;
mod fit;
mod inspector;
mod list;
mod monitor;
mod parts;
mod performance;
mod protocol;
mod remote;
mod snapshot;
mod toolbar;
mod view;
mod wire;

use std::cell::RefCell;
use std::rc::Rc;

pub use self::monitor::CoroutineMonitor;
use crate::raw::layer;

#[derive(Default)]
struct State {
    /// There is a meter while someone reads the Performance monitors.
    meter: RefCell<Option<performance::Meter>>,
    /// This inspector answers the editor, in a game that has a debugger.
    remote: RefCell<Option<Rc<inspector::Inspector>>>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    STATE.close();
}

/// This function is called when a game's main loop begins.
pub fn connect() {
    performance::register();
    remote::connect();
}

/// The engine must not keep a function of ours.
pub fn disconnect() {
    performance::unregister();
    remote::disconnect();
}
