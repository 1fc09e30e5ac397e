//! An AudioStreamPlayer, or its 2D or 3D twin. A sound keeps its own speed, unless it stands still.

use std::cell::Cell;

use godot::prelude::*;

use super::{AnyObject, Source, Status};
use crate::engine::frame::{FrameSignal, Moment};
use crate::raw::Emission;
use crate::waits::sound::Sound;

pub struct Audio {
    player: AnyObject,
    sound: Sound,
    /// A skip ends a sound that is awaited, even if the sound loops.
    is_awaited: bool,
    /// This voice was playing as the wait began.
    voice: Cell<Option<InstanceId>>,
    is_paused_by_us: Cell<bool>,
}

impl Audio {
    pub fn new(player: AnyObject, is_awaited: bool) -> Option<Self> {
        let sound = Sound::of(player.0)?;
        Some(Self {
            player,
            voice: sound.voice().into(),
            sound,
            is_awaited,
            is_paused_by_us: Cell::new(false),
        })
    }
}

impl Source for Audio {
    fn status(&self) -> Status {
        let plays = || self.is_paused_by_us.get() || self.player.is("is_playing");
        match self.sound.voice() {
            None => Status::Cancelled,
            Some(_) if plays() && (self.is_awaited || self.sound.ends()) => Status::Ending,
            Some(_) => Status::Still,
        }
    }

    fn is_current(&self) -> bool {
        self.voice.get().is_none() || self.voice.get() == self.sound.voice()
    }

    fn set_speed(&self, factor: f64) {
        let player = self.player;
        if factor == 0.0 && player.is("is_playing") {
            player.set("set_stream_paused", true);
            self.is_paused_by_us.set(true);
        } else if factor != 0.0 && self.is_paused_by_us.take() {
            // Otherwise the engine has paused the sound too, and lets it go on with its node.
            if player.is("is_inside_tree") && player.is("can_process") {
                player.set("set_stream_paused", false);
            }
        }
    }

    fn begin_frame(&self, _: FrameSignal, _: f64) {
        let is_current = self.is_current();
        self.sound.catch_up();
        if is_current {
            // A seek makes a new voice.
            self.voice.update(|voice| voice.and(self.sound.voice()));
        }
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        if self.sound.ends() {
            self.sound.advance(seconds);
        } else {
            self.sound.finish();
        }
        None
    }

    fn stop(&self) {
        self.player.call("stop", &[]);
    }

    /// The signal comes for each voice. With only one, a listener may have played the next by now.
    fn heard(&self, _: Emission) -> Option<bool> {
        let has_one = self.player.get("get_max_polyphony").unwrap_or(1) <= 1;
        (has_one || self.sound.voice().is_none()).then_some(true)
    }
}
