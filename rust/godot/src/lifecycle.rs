//! Loading and unloading the extension, and what the layers do in each frame.

use godot::classes::Engine;
use godot::init::InitStage;
use godot::prelude::*;
use godot_coroutines_core::embed;

use crate::engine::frame::FrameSignal;
use crate::engine::{ShutdownPhase, report};
use crate::warnings::mistakes::skip_waits_for;
use crate::{
    api, awaits, debugger, engine, handle, owner, raw, runner, script, vm, waits, warnings,
};

type OpenAndClose = (fn(), fn());

/// The lowest layer comes first.
const LAYERS: [OpenAndClose; 12] = [
    (raw::open, raw::close),
    (|| engine::open(begin_frame), engine::close),
    (vm::open, vm::close),
    (owner::open, owner::close),
    (waits::open, waits::close),
    (handle::open, handle::close),
    (|| runner::open(skip_waits_for), runner::close),
    (warnings::open, warnings::close),
    (script::open, script::close),
    (awaits::open, awaits::close),
    (api::open, api::close),
    (debugger::open, debugger::close),
];

/// Call this from your `ExtensionLibrary::on_stage_init`, for every stage.
pub fn on_stage_init(stage: InitStage) {
    match stage {
        InitStage::Scene => {
            // gdext replaces the hook at each load, even if the library has stayed in memory.
            embed::record_panic_locations();
            LAYERS.iter().for_each(|(open, _)| open());
        }
        InitStage::Editor => api::reference::load(),
        // In the editor, this set-up waits until a tool script needs a runner.
        InitStage::MainLoop if !Engine::singleton().is_editor_hint() => {
            engine::frame::connect();
            api::global::join_soon();
            debugger::connect();
            if let Err(cause) = vm::prepare() {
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
        InitStage::MainLoop if engine::is_open() => {
            // Elsewhere, nodes are still there only at a reload, which their functions outlive.
            if cfg!(target_family = "wasm") {
                awaits::end_covered();
            }
            close_runners(ShutdownPhase::Stopping);
            debugger::disconnect();
            script::disconnect();
            engine::enter(ShutdownPhase::Stopped);
            api::global::release_scripts();
            vm::errors::uninstall();
        }
        InitStage::Scene if engine::is_open() => {
            close_runners(ShutdownPhase::Unloading);
            LAYERS.iter().rev().for_each(|(_, close)| close());
        }
        _ => {}
    }
}

/// Call this from your `ExtensionLibrary::on_main_loop_frame`. A fast-forward fails without it.
pub fn on_main_loop_frame() {
    engine::frame::end();
}

fn begin_frame(frame: FrameSignal) {
    owner::verify();
    waits::begin_frame(frame);
    awaits::begin_frame();
    if frame == FrameSignal::Process {
        runner::tick_detached();
        script::ports::look_at_released();
        warnings::sweep();
    }
    api::check_tickers(frame);
}

fn close_runners(phase: ShutdownPhase) {
    engine::enter(phase);
    // A cleanup may take a runner into use that was unused until then.
    loop {
        runner::all().iter().for_each(|runner| runner.close());
        waits::finish_abandoned();
        raw::deliver_mail();
        engine::run_later();
        if runner::all().is_empty() {
            break;
        }
    }
}
