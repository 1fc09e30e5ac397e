//! GDScript's virtual machine: suspended calls, script errors, and the probe that checks both.

mod call;
pub mod errors;
mod probe;

use std::cell::{Cell, OnceCell};

pub use self::call::{Call, Resumed, Suspended, cut_off, cut_off_holders, is_function};
use crate::engine;
use crate::raw::{instantiate, layer};

#[derive(Default)]
struct State {
    errors: errors::Errors,
    /// Scripts cannot be compiled yet when the layer opens, so the probe runs on first use.
    works: OnceCell<bool>,
    /// The probe could not free a function's locals, which the first stop is to tell.
    owes_warning: Cell<bool>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    errors::uninstall();
    STATE.close();
}

/// This comes before any script is called. The engine has to show once that it behaves as we expect.
#[inline]
pub fn prepare() -> Result<(), &'static str> {
    let works = *STATE.get().works.get_or_init(|| {
        !engine::phase().has_frames() || {
            errors::install();
            probe::run()
        }
    });
    works.then_some(()).ok_or(
        "this version of Godot does not let GDScript functions be taken over; update the addon",
    )
}
