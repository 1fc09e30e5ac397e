//! Things that play by the engine's clock, and how a coroutine that awaits one takes it along.

pub mod audio;
mod plain;
pub mod player;
pub mod sprite;
mod tie;
mod timer;
pub mod tree;
pub mod tween;

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed;

pub use self::plain::{EndSignals, driven, tie_plainly};
pub use self::tie::{Grip, Tie, Ties};
use super::signal::SignalWait;
use super::subject::{Scaled, Subject};
use crate::engine::frame::FrameSignal;
use crate::engine::{Emission, listeners};
use crate::{raw, vm};

/// Seconds by which a skip steps what cannot jump to its end.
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

    /// Comes as each frame and each physics tick begins, while its pace is not its own.
    fn begin_frame(&self, _frame: FrameSignal) {}

    /// Seconds to its end, or 0 if that is unknown. `None` if it is not on its way to one.
    fn time_left(&self) -> Option<f64>;

    /// Plays it to its end, at its own pace. True if something else had to end first, and has.
    fn finish(&self) -> bool;

    /// Nobody wants it any more.
    fn abandon(&self) {}
}

/// A playback whose wait also ends when its signal can no longer come.
pub trait Outcome: Playback {
    /// Whether it has finished; `None` while it still may.
    fn outcome(&self) -> Option<bool>;

    /// What an emission of its signal means; `None` if that is about something else.
    fn heard(&self, _emission: Emission) -> Option<bool> {
        Some(true)
    }
}

/// Gives `true` only if it has finished.
pub async fn end(playback: Rc<dyn Outcome>, grip: Grip) -> bool {
    let finished = watch(playback, grip).await;
    embed::yield_point().await;
    finished
}

async fn watch(playback: Rc<dyn Outcome>, grip: Grip) -> bool {
    let listen = || SignalWait::new(playback.signal());
    let Ok(mut emission) = listen() else {
        return false;
    };
    let tie = Tie::new(playback.clone(), grip);
    let mut frames = pin!(every_frame());
    let finished = poll_fn(|cx| {
        loop {
            if let Poll::Ready(heard) = Pin::new(&mut emission).poll(cx) {
                if let Some(finished) = heard.map_or(Some(false), |it| playback.heard(it)) {
                    return Poll::Ready(finished);
                }
                let Ok(next) = listen() else {
                    return Poll::Ready(false);
                };
                emission = next;
            } else if let Some(finished) = playback.outcome() {
                return Poll::Ready(finished);
            } else if !tie.poll(cx) {
                return frames.as_mut().poll(cx);
            }
        }
    })
    .await;
    tie.settle();
    finished
}

async fn every_frame() -> bool {
    loop {
        embed::poll_frame(false).await;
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
