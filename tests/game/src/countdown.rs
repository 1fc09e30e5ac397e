//! The channel's example of `docs/rust.md`, word for word. `tests/docs/rust` drives it.

use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{CoroutineChannel, SharedValue};

#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct SampleCountdown {
    #[init(val = CoroutineRunner::global())]
    runner: Gd<CoroutineRunner>,
    base: Base<Node>,
}

#[godot_api]
impl SampleCountdown {
    #[func]
    fn count_down(&self, from: i64, numbers: Gd<CoroutineChannel>) {
        let numbers = numbers.shared();
        self.runner.spawn(&self.to_gd(), async move {
            for number in (1..=from).rev() {
                if numbers.send(SharedValue::new(number)).await.is_err() {
                    break;
                }
            }
            numbers.close();
        });
    }
}
