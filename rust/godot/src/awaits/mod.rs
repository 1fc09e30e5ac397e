//! Awaits that no runner has started. The engine runs these functions itself, and we step in only at
//! a pause, a stop or a look.

mod cover;
mod hold;
mod list;
mod scripts;
mod stop;
mod warning;

use std::cell::{Cell, RefCell};
use std::rc::Weak;

use godot::prelude::*;
use rustc_hash::FxHashMap;

pub use self::cover::{Switch, tree_paused};
pub use self::hold::begin_frame;
pub use self::list::{chains, list};
pub use self::stop::stop;
use crate::raw::{FunctionState, layer};
use crate::{engine, owner, vm};

#[derive(Default)]
struct State {
    /// This counts the switches that cover each node with all below it.
    roots: RefCell<FxHashMap<InstanceId, usize>>,
    /// These covered nodes have a script that can await.
    nodes: RefCell<FxHashMap<InstanceId, cover::Node>>,
    tree_was_paused: Cell<bool>,
    /// This tells of each script that was asked about whether it can await.
    scripts: RefCell<FxHashMap<InstanceId, scripts::Known>>,
    /// The held functions are listed by their states.
    holds: RefCell<FxHashMap<InstanceId, hold::Hold>>,
    timers: RefCell<FxHashMap<InstanceId, Weak<hold::StillTimer>>>,
    /// This counts the emissions that held functions have got.
    emissions: Cell<u64>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
    owner::observe(|id, change| {
        if let owner::Change::Freed = change {
            warning::check_free(id);
        }
        cover::observe(id, change);
    });
}

/// Ends the functions of the covered nodes that outlast the main loop, as all nodes do on the web. We
/// could not find those functions any more when the nodes are freed.
pub fn end_covered() {
    let nodes = Vec::from_iter(STATE.get().nodes.borrow().keys().copied());
    drop(stop::end_functions(&nodes));
}

pub fn close() {
    cover::disconnect();
    hold::close();
    STATE.close();
}

/// Fails on an engine whose lists or gate the probe could not use.
fn prepare() -> Result<(), String> {
    vm::prepare()?;
    // After the main loop's end the lists have been let go, and no function is left to find.
    if FunctionState::are_listed() || !engine::phase().has_frames() {
        return Ok(());
    }
    Err(
        "this version of Godot hides the awaits that no runner has started; update the addon"
            .to_owned(),
    )
}

/// Gives the signal by which the engine will resume a function. There is none once its emission has
/// begun, or its emitter has been freed.
fn awaited(state: &FunctionState) -> Option<Signal> {
    let callback = state.callback();
    state.awaited(|signal| signal.is_connected(&callback))
}

/// Lists a node and all below it, parents first, as far as `enters` accepts them.
fn subtree(root: InstanceId, enters: impl Fn(&Gd<Node>) -> bool) -> Vec<InstanceId> {
    let mut open = Vec::from_iter(Gd::<Node>::try_from_instance_id(root));
    let mut found = Vec::new();
    while let Some(node) = open.pop() {
        if enters(&node) {
            found.push(node.instance_id_unchecked());
            let children = node.get_children_ex().include_internal(true).done();
            open.extend((0..children.len()).rev().map(|index| children.at(index)));
        }
    }
    found
}
