//! Fast-forwards, and the runner's pause.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started};

/// A test clears this, to stand for a game that lacks the hook.
static FORWARDS_FRAMES: AtomicBool = AtomicBool::new(true);

pub fn forwards_frames() -> bool {
    FORWARDS_FRAMES.load(Ordering::Relaxed)
}

#[derive(GodotClass)]
#[class(no_init)]
struct SampleFastForward;

#[godot_api]
impl SampleFastForward {
    #[func]
    fn coroutine(case: Case, until: Started, speed: f64) -> Started {
        case.runner().fast_forward(&until.coroutine(), speed).into()
    }

    #[func]
    fn seconds(case: Case, seconds: f64, speed: f64) -> Started {
        let until = case.stamp(wait::seconds(seconds));
        case.runner().fast_forward_until(until, speed).into()
    }

    #[func]
    fn within(case: Case, until: Started, limit: f64) -> Started {
        let (runner, until) = (case.runner(), until.coroutine());
        runner.fast_forward_within(&until, limit).into()
    }

    #[func]
    fn game_speed(case: Case) -> f64 {
        case.runner().game_speed()
    }

    #[func]
    fn set_forwards_frames(forwards: bool) {
        FORWARDS_FRAMES.store(forwards, Ordering::Relaxed);
    }

    /// Gives whether the runner was paused before.
    #[func]
    fn set_paused(case: Case, paused: bool) -> bool {
        let runner = case.runner();
        let before = runner.bind().is_paused();
        runner.bind().set_paused(paused);
        before
    }
}
