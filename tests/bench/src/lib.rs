//! The Rust side of `cargo xtask bench`: the same coroutine bodies on our runner, on `godot::task`,
//! and on the floor, a plain Vec of boxed futures. The Godot project beside it does the timing.

mod bodies;
mod crowd;

#[allow(unsafe_code)]
mod entry {
    use godot::prelude::*;

    struct Bench;

    // SAFETY: the classes of this library uphold gdext's rules for threads and lifetimes.
    #[gdextension]
    unsafe impl ExtensionLibrary for Bench {
        fn on_stage_init(stage: InitStage) {
            godot_coroutines::on_stage_init(stage);
        }

        fn on_main_loop_frame() {
            godot_coroutines::on_main_loop_frame();
        }

        fn on_stage_deinit(stage: InitStage) {
            godot_coroutines::on_stage_deinit(stage);
        }
    }
}
