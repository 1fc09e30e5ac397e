//! The editor's built-in class reference.
//!
//! gdext's `register-docs` would be forced on every game that links this crate, and does not see
//! the methods that `raw` registers.

use godot::classes::Engine;
use godot::prelude::*;

use crate::raw;

const CLASSES: [&str; 8] = [
    include_str!("../../doc_classes/CoroutineChannel.xml"),
    include_str!("../../doc_classes/CoroutineLock.xml"),
    include_str!("../../doc_classes/CoroutinePromise.xml"),
    include_str!("../../doc_classes/CoroutineGuard.xml"),
    include_str!("../../doc_classes/CoroutineHandle.xml"),
    include_str!("../../doc_classes/CoroutineMonitor.xml"),
    include_str!("../../doc_classes/CoroutineResult.xml"),
    include_str!("../../doc_classes/CoroutineRunner.xml"),
];

/// For the Editor stage, which a game that is played by the editor's binary goes through too.
pub fn load() {
    if Engine::singleton().is_editor_hint() {
        CLASSES.into_iter().for_each(raw::load_class_reference);
    }
}
