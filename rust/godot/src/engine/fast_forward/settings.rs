//! The engine's settings that decide how fast it plays.

use godot::classes::{Engine, Os, RenderingServer};
use godot::prelude::*;

#[derive(Clone, Copy)]
pub struct Settings {
    pub time_scale: f64,
    pub tick_rate: f64,
    pub most_ticks: f64,
    pub jitter_fix: f64,
    pub max_fps: f64,
    pub sleep_usec: f64,
    pub draws: bool,
}

type Accessors = (fn() -> f64, fn(f64));

/// In the order of [`Settings::numbers`].
const ACCESSORS: [Accessors; 7] = [
    (Settings::read_time_scale, |it| {
        Engine::singleton().set_time_scale(it)
    }),
    (Settings::read_tick_rate, |it| {
        Engine::singleton().set_physics_ticks_per_second(it as i32)
    }),
    (
        || Engine::singleton().get_max_physics_steps_per_frame().into(),
        |it| Engine::singleton().set_max_physics_steps_per_frame(it as i32),
    ),
    (
        || Engine::singleton().get_physics_jitter_fix(),
        |it| Engine::singleton().set_physics_jitter_fix(it),
    ),
    (
        || Engine::singleton().get_max_fps().into(),
        |it| Engine::singleton().set_max_fps(it as i32),
    ),
    (
        || {
            Os::singleton()
                .get_low_processor_usage_mode_sleep_usec()
                .into()
        },
        |it| Os::singleton().set_low_processor_usage_mode_sleep_usec(it as i32),
    ),
    (
        || RenderingServer::singleton().is_render_loop_enabled().into(),
        |it| RenderingServer::singleton().set_render_loop_enabled(it != 0.0),
    ),
];

impl Settings {
    pub fn read() -> Self {
        let [
            time_scale,
            tick_rate,
            most_ticks,
            jitter_fix,
            max_fps,
            sleep_usec,
            draws,
        ] = ACCESSORS.map(|(get, _)| get());
        Self {
            time_scale,
            tick_rate,
            most_ticks,
            jitter_fix,
            max_fps,
            sleep_usec,
            draws: draws != 0.0,
        }
    }

    pub fn read_time_scale() -> f64 {
        Engine::singleton().get_time_scale()
    }

    pub fn read_tick_rate() -> f64 {
        Engine::singleton().get_physics_ticks_per_second().into()
    }

    fn numbers(self) -> [f64; 7] {
        [
            self.time_scale,
            self.tick_rate,
            self.most_ticks,
            self.jitter_fix,
            self.max_fps,
            self.sleep_usec,
            self.draws.into(),
        ]
    }
}

/// Our settings are in place until this is dropped. What the game sets meanwhile is kept.
pub struct Overridden {
    /// With the game's value, and the one that we have left in its place.
    changed: Vec<(Accessors, f64, f64)>,
}

impl Overridden {
    pub fn new(game: Settings, ours: Settings) -> Self {
        let all = ACCESSORS
            .into_iter()
            .zip(game.numbers())
            .zip(ours.numbers());
        let changed = all.filter(|((_, own), ours)| own != ours);
        let change = |(((get, set), own), ours): ((Accessors, f64), f64)| {
            set(ours);
            ((get, set), own, get())
        };
        Self {
            changed: changed.map(change).collect(),
        }
    }
}

impl Drop for Overridden {
    fn drop(&mut self) {
        for &((get, set), own, left) in &self.changed {
            let found = get();
            set(own);
            // While the editor suspends the game, the time scale reads 0, whatever has been set.
            if found != left && get() == own {
                set(found);
            }
        }
    }
}
