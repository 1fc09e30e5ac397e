//! Locks, promises and channels.
//!
//! Nothing is ever handed to a waiter. It is only woken, and takes what it waits for in the poll
//! that ends its wait. So a wait that is dropped before that, by a stop, a timeout or a race, did
//! not happen, and there is nothing to recover from it.

mod channel;
mod line;
mod lock;
mod promise;
mod values;

pub use self::channel::{Channel, Concealed, Overflow, Received, SendError, Sent, WeakChannel};
pub(crate) use self::lock::Holders;
pub use self::lock::Lock;
pub(crate) use self::lock::Permit;
pub use self::promise::Promise;
