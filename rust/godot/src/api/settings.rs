//! The runner's properties. Scenes store them, so their names and numbers never change.

use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use godot::prelude::*;
use godot::register::info::PropertyHint;
use godot_coroutines_core::Callback;
use godot_coroutines_core::embed::check_speed;

use super::CoroutineRunner;
use crate::engine::report;
use crate::engine::table::{self, BOOL, CALLBACK, FLOAT, INT, property};
use crate::raw::{self, Method, Property};
use crate::runner::Runner;

#[derive(Clone, Copy)]
pub struct Settings {
    callback: Callback,
    speed_scale: f64,
    paused: bool,
    drives_sources: bool,
    frame_budget_usec: i64,
    max_steps_per_frame: i64,
    restart_on_reload: bool,
    pub(super) profiling: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            callback: Callback::Idle,
            speed_scale: 1.0,
            paused: false,
            drives_sources: false,
            frame_budget_usec: 0,
            max_steps_per_frame: 0,
            restart_on_reload: false,
            profiling: false,
        }
    }
}

impl Settings {
    pub fn apply(self, runner: &Runner) {
        let scheduler = &runner.scheduler;
        let budget = Duration::from_micros(self.frame_budget_usec.cast_unsigned());
        scheduler.set_callback(self.callback);
        scheduler.set_speed_scale(self.speed_scale);
        scheduler.set_drives_sources(self.drives_sources);
        scheduler.set_frame_budget(Some(budget).filter(|budget| !budget.is_zero()));
        scheduler.set_max_steps_per_frame(self.max_steps_per_frame.try_into().unwrap_or(u32::MAX));
        scheduler.set_profiling(self.profiling);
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
    }

    /// The callback of new coroutines.
    pub fn process_callback(&self) -> Callback {
        self.settings().callback
    }

    /// Sets the callback of new coroutines.
    pub fn set_process_callback(&self, callback: Callback) {
        self.change("process_callback", |settings| {
            settings.callback = callback;
            Ok(())
        });
    }

    /// The factor on game time for its coroutines.
    pub fn speed_scale(&self) -> f64 {
        self.settings().speed_scale
    }

    /// Sets the factor on game time. One that is negative or not finite is logged and ignored.
    pub fn set_speed_scale(&self, speed_scale: f64) {
        self.change("speed_scale", |settings| {
            check_speed(speed_scale)?;
            settings.speed_scale = speed_scale;
            Ok(())
        });
    }

    /// Whether it holds all its coroutines.
    pub fn is_paused(&self) -> bool {
        self.settings().paused
    }

    /// Holds every coroutine of this runner, whatever its owner or process mode. One that starts
    /// meanwhile still takes its first step.
    pub fn set_paused(&self, paused: bool) {
        self.change("paused", |settings| {
            settings.paused = paused;
            Ok(())
        });
    }

    /// The [`drives_sources`](crate::Coroutine::drives_sources) of new coroutines.
    pub fn drives_sources(&self) -> bool {
        self.settings().drives_sources
    }

    /// Sets [`Self::drives_sources`].
    pub fn set_drives_sources(&self, on: bool) {
        self.change("drives_sources", |settings| {
            settings.drives_sources = on;
            Ok(())
        });
    }

    /// The microseconds that each callback's steps may take in a frame; 0 is unlimited.
    pub fn frame_budget_usec(&self) -> i64 {
        self.settings().frame_budget_usec
    }

    /// Sets [`Self::frame_budget_usec`]. A negative number is logged and ignored.
    pub fn set_frame_budget_usec(&self, usec: i64) {
        self.change("frame_budget_usec", |s| {
            limit(usec).map(|usec| s.frame_budget_usec = usec)
        });
    }

    /// The steps that each callback may take in a frame; 0 is unlimited.
    pub fn max_steps_per_frame(&self) -> i64 {
        self.settings().max_steps_per_frame
    }

    /// Sets [`Self::max_steps_per_frame`]. A negative number is logged and ignored.
    pub fn set_max_steps_per_frame(&self, steps: i64) {
        self.change("max_steps_per_frame", |s| {
            limit(steps).map(|n| s.max_steps_per_frame = n)
        });
    }

    /// Whether a GDScript coroutine is started again, with the new code, when its script is reloaded.
    pub fn restart_on_reload(&self) -> bool {
        self.settings().restart_on_reload
    }

    /// Sets [`Self::restart_on_reload`].
    pub fn set_restart_on_reload(&self, on: bool) {
        self.change("restart_on_reload", |settings| {
            settings.restart_on_reload = on;
            Ok(())
        });
    }

