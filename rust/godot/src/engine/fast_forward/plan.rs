//! Decides on the settings for the next frame.

use std::time::{Duration, Instant};

use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::settings::*;
use super::tick_rate::{Reading, TickRate};

/// Up to this speed, frames come and are drawn as ever.
const SMOOTH_SPEED: f64 = 8.0;
/// The ticks in a frame at an infinite speed, where frames are paced for us.
const TICKS_WHEN_PACED: f64 = 8.0;
/// The most ticks in a frame at a finite speed above [`SMOOTH_SPEED`].
const TICKS_WHEN_FAST: f64 = 128.0;
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
/// The longest hit-stop, in seconds.
const HIT_STOP: f64 = 0.5;

pub struct Planner {
    tick_rate: TickRate,
    /// Whether something else decides when a frame comes. `--fixed-fps` need not be known: there the
    /// engine ignores the limit on ticks, and the frames' length bounds the rate.
    is_paced: bool,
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
            tick_rate: TickRate::default(),
            is_paced: is_recorded || os.has_feature("web") || os.has_feature("mobile"),
            speed: 1.0,
            time_scale: engine.get_time_scale(),
            hit_stop: None,
            drawn: None,
        }
    }

    /// Puts the next frame's settings in place. Also gives the factor by which they hurry the game.
    pub fn plan(&mut self, speed: f64, reading: Reading) -> (Vec<Replaced>, f64) {
        let (time_scale, game_rate) = (TIME_SCALE.get(), TICK_RATE.get());
        let is_in_hit_stop = self.is_in_hit_stop(time_scale, reading.length);
        let speed = if is_in_hit_stop { 1.0 } else { speed };
        let mut ours = Vec::new();
        // These are the ticks that a frame is to have, and those that it may have.
        let (ticks, most_ticks) = match speed {
            ..=SMOOTH_SPEED => (f64::INFINITY, MOST_TICKS.get() * speed.ceil()),
            f64::INFINITY if self.is_paced => (TICKS_WHEN_PACED, TICKS_WHEN_PACED),
            // The engine drops the time that is beyond the limit, so each frame is one tick.
            f64::INFINITY => (TICKS_WHEN_PACED, 1.0),
            _ => (TICKS_WHEN_FAST, TICKS_WHEN_FAST),
        };
        if speed > SMOOTH_SPEED {
            ours.extend([MAX_FPS.replace(0.0), SLEEP_USEC.replace(0.0)]);
            if !self.is_paced && !self.is_time_to_draw() {
                ours.push(DRAWS.replace(0.0));
            }
        }
        let highest = (game_rate * speed).round();
        let highest = highest.clamp(game_rate, i32::MAX.into());
        let wanted = (ticks / reading.length).round().clamp(game_rate, highest);
        // One long frame does not lower the rate, but another speed does.
        let is_same = std::mem::replace(&mut self.speed, speed) == speed;
        let highest = if is_same { highest } else { wanted };
        let rate = self.tick_rate.next(reading, game_rate..=highest, wanted);
        // Slow motion has shorter ticks, and not fewer.
        let factor = rate / game_rate * speed.min(1.0);
        ours.extend([
            TICK_RATE.replace(rate),
            TIME_SCALE.replace(time_scale * factor),
            // With a limit below the ticks that have piled up, the delta would be negative.
            MOST_TICKS.replace(most_ticks.max(reading.leftover_at(rate).ceil())),
        ]);
        if speed > 1.0 {
            // The jitter fix would move the leftover in ways that `TickRate` cannot foresee.
            ours.push(JITTER_FIX.replace(0.0));
        }
        (ours.into_iter().flatten().collect(), factor)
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
