//! A deterministic, frame-driven scheduler for game coroutines, with no engine attached.
//!
//! Any `'static` future is a coroutine. Spawn it on a [`Scheduler`], suspend it with the functions
//! of [`wait`], and control it through its [`Handle`].
//!
//! ```
//! use godot_coroutines_core::{Scheduler, wait};
//!
//! let scheduler = Scheduler::new();
//! let fuse = scheduler.spawn(async {
//!     wait::seconds(0.5).await;
//!     "boom"
//! });
//! while !fuse.is_done() {
//!     scheduler.tick(1.0 / 60.0);
//! }
//! assert_eq!(fuse.result(), Some("boom"));
//! ```
//!
//! A scheduler and its coroutines stay on the thread that made them; only wakers cross threads. No
//! borrow is held while your code runs, so bodies, cleanups and destructors may call the whole API.

#![forbid(unsafe_code)]

mod builder;
mod cleanup;
mod clock;
mod context;
mod coordination;
mod coroutine;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod embed;
mod failure;
mod fast_path;
mod handle;
mod inspect;
mod owner;
mod report;
mod scheduler;
mod state;
mod timer;
pub mod wait;

pub use builder::Builder;
pub use cleanup::{Guard, on_scope_exit};
pub use context::{current, on_exit};
pub use coordination::{Channel, Lock, Overflow, Promise, SendError};
pub use coroutine::{Coroutine, Info, ProcessMode};
pub use handle::{Handle, Join};
pub use inspect::StackFrame;
pub use owner::Owner;
pub use scheduler::{Scheduler, Spawner};
pub use state::{Callback, Ended, State, StopReason};

/// Grows by a quarter where `push` would double: these vectors hold an item per coroutine, so
/// their slack counts against every coroutine's size.
fn push_lean<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        items.reserve_exact((items.len() / 4).max(4));
    }
    items.push(item);
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
