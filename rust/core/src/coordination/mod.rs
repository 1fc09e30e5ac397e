//! Locks, promises and channels.
//!
//! Nothing is ever handed to a waiter. It is only woken, and takes what it waits for in the poll
//! that ends its wait. So a wait that is dropped before that, by a stop, a timeout or a race, did
//! not happen, and there is nothing to recover from it.

mod channel;
mod line;
mod lock;
mod promise;
mod report;

pub use self::channel::{Channel, Overflow, SendError};
pub(crate) use self::lock::Holders;
pub use self::lock::Lock;
pub(crate) use self::lock::Permit;
pub use self::promise::Promise;

/// The embedder's side of them.
pub mod embed {
    pub use super::channel::{Concealed, Received, Sent, WeakChannel};
    pub use super::report::report_through;
    pub use crate::cleanup::has_cleanups;
}
