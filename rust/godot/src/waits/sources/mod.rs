//! Sources are the things that play by the engine's clock, such as tweens and animations.
//!
//! A [`Source`] adapts one class of them, and a [`Tie`] makes a source follow a coroutine. Where its
//! class allows, a source that is not at its own speed is taken from the engine and stepped by us, so
//! that none of the game's settings is touched.
//!
//! Any code of the game may be running inside an animation's step, and nothing tells whether it is.
//! So a player, a tree or a sprite is stepped, sought or stopped only from the start of a frame, or
//! from a deferred call of our own.

mod audio;
mod drive;
mod kind;
mod plain;
mod player;
mod processing;
mod scene_timer;
pub mod skip;
mod sprite;
mod tie;
mod ties;
mod timer_node;
mod tree;
mod tween;

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed;

pub use self::drive::drive;
pub use self::kind::{Classes, Kind};
pub use self::plain::{driven, tie_await};
pub use self::tie::{Origin, Tie};
pub use self::ties::Ties;
use super::any_object::AnyObject;
use super::signal::SignalWait;
use crate::engine::frame::{FrameSignal, Moment};
use crate::engine::listeners;
use crate::raw::{self, Emission};
use crate::vm;

/// This is the length of a skip's frame, and the longest step in which a skip advances a clip.
const FRAME: f64 = 1.0 / 60.0;

/// How far a source has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The source does not move now, but it may go on.
    Still,
    /// The source moves, and will not end by itself.
    Endless,
    /// The source is on its way to its end.
    Ending,
    Finished,
    /// The source was stopped, or plays something else than what is awaited.
    Cancelled,
    /// The source was freed or killed, and can never play again.
    Gone,
}

impl Status {
    fn moves(self) -> bool {
        matches!(self, Self::Endless | Self::Ending)
    }

    /// Gives the value of a wait for the source, or `None` while the source may still finish.
    fn outcome(self) -> Option<bool> {
        let is_over = self != Self::Still && !self.moves();
        is_over.then_some(self == Self::Finished)
    }
}

/// Every method has to cope with an object that has been freed.
pub trait Source {
    fn status(&self) -> Status;

    /// This is false while the node plays another clip or sound than the wait was made for.
    fn is_current(&self) -> bool {
        true
    }

    /// Multiplies the speed that the game has given the source, and runs no user code. It is called
    /// again as each frame and physics tick begins, until a factor of 1 has put everything back.
    fn set_speed(&self, factor: f64);

    /// Steps a source that was taken from the engine, as a frame or a physics tick begins.
    fn begin_frame(&self, _frame: FrameSignal, _factor: f64) {}

    /// Plays one frame of a skip, which is infinitely long once the skip is near its limit. Gives the
    /// moment that the skip has to wait for, which is the next frame if the source could not move.
    fn skip(&self, seconds: f64) -> Option<Moment>;

    fn stop(&self);

    /// Gives the value of a wait after an emission, or `None` if that was about something else.
    fn heard(&self, _emission: Emission) -> Option<bool> {
        Some(true)
    }
}

/// Waits for a source, and gives `true` only if it has finished. `clip` names an animation.
pub async fn end(kind: Kind, id: InstanceId, clip: Option<StringName>) -> bool {
    let Some(tie) = Tie::new(kind, id, clip, Origin::Wait) else {
        return false;
    };
    // The wait's connection is dropped before its tie, which then finds only other awaiters.
    let finished = {
        let mut emission = SignalWait::on(&tie.signal, None);
        poll_fn(|cx| {
            while let Poll::Ready(heard) = pin!(&mut emission).poll(cx) {
                if let Some(finished) = heard.map_or(Some(false), |it| tie.source.heard(it)) {
                    return Poll::Ready(finished);
                }
                emission = SignalWait::on(&tie.signal, None);
            }
            if let Some(finished) = tie.source.status().outcome() {
                return Poll::Ready(finished);
            }
            tie.poll(cx);
            Poll::Pending
        })
        .await
    };
    tie.untie();
    embed::yield_point().await;
    finished
}

/// Makes the adapter for the SceneTreeTimer whose timeout this is, for a hold without a coroutine.
pub fn scene_timer(signal: &Signal) -> Option<Box<dyn Source>> {
    let (kind, id) = Kind::ending_with(signal, |kind| kind == Kind::SceneTimer)?;
    kind.source(id, None, Origin::Await(None))
}

/// Lists the functions that await a signal. Waits of ours, and Rust's futures, have no id.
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
