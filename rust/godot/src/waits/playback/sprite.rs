//! An AnimatedSprite2D or AnimatedSprite3D.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::prelude::*;

use super::{Outcome, Pace, Playback, Scaled, Subject, awaiters};
use crate::engine::{Emission, Event, Link};

pub struct Sprite {
    sprite: Subject,
    /// `None` for whichever animation finishes next.
    name: Option<StringName>,
    finished: Signal,
    speed: Scaled,
    /// Its signal does not say which animation has finished.
    replaced: Rc<Cell<bool>>,
    _change: Option<Link>,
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
        let _change = name.map(|_| Link::listen(sprite.signal("animation_changed"), None));
        if let Some(change) = &_change {
            let (finished, replaced) = (finished.clone(), replaced.clone());
            // An emission drops its awaiters as it begins, before a handler can play the next.
            change.react(move |event| {
                replaced.set(event == Event::Fired && !awaiters(&finished).is_empty());
            });
        }
        Some(Self {
            sprite,
            name: name.cloned(),
            finished,
            speed: Scaled::speed_of(sprite),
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
}

impl Clip {
    /// The frames after the present one, in the order in which they come.
    fn frames_ahead(&self) -> Vec<i32> {
        match self.speed > 0.0 {
            true => (self.frame + 1..=self.last).collect(),
            false => (0..self.frame).rev().collect(),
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
        self.speed.set_factor(pace.factor());
    }

    fn time_left(&self) -> Option<f64> {
        let clip = self.clip()?;
        let rate = clip.frames.get_animation_speed(&clip.name) * clip.speed.abs();
        if rate == 0.0 || clip.frame > clip.last || clip.frames.get_animation_loop(&clip.name) {
            return None;
        }
        let length = |frame| f64::from(clip.frames.get_frame_duration(&clip.name, frame));
        let ahead: f64 = clip.frames_ahead().into_iter().map(length).sum();
        Some((length(clip.frame) * (clip.end() - clip.progress).abs() + ahead) / rate)
    }

    /// It shows every frame, since games hang their hits and footsteps on `frame_changed`.
    fn finish(&self) -> bool {
        let Some(clip) = self.clip() else {
            return false;
        };
        let mut shown = clip.frame;
        for frame in clip.frames_ahead() {
            self.show(frame, 1.0 - clip.end());
            shown = frame;
            let goes_on = |now: Clip| now.name == clip.name && now.speed != 0.0;
            if !self.clip().is_some_and(goes_on) {
                return false;
            }
        }
        self.show(shown, clip.end());
        self.sprite.call("pause", &[]);
        self.finished.emit(&[]);
        false
    }
}

impl Outcome for Sprite {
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
