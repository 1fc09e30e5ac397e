//! What the Godot crate needs beyond the public API. This module and the hidden methods of the
//! public types are for `godot-coroutines` alone, and may change in any release.

use std::any::Any;

pub use crate::builder::Template;
pub use crate::cleanup::has_cleanups;
use crate::context;
pub use crate::coordination::{Concealed, Received, Sent, WeakChannel};
pub use crate::coroutine::skip::{GameSkip, Skip, Sources};
pub use crate::coroutine::{ChangeHook, check_speed};
use crate::coroutine::{Coroutine, ProcessMode, skip};
pub use crate::failure::{catch_panic, record_panic_locations};
use crate::inspect::StackFrame;
pub use crate::inspect::{
    Awaited, Label, Search, described, find_deadlocks, stack_frame, stack_lines, with_stack,
};
pub use crate::owner::KeepAlive;
use crate::owner::Owner;
pub use crate::report::{Severity, log_through};
use crate::state::Callback;
pub use crate::wait::frame::poll_frame;
pub use crate::wait::yield_point;

/// What users call the classes, for messages.
pub struct ClassNames {
    pub scheduler: &'static str,
    pub handle: &'static str,
    pub lock: &'static str,
}

/// The engine, as a scheduler sees it.
pub trait Host {
    /// Gives the [`Coroutine::host_key`] of the scheduler's coroutines.
    fn key(&self) -> u64 {
        0
    }

    /// Gives the number of the engine's present frame of this kind. It tells whether a wait was
    /// begun before or after that frame's tick.
    fn frame(&self, _callback: Callback) -> Option<u64> {
        None
    }

    /// Asks for a call of [`Scheduler::flush`](crate::Scheduler::flush) at the end of this frame.
    /// Runs no user code.
    fn request_flush(&self) {}

    /// Tells whether the game is paused. Runs no user code.
    fn is_paused(&self) -> bool {
        false
    }

    /// Tells why an owner holds its coroutines, or without one, why the scheduler does.
    fn describe_hold(&self, owner: Option<&Owner>) -> String {
        let holder = owner.map_or("scheduler", |_| "owner");
        format!("the {holder} holds it")
    }

    /// Tells why a process mode holds its coroutine.
    fn describe_mode(&self, mode: ProcessMode) -> String {
        format!("the process mode is {mode:?}")
    }

    /// This is asked before each frame of a skip, when no step is owed. It runs no user code.
    fn plan_sources(&self, _skip: &Skip) -> Sources {
        Sources::Still
    }

    /// Moves the sources by one frame of a skip, after the coroutines that were due in it.
    fn move_sources(&self, _skip: &Skip) {}

    /// A skip has come to a stand, with a coroutine joining one that is no part of it. Only a
    /// host that always traces is told. Runs no user code.
    fn skip_waits_for(&self, _coroutine: &Coroutine, _joined: &Coroutine) {}

    /// A coroutine has failed and been cleaned up.
    fn failed(&self, _coroutine: &Coroutine) {}

    /// Tells whether waits note their places and needs even without profiling.
    fn always_traces(&self) -> bool {
        false
    }

    /// A search for deadlocks may have another result now. Runs no user code.
    fn needs_changed(&self) {}

    fn names(&self) -> ClassNames {
        ClassNames {
            scheduler: "Scheduler",
            handle: "Coroutine",
            lock: "Lock",
        }
    }
}

pub(crate) struct Standalone;

impl Host for Standalone {}

/// What the Godot crate keeps of one coroutine.
pub trait Record: Any {
    /// Gives the coroutine's name if it was given none. Runs no user code.
    fn default_name(&self) -> Option<String>;

    /// Gives [`Coroutine::stack`], for a coroutine that was started with this record.
    fn stack(&self) -> Vec<StackFrame>;

    /// Gives what [`Scheduler::keyed`](crate::Scheduler::keyed) finds the coroutine by. Once there
    /// is a key, it stays the same.
    fn key(&self) -> Option<u64>;

    /// This is called whenever a [`ChangeHook`] is, from the coroutine's first step on. It runs no
    /// user code.
    fn changed(&self, _coroutine: &Coroutine) {}

    /// The coroutine has ended and been cleaned up.
    fn ended(&self, coroutine: &Coroutine);
}

/// Gives the innermost coroutine on the call stack, hidden ones included.
#[inline]
pub fn running() -> Option<Coroutine> {
    context::running().map(Coroutine)
}

/// Gives the coroutine that polls a wait.
pub fn polling() -> Coroutine {
    Coroutine(context::polling())
}

/// Tells whether the running coroutine's skip is near its limit, so that a wait which takes a step
/// in each frame has to go to its end.
pub fn skip_hurries() -> bool {
    context::running()
        .and_then(|task| skip::skip_of(&task))
        .is_some_and(|run| run.hurries())
}
