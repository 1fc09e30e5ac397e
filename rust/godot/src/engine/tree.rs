//! The scene tree, and the timers and tweens that the tree makes.
//!
//! A Rust game chooses gdext's API level. From 4.6 on, a method that never gives null returns a `Gd`
//! where 4.5 has an `Option`, so such calls go through here.

use godot::classes::{Engine, SceneTree, SceneTreeTimer, Tween, Window};
use godot::prelude::*;

pub fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

pub fn root() -> Option<Gd<Window>> {
    optional(tree()?.get_root())
}

pub fn new_tween() -> Option<Gd<Tween>> {
    optional(tree()?.create_tween())
}

/// Makes a timer that ignores `Engine.time_scale`.
pub fn new_unscaled_timer(seconds: f64) -> Option<Gd<SceneTreeTimer>> {
    let mut tree = tree()?;
    optional(tree.create_timer_ex(seconds).ignore_time_scale(true).done())
}

fn optional<T: GodotClass>(object: impl Into<Option<Gd<T>>>) -> Option<Gd<T>> {
    object.into()
}
