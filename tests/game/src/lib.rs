//! A game that links the library in place of the addon. `tests/project/cases/rust` drives it.
//!
//! [`enemy`] is a class as a game would write it. The other classes only start coroutines, through
//! static functions; what must come of those is asserted in GDScript.

mod case;
mod control;
mod coordination;
mod countdown;
mod enemy;
mod failures;
mod fast_forward;
mod foreign;
mod groups;
mod holds;
mod inspection;
mod manual;
mod options;
mod sources;
mod waits;

use godot::prelude::*;

struct SampleGame;

// gdext's way of declaring an entry point.
#[allow(unsafe_code)]
mod entry {
    use super::*;

    // SAFETY: the classes of this library uphold gdext's rules for threads and lifetimes.
    #[gdextension]
    unsafe impl ExtensionLibrary for SampleGame {
        fn on_stage_init(stage: InitStage) {
            godot_coroutines::on_stage_init(stage);
        }

        fn on_main_loop_frame() {
            if crate::fast_forward::forwards_frames() {
                godot_coroutines::on_main_loop_frame();
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            godot_coroutines::on_stage_deinit(stage);
        }
    }
}
