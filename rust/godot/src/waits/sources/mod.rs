//! Things that play by the engine's clock, and how a coroutine takes one along.
//!
//! A [`Playback`] is one such thing. A [`Tie`] makes it follow a coroutine. Where its class allows,
//! a playback that is not at its own pace is taken from the engine and stepped by us, so that none
//! of the game's settings is touched.

pub mod audio;
mod drive;
mod plain;
pub mod player;
mod scene_timer;
pub mod sprite;
mod takeover;
mod tie;
mod ties;
mod timer_node;
pub mod tree;
pub mod tween;

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Motion, Phase, SkipFrame};

pub use self::drive::drive;
pub use self::plain::{EndSignals, driven, tie_plainly};
pub use self::tie::{Grip, Tie};
pub use self::ties::{Ties, is_driven};
use super::signal::SignalWait;
use super::subject::Subject;
use crate::engine::frame::FrameSignal;
use crate::engine::listeners;
use crate::raw::Emission;
use crate::{raw, vm};

/// The longest step in which a skip advances a clip.
const FRAME: f64 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    held: bool,
    /// A factor on the speed that the game has given it.
    speed: f64,
}

impl Pace {
    /// As the game has set it up.
    const OWN: Self = Self {
        held: false,
        speed: 1.0,
    };

    fn factor(self) -> f64 {
        if self.held { 0.0 } else { self.speed }
    }
}

/// How a frame of a skip has gone for a playback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skipped {
    On,
    /// The skip has to wait for the engine's deferred calls.
    UntilDeferred,
    /// It could not be moved. That may be because the engine is moving it at this moment.
    Stuck,
}

/// Every method has to cope with an object that has been freed.
pub trait Playback {
    /// The object whose pace is changed.
    fn subject(&self) -> InstanceId;

    /// The signal of its end.
    fn signal(&self) -> &Signal;

    /// Whether a function awaits another of its signals.
    fn is_awaited_otherwise(&self) -> bool {
        false
    }

    /// False while its node plays something else than what is awaited.
    fn is_current(&self) -> bool {
        true
    }

    /// Called again in each frame, unless the pace is [`Pace::OWN`], which puts everything back.
    /// It runs no user code if only `held` has changed.
    fn set_pace(&self, pace: Pace);

    /// Comes as each frame and each physics tick begins, after [`Self::set_pace`].
    fn begin_frame(&self, _frame: FrameSignal, _pace: Pace) {}

    /// The engine moves nodes first, then the tree's timers, and then tweens.
    fn phase(&self) -> Phase {
        Phase::Early
    }

    fn motion(&self) -> Motion;

    /// Plays one frame of a skip. Its pace is its own.
    fn skip(&self, frame: &SkipFrame) -> Skipped;

    /// The whole game is being hurried to the end of the coroutine that awaits it.
    fn hurry(&self) {}

    /// The coroutine that drives it has been stopped.
    fn stop(&self);

    /// The coroutine that awaits it has been stopped.
    fn abandon(&self) {}

    /// Whether it rests at its end, so that its signal does not come unless it is played again.
    fn is_over(&self) -> bool {
        false
    }

    /// Whether it can never play again.
    fn is_spent(&self) -> bool {
        !raw::is_alive(self.subject())
    }

    /// For a wait that also ends when the signal can no longer come: whether it has finished, or
    /// `None` while it still may.
    fn outcome(&self) -> Option<bool> {
        None
    }

    /// What an emission of its signal means; `None` if that is about something else.
    fn heard(&self, _emission: Emission) -> Option<bool> {
        Some(true)
    }
}

/// Gives `true` only if it has finished.
pub async fn end(playback: Rc<dyn Playback>, grip: Grip) -> bool {
    let finished = watch(playback, grip).await;
    embed::yield_point().await;
    finished
}

async fn watch(playback: Rc<dyn Playback>, grip: Grip) -> bool {
    let listen = || SignalWait::new(playback.signal());
    let Ok(mut emission) = listen() else {
        return false;
    };
    let tie = Tie::new(playback.clone(), grip);
    let mut frames = pin!(every_frame());
    let finished = poll_fn(|cx| {
        while let Poll::Ready(heard) = Pin::new(&mut emission).poll(cx) {
            if let Some(finished) = heard.map_or(Some(false), |it| playback.heard(it)) {
                return Poll::Ready(finished);
            }
            let Ok(next) = listen() else {
                return Poll::Ready(false);
            };
            emission = next;
        }
        if let Some(finished) = playback.outcome() {
            return Poll::Ready(finished);
        }
        tie.poll(cx);
        frames.as_mut().poll(cx)
    })
    .await;
    tie.settle();
    finished
}

async fn every_frame() -> bool {
    loop {
        embed::poll_frame().await;
    }
}

/// The functions that await a signal. Waits of ours, and Rust's futures, have no id.
fn awaiters(signal: &Signal) -> Vec<Option<InstanceId>> {
    if raw::emitter(signal).is_none() {
        return Vec::new();
    }
    listeners::of(signal)
        .into_iter()
        .filter(|it| it.flags & raw::ONE_SHOT != 0 && it.target.is_none_or(vm::is_function))
        .map(|it| it.target)
        .collect()
}
