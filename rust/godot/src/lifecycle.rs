//! Loading and unloading the extension.

use std::cell::Cell;

use godot::classes::Engine;
use godot::init::InitStage;
use godot::prelude::*;
use godot_coroutines_core::embed;

use crate::result::CoroutineResult;
use crate::runner::{self, CoroutineRunner};
use crate::{debugger, frame, handle, link, owner, raw, reference, report, script, wait};

thread_local! {
    static CLOSING: Cell<bool> = const { Cell::new(false) };
}

/// Call this from your `ExtensionLibrary::on_stage_init`, for every stage.
pub fn on_stage_init(stage: InitStage) {
    match stage {
        InitStage::Scene => {
            // gdext replaces the hook at each load, even if the library has stayed in memory.
            embed::record_panic_locations();
            CLOSING.set(false);
            frame::open();
            raw::register::<CoroutineRunner>();
            raw::register::<CoroutineResult>();
            handle::register();
        }
        InitStage::Editor => reference::load(),
        // In the editor, all this waits until a tool script needs it.
        InitStage::MainLoop if !Engine::singleton().is_editor_hint() => {
            frame::connect();
            script::errors::install();
            debugger::connect();
            if let Err(cause) = script::function_state::check_engine() {
                report::error(&format!("CoroutineRunner: {cause}"));
            }
        }
        _ => {}
    }
}

/// Call this from your `ExtensionLibrary::on_stage_deinit`, for every stage.
///
/// When the extension is reloaded, every coroutine is stopped with `RunnerFreed` and cleaned up. So
/// are those that are left when the game quits, after the engine has freed the tree.
pub fn on_stage_deinit(stage: InitStage) {
    match stage {
        InitStage::MainLoop => {
            close_runners();
            CLOSING.set(false);
            debugger::disconnect();
            frame::disconnect();
            script::errors::uninstall();
            script::frame_signals::shut_down();
        }
        // By now the engine has freed the tree, and so has cleared the graveyard's states.
        InitStage::Scene => {
            close_runners();
            debugger::shut_down();
            crate::spawn::shut_down();
            runner::shut_down();
            script::shut_down();
            handle::shut_down();
            owner::shut_down();
            frame::shut_down();
            link::shut_down();
            handle::unregister();
        }
        _ => {}
    }
}

fn close_runners() {
    CLOSING.set(true);
    // A cleanup may take a runner into use that was not before.
    while let runners @ [_, ..] = &runner::state::all()[..] {
        runners.iter().for_each(|runner| runner.close());
        frame::run_later();
    }
    frame::run_later();
    wait::finish_abandoned();
}

/// Whether a runner that was closed for quitting may run coroutines again.
pub fn may_reopen() -> bool {
    !CLOSING.get()
}
