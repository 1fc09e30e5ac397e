//! What a skip and its host tell each other about the sources, such as tweens, that it plays.

use std::rc::Rc;

use super::SkipClock;
use crate::coroutine::Coroutine;

/// What the next frame of a skip would do to its sources.
pub enum Sources {
    /// No source would move, so the skip may jump over frames.
    Still,
    /// Some source would move.
    Moving {
        /// These coroutines drive a source which will end.
        ending: Vec<Coroutine>,
    },
    /// The skip has to wait for a call of [`Skip::resume`].
    Wait,
}

/// One skip, of one or more coroutines.
#[derive(Clone)]
pub struct Skip(pub(super) Rc<SkipClock>);

impl Skip {
    /// Gives the [`Coroutine::skip_id`] of the skip's coroutines, which is never 0.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// Tells whether the skip is near its limit, so that a source has to go to its end if it can.
    pub fn hurries(&self) -> bool {
        self.0.hurries()
    }

    /// Plays the skip on, inside this call. It does nothing after the skip's end.
    pub fn resume(&self) {
        self.0.waits_for_host.set(false);
        self.0.play();
    }
}
