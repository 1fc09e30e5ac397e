//! The `drives_sources` setting. The embedder acts on it; here it passes from parents to children.

use std::rc::Rc;

use super::{Coroutine, Flag, Task, skip};

impl Coroutine {
    /// Whether the engine's timers, tweens, animations and sounds are paused, scaled and skipped
    /// with it while it awaits their signals. Without an engine, it has no effect.
    pub fn drives_sources(&self) -> bool {
        self.0.has(Flag::DRIVES_SOURCES)
    }

    /// Sets [`Self::drives_sources`] for it and its descendants. Later children inherit it.
    pub fn set_drives_sources(&self, on: bool) {
        set_drives_sources(&self.0, on);
    }
}

fn set_drives_sources(root: &Rc<Task>, on: bool) {
    let mut changed = skip::tree(root);
    changed.retain(|task| task.has(Flag::DRIVES_SOURCES) != on);
    root.set(Flag::DRIVES_SOURCES, on);
    for task in &changed {
        task.set(Flag::DRIVES_SOURCES, on);
    }
    for task in changed.iter().filter(|task| task.has(Flag::STEPPED)) {
        if let Some(attachment) = task.attachment() {
            attachment.drives_sources_changed();
        }
        task.call_freeze_hooks();
    }
}

/// A running coroutine has been given a parent.
pub(crate) fn adopt(child: &Rc<Task>, parent: &Task) {
    if parent.has(Flag::DRIVES_SOURCES) {
        set_drives_sources(child, true);
    }
}

/// The product of a coroutine's speed, its ancestors' and its scheduler's.
pub fn speed(coroutine: &Coroutine) -> f64 {
    coroutine.0.scale() * coroutine.spawner().speed_scale()
}

impl Task {
    /// Has its waits look at it again, also those in a group, which a wake-up does not reach.
    pub(super) fn call_freeze_hooks(&self) {
        let extra = self.extra();
        let hooks = extra.iter().flat_map(|extra| &extra.freeze_hooks);
        let hooks: Vec<_> = hooks.map(|(_, hook)| hook.clone()).collect();
        drop(extra);
        hooks.iter().for_each(|hook| hook(self.has(Flag::FROZEN)));
    }
}
