//! Integer time, so that the same deltas always give the same frames.

use std::cell::Cell;

/// Nanoseconds.
pub(crate) type Nanos = i64;

/// This is the length of an endless wait.
pub(crate) const NEVER: Nanos = Nanos::MAX;

/// This is taken off each length. Neither 0.1 nor 1/60 is exact in binary, and an error of a
/// nanosecond must not cost a whole frame.
pub(crate) const SLACK: Nanos = 1_000;

/// This is the delta that a frame wait gives while its coroutine is being skipped.
pub(crate) const SKIP_DELTA: f64 = 1.0 / 60.0;

/// Saturates, so infinity becomes [`NEVER`].
pub(crate) fn to_nanos(seconds: f64) -> Nanos {
    (seconds * 1e9 + 0.5) as Nanos
}

pub(crate) fn to_seconds(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}

pub(crate) fn scale(nanos: Nanos, factor: f64) -> Nanos {
    if factor == 1.0 {
        nanos
    } else {
        (nanos as f64 * factor + 0.5) as Nanos
    }
}

/// A sum of deltas that carries its rounding error along, and so never drifts.
#[derive(Default)]
pub(crate) struct Clock {
    now: Cell<Nanos>,
    delta: Cell<f64>,
    remainder: Cell<f64>,
}

impl Clock {
    /// This is some 11 days. A wild delta or speed must not use up the clock's range in one frame.
    const LONGEST_FRAME: f64 = 1e15;

    pub fn now(&self) -> Nanos {
        self.now.get()
    }

    /// Gives the latest frame's length in seconds.
    pub fn delta(&self) -> f64 {
        self.delta.get()
    }

    pub fn advance(&self, seconds: f64) {
        let exact = (seconds * 1e9).min(Self::LONGEST_FRAME) + self.remainder.get();
        let whole = exact as Nanos;
        self.remainder.set(exact - whole as f64);
        self.now.set(self.now.get().saturating_add(whole));
        self.delta.set(seconds);
    }
}
