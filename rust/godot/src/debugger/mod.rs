//! Lists of live coroutines: in a game, in the editor's Debugger, and as Performance monitors.
//!
//! A `view` asks and an `inspector` answers, directly in a `monitor` and over the engine's debugger
//! connection in the `editor`. A game only ever answers, so it does nothing while nobody asks.

pub mod failures;
mod inspector;
mod list;
mod monitor;
mod protocol;
mod snapshot;
mod view;

pub use self::inspector::profiles_new_runners;
pub use self::monitor::CoroutineMonitor;

pub fn shut_down() {
    failures::shut_down();
}
