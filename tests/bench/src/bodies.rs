//! What the coroutines do. The sides differ only in how they wait.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

pub type Steps = Rc<Cell<u64>>;

/// Waits and counts a step, `times` times.
pub async fn repeat<F: Future>(steps: Steps, times: u32, mut wait: impl FnMut() -> F) {
    for _ in 0..times {
        wait().await;
        steps.set(steps.get() + 1);
    }
}

/// Lengths from 0.02 to 0.3 seconds; the same seed gives the same ones.
pub fn random_lengths(seed: usize) -> impl FnMut() -> f64 {
    let mut state = seed as u32;
    move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (state ^ (state >> 15)).wrapping_mul(277_803_737);
        0.02 + 0.28 * f64::from(mixed) / f64::from(u32::MAX)
    }
}

/// The least that a wait of one frame can be.
#[derive(Default)]
pub struct YieldOnce(bool);

impl Future for YieldOnce {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}
