//! The size of a monitor that nobody has given one.

use std::cell::Cell;

use godot::builtin::Side;
use godot::classes::{Container, Control, Engine};
use godot::prelude::*;

/// The monitor keeps this many pixels from the window's edges.
const MARGIN: real = 8.0;
/// The monitor leaves the rest of a large window to the game.
const LARGEST: Vector2 = Vector2::new(1136.0, 360.0);

/// With less room than this, the monitor is scaled down.
const SMALLEST: Vector2 = Vector2::new(480.0, 280.0);

#[derive(Default)]
pub struct Fit {
    /// We have asked for this size and scale last. Any other size is the game's choice.
    asked: Cell<Option<(Vector2, real)>>,
}

impl Fit {
    /// This is called in each frame in which the monitor is visible, and may run its `resized` handlers.
    pub fn follow_window(&self, mut monitor: Gd<Control>) {
        if !self.is_ours(&monitor) {
            return;
        }
        let position = Some(monitor.get_position()).filter(|it| *it != Vector2::ZERO);
        let position = position.unwrap_or(Vector2::splat(MARGIN));
        let room = monitor.get_viewport_rect().size - position - Vector2::splat(MARGIN);
        let scale = (room.x / SMALLEST.x)
            .min(room.y / SMALLEST.y)
            .clamp(0.1, 1.0);
        let size = (room / scale).clamp(SMALLEST, LARGEST);
        if self.asked.replace(Some((size, scale))) != Some((size, scale)) {
            monitor.set_scale(Vector2::splat(scale));
            // `set_size` would keep the height that the toolbar needs while it is still narrow.
            monitor.set_begin(position);
            if monitor.is_instance_valid() {
                monitor.set_end(position + size);
            }
        }
    }

    fn is_ours(&self, monitor: &Gd<Control>) -> bool {
        let sides = [Side::LEFT, Side::TOP, Side::RIGHT, Side::BOTTOM];
        let parent = monitor.get_parent();
        let is_laid_out = parent.is_some_and(|it| it.try_cast::<Container>().is_ok())
            || sides.iter().any(|&side| monitor.get_anchor(side) != 0.0)
            || monitor.get_custom_minimum_size() != Vector2::ZERO;
        let size = monitor.get_end() - monitor.get_begin();
        // The editor gives a new control its least size.
        let is_unsized = match self.asked.get() {
            None => size.x <= monitor.get_minimum_size().x && monitor.get_scale() == Vector2::ONE,
            Some((asked, _)) => size.distance_to(asked) < 1.0,
        };
        is_unsized && !is_laid_out && !Engine::singleton().is_editor_hint()
    }
}
