//! One setting of the embedder's, which passes from parents to children and means nothing here.

use std::rc::Rc;

use super::{Coroutine, Flag, Task, skip};

// `Coroutine` is the Godot crate's handle too, and only this crate can give it a method.
impl Coroutine {
    /// Whether the engine's timers, tweens, animations and sounds are paused, scaled and skipped
    /// with it while it awaits their signals. Without an engine, it has no effect.
    pub fn drives_sources(&self) -> bool {
        self.0.has(Flag::OPTION)
    }

    /// Sets [`Self::drives_sources`] for it and its descendants. Later children inherit it.
    pub fn set_drives_sources(&self, on: bool) {
        set_option(&self.0, on);
    }
}

fn set_option(root: &Rc<Task>, on: bool) {
    let mut changed = skip::tree(root);
    changed.retain(|task| task.has(Flag::OPTION) != on);
    root.set(Flag::OPTION, on);
    for task in &changed {
        task.set(Flag::OPTION, on);
    }
    for task in changed.iter().filter(|task| task.has(Flag::STEPPED)) {
        if let Some(attachment) = task.attachment() {
            attachment.option_changed();
        }
        task.call_freeze_hooks();
    }
}

/// A running coroutine has been given a parent.
pub(crate) fn adopt(child: &Rc<Task>, parent: &Task) {
    if parent.has(Flag::OPTION) {
        set_option(child, true);
    }
}
