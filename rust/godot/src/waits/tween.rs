//! Waiting for a tween, which shares its coroutine's fate meanwhile.

use std::rc::Rc;

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed;

use super::sources::tween::Tweening;
use super::sources::{self, Grip};

/// Waits for a tween, and gives `true` only if it finished, now or earlier. It also ends when the
/// tween is killed or stopped. The tween is paused, scaled and skipped with the coroutine, and
/// killed if the wait is dropped before its end: by a stop, or by losing a race.
#[track_caller]
pub fn tween(tween: &Gd<Tween>) -> impl Future<Output = bool> + use<> {
    embed::described(
        "a tween",
        sources::end(Rc::new(Tweening::new(tween.clone())), Grip::Full),
    )
}
