//! Decides on the settings for the next frame.

use super::screen::Screen;
use super::settings::*;
use super::tick_rate::{Reading, TickRate};

/// No frame holds more game seconds. In longer frames, walkers take other ways, and a camera's
/// smoothing diverges.
const LONGEST_FRAME: f64 = 1.0 / 15.0;

/// A value that we leave in a setting hides the game's assignment of that same value. So these
/// values, which no game would choose, stand for "no limit", "no sleep" and "no jitter fix".
const NO_MAX_FPS: f64 = 1_000_003.0;
const NO_SLEEP_USEC: f64 = 3.0;
const NO_JITTER_FIX: f64 = f64::MIN_POSITIVE;

/// How one frame is played.
#[derive(Clone, Copy)]
pub struct Plan {
    /// The game has asked for this speed.
    pub speed: f64,
    /// The game's time scale is multiplied by this factor.
    pub factor: f64,
    /// This speed comes of the factor, after the time that the engine drops from long frames.
    pub game_speed: f64,
    /// This many ticks fit into [`LONGEST_FRAME`].
    room: f64,
    /// If the frame does not wait for the screen, this is the real time that it should take.
    pub free_length: Option<f64>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            speed: 1.0,
            factor: 1.0,
            game_speed: 1.0,
            room: 0.0,
            free_length: None,
        }
    }
}

impl Plan {
    /// Puts the settings for the frame after this one in place. `now` describes this frame.
    pub fn next(
        self,
        speed: f64,
        now: Reading,
        tick_rate: &TickRate,
        screen: &Screen,
    ) -> (Self, Vec<Option<Replaced>>) {
        let (time_scale, game_rate) = (TIME_SCALE.get(), TICK_RATE.get());
        // The next number down keeps the result from being a time scale that the game might assign.
        let scale_time = |factor: f64| TIME_SCALE.replace((time_scale * factor).next_down());
        let mut plan = Self {
            speed,
            factor: speed,
            game_speed: speed,
            room: LONGEST_FRAME * game_rate / time_scale.max(1.0),
            free_length: None,
        };
        if speed < 1.0 {
            // Slow motion has shorter ticks, and not fewer.
            return (plan, vec![scale_time(speed)]);
        }

        // The engine drops the ticks beyond its limit, but adds up to one tick's time to the delta.
        let mut most_ticks = (plan.room - 0.999).floor().max(1.0);
        let mut ours = Vec::new();
        // The margin is for a screen of 59.94 hertz.
        let outruns_screen = speed * game_rate > 1.01 * most_ticks * screen.fps();
        if outruns_screen && !screen.must_show_every_frame() {
            plan.free_length = Some(plan.room / 2.0 / game_rate / speed);
            if speed == f64::INFINITY && !screen.needs_draws() {
                most_ticks = 1.0;
            }
            ours.push(MAX_FPS.replace(NO_MAX_FPS));
            ours.push(SLEEP_USEC.replace(NO_SLEEP_USEC));
            // The smoothing would count each short frame as a whole refresh of the screen.
            ours.push(DELTA_SMOOTHING.replace(0.0));
        }

        // Under `--fixed-fps` the engine has no limit on ticks, so the rate alone bounds a frame.
        let highest = (game_rate * speed).round().min(i32::MAX.into());
        let wanted = (plan.room / now.length + 0.001).floor();
        let wanted = wanted.clamp(game_rate, highest);
        // One long frame does not lower the rate, but another speed does.
        let is_same = (self.speed, self.room) == (speed, plan.room);
        let rate = tick_rate.next(
            now,
            game_rate..=if is_same { highest } else { wanted },
            wanted,
        );
        plan.factor = rate / game_rate;
        plan.game_speed = (plan.factor * now.kept).max(1.0);
        ours.extend([
            TICK_RATE.replace(rate),
            scale_time(plan.factor),
            // With a limit below the ticks that have piled up, the delta would be negative.
            MOST_TICKS.replace(most_ticks.max(now.leftover_at(rate).ceil())),
            // The jitter fix would move the leftover in ways that `TickRate` cannot foresee.
            JITTER_FIX.replace(NO_JITTER_FIX),
        ]);
        (plan, ours)
    }
}
