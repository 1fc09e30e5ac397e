//! The engine's settings that decide how fast the game plays.

use godot::classes::{Engine, Os, RenderingServer};
use godot::prelude::*;

#[derive(Clone, Copy)]
pub struct Setting(fn() -> f64, fn(f64));

macro_rules! setting {
    ($name:ident: $class:ident, $get:ident, $set:ident, $convert:expr) => {
        pub const $name: Setting = Setting(
            || $class::singleton().$get().into(),
            |value| $class::singleton().$set($convert(value)),
        );
    };
}

setting!(TIME_SCALE: Engine, get_time_scale, set_time_scale, f64::from);
setting!(TICK_RATE: Engine, get_physics_ticks_per_second, set_physics_ticks_per_second, whole);
setting!(MOST_TICKS: Engine,
    get_max_physics_steps_per_frame, set_max_physics_steps_per_frame, whole);
setting!(JITTER_FIX: Engine, get_physics_jitter_fix, set_physics_jitter_fix, f64::from);
setting!(MAX_FPS: Engine, get_max_fps, set_max_fps, whole);
setting!(SLEEP_USEC: Os,
    get_low_processor_usage_mode_sleep_usec, set_low_processor_usage_mode_sleep_usec, whole);
setting!(DELTA_SMOOTHING: Os, is_delta_smoothing_enabled, set_delta_smoothing, is_on);
setting!(DRAWS: RenderingServer, is_render_loop_enabled, set_render_loop_enabled, is_on);

fn whole(value: f64) -> i32 {
    value as i32
}

fn is_on(value: f64) -> bool {
    value != 0.0
}

impl Setting {
    pub fn get(self) -> f64 {
        self.0()
    }

    /// Puts our value in place, unless the game has the same one.
    pub fn replace(self, ours: f64) -> Option<Replaced> {
        let game = self.get();
        (game != ours).then(|| {
            self.1(ours);
            Replaced {
                setting: self,
                game,
                ours: self.get(),
            }
        })
    }
}

/// Dropping this brings the game's value back, unless the game has assigned another meanwhile.
pub struct Replaced {
    setting: Setting,
    game: f64,
    ours: f64,
}

impl Drop for Replaced {
    fn drop(&mut self) {
        let Setting(get, set) = self.setting;
        let found = get();
        set(self.game);
        // While the editor suspends the game, the time scale reads 0, whatever has been set.
        if found != self.ours && get() == self.game {
            set(found);
        }
    }
}
