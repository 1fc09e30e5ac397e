//! An AnimatedSprite2D or AnimatedSprite3D.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::SpriteFrames;
use godot::prelude::*;

use super::processing::Processing;
use super::{AnyObject, Source, Status, awaiters};
use crate::engine::frame::{FrameSignal, Moment};
use crate::raw::{Connection, Emission};

/// These are values of `SpriteFrames.LoopMode`, which Godot 4.7 has added.
const NO_LOOP: i64 = 0;
const PING_PONG: i64 = 2;

pub struct Sprite {
    node: AnyObject,
    /// `wait_animation` has named this clip.
    wanted: Option<StringName>,
    /// This clip was wanted or playing as the wait began.
    first: Option<StringName>,
    processing: Processing,
    /// The sprite's signal does not say which animation has finished.
    is_replaced: Rc<Cell<bool>>,
    _change: Option<Connection>,
}

/// The animation that a sprite shows, and how far it has come.
struct Clip {
    frames: Gd<SpriteFrames>,
    name: StringName,
    frame: i32,
    last: i32,
    progress: f64,
    /// The speed is negative backwards, and 0 unless the sprite plays.
    speed: f64,
}

impl Clip {
    fn of(node: AnyObject) -> Option<Self> {
        let name: StringName = node.get("get_animation")?;
        let frames = node.get::<Gd<SpriteFrames>>("get_sprite_frames");
        let frames = frames.filter(|it| it.has_animation(&name))?;
        Some(Self {
            frame: node.get("get_frame")?,
            last: frames.get_frame_count(&name) - 1,
            progress: node.get("get_frame_progress")?,
            speed: node.get("get_playing_speed")?,
            frames,
            name,
        })
    }

    /// Gives the progress that the present frame makes in a second.
    fn rate(&self) -> f64 {
        if self.frame > self.last {
            return 0.0;
        }
        let length = f64::from(self.frames.get_frame_duration(&self.name, self.frame));
        self.frames.get_animation_speed(&self.name) * self.speed.abs() / length
    }

    fn loop_mode(&self) -> i64 {
        let frames = AnyObject(self.frames.instance_id());
        let mode = frames.ask("get_animation_loop_mode", &[self.name.to_variant()]);
        mode.unwrap_or_else(|| self.frames.get_animation_loop(&self.name).into())
    }

    /// Gives the progress at which a frame is over.
    fn end(&self) -> f64 {
        if self.speed > 0.0 { 1.0 } else { 0.0 }
    }

    fn first_frame(&self) -> i32 {
        if self.speed < 0.0 { self.last } else { 0 }
    }
}

fn show(node: AnyObject, frame: i32, progress: f64) {
    node.call("set_frame_and_progress", vslice![frame, progress]);
}

/// `play` ends with this signal, even if the clip is playing already.
fn processing(node: AnyObject) -> Processing {
    let callback = |node: AnyObject| node.is("is_playing").then_some(FrameSignal::Process);
    Processing::new(node, callback, Some("property_list_changed"))
}

impl Sprite {
    pub fn new(node: AnyObject, wanted: Option<StringName>) -> Self {
        let is_replaced = Rc::<Cell<_>>::default();
        let _change = wanted.as_ref().map(|_| {
            let (finished, is_replaced) = (node.signal("animation_finished"), is_replaced.clone());
            // An emission drops its awaiters as it begins, before a handler can play the next clip.
            let changed = move || is_replaced.set(!awaiters(&finished).is_empty());
            Connection::at_next(node.signal("animation_changed"), changed)
        });
        let playing = || node.get("get_animation").filter(|_| node.is("is_playing"));
        Self {
            node,
            first: wanted.clone().or_else(playing),
            wanted,
            processing: processing(node),
            is_replaced,
            _change,
        }
    }

    /// Gives `None` unless the sprite shows the wanted clip.
    fn clip(&self) -> Option<Clip> {
        Clip::of(self.node).filter(|it| self.wanted.as_ref().is_none_or(|name| *name == it.name))
    }

    /// A sprite has no such method. This one shows every frame, since games hang their hits and
    /// footsteps on `frame_changed`, and like the engine it goes round at most once.
    fn advance(&self, mut seconds: f64) {
        let node = self.node;
        for _ in 0..self.clip().map_or(0, |clip| clip.last + 2) {
            let Some(clip) = self.clip().filter(|it| it.rate() > 0.0) else {
                return;
            };
            let left = (clip.end() - clip.progress).abs() / clip.rate();
            if left >= seconds {
                let by = (seconds * clip.rate()).copysign(clip.speed);
                return show(node, clip.frame, clip.progress + by);
            }
            seconds -= left;
            let next = clip.frame + clip.speed.signum() as i32;
            if (0..=clip.last).contains(&next) {
                show(node, next, 1.0 - clip.end());
            } else if clip.loop_mode() == NO_LOOP {
                show(node, clip.frame, clip.end());
                node.call("pause", &[]);
                return node.set("emit_signal", "animation_finished");
            } else {
                self.turn(&clip);
            }
        }
    }

    /// Begins the next turn of a looping clip, with the engine's signals in the engine's order.
    fn turn(&self, clip: &Clip) {
        let (node, was_blocking) = (self.node, self.node.is("is_blocking_signals"));
        node.set("set_block_signals", true);
        if clip.loop_mode() == PING_PONG {
            let own: f64 = node.get("get_speed_scale").unwrap_or(1.0);
            node.call("play", vslice![clip.name, -clip.speed / own]);
            show(node, clip.frame - clip.speed.signum() as i32, clip.end());
        } else {
            show(node, clip.first_frame(), 1.0 - clip.end());
        }
        node.set("set_block_signals", was_blocking);
        node.set("emit_signal", "animation_looped");
        node.set("emit_signal", "frame_changed");
    }
}

impl Source for Sprite {
    fn status(&self) -> Status {
        let Some(clip) = self.clip().filter(|_| !self.is_replaced.get()) else {
            return Status::Cancelled;
        };
        let moves = clip.rate() > 0.0 && self.node.is("is_inside_tree");
        match clip.frame {
            _ if moves && clip.loop_mode() == NO_LOOP => Status::Ending,
            _ if moves => Status::Endless,
            _ if self.node.is("is_playing") => Status::Still,
            frame if frame >= clip.last && clip.progress >= 1.0 => Status::Finished,
            0 if clip.progress <= 0.0 => Status::Cancelled,
            // The game has paused the sprite, and may play it again.
            _ => Status::Still,
        }
    }

    fn is_current(&self) -> bool {
        self.first.is_none() || self.first == self.node.get("get_animation")
    }

    fn set_speed(&self, factor: f64) {
        self.processing.set(factor != 1.0);
    }

    fn begin_frame(&self, frame: FrameSignal, factor: f64) {
        if let Some((seconds, _)) = self.processing.step(frame, factor) {
            self.advance(seconds);
        }
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        self.advance(seconds);
        None
    }

    fn stop(&self) {
        let node = self.node;
        let Some(stopped) = Clip::of(node).filter(|_| node.is("is_playing")) else {
            return;
        };
        processing(node).stop_later("animation_changed", move |was_played| {
            if !was_played {
                node.call("stop", &[]);
            } else if let Some(clip) = Clip::of(node).filter(|it| it.frame == stopped.frame) {
                // After a stop, that `play` would have begun the clip anew.
                show(node, clip.first_frame(), 1.0 - clip.end());
            }
        });
    }

    fn heard(&self, _: Emission) -> Option<bool> {
        Some(!self.is_replaced.get())
    }
}
