//! The runner that outlives scene changes.
//!
//! A worker can neither make it nor wait for the main thread to, so it exists for as long as the
//! layer is open. It joins the tree as a game starts, and in the editor at its first use.

use std::rc::Rc;
use std::sync::atomic::{AtomicI64, Ordering};

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::{CoroutineRunner, STATE};
use crate::engine::frame::{self, Moment};
use crate::{engine, raw, vm};

const NAME: &str = "GlobalCoroutineRunner";

/// This is the global runner's instance id, or 0.
static GLOBAL: AtomicI64 = AtomicI64::new(0);

fn current() -> Option<InstanceId> {
    InstanceId::try_from_i64(GLOBAL.load(Ordering::Acquire))
}

pub(super) fn open() {
    // After a reload of the extension it is still in the tree, and about to get its class back.
    match root().and_then(|root| root.get_node_or_null(NAME)) {
        Some(global) => GLOBAL.store(global.instance_id().to_i64(), Ordering::Release),
        None => make(),
    }
}

pub(super) fn close() {
    let global = unparented();
    GLOBAL.store(0, Ordering::Release);
    if let Some(global) = global {
        global.free();
    }
}

/// The global runner outlasts the script language at a quit. What scripts have left on it must not.
pub fn release_scripts() {
    if let Some(global) = unparented() {
        release_scripts_of(global);
    }
    raw::release_lists();
}

fn release_scripts_of(mut global: Gd<Node>) {
    for signal in global.get_signal_list().iter_shared() {
        let name = signal.get("name").unwrap_or_default().stringify();
        vm::cut_off(&Signal::from_object_signal(
            &global,
            &StringName::from(&name),
        ));
    }
    for name in global.get_meta_list().iter_shared() {
        global.remove_meta(&name);
    }
    global.set("script", &Variant::nil());
}

fn make() {
    let mut global = CoroutineRunner::new_alloc();
    global.set_name(NAME);
    global.bind().joining.set(true);
    GLOBAL.store(global.instance_id().to_i64(), Ordering::Release);
}

/// Any thread may ask for the id.
pub(super) fn id() -> Option<InstanceId> {
    if raw::on_main_thread() {
        join_soon();
    } else {
        raw::post(join_soon);
    }
    current()
}

/// The root refuses children while it sets up the main scene.
pub fn join_soon() {
    let is_new = |state: Rc<super::State>| state.global.replace(current()) != current();
    if STATE.if_open().is_some_and(is_new) {
        frame::at(Moment::Deferred, join_tree);
    }
}

/// Tells whether a runner that is being freed stays. At a quit the global one stays, since the root may free it
/// before the game's objects, whose destructors still use it. At other times it gets a successor.
pub(super) fn outlives_free(runner: &Gd<Node>) -> bool {
    if current() != Some(runner.instance_id()) {
        return false;
    }
    if !engine::phase().has_frames() {
        // On the web, the root is freed only after the main loop's end, at which it still had us.
        let global = runner.clone();
        frame::at(Moment::Deferred, move || release_scripts_of(global));
        return true;
    }
    // The root leaves the tree only to be freed.
    let quits =
        root().is_some_and(|root| !root.is_inside_tree() && runner.get_parent() == Some(root));
    if !quits {
        make();
        join_soon();
    }
    quits
}

fn root() -> Option<Gd<Node>> {
    // While the tree is finalized it has no root, which `get_root` would not survive.
    let tree = engine::tree().filter(|_| engine::phase().has_frames())?;
    tree.get("root").try_to().ok()
}

fn unparented() -> Option<Gd<Node>> {
    let global = Gd::<Node>::try_from_instance_id(current()?).ok();
    global.filter(|global| global.get_parent().is_none())
}

fn join_tree() {
    if let (Some(global), Some(mut root)) = (unparented(), root()) {
        root.add_child_ex(&global)
            .internal(InternalMode::FRONT)
            .done();
    }
}
