//! The warnings about code that does not wait as it seems to.

use godot::classes::{SceneTreeTimer, Timer, Tween, Tweener};
use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::{Function, Trace};
use crate::engine::report;
use crate::raw;

/// Records where a script is making a wait, in case the script forgets the `await`.
#[inline]
pub fn trace(needs_await: bool) -> Option<Box<Trace>> {
    let may_warn = needs_await && report::is_debug_build();
    may_warn.then(Trace::rationed).flatten()
}

fn unawaited(function: &Function, trace: Option<&Trace>) {
    let message = |place: &str| {
        format!(
            "{function} made a wait{place} that was never awaited, so nothing waited. Put `await` \
             before it, connect to it, keep it in a variable, or pass it on."
        )
    };
    match trace.map(Trace::place) {
        Some(at) => function.warn_once_at(&at, "unawaited", || message(&format!(" in {at}"))),
        None => function.warn_once("unawaited", || message("")),
    }
}

/// A plain function has made a wait, and has neither awaited nor kept it.
pub fn unawaited_outside(trace: &Trace) {
    unawaited(&Function::at(trace.place()), None);
}

/// The step that is ending has left a wait behind.
#[cold]
pub fn unawaited_in_step(trace: Option<Box<Trace>>) {
    let coroutine = godot_coroutines_core::current();
    // A step that a stop or an error has cut short may just not have come to its `await`.
    if let Some(coroutine) = coroutine.filter(|it| report::is_debug_build() && !it.is_ending()) {
        unawaited(&Function::outermost(&coroutine), trace.as_deref());
    }
}

/// A skip has come to a stand, because `coroutine` joins a coroutine that is no part of the skip.
pub fn skip_waits_for(coroutine: &Coroutine, joined: &Coroutine) {
    let function = Function::innermost(coroutine);
    function.warn_once("skip of a stranger", || {
        format!(
            "A skip has to wait for \"{}\". {function} joins it, but it is no child. Start it with \
             start_child, or use fast_forward in place of the skip.",
            joined.name()
        )
    });
}

/// A predicate that `function` has passed to `origin` has given null.
#[cold]
pub fn null_answer(function: &Function, origin: &str) {
    function.warn_once("null answer", || {
        format!(
            "{function} passed a predicate that gave null, which counts as false ({origin}). A lambda \
             needs `return`, as in `func(): return health <= 0`. To wait for an object, return \
             `object != null`."
        )
    });
}

/// An item that we cannot wait for counts as finished. This warns if the item looks like a wait.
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
    if let Some(function) = Function::caller() {
        let class = object.get_class();
        function.warn_once(cure, || {
            format!(
                "{function} passed a {class} as an item to wait for. It counts as finished at \
                 once; pass {cure} instead."
            )
        });
    }
}

fn is<T: Inherits<Object>>(object: &Gd<Object>) -> bool {
    object.clone().try_cast::<T>().is_ok()
}
