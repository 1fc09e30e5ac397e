//! Warnings for code that does not wait as it seems to. Only debug builds give them.

use godot::classes::{SceneTreeTimer, Timer, Tween, Tweener};
use godot::prelude::*;

use super::Wait;
use super::ports::Loan;
use godot_coroutines_core::Coroutine;

use crate::engine::frame::{self, Moment};
use crate::engine::report;
use crate::handle::{Culprit, Trace};
use crate::{raw, runner};

/// Where a coroutine is making a wait, in case it forgets the `await`.
#[inline]
pub fn trace(wait: &Wait) -> Option<Box<Trace>> {
    let may_warn = report::is_debug_build() && !wait.worthwhile_unawaited && !wait.acts_at_once;
    may_warn.then(Trace::rationed).flatten()
}

fn unawaited(culprit: &Culprit, trace: Option<&Trace>) {
    let message = |place: &str| {
        format!(
            "{culprit} made a wait{place} that was never awaited, so nothing waited. Put `await` \
             before it, connect to it, or pass it on, before the next await."
        )
    };
    match trace.map(Trace::place) {
        Some(at) => culprit.warn_once_at(&at, "unawaited", || message(&format!(" in {at}"))),
        None => culprit.warn_once("unawaited", || message("")),
    }
}

/// A wait outside a coroutine has lapsed, and nobody was seen to await it.
pub fn unawaited_stray(maker: &Culprit) {
    // A function whose object is freed at once leaves no other trace of its `await`.
    if !maker.awaits() {
        unawaited(maker, None);
    }
}

/// The step that is ending has left a wait behind.
#[cold]
pub fn unawaited_in_step(trace: Option<Box<Trace>>) {
    let coroutine = godot_coroutines_core::current();
    // One that a stop or an error has cut short may just not have come to its `await`.
    if let Some(coroutine) = coroutine.filter(|it| report::is_debug_build() && !it.is_ending()) {
        unawaited(&Culprit::outermost(&coroutine), trace.as_deref());
    }
}

/// For a stray that has just begun, and its hidden coroutine. It warns as the next frame begins,
/// when a runner that was about to be added or released has been.
#[inline]
pub(super) fn check_hold(loan: &Loan, stray: &Coroutine, in_call: bool, needs_awaiter: bool) {
    if !report::is_debug_build() || !stray.brief_info().held {
        return;
    }
    let (loan, stray) = (loan.clone(), stray.clone());
    let maker = match in_call {
        true => Culprit::caller(),
        false => godot_coroutines_core::current().map(|it| Culprit::outermost(&it)),
    };
    frame::at(Moment::NextFrame, move || {
        let matters = !needs_awaiter || raw::has_connections(&loan.port.signal);
        if !loan.is_over()
            && matters && stray.brief_info().held
// Whoever sets `runner.paused` means its waits to stand still.
&& !stray.spawner().is_paused()
            && let Some(culprit) = loan.port.awaiter().map(Culprit::function).or(maker)
        {
            held_stray(&culprit, &stray);
        }
    });
}

fn held_stray(culprit: &Culprit, stray: &Coroutine) {
    let cure = match runner::of(stray).is_some_and(|runner| runner.in_tree.get()) {
        true => {
            "Start the function with runner.start, and set runner.get_current().process_mode to \
             PROCESS_MODE_ALWAYS before the wait. Or use a runner that can process."
        }
        false => "Add the runner to the tree, or use CoroutineRunner.get_global().",
    };
    culprit.warn_once("held stray", || {
        let cause = stray.held_by();
        format!(
            "{culprit} began a wait outside a coroutine, which stands still because {cause}. {cure}"
        )
    });
}

/// A predicate that `culprit` has passed to `origin` has given null.
#[cold]
pub fn null_answer(culprit: &Culprit, origin: &str) {
    culprit.warn_once("null answer", || {
        format!(
            "{culprit} passed a predicate that gave null, which counts as false ({origin}). A lambda \
             needs `return`, as in `func(): return health <= 0`. To wait for an object, return \
             `object != null`."
        )
    });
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
        culprit.warn_once(cure, || {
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
