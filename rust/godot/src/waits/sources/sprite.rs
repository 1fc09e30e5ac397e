//! An AnimatedSprite2D or AnimatedSprite3D.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot_coroutines_core::embed::{Motion, SkipFrame};

use super::takeover::Takeover;
use super::{Pace, Playback, Skipped, Subject, awaiters};
use crate::engine::frame::FrameSignal;
use crate::raw::{Connection, Emission};

pub struct Sprite {
    sprite: Subject,
    /// `None` for whichever animation finishes next.
    name: Option<StringName>,
    finished: Signal,
    takeover: Takeover,
    /// Its signal does not say which animation has finished.
    replaced: Rc<Cell<bool>>,
    _change: Option<Connection>,
}

/// The animation that a sprite shows, and how far it has come.
struct Clip {
    frames: Gd<SpriteFrames>,
    name: StringName,
    frame: i32,
    last: i32,
    progress: f64,
    /// Negative backwards, and 0 unless it plays.
    speed: f64,
}

impl Sprite {
    pub fn of(sprite: Subject, name: Option<&StringName>) -> Option<Self> {
        if !sprite.is_a(&["AnimatedSprite2D", "AnimatedSprite3D"]) {
            return None;
        }
        let (finished, replaced) = (
            sprite.signal("animation_finished"),
            Rc::<Cell<_>>::default(),
        );
        let _change = name.map(|_| {
            let (finished, replaced) = (finished.clone(), replaced.clone());
            // An emission drops its awaiters as it begins, before a handler can play the next.
            let changed = move || replaced.set(!awaiters(&finished).is_empty());
            Connection::at_next(sprite.signal("animation_changed"), changed)
        });
        Some(Self {
            sprite,
            name: name.cloned(),
            finished,
            takeover: Takeover::new(sprite),
            replaced,
            _change,
        })
    }

    pub fn has_animation(&self, name: &StringName) -> bool {
        self.frames()
            .is_some_and(|frames| frames.has_animation(name))
    }

    fn frames(&self) -> Option<Gd<SpriteFrames>> {
        self.sprite.get("get_sprite_frames")
    }

    /// `None` unless it is the awaited one.
    fn clip(&self) -> Option<Clip> {
        let name: StringName = self.sprite.get("get_animation")?;
        let is_awaited = self.name.as_ref().is_none_or(|awaited| *awaited == name);
        let frames = (self.frames()).filter(|it| is_awaited && it.has_animation(&name))?;
        Some(Clip {
            frame: self.sprite.get("get_frame")?,
            last: frames.get_frame_count(&name) - 1,
            progress: self.sprite.get("get_frame_progress")?,
            speed: self.sprite.get("get_playing_speed")?,
            frames,
            name,
        })
    }

    fn show(&self, frame: i32, progress: f64) {
        let args = [frame.to_variant(), progress.to_variant()];
        self.sprite.call("set_frame_and_progress", &args);
    }

    fn moving(&self) -> Option<Clip> {
        (self.clip()).filter(|clip| clip.frame <= clip.last && clip.rate() > 0.0)
    }

    fn callback(&self) -> Option<FrameSignal> {
        self.sprite.is("is_playing").then_some(FrameSignal::Process)
    }

    /// A sprite has no such call. It shows every frame, since games hang their hits and footsteps on
    /// `frame_changed`, and like the engine it goes round at most once.
    fn advance(&self, mut seconds: f64) {
        for _ in 0..self.moving().map_or(0, |clip| clip.last + 2) {
            let Some(clip) = self.moving() else { return };
            let left = (clip.end() - clip.progress).abs() / clip.rate();
            if left >= seconds {
                let by = (seconds * clip.rate()).copysign(clip.speed);
                return self.show(clip.frame, clip.progress + by);
            }
            seconds -= left;
            let next = clip.frame + clip.speed.signum() as i32;
            if (0..=clip.last).contains(&next) {
                self.show(next, 1.0 - clip.end());
                continue;
            }
            self.show(clip.frame, clip.end());
            if !clip.loops() {
                self.sprite.call("pause", &[]);
                return self.finished.emit(&[]);
            }
            // The engine knows where each kind of loop goes on. The time that it adds is taken back.
            self.sprite.set(
                "notification",
                i32::from(NodeNotification::INTERNAL_PROCESS),
            );
            if let Some(turned) = self.moving().filter(|it| it.progress != clip.end()) {
                self.show(turned.frame, 1.0 - turned.end());
            }
        }
    }
}

impl Clip {
    /// The progress that the present frame makes in a second.
    fn rate(&self) -> f64 {
        let length = f64::from(self.frames.get_frame_duration(&self.name, self.frame));
        self.frames.get_animation_speed(&self.name) * self.speed.abs() / length
    }

    /// From Godot 4.7 on it may go back and forth, for which `get_animation_loop` is false.
    fn loops(&self) -> bool {
        const MODE: &str = "get_animation_loop_mode";
        match self.frames.has_method(MODE) {
            true => self
                .frames
                .clone()
                .call(MODE, &[self.name.to_variant()])
                .booleanize(),
            false => self.frames.get_animation_loop(&self.name),
        }
    }

    /// The progress at which a frame is over.
    fn end(&self) -> f64 {
        if self.speed > 0.0 { 1.0 } else { 0.0 }
    }
}

impl Playback for Sprite {
    fn subject(&self) -> InstanceId {
        self.sprite.0
    }

    fn signal(&self) -> &Signal {
        &self.finished
    }

    fn is_current(&self) -> bool {
        self.clip().is_some()
    }

    fn set_pace(&self, pace: Pace) {
        self.takeover.set(pace, self.callback());
    }

    fn begin_frame(&self, frame: FrameSignal, pace: Pace) {
        if let Some((seconds, _)) = self.takeover.step(frame, pace, || self.callback()) {
            self.advance(seconds);
        }
    }

    fn motion(&self) -> Motion {
        match self.moving().filter(|_| self.sprite.is("is_inside_tree")) {
            Some(clip) if clip.loops() => Motion::Endless,
            Some(_) => Motion::Finite,
            None => Motion::Still,
        }
    }

    fn skip(&self, frame: &SkipFrame) -> Skipped {
        let hurries = frame.hurries && self.motion() == Motion::Finite;
        self.advance(if hurries {
            f64::INFINITY
        } else {
            frame.seconds
        });
        Skipped::On
    }

    fn stop(&self) {
        if self.sprite.is("is_playing") {
            self.sprite.call("stop", &[]);
        }
    }

    fn is_over(&self) -> bool {
        self.outcome() == Some(true)
    }
    fn outcome(&self) -> Option<bool> {
        let Some(clip) = self.clip().filter(|_| !self.replaced.get()) else {
            return Some(false);
        };
        if self.sprite.is("is_playing") {
            None
        } else if clip.frame >= clip.last && clip.progress >= 1.0 {
            Some(true)
        } else {
            // In between, it has been paused and may go on.
            (clip.frame == 0 && clip.progress <= 0.0).then_some(false)
        }
    }

    fn heard(&self, _: Emission) -> Option<bool> {
        Some(!self.replaced.get())
    }
}
