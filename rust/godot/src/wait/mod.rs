//! What a Rust coroutine can wait for.
//!
//! A wait belongs to the coroutine that polls it, and follows that one's clock, pauses and skips.
//! Time counts from the end of the frame that began the wait. Any other future is a wait as well.
//!
//! # Panics
//! These futures panic when they are polled outside a coroutine.

mod animation;
mod resource;
mod signal;
mod thread;
mod tween;

use godot::prelude::*;
use godot_coroutines_core::embed;
pub use godot_coroutines_core::wait::{
    Either, NextFrame, Sleep, all, any, both, checkpoint, each_frame, end_of_frame, fail, frames,
    interval, next_frame, physics_frames, race, real_seconds, seconds, timeout, until, while_,
};

pub use self::animation::animation;
pub(crate) use self::animation::check_animation;
pub(crate) use self::resource::load;
pub use self::resource::resource;
pub(crate) use self::signal::SignalWait;
pub use self::signal::{SignalArguments, signal, untyped_signal};
pub use self::thread::thread;
pub use self::tween::tween;
use crate::owner::Caller;
pub use crate::routines::move_to::move_to;
use crate::script::Start;
use crate::script::items::StopOnDrop;
use crate::{CoroutineHandle, Ended, HandleExt, handle};

/// Runs a GDScript function as a child of this coroutine, and gives its result. Dropping the wait
/// stops the function.
pub fn call(callable: &Callable) -> impl Future<Output = Result<Variant, Ended>> + use<> {
    let callable = callable.to_variant();
    async move {
        let parent = embed::polling();
        let start = Start::with(parent.spawner().build(), "wait::call", Caller::Rust);
        let child = StopOnDrop(start.child_of(&parent).run(&callable));
        handle::join(child.0.clone()).await
    }
}

/// Waits for the coroutine behind a GDScript handle, and gives its result.
pub fn join(handle: &Gd<CoroutineHandle>) -> impl Future<Output = Result<Variant, Ended>> + use<> {
    handle::join(handle.coroutine())
}

/// Once a frame: lets the engine release the loads and tasks whose waits are over.
pub(crate) fn reap_abandoned() {
    resource::reap(false);
    thread::reap(false);
}

/// No worker may still be in our code when the library is unloaded.
pub(crate) fn finish_abandoned() {
    resource::reap(true);
    thread::reap(true);
}
