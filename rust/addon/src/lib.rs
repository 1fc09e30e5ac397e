//! The library that Godot loads from `addons/coroutines`.

mod logger;

use godot::prelude::*;

struct Coroutines;

// The one `unsafe` outside the library's `raw` module is gdext's way of declaring an entry point.
#[allow(unsafe_code)]
mod entry {
    use super::*;

    // SAFETY: the classes of this library uphold gdext's rules for threads and lifetimes.
    #[gdextension(entry_symbol = coroutines_init)]
    unsafe impl ExtensionLibrary for Coroutines {
        fn on_stage_init(stage: InitStage) {
            logger::install();
            godot_coroutines::on_stage_init(stage);
        }

        fn on_stage_deinit(stage: InitStage) {
            godot_coroutines::on_stage_deinit(stage);
        }
    }
}
