//! Coroutines for Godot 4 that can be stopped, paused, raced and inspected, from Rust and from
//! unmodified GDScript.
//!
//! A game with an extension of its own links this crate *instead of* the addon's library, and
//! forwards three calls:
//!
//! ```
//! use godot::prelude::*;
//! use godot_coroutines::prelude::*;
//!
//! struct Game;
//!
//! #[gdextension]
//! unsafe impl ExtensionLibrary for Game {
//!     fn on_stage_init(stage: InitStage) {
//!         godot_coroutines::on_stage_init(stage);
//!     }
//!
//!     fn on_main_loop_frame() {
//!         godot_coroutines::on_main_loop_frame();
//!     }
//!
//!     fn on_stage_deinit(stage: InitStage) {
//!         godot_coroutines::on_stage_deinit(stage);
//!     }
//! }
//!
//! fn blink(runner: &Gd<CoroutineRunner>, sprite: &Gd<Node2D>) -> Handle<()> {
//!     let mut blinking = sprite.clone();
//!     runner.spawn(sprite, async move {
//!         for _ in 0..6 {
//!             let visible = blinking.is_visible();
//!             blinking.set_visible(!visible);
//!             wait::seconds(0.1).await;
//!         }
//!     })
//! }
//! # fn main() {}
//! ```
//!
//! Start with [`RunnerExt`], [`wait`] and [`Handle`]. A coroutine's cleanup is `Drop`, or
//! [`on_exit`]. Never hold a `bind` or `bind_mut` guard across an `.await`.

// The layers. Each uses only those that `lifecycle` opens before it.
mod api;
mod awaits;
mod debugger;
mod engine;
mod handle;
mod lifecycle;
mod owner;
mod raw;
mod runner;
mod script;
mod vm;
mod waits;
mod warnings;

pub use godot_coroutines_core::{
    Callback, Channel, Coroutine, Ended, Guard, Info, Join, Lock, Overflow, ProcessMode, Promise,
    SendError, StackFrame, State, StopReason, current, on_exit, on_scope_exit,
};

pub use self::api::{
    Builder, CoroutineChannel, CoroutineLock, CoroutinePromise, CoroutineRunner, RunnerExt,
    SharedExt, wait,
};
pub use self::debugger::CoroutineMonitor;
pub use self::handle::{CoroutineHandle, Handle, HandleExt, SharedValue};
pub use self::lifecycle::{on_main_loop_frame, on_stage_deinit, on_stage_init};
// The addon's entry point needs this function, which is no public API.
#[doc(hidden)]
pub use self::raw::tolerate_missing_methods as __tolerate_missing_methods;
pub use self::waits::listen::{listen, listen_untyped};

/// What nearly every file that starts coroutines needs.
pub mod prelude {
    pub use crate::{
        CoroutineHandle, CoroutineRunner, Ended, Handle, HandleExt, RunnerExt, SharedExt, wait,
    };
}

/// No game can hand gdext the data of a class that gdext has not registered.
///
/// ```
/// # use {godot::prelude::*, godot_coroutines::*};
/// fn wrap(data: (CoroutineHandle, CoroutineLock, CoroutinePromise, CoroutineChannel)) {
///     Gd::from_object(data.0);
///     Gd::from_object(data.1);
///     Gd::from_object(data.2);
///     Gd::from_object(data.3);
/// }
/// ```
/// That compiles, so there must be no way to get the data:
/// ```compile_fail,E0599
/// godot::obj::Gd::from_object(godot_coroutines::CoroutineHandle::default());
/// ```
/// ```compile_fail,E0599
/// godot::obj::Gd::from_object(godot_coroutines::CoroutineLock::default());
/// ```
/// ```compile_fail,E0599
/// godot::obj::Gd::from_object(godot_coroutines::CoroutinePromise::default());
/// ```
/// ```compile_fail,E0599
/// godot::obj::Gd::from_object(godot_coroutines::CoroutineChannel::default());
/// ```
#[cfg(doctest)]
struct NativeClassesHaveNoConstructor;
