//! Waiting for a tween, which follows its coroutine meanwhile.

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed;

use super::sources::{self, Kind};
use crate::raw::Counted;

/// Waits for a tween, and gives `true` only if it finished, now or earlier. It also ends when the
/// tween is killed or stopped. The tween is paused, scaled and skipped with the coroutine, and
/// killed if the wait is dropped before its end: by a stop, or by losing a race.
#[track_caller]
pub fn tween(tween: &Gd<Tween>) -> impl Future<Output = bool> + use<> {
    embed::described("a tween", of(tween.instance_id_unchecked()))
}

/// Gives the wait for a living Tween.
pub fn of(tween: InstanceId) -> impl Future<Output = bool> {
    // Nothing else may hold a tween that has finished, and the wait has to find out that it has.
    let counted = Counted::of(tween);
    async move {
        let _counted = counted;
        sources::end(Kind::Tween, tween, None).await
    }
}
