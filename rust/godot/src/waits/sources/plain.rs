//! Plain awaits: which signals tell the end of a playback.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::audio::Audio;
use super::player::Player;
use super::scene_timer::SceneTimer;
use super::sprite::Sprite;
use super::timer_node::TimerNode;
use super::tween::Tweening;
use super::{Grip, Playback, Subject, Tie};
use crate::engine::report;
use crate::raw::{self, FunctionState};
use crate::waits::STATE;

/// For the warnings: what was awaited, and the wait to use in its place.
#[derive(Clone, Copy, PartialEq)]
struct Advice(&'static str, &'static str);

const TIMER: Advice = Advice("a timer", "wait_seconds");
const TIMER_NODE: Advice = Advice("a Timer node", "wait_seconds");
const TWEEN: Advice = Advice("a tween", "wait_tween");
const ANIMATION: Advice = Advice("an animation", "wait_animation");
const AUDIO: Advice = Advice("a sound", "wait_audio");

#[derive(Clone, Copy, PartialEq)]
pub struct PlainAwait {
    advice: Advice,
    /// The GDScript function that awaits the signal, if one does so directly.
    pub function: Option<InstanceId>,
}

/// Their names. Most signals are ruled out by these, without a look at the emitter.
pub struct EndSignals {
    timeout: StringName,
    finished: StringName,
    animation_finished: StringName,
}

impl Default for EndSignals {
    fn default() -> Self {
        Self {
            timeout: "timeout".into(),
            finished: "finished".into(),
            animation_finished: "animation_finished".into(),
        }
    }
}

fn playback(signal: &Signal) -> Option<(Rc<dyn Playback>, Advice)> {
    let (state, name) = (STATE.get(), signal.name());
    let is = |known: &StringName| known.transient_ord() == name.transient_ord();
    let (names, emitter) = (&state.end_signals, || raw::emitter(signal).map(Subject));
    if is(&names.timeout) {
        match SceneTimer::of(emitter()?) {
            Some(timer) => Some((Rc::new(timer), TIMER)),
            None => Some((Rc::new(TimerNode::of(emitter()?, true)?), TIMER_NODE)),
        }
    } else if is(&names.animation_finished) {
        match Player::of(emitter()?, None) {
            Some(player) => Some((Rc::new(player), ANIMATION)),
            None => Some((Rc::new(Sprite::of(emitter()?, None)?), ANIMATION)),
        }
    } else if is(&names.finished) {
        match Audio::of(emitter()?, true) {
            Some(audio) => Some((Rc::new(audio), AUDIO)),
            None => Some((Rc::new(Tweening::of(emitter()?)?), TWEEN)),
        }
    } else {
        None
    }
}

/// `function` is the GDScript function that awaits the signal, if one does so directly.
pub fn tie_plainly(signal: &Signal, function: Option<InstanceId>) -> Option<Rc<Tie>> {
    let (playback, advice) = playback(signal)?;
    Some(Tie::new(
        playback,
        Grip::Plain(PlainAwait { advice, function }),
    ))
}

/// Makes `wait`, which listens to `signal`, count as a plain await of it.
pub fn driven<F: Future>(signal: &Signal, wait: F) -> impl Future<Output = F::Output> + use<F> {
    let tie = tie_plainly(signal, None);
    async move {
        let mut wait = pin!(wait);
        // It has to go before the wait, whose connection it counts as its own.
        let tie = tie;
        poll_fn(|cx| {
            let poll = wait.as_mut().poll(cx);
            tie.iter()
                .filter(|_| poll.is_pending())
                .for_each(|tie| tie.poll(cx));
            poll
        })
        .await
    }
}

impl PlainAwait {
    /// A Timer node has a life of its own, and follows only after `drive`.
    pub(super) fn follows(self, coroutine: &Coroutine) -> bool {
        coroutine.drives_sources() && self.advice != TIMER_NODE
    }

    pub(super) fn warn_of_skip(self, coroutine: &Coroutine) {
        let Advice(what, wait) = self.advice;
        self.warn("skip", coroutine, |culprit| match self.advice {
            TIMER_NODE => format!(
                "A skip has to wait for {what} in {culprit}. Call runner.drive(timer) before the \
                 await, use {wait}, or use fast_forward in place of the skip."
            ),
            _ => format!(
                "A skip has to wait for {what} in {culprit}, because drives_sources is off. Turn \
                 that on in the runner or the handle, or use {wait}."
            ),
        });
    }

    pub(super) fn warn_of_end(self, coroutine: &Coroutine) {
        let Advice(what, wait) = self.advice;
        // A function that awaits such a tween is stopped, with a warning of its own.
        if self.advice != TWEEN || self.function.is_none() {
            self.warn("end", coroutine, |culprit| {
                format!(
                    "The end of {what} is awaited in {culprit}, but it is already over. It played \
                     on while the coroutine waited for something else. Pass it to runner.drive as \
                     it starts, or use {wait}."
                )
            });
        }
    }

    fn warn(self, mistake: &str, coroutine: &Coroutine, message: impl FnOnce(&str) -> String) {
        let awaiter = self.function.and_then(|it| FunctionState::of(it)?.place());
        let (key, culprit) = match &awaiter {
            Some(at) => {
                // The lambdas of a script have one name.
                let line = Some(at.line).filter(|_| at.function.starts_with('<'));
                (
                    format!("{} {} {line:?}", at.source, at.function),
                    format!("{} ({}:{})", at.function, at.source, at.line),
                )
            }
            None => (
                coroutine.name().to_string(),
                format!("coroutine \"{}\"", coroutine.name()),
            ),
        };
        let place = awaiter.or_else(|| coroutine.stack().into_iter().next());
        report::warn_once(&format!("{mistake} {key}"), place.as_ref(), || {
            message(&culprit)
        });
    }
}
