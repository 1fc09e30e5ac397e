//! Says why a coroutine is held.

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use godot_coroutines_core as core;

use crate::engine;

/// Says why a node, which is a coroutine's `role`, cannot process.
pub fn describe(role: &str, node: Option<InstanceId>) -> String {
    let Some(node) = node.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()) else {
        return format!("the {role} has been freed");
    };
    let name = |node: &Gd<Node>| engine::name_of(node.instance_id()).unwrap_or_default();
    let subject = format!("the {role} \"{}\"", name(&node));
    if !node.is_inside_tree() {
        return format!("{subject} is outside the tree");
    }
    let decider = std::iter::successors(Some(node.clone()), |it| it.get_parent())
        .find(|it| it.get_process_mode() != ProcessMode::INHERIT);
    match decider.map(|it| (it.get_process_mode(), it)) {
        Some((ProcessMode::DISABLED, it)) if it == node => format!("{subject} is disabled"),
        Some((ProcessMode::DISABLED, it)) => {
            format!("{subject} is disabled, along with \"{}\"", name(&it))
        }
        Some((ProcessMode::WHEN_PAUSED, _)) => {
            format!("{subject} runs only while the tree is paused")
        }
        _ if is_paused() => format!("the tree is paused, and {subject} is pausable"),
        _ => format!("{subject} cannot process"),
    }
}

/// Says why a coroutine's own process mode holds it.
pub fn describe_mode(mode: core::ProcessMode) -> &'static str {
    match mode {
        core::ProcessMode::Pausable => "the tree is paused, and the process mode is pausable",
        core::ProcessMode::WhenPaused => "the process mode runs only while the tree is paused",
        _ => "the process mode is disabled",
    }
}

pub fn is_paused() -> bool {
    engine::tree().is_some_and(|tree| tree.is_paused())
}
