//! Changes the tick rate without putting physics and `_process` out of step.
//!
//! The engine keeps the real time that has passed since the latest tick. At a rate 100 times as
//! high, half a tick of that becomes 50 ticks, for which `_process` gets no time. So the rate goes up
//! only just after a tick, and what physics gains all the same is taken back later.

use std::ops::RangeInclusive;

/// Physics may gain this many ticks by one change.
const TOLERANCE: f64 = 0.25;

/// What the engine's clock says at the end of a frame.
#[derive(Clone, Copy)]
pub struct Reading {
    /// The frame had this many ticks per real second.
    pub rate: f64,
    /// The frame lasted this many real seconds.
    pub length: f64,
    /// This share of a tick has passed since the latest tick.
    pub leftover: f64,
    /// The game itself had this time scale in the frame.
    pub scale: f64,
    /// The engine has played this share of the frame's ticks, and dropped the rest.
    pub kept: f64,
}

impl Reading {
    /// Tells what the leftover becomes if the next frame has this rate.
    pub fn leftover_at(self, rate: f64) -> f64 {
        self.leftover * rate / self.rate
    }

    fn gain_at(self, rate: f64) -> f64 {
        self.leftover_at(rate) - self.leftover
    }
}

#[derive(Default)]
pub struct TickRate {
    previous: Option<Reading>,
    /// Physics has gained this many ticks, each weighed by its time scale.
    lead: f64,
}

impl TickRate {
    /// Takes in each frame as it ends.
    pub fn take_in(&mut self, now: Reading) {
        let previous = self.previous.replace(now);
        let gain = |it: Reading| it.leftover_at(now.rate) * now.scale - it.leftover * it.scale;
        self.lead += previous.map_or(0.0, gain);
    }

    /// Gives the next frame's rate, which rises towards `wanted` within a few frames.
    pub fn next(&self, now: Reading, bounds: RangeInclusive<f64>, wanted: f64) -> f64 {
        let rate = match now.rate {
            // The rate is halved only below the highest one, since a steady speed would stutter.
            rate if rate >= wanted / 2.0 && wanted < *bounds.end() && self.is_ahead(now) => {
                (rate / 2.0).round()
            }
            rate if rate >= wanted => rate,
            _ => self.raise(now, wanted),
        };
        rate.clamp(*bounds.start(), *bounds.end())
    }

    /// Tells whether a lower rate would now take a good part of the lead back.
    fn is_ahead(&self, now: Reading) -> bool {
        self.lead > 0.5 && now.leftover > 0.5
    }

    fn raise(&self, now: Reading, wanted: f64) -> f64 {
        let allowed = TOLERANCE + (-self.lead).clamp(0.0, 0.5);
        let affordable = (now.rate * (1.0 + allowed / now.leftover)).floor();
        if affordable >= wanted.min(2.0 * now.rate) {
            return affordable.min(wanted);
        }
        // Frames in step with the ticks would never have a smaller leftover. At this rate, the next
        // frame ends just after a tick.
        let ticks = now.leftover + now.length * now.rate;
        let aligned = (now.rate * (ticks.floor() + 1.01) / ticks).ceil();
        if now.gain_at(aligned) <= TOLERANCE {
            aligned.min(wanted)
        } else {
            now.rate
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays frames as the engine does. Gives the last rate, and the ticks that physics has gained.
    fn play(
        lengths: impl Iterator<Item = f64>,
        leftover: f64,
        speed: impl Fn(usize) -> f64,
    ) -> [f64; 2] {
        let (mut control, mut rate, mut piled_up, mut lead) =
            (TickRate::default(), 60.0, leftover / 60.0, 0.0);
        for (frame, length) in lengths.enumerate() {
            let ticks = ((piled_up + length) * rate).floor();
            piled_up += length - ticks / rate;
            lead += ticks - length * rate;
            let highest = 60.0 * speed(frame);
            let wanted = (4.0 / length).round().clamp(60.0, highest);
            let leftover = (piled_up * rate).max(0.0);
            let now = Reading {
                rate,
                length,
                leftover,
                scale: 1.0,
                kept: 1.0,
            };
            control.take_in(now);
            rate = control.next(now, 60.0..=highest, wanted);
        }
        [rate, lead]
    }

    #[test]
    fn steady_frames_reach_the_speed_from_any_leftover() {
        for fps in [30.0, 60.0, 75.0, 120.0, 144.0, 180.0, 240.0] {
            for (leftover, speed) in (0..100).zip([1.5, 3.0, 8.0].into_iter().cycle()) {
                let frames = std::iter::repeat_n(1.0 / fps, 8);
                let [rate, lead] = play(frames, f64::from(leftover) / 100.0, |_| speed);
                assert!(
                    rate >= (60.0 * speed).min(4.0 * fps),
                    "{fps} {leftover}: {rate}"
                );
                assert!(lead.abs() < 2.0, "{fps} {leftover}: {lead}");
            }
        }
    }

    #[test]
    fn a_hundred_hit_stops_leave_physics_in_step() {
        let lengths = (0..200_000).map(|frame| 1e-4 * (1.3 + f64::from(frame).sin() / 2.0));
        let speed = |frame| {
            if frame % 2000 < 10 {
                1.0
            } else {
                f64::INFINITY
            }
        };
        let [rate, lead] = play(lengths, 0.7, speed);
        assert!(rate > 20_000.0, "{rate}");
        assert!(lead.abs() < 2.0, "{lead}");
    }
}
