//! The runner that outlives scene changes.

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::{CoroutineRunner, STATE};
use crate::engine::{self, report};
use crate::raw;

const NAME: &str = "GlobalCoroutineRunner";

fn existing() -> Option<Gd<CoroutineRunner>> {
    Gd::try_from_instance_id(STATE.if_open()?.global.get()?).ok()
}

pub fn get() -> Gd<CoroutineRunner> {
    if !raw::on_main_thread() {
        report::error(&report::off_thread_message("CoroutineRunner", "global"));
        // Without `experimental-threads`, gdext panics here. Inside the constructor it would abort.
        engine::tree();
        let refused = CoroutineRunner::new_alloc();
        refused.clone().free();
        return refused;
    }
    if let Some(global) = existing() {
        return global;
    }
    // After a reload of the extension, it is still in the tree.
    let in_tree = root().and_then(|root| root.try_get_node_as::<CoroutineRunner>(NAME));
    let global = in_tree.unwrap_or_else(|| {
        let mut global = CoroutineRunner::new_alloc();
        global.set_name(NAME);
        global.bind().joining.set(true);
        // The root refuses children while it sets up the main scene.
        engine::later(join_tree);
        global
    });
    STATE.get().global.set(Some(global.instance_id()));
    global
}

fn root() -> Option<Gd<Node>> {
    // While the tree is finalized it has no root, which `get_root` would not survive.
    let tree = engine::tree().filter(|_| engine::phase().has_frames())?;
    tree.get("root").try_to().ok()
}

fn unparented() -> Option<Gd<CoroutineRunner>> {
    existing().filter(|global| global.get_parent().is_none())
}

fn join_tree() {
    if let (Some(global), Some(mut root)) = (unparented(), root()) {
        root.add_child_ex(&global)
            .internal(InternalMode::FRONT)
            .done();
    }
}

pub fn free_if_unparented() {
    unparented().into_iter().for_each(Gd::free);
}
