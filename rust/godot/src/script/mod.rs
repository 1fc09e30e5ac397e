//! Runs unmodified GDScript functions as coroutines.

mod callbacks;
mod callee;
mod crowd;
mod driver;
pub mod errors;
pub mod frame_signals;
pub mod function_state;
pub mod graveyard;
pub mod items;
pub mod ports;
mod progress;
mod source;
mod start;
mod suspension;
pub mod trail;
mod wait;

pub use self::callbacks::{Predicate, call_on_worker, on_exit};
pub use self::callee::{Callee, check_callable};
pub use self::errors::call_site;
pub use self::progress::Progress;
pub use self::start::Start;
pub use self::wait::{Wait, What};

pub fn shut_down() {
    errors::uninstall();
    frame_signals::shut_down();
    ports::shut_down();
    graveyard::shut_down();
    source::shut_down();
    trail::shut_down();
    callee::shut_down();
    function_state::shut_down();
}
