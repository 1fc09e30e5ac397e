//! Fast-forwards, and the runner's pause.

use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started};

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

    /// Gives whether it was paused before.
    #[func]
    fn set_paused(case: Case, paused: bool) -> bool {
        let runner = case.runner();
        let before = runner.bind().is_paused();
        runner.bind().set_paused(paused);
        before
    }
}
