//! Plain awaits: which signals tell the end of a playback.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::audio::Audio;
use super::player::Player;
use super::sprite::Sprite;
use super::timer::Timer;
use super::tween::Tweening;
use super::{Grip, Playback, Subject, Tie};
use crate::engine::report;
use crate::raw::{self, FunctionState};
use crate::waits::STATE;

/// For the warning: what was awaited, and the wait to use in its place.
#[derive(PartialEq)]
pub struct Advice(&'static str, &'static str);

const TIMER: &Advice = &Advice("a timer", "wait_seconds");
const TWEEN: &Advice = &Advice("a tween", "wait_tween");
const ANIMATION: &Advice = &Advice("an animation", "wait_animation");
const AUDIO: &Advice = &Advice("a sound", "wait_audio");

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

fn playback(signal: &Signal) -> Option<(Rc<dyn Playback>, &'static Advice)> {
    let (state, name) = (STATE.get(), signal.name());
    let is = |known: &StringName| known.transient_ord() == name.transient_ord();
    let (names, emitter) = (&state.end_signals, || raw::emitter(signal).map(Subject));
    if is(&names.timeout) {
        Some((Rc::new(Timer::of(emitter()?)?), TIMER))
    } else if is(&names.animation_finished) {
        match Player::of(emitter()?, None) {
            Some(player) => Some((Rc::new(player), ANIMATION)),
            None => Some((Rc::new(Sprite::of(emitter()?, None)?), ANIMATION)),
        }
    } else if is(&names.finished) {
        match Audio::of(emitter()?) {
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
    Some(Tie::new(playback, Grip::Plain(advice, function)))
}

/// Makes `wait`, which listens to `signal`, count as a plain await of it.
pub fn driven<F: Future>(signal: &Signal, wait: F) -> impl Future<Output = F::Output> + use<F> {
    let tie = tie_plainly(signal, None);
    async move {
        let mut wait = pin!(wait);
        // It has to go before the wait, whose connection it counts as its own.
        let tie = tie;
        poll_fn(|cx| {
            loop {
                let poll = wait.as_mut().poll(cx);
                if poll.is_ready() || !tie.as_ref().is_some_and(|tie| tie.poll(cx)) {
                    return poll;
                }
            }
        })
        .await
    }
}

impl Advice {
    pub(super) fn warn_of_skip(&self, coroutine: &Coroutine, function: Option<InstanceId>) {
        let Self(what, cure) = self;
        let (key, culprit) = match function.and_then(|it| FunctionState::of(it)?.place()) {
            Some(at) => {
                // The lambdas of a script have one name.
                let line = if at.function.starts_with('<') {
                    at.line
                } else {
                    0
                };
                (
                    format!("{} {} {line}", at.source, at.function),
                    format!("{} ({}:{})", at.function, at.source, at.line),
                )
            }
            None => (
                coroutine.name().to_string(),
                format!("coroutine \"{}\"", coroutine.name()),
            ),
        };
        report::warn_once(&format!("skip {key}"), || {
            format!(
                "A skip has to wait for {what} in {culprit}, because drives_sources is off. Turn \
                 that on in the runner or the handle, or use {cure}."
            )
        });
    }
}
