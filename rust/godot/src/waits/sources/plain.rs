//! Plain awaits of the signal that tells a source's end.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::tie::stops_sources;
use super::{Kind, Origin, Status, Tie};
use crate::engine::report;
use crate::raw::FunctionState;

/// Ties the source whose end a script awaits, if there is a need. A script's record calls this as
/// the `await` begins, at each change of its coroutine, and at its end, until it has a tie.
///
/// `function` is the GDScript function that is suspended in the `await`.
#[inline]
pub fn tie_await(
    coroutine: &Coroutine,
    signal: &Signal,
    function: Option<InstanceId>,
) -> Option<Rc<Tie>> {
    let is_needed = |kind| match kind {
        // A tree does not tell which of its animations will finish next.
        Kind::Tree => false,
        _ if coroutine.is_done() => stops_sources(coroutine),
        // The tie has to note the clip or the sound, since the game may play another before a stop.
        Kind::Player | Kind::Sprite | Kind::Audio if coroutine.drives_sources() => true,
        _ => !coroutine.is_at_normal_pace(),
    };
    let (kind, id) = Kind::ending_with(signal, is_needed)?;
    let tie = Tie::new(kind, id, None, Origin::Await(function))?;
    tie.bind(coroutine);
    warn_of_end(&tie, coroutine);
    Some(tie)
}

/// Makes `wait`, which listens to `signal`, count as a plain await of that signal.
pub fn driven<F: Future>(signal: &Signal, wait: F) -> impl Future<Output = F::Output> + use<F> {
    let source = Kind::ending_with(signal, |kind| kind != Kind::Tree);
    let tie = source.and_then(|(kind, id)| Tie::new(kind, id, None, Origin::Await(None)));
    async move {
        // The wait's connection is dropped before its tie, which then finds only other awaiters.
        let Some(tie) = tie else { return wait.await };
        let mut wait = pin!(wait);
        poll_fn(|cx| {
            let poll = wait.as_mut().poll(cx);
            if poll.is_pending() {
                tie.poll(cx);
            } else {
                tie.untie();
            }
            poll
        })
        .await
    }
}

pub(super) fn warn_of_skip(tie: &Tie, coroutine: &Coroutine) {
    let (what, wait) = match tie.kind {
        _ if tie.source.status() != Status::Ending => return,
        Kind::Tween | Kind::Tweener => ("a tween", "wait_tween"),
        Kind::SceneTimer => ("a timer", "wait_seconds"),
        Kind::TimerNode => ("a Timer node", "wait_seconds"),
        Kind::Player | Kind::Tree | Kind::Sprite => ("an animation", "wait_animation"),
        Kind::Audio => ("a sound", "wait_audio"),
    };
    warn(tie, "skip", coroutine, |awaiter| match tie.kind {
        Kind::TimerNode => format!(
            "A skip has to wait for {what} in {awaiter}. Call runner.drive(timer) before the \
             await, use {wait}, or use fast_forward in place of the skip."
        ),
        _ => format!(
            "A skip has to wait for {what} in {awaiter}, because drives_sources is off. Turn \
             that on in the runner or the handle, or use {wait}."
        ),
    });
}

/// A function may well wait for an animation that is yet to be played. But a coroutine that is
/// slowed or driving the node has more likely missed the end of one.
fn warn_of_end(tie: &Tie, coroutine: &Coroutine) {
    let is_scaled = || !coroutine.is_frozen() && !coroutine.is_at_normal_pace();
    if matches!(tie.kind, Kind::Player | Kind::Sprite)
        && !coroutine.is_done()
        && (tie.driver().is_some() || is_scaled())
        && tie.source.status() == Status::Finished
    {
        warn(tie, "end", coroutine, |awaiter| {
            format!(
                "The end of an animation is awaited in {awaiter}, but it is already over. It played \
                 on while the coroutine waited for something else. Pass it to runner.drive as it \
                 starts, or use wait_animation."
            )
        });
    }
}

fn warn(tie: &Tie, mistake: &str, coroutine: &Coroutine, message: impl FnOnce(&str) -> String) {
    let place = match tie.origin {
        Origin::Await(Some(function)) => FunctionState::of(function).and_then(|it| it.place()),
        _ => None,
    };
    let name = coroutine.name();
    let (key, awaiter) = match &place {
        Some(at) => {
            // The lambdas of a script have one name.
            let line = Some(at.line).filter(|_| at.function.starts_with('<'));
            (
                format!("{} {} {line:?}", at.source, at.function),
                format!("{} ({}:{})", at.function, at.source, at.line),
            )
        }
        None => (name.to_string(), format!("coroutine \"{name}\"")),
    };
    let place = place.or_else(|| coroutine.stack().into_iter().next());
    report::warn_once(&format!("{mistake} {key}"), place.as_ref(), || {
        message(&awaiter)
    });
}
