//! Warnings for code that seems to wait and does not. Only debug builds give them.

use godot::classes::{SceneTreeTimer, Timer, Tween, Tweener};
use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;

use crate::engine::report;
use crate::handle::Culprit;
use crate::raw;

fn unawaited(culprit: &Culprit) {
    report::warn_once(&culprit.key("unawaited"), || {
        format!(
            "{culprit} made a wait that was never awaited, so nothing waited. Put `await` before \
             it, connect to it, or pass it on, before the next await."
        )
    });
}

/// A wait outside a coroutine has lapsed, and nobody was seen to await it.
pub fn unawaited_stray(maker: &Culprit) {
    // A function whose object is freed at once leaves no other trace of its `await`.
    if !maker.awaits() {
        unawaited(maker);
    }
}

/// The step that is ending has left a wait behind.
#[cold]
pub fn unawaited_in_step() {
    let coroutine = godot_coroutines_core::current();
    // One that a stop or an error has cut short may just not have come to its `await`.
    if let Some(coroutine) = coroutine.filter(|it| report::is_debug_build() && !it.is_ending()) {
        unawaited(&Culprit::outermost(&coroutine));
    }
}

/// For an item that counts as finished, as all do that we cannot wait for.
pub fn check_item(item: &Variant) {
    let id = raw::object_id(item).filter(|_| report::is_debug_build());
    let Some(object) = id.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok()) else {
        return;
    };
    let cure = if is::<Tween>(&object) {
        "runner.wait_tween(tween)"
    } else if is::<Tweener>(&object) {
        "its `finished` signal"
    } else if is::<SceneTreeTimer>(&object) || is::<Timer>(&object) {
        "its `timeout` signal"
    } else {
        return;
    };
    if let Some(culprit) = Culprit::caller() {
        let class = object.get_class();
        report::warn_once(&culprit.key(cure), || {
            format!(
                "{culprit} passed a {class} as an item to wait for. It counts as finished at \
                 once; pass {cure} instead."
            )
        });
    }
}

fn is<T: Inherits<Object>>(object: &Gd<Object>) -> bool {
    object.clone().try_cast::<T>().is_ok()
}
