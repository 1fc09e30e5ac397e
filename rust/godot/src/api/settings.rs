//! The runner's properties. Scenes store them, so their names and numbers never change.

use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use godot_coroutines_core::Callback;
use godot_coroutines_core::embed::check_speed;

use super::CoroutineRunner;
use super::shake::check_scale;
use crate::engine::report;
use crate::engine::table::members;
use crate::raw::{self, Members};
use crate::runner::Runner;

/// Declares each setting's field, its two accessors for Rust, and its property for scripts. The
/// inspector's hint comes last, and scenes store only the settings that have one.
macro_rules! settings {
    ($(
        $field:ident: $type:ty = $default:expr, script $script_get:ident $(, $hint:ident $range:literal)?;
        $(#[$get_doc:meta])* get $get:ident;
        $(#[$set_doc:meta])* set $set:ident($param:ident) $(if $check:ident)?;
    )*) => {
        #[derive(Clone, Copy)]
        pub struct Settings {
            $(pub(super) $field: $type,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl CoroutineRunner {$(
            $(#[$get_doc])*
            pub fn $get(&self) -> $type {
                self.settings().$field
            }

            $(#[$set_doc])*
            pub fn $set(&self, $param: $type) {
                self.change(stringify!($field), |settings| {
                    $($check($param)?;)?
                    settings.$field = $param;
                    Ok(())
                });
            }
        )*}

        // A worker that instantiates a scene sets the properties.
        pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner: $(
            property $field($script_get, $set $(; $hint $range)?);
            any_thread $script_get(runner) -> $type => runner.$get();
            any_thread $set(runner, $param: $type) => runner.$set($param);
        )*};
    };
}

pub const CONSTANTS: Members<CoroutineRunner> = members! { CoroutineRunner:
    enum ProcessCallback {
        CALLBACK_PHYSICS = Callback::Physics,
        CALLBACK_IDLE = Callback::Idle,
        CALLBACK_MANUAL = Callback::Manual,
    };
};

settings! {
    // This one is not stored, so that a scene which is saved in a pause does not open paused.
    paused: bool = false, script is_paused;
    /// Tells whether the runner holds all its coroutines.
    get is_paused;
    /// Holds every coroutine of this runner, whatever its owner or process mode. One that starts
    /// meanwhile still takes its first step.
    set set_paused(paused);

    process_callback: Callback = Callback::Idle, script get_process_callback,
        ENUM "Physics,Idle,Manual";
    /// Gives the callback of new coroutines.
    get process_callback;
    /// Sets the callback of new coroutines.
    set set_process_callback(callback);

    speed_scale: f64 = 1.0, script get_speed_scale, RANGE "0,4,0.001,or_greater";
    /// Gives the factor on game time for the runner's coroutines.
    get speed_scale;
    /// Sets the factor on game time. One that is negative or not finite is logged and ignored.
    set set_speed_scale(speed_scale) if check_speed;

    shake_scale: f64 = 1.0, script get_shake_scale, RANGE "0,2,0.01,or_greater";
    /// Gives the factor on the noise of the runner's shakes.
    get shake_scale;
    /// Sets the factor on the runner's shakes, also on running ones. A factor that is negative or
    /// not finite is logged and ignored.
    set set_shake_scale(shake_scale) if check_scale;

    drives_sources: bool = true, script is_driving_sources, NONE "";
    /// Gives the [`drives_sources`](crate::Coroutine::drives_sources) of new coroutines.
    get drives_sources;
    /// Sets [`Self::drives_sources`].
    set set_drives_sources(enabled);

    pauses_awaits: bool = false, script is_pausing_awaits, NONE "";
    /// Tells whether the GDScript awaits of the runner's parent, and of all nodes below that, pause
    /// with their nodes although no runner has started them.
    get pauses_awaits;
    /// Sets [`Self::pauses_awaits`].
    set set_pauses_awaits(enabled);

    frame_budget_usec: i64 = 0, script get_frame_budget_usec,
        RANGE "0,16000,1,or_greater,suffix:µs";
    /// Gives the microseconds that each callback's steps may take in a frame; 0 is unlimited.
    get frame_budget_usec;
    /// Sets [`Self::frame_budget_usec`]. A negative number is logged and ignored.
    set set_frame_budget_usec(usec) if check_limit;

    max_steps_per_frame: i64 = 0, script get_max_steps_per_frame, RANGE "0,10000,1,or_greater";
    /// Gives the steps that each callback may take in a frame; 0 is unlimited.
    get max_steps_per_frame;
    /// Sets [`Self::max_steps_per_frame`]. A negative number is logged and ignored.
    set set_max_steps_per_frame(steps) if check_limit;

    restart_on_reload: bool = false, script is_restarting_on_reload, NONE "";
    /// Tells whether a GDScript coroutine is started again, with the new code, when its script is
    /// reloaded.
    get restart_on_reload;
    /// Sets [`Self::restart_on_reload`].
    set set_restart_on_reload(enabled);

    profiling: bool = false, script is_profiling, NONE "";
    /// Tells whether the runner records CPU time and where coroutines are started.
    get is_profiling;
    /// Sets [`Self::is_profiling`].
    set set_profiling(enabled);
}

impl Settings {
    pub fn apply(self, runner: &Runner) {
        let scheduler = &runner.scheduler;
        let budget = Duration::from_micros(self.frame_budget_usec.cast_unsigned());
        scheduler.set_callback(self.process_callback);
        scheduler.set_speed_scale(self.speed_scale);
        scheduler.set_drives_sources(self.drives_sources);
        scheduler.set_frame_budget(Some(budget).filter(|budget| !budget.is_zero()));
        scheduler.set_max_steps_per_frame(self.max_steps_per_frame.try_into().unwrap_or(u32::MAX));
        scheduler.set_profiling(self.profiling);
        runner.shake_scale.set(self.shake_scale);
        runner.profiling.set(self.profiling);
        runner.restarts_on_reload.set(self.restart_on_reload);
        scheduler.set_paused(self.paused);
    }
}

impl CoroutineRunner {
    pub(super) fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, name: &str, change: impl FnOnce(&mut Settings) -> Result<(), String>) {
        // A scene may be instantiated on a worker, but a runner in use belongs to the main thread.
        if !raw::on_main_thread() && self.in_use.get().is_some() {
            return report::error(&report::off_thread_message("CoroutineRunner", name));
        }
        let mut settings = *self.settings();
        if let Err(cause) = change(&mut settings) {
            return report::error(&format!("CoroutineRunner.{name}: {cause}"));
        }
        *self.settings() = settings;
        if self.in_use.get().is_some() {
            settings.apply(&self.runner());
        }
        self.update_switch(true);
    }
}

fn check_limit(value: i64) -> Result<(), String> {
    if value < 0 {
        return Err(format!("it must not be negative: {value}"));
    }
    Ok(())
}
