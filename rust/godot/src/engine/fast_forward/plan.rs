//! Decides on the settings for the next frame.

use std::time::{Duration, Instant};

use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::gear::{Gear, Reading};
use super::settings::Settings;
use crate::raw;

/// Up to this speed, frames come and are drawn as ever.
const SMOOTH_SPEED: f64 = 8.0;
/// The ticks in a frame at an infinite speed, where frames are paced for us.
const TICKS_WHEN_PACED: f64 = 8.0;
/// The most ticks in a frame at a finite speed above [`SMOOTH_SPEED`].
const MOST_TICKS: f64 = 128.0;
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
/// The longest hit-stop, in seconds.
const HIT_STOP: f64 = 0.5;

/// The frame that is ending.
pub struct Frame {
    reading: Reading,
    /// The number of its last tick.
    tick: u64,
}

impl Frame {
    /// It began with this tick rate, and the game with this time scale.
    pub fn ending((rate, scale): (f64, f64), length: f64) -> Self {
        let phase = Engine::singleton().get_physics_interpolation_fraction();
        Self {
            reading: Reading {
                rate,
                length: length.max(1e-5),
                phase: phase.clamp(0.0, 1.0),
                scale,
            },
            tick: raw::physics_frames(),
        }
    }
}

pub struct Planner {
    gear: Gear,
    /// Whether something else decides when a frame comes. `--fixed-fps` need not be known: there the
    /// engine ignores the limit on ticks, and the frames' length bounds the rate.
    is_paced: bool,
    /// The previous frame, and the game seconds of a tick since then at a time scale of 1.
    previous: Option<(Frame, f64)>,
    speed: f64,
    time_scale: f64,
    /// The time scale before a hit-stop, and the seconds that it may still last.
    hit_stop: Option<(f64, f64)>,
    /// When the first frame after the latest drawn one ended.
    drawn: Option<Instant>,
}

impl Planner {
    pub fn new() -> Self {
        let (os, engine) = (Os::singleton(), Engine::singleton());
        let is_recorded = !engine.get_write_movie_path().is_empty();
        Self {
            gear: Gear::default(),
            is_paced: is_recorded || os.has_feature("web") || os.has_feature("mobile"),
            previous: None,
            speed: 1.0,
            time_scale: engine.get_time_scale(),
            hit_stop: None,
            drawn: None,
        }
    }

    /// The frame's delta, as it would be at a time scale of 1.
    pub fn played(&self, frame: &Frame) -> Option<f64> {
        let (previous, tick_length) = self.previous.as_ref()?;
        let ticks = (frame.tick - previous.tick) as f64 + frame.reading.phase;
        Some((ticks - previous.reading.phase_at(frame.reading.rate)) * tick_length)
    }

    pub fn plan(&mut self, speed: f64, frame: &Frame, game: Settings) -> Settings {
        let reading = frame.reading;
        let speed = match self.is_in_hit_stop(game.time_scale, reading.length) {
            true => 1.0,
            false => speed,
        };
        let mut ours = game;
        // The ticks that a frame is to have, and those that it may have.
        let (ticks, most_ticks) = match speed {
            ..=SMOOTH_SPEED => (f64::INFINITY, game.most_ticks * speed.ceil()),
            f64::INFINITY if self.is_paced => (TICKS_WHEN_PACED, TICKS_WHEN_PACED),
            // The engine drops the time that is beyond the limit, so each frame is one tick.
            f64::INFINITY => (TICKS_WHEN_PACED, 1.0),
            _ => (MOST_TICKS, MOST_TICKS),
        };
        if speed > SMOOTH_SPEED {
            (ours.max_fps, ours.sleep_usec) = (0.0, 0.0);
            ours.draws &= self.is_paced || self.is_time_to_draw();
        }
        let highest = (game.tick_rate * speed).round();
        let highest = highest.clamp(game.tick_rate, i32::MAX.into());
        let wanted = (ticks / reading.length)
            .round()
            .clamp(game.tick_rate, highest);
        // One long frame does not lower the rate, but another speed does.
        let is_same = std::mem::replace(&mut self.speed, speed) == speed;
        let highest = if is_same { highest } else { wanted };
        ours.tick_rate = self.gear.shift(reading, game.tick_rate..=highest, wanted);
        // Slow motion has shorter ticks, and not fewer.
        let slowness = speed.min(1.0);
        ours.time_scale *= ours.tick_rate / game.tick_rate * slowness;
        // With a limit below the ticks that have piled up, the delta would be negative.
        ours.most_ticks = most_ticks.max(reading.phase_at(ours.tick_rate).ceil());
        if speed > 1.0 {
            // It would move the phase in ways that the gear cannot foresee.
            ours.jitter_fix = 0.0;
        }
        self.previous = Some((Frame { ..*frame }, slowness / game.tick_rate));
        ours
    }

    /// A hit-stop is timed by the wall clock, which nothing can hurry. Played fast, it would last
    /// for hundreds of frames more than when it is watched.
    fn is_in_hit_stop(&mut self, time_scale: f64, passed: f64) -> bool {
        let before = std::mem::replace(&mut self.time_scale, time_scale);
        self.hit_stop = match self.hit_stop {
            Some((level, left)) => {
                (time_scale < level / 2.0 && left > passed).then_some((level, left - passed))
            }
            None => (time_scale < before / 2.0).then_some((before, HIT_STOP)),
        };
        self.hit_stop.is_some()
    }

    /// The time counts from after the drawing, so that a slow renderer does not get all of it.
    fn is_time_to_draw(&mut self) -> bool {
        self.drawn.get_or_insert_with(Instant::now);
        let due = self.drawn.take_if(|it| it.elapsed() >= BETWEEN_DRAWS);
        due.is_some()
    }
}
