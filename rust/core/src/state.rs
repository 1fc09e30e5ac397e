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
    /// The coroutine has been created, and not yet started.
    Ready = 0,
    /// The coroutine has started. It may be waiting, held by its owner or paused through a parent.
    Running = 1,
    /// The coroutine has been paused by its own `pause`.
    Paused = 2,
    /// The coroutine returned.
    Completed = 3,
    /// The coroutine was ended early; see [`StopReason`].
    Stopped = 4,
    /// The coroutine panicked, returned an error or was given a bad argument.
    Failed = 5,
}

impl State {
    /// Tells whether this is one of the three final states.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Completed | Self::Stopped | Self::Failed)
    }
}

/// Why a coroutine was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// Someone asked for the stop.
    Requested = 1,
    /// The coroutine was replaced or restarted.
    Replaced = 2,
    /// The coroutine's owner is gone.
    OwnerFreed = 3,
    /// The coroutine's parent ended.
    ParentEnded = 4,
    /// What the coroutine awaited can never resume it.
    SourceFreed = 5,
    /// The coroutine's scheduler is gone.
    RunnerFreed = 6,
}

/// How a coroutine ended without a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ended {
    /// The coroutine was stopped.
    Stopped(StopReason),
    /// The coroutine failed with this message.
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
    /// Physics ticks move the coroutine.
    Physics = 0,
    /// Rendered frames move the coroutine.
    #[default]
    Idle = 1,
    /// Calls of `advance` move the coroutine.
    Manual = 2,
}