    /// Whether it records CPU time and where coroutines are started.
    pub fn is_profiling(&self) -> bool {
        self.settings().profiling
    }

    /// Sets [`Self::is_profiling`].
    pub fn set_profiling(&self, profiling: bool) {
        self.change("profiling", |settings| {
            settings.profiling = profiling;
            Ok(())
        });
    }
}

fn limit(value: i64) -> Result<i64, String> {
    if value < 0 {
        Err(format!("it must not be negative: {value}"))
    } else {
        Ok(value)
    }
}

type Row = Method<CoroutineRunner>;

pub const METHODS: &[Row] = &[
    Row::getter("get_process_callback", CALLBACK, |r| {
        (r.process_callback() as i64).to_variant()
    }),
    Row::setter(
        "set_process_callback",
        &[("callback", CALLBACK)],
        |runner, args| {
            let callback = table::callback(args.to(0));
            runner.change("process_callback", |s| callback.map(|c| s.callback = c));
        },
    ),
    Row::getter("get_speed_scale", FLOAT, |r| r.speed_scale().to_variant()),
    Row::setter("set_speed_scale", &[("speed_scale", FLOAT)], |r, args| {
        r.set_speed_scale(args.float(0))
    }),
    Row::getter("is_paused", BOOL, |r| r.is_paused().to_variant()),
    Row::setter("set_paused", &[("paused", BOOL)], |r, args| {
        r.set_paused(args.to(0))
    }),
    Row::getter("is_driving_sources", BOOL, |r| {
        r.drives_sources().to_variant()
    }),
    Row::setter("set_drives_sources", &[("enabled", BOOL)], |r, args| {
        r.set_drives_sources(args.to(0))
    }),
    Row::getter("get_frame_budget_usec", INT, |r| {
        r.frame_budget_usec().to_variant()
    }),
    Row::setter("set_frame_budget_usec", &[("usec", INT)], |r, args| {
        r.set_frame_budget_usec(args.to(0))
    }),
    Row::getter("get_max_steps_per_frame", INT, |r| {
        r.max_steps_per_frame().to_variant()
    }),
    Row::setter("set_max_steps_per_frame", &[("steps", INT)], |r, args| {
        r.set_max_steps_per_frame(args.to(0))
    }),
    Row::getter("is_restarting_on_reload", BOOL, |r| {
        r.restart_on_reload().to_variant()
    }),
    Row::setter("set_restart_on_reload", &[("enabled", BOOL)], |r, args| {
        r.set_restart_on_reload(args.to(0))
    }),
    Row::getter("is_profiling", BOOL, |r| r.is_profiling().to_variant()),
    Row::setter("set_profiling", &[("enabled", BOOL)], |r, args| {
        r.set_profiling(args.to(0))
    }),
];

const fn exported(property: Property, hint: PropertyHint, details: &'static str) -> Property {
    Property {
        export: Some((hint, details)),
        ..property
    }
}

pub const PROPERTIES: &[Property] = &[
    // Not stored, so that a scene which is saved in a pause does not open paused.
    property("paused", BOOL, "is_paused", "set_paused"),
    exported(
        property(
            "process_callback",
            CALLBACK,
            "get_process_callback",
            "set_process_callback",
        ),
        PropertyHint::ENUM,
        "Physics,Idle,Manual",
    ),
    exported(
        property("speed_scale", FLOAT, "get_speed_scale", "set_speed_scale"),
        PropertyHint::RANGE,
        "0,4,0.001,or_greater",
    ),
    exported(
        property(
            "drives_sources",
            BOOL,
            "is_driving_sources",
            "set_drives_sources",
        ),
        PropertyHint::NONE,
        "",
    ),
    exported(
        property(
            "frame_budget_usec",
            INT,
            "get_frame_budget_usec",
            "set_frame_budget_usec",
        ),
        PropertyHint::RANGE,
        "0,16000,1,or_greater,suffix:µs",
    ),
    exported(
        property(
            "max_steps_per_frame",
            INT,
            "get_max_steps_per_frame",
            "set_max_steps_per_frame",
        ),
        PropertyHint::RANGE,
        "0,10000,1,or_greater",
    ),
    exported(
        property(
            "restart_on_reload",
            BOOL,
            "is_restarting_on_reload",
            "set_restart_on_reload",
        ),
        PropertyHint::NONE,
        "",
    ),
    exported(
        property("profiling", BOOL, "is_profiling", "set_profiling"),
        PropertyHint::NONE,
        "",
    ),
];
