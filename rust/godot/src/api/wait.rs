//! What a Rust coroutine can wait for.
//!
//! A wait belongs to the coroutine that polls it, and follows that one's clock, pauses and skips.
//! Time counts from the end of the frame that began the wait. Any other future is a wait as well.
//!
//! # Panics
//! These futures panic when they are polled outside a coroutine.

use godot::prelude::*;
pub use godot_coroutines_core::wait::{
    Either, NextFrame, Sleep, all, any, both, checkpoint, each_frame, end_of_frame, fail, frames,
    interval, interval_catching_up, next_frame, physics_frames, race, real_seconds, real_timeout,
    seconds, skip, timeout, until, while_,
};
use godot_coroutines_core::{Ended, embed};

use crate::handle::{self, CoroutineHandle, HandleExt};
use crate::owner::Caller;
use crate::raw::Callee;
use crate::script::{Start, StopOnDrop};
pub use crate::waits::action::action;
pub use crate::waits::animation::{animation, animation_on};
pub use crate::waits::audio::audio;
pub use crate::waits::move_to::{move_to, move_to_eased};
pub use crate::waits::resource::{resource, resource_with_progress};
pub use crate::waits::signal::{
    SignalArguments, signal, signal_where, untyped_signal, untyped_signal_where,
};
pub use crate::waits::thread::{high_priority_thread, thread};
pub use crate::waits::tween::tween;

/// Runs a GDScript function as a child of this coroutine, and gives its result. Dropping the wait
/// stops the function. A guard that it returns passes to this coroutine.
#[track_caller]
pub fn call(callable: &Callable) -> impl Future<Output = Result<Variant, Ended>> + use<> {
    let callee = Callee::new(&callable.to_variant());
    embed::described(embed::Label::INNER, async move {
        let start = Start::with(
            embed::polling().spawner().build(),
            "wait::call",
            Caller::Rust,
        );
        StopOnDrop::start(start, callee).value().await
    })
}

/// Waits for the coroutine behind a GDScript handle, and gives its result.
#[track_caller]
pub fn join(handle: &Gd<CoroutineHandle>) -> impl Future<Output = Result<Variant, Ended>> + use<> {
    embed::described(embed::Label::INNER, handle::join(handle.coroutine()))
}
