//! The states of a coroutine.
//!
//! ```text
//!          launch            pause
//! Ready ----------> Running <------> Paused
//!   |                  |     resume    |
//!   +------------------+---------------+
//!                      | mark_ended
//!         Completed, Stopped or Failed --- finalize ---> cleaned up, joiners released
//! ```
//!
//! A final state is set first and the cleanup follows, once no child is left. A coroutine that is
//! stopped while on the call stack stays `Running` until its step returns.

use std::fmt;

/// Where a coroutine is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Created, and not yet started.
    Ready = 0,
    /// Started. It may be waiting, held by its owner or paused through a parent.
    Running = 1,
    /// Paused by its own `pause`.
    Paused = 2,
    /// It returned.
    Completed = 3,
    /// It was ended early; see [`StopReason`].
    Stopped = 4,
    /// It panicked, returned an error or was given a bad argument.
    Failed = 5,
}

impl State {
    /// Whether this is one of the three final states.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Completed | Self::Stopped | Self::Failed)
    }
}

/// Why a coroutine was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// Someone asked for it.
    Requested = 1,
    /// It was replaced or restarted.
    Replaced = 2,
    /// Its owner is gone.
    OwnerFreed = 3,
    /// Its parent ended.
    ParentEnded = 4,
    /// What it awaited can never resume it.
    SourceFreed = 5,
    /// Its scheduler is gone.
    RunnerFreed = 6,
}

/// How a coroutine ended without a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ended {
    /// It was stopped.
    Stopped(StopReason),
    /// It failed with this message.
    Failed(String),
}

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(reason) => write!(f, "the coroutine was stopped ({reason:?})"),
            Self::Failed(message) => write!(f, "the coroutine failed: {message}"),
        }
    }
}

impl std::error::Error for Ended {}

/// Which kind of frame moves a coroutine and its clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Callback {
    /// Physics ticks.
    Physics = 0,
    /// Rendered frames.
    #[default]
    Idle = 1,
    /// Calls of `advance`.
    Manual = 2,
}
