//! The library that Godot loads from `addons/coroutines`.

mod logger;

use godot::prelude::*;

struct Coroutines;

// The one `unsafe` outside the library's `raw` module is that of declaring an entry point.
#[allow(unsafe_code)]
mod entry {
    use godot::sys;

    use super::*;

    /// Unlike gdext's own entry point, this one loads into an engine that lacks some classes.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn coroutines_init(
        get_proc_address: sys::GDExtensionInterfaceGetProcAddress,
        library: sys::GDExtensionClassLibraryPtr,
        init: *mut sys::GDExtensionInitialization,
    ) -> sys::GDExtensionBool {
        // SAFETY: the engine calls this with the arguments that both functions ask for.
        unsafe {
            let tolerant = godot_coroutines::__tolerate_missing_methods(get_proc_address);
            coroutines_gdext_init(tolerant, library, init)
        }
    }

    // SAFETY: the classes of this library uphold gdext's rules for threads and lifetimes.
    #[gdextension(entry_symbol = coroutines_gdext_init)]
    unsafe impl ExtensionLibrary for Coroutines {
        fn on_stage_init(stage: InitStage) {
            logger::install();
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
