//! The signals of plain awaits.

use std::rc::Rc;

use godot::prelude::*;

use crate::engine::frame::FrameSignal;
use crate::raw::TweenId;

/// A signal that is neither a call's nor a wait's, with what had to be found out about it.
pub struct PlainSignal {
    pub signal: Rc<Signal>,
    pub hearing: Hearing,
}

/// How a driver hears of it.
#[derive(Clone, Copy)]
pub enum Hearing {
    Ordinary,
    Frame(FrameSignal),
    /// A Tween that is killed stays alive and tells nobody, so it has to be polled.
    Tween(TweenId),
}

impl PlainSignal {
    #[inline]
    pub fn new(signal: Signal, emitter: InstanceId) -> Self {
        let hearing = match FrameSignal::of(&signal, emitter) {
            Some(frame) => Hearing::Frame(frame),
            None => TweenId::of(emitter).map_or(Hearing::Ordinary, Hearing::Tween),
        };
        Self {
            signal: Rc::new(signal),
            hearing,
        }
    }
}
