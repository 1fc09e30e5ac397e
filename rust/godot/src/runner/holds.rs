//! Says why a coroutine is held, and warns of the holds that may never end.

use std::rc::Rc;

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use godot_coroutines_core::{self as core, Coroutine, wait};

use super::Runner;
use crate::engine::{self, Phase, report};
use crate::handle::Culprit;
use crate::owner;

const SELF_MADE: &str = "a hold that it made itself";
const NEVER_IN_TREE: &str = "an owner that has never been in the tree";

/// Why a node, which is a coroutine's `role`, cannot process.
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

/// Why a coroutine's own process mode holds it.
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

/// Which mistake holds a coroutine, if one does, and its cure.
fn mistake(runner: &Runner, coroutine: &Coroutine) -> Option<(&'static str, &'static str)> {
    let node = owner::id_of(coroutine).and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
    let follows_owner = coroutine.effective_mode() == core::ProcessMode::Inherit;
    match node.filter(|node| follows_owner && !node.is_inside_tree()) {
        _ if !coroutine.brief_info().held || !runner.in_tree.get() => None,
        Some(node) => (!node.is_node_ready() && coroutine.owner()?.never_released()).then_some((
            NEVER_IN_TREE,
            "Add the owner to the tree, or set the handle's process_mode to PROCESS_MODE_PAUSABLE",
        )),
        None => coroutine.held_itself().then_some((
            SELF_MADE,
            "Before the await, set runner.get_current().process_mode to PROCESS_MODE_ALWAYS",
        )),
    }
}

/// Warns if the coroutine has not moved when `seconds` have passed, and a frame: whoever has just
/// emitted its signal may be about to release it.
pub fn watch(runner: Rc<Runner>, coroutine: Coroutine, mut seconds: f64) {
    if !report::is_debug_build()
        || engine::phase() != Phase::Running
        || mistake(&runner, &coroutine).is_none()
    {
        return;
    }
    let steps = coroutine.brief_info().steps;
    let builder = super::detached().scheduler.build().hidden();
    builder.spawn(async move {
        let (cause, cure) = loop {
            wait::next_frame().await;
            let unmoved = coroutine.brief_info().steps == steps;
            match mistake(&runner, &coroutine).filter(|_| unmoved) {
                None => return,
                Some(mistake) if seconds <= 0.0 => break mistake,
                Some(_) => seconds -= frame_length(),
            }
        };
        let culprit = Culprit::innermost(&coroutine);
        culprit.warn_once(cause, || {
            let held_by = coroutine.held_by();
            format!("{culprit} cannot go on because of {cause}: {held_by}. {cure}.")
        });
    });
}

fn frame_length() -> f64 {
    let root = engine::root();
    root.map_or(0.0, |root| root.get_process_delta_time())
}
