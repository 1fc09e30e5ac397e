//! Lists of live coroutines: in a game, in the editor's Debugger, and as Performance monitors.
//!
//! A `view` asks and an `inspector` answers, directly in a `monitor` and over the engine's debugger
//! connection in the `editor`. A game only ever answers, so it does nothing while nobody asks.

mod editor;
pub mod failures;
mod inspector;
mod list;
mod monitor;
mod performance;
mod protocol;
mod remote;
mod snapshot;
mod view;
mod wire;

pub use self::inspector::profiles_new_runners;
pub use self::monitor::CoroutineMonitor;

/// When a game's main loop begins.
pub fn connect() {
    performance::register();
    remote::connect();
}

/// The engine must not keep a function of ours.
pub fn disconnect() {
    performance::unregister();
    remote::disconnect();
}

pub fn shut_down() {
    failures::shut_down();
}
