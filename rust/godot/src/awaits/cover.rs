//! Which nodes `pauses_awaits` covers, and when each of them stops and starts processing.
//!
//! No signal tells that a node has been disabled, and nothing tells that a function has begun to
//! wait. So each covered node whose script can await gets a sentinel as it enters the tree.

use godot::prelude::*;

use super::{STATE, hold, scripts, stop};
use crate::engine;
use crate::owner::{self, Caller, Change};
use crate::raw::{self, FunctionState, NodeId};

pub struct Node {
    /// This is as it was when the node was last in the tree.
    pub can_process: bool,
    /// These states of the node's functions have been held.
    pub held: Vec<InstanceId>,
}

/// Covers a node and all below it, until it is dropped.
pub struct Switch {
    root: InstanceId,
}

impl Switch {
    /// The caller has `runner` bound, which so cannot be given a child at once.
    pub fn new(root: InstanceId, runner: InstanceId) -> Result<Self, String> {
        super::prepare()?;
        let state = STATE.get();
        *state.roots.borrow_mut().entry(root).or_default() += 1;
        if let Some(signal) = node_added().filter(|it| !it.is_connected(&raw::hook(HOOK))) {
            raw::connect(&signal, &raw::hook(HOOK), 0);
        }
        review_below(root, Some(runner));
        Ok(Self { root })
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        let Some(state) = STATE.if_open() else { return };
        let mut roots = state.roots.borrow_mut();
        let count = roots.remove(&self.root).filter(|&count| count > 1);
        roots.extend(count.map(|count| (self.root, count - 1)));
        drop(roots);
        review_below(self.root, None);
    }
}

/// A node outside the tree stays as it is until it enters, so that one which is being freed together
/// with its switch still counts as covered.
fn review_below(root: InstanceId, bound: Option<InstanceId>) {
    for id in super::subtree(root, |node| node.is_inside_tree()) {
        review(
            id,
            if Some(id) == bound {
                Caller::Rust
            } else {
                Caller::Tree
            },
        );
    }
}

/// The tree's `node_added` calls this function for as long as there is a switch or a covered node.
static HOOK: raw::HookFunction = |args| {
    let state = STATE.if_open()?;
    if state.roots.borrow().is_empty() && state.nodes.borrow().is_empty() {
        disconnect();
    } else {
        review(raw::object_id(args.first()?)?, Caller::Tree);
    }
    None
};

fn node_added() -> Option<Signal> {
    Some(Signal::from_object_signal(&engine::tree()?, "node_added"))
}

pub fn disconnect() {
    if let Some(signal) = node_added() {
        raw::try_disconnect(&signal, &raw::hook(HOOK));
    }
}

fn is_covered(node: NodeId) -> bool {
    let state = STATE.get();
    let roots = state.roots.borrow();
    std::iter::successors(Some(node), |it| it.parent()).any(|it| roots.contains_key(&it.id()))
}

/// Covers or uncovers a node in the tree. Entering a paused game holds nothing.
#[inline]
fn review(id: InstanceId, caller: Caller) {
    let is_known = STATE.get().nodes.borrow().contains_key(&id);
    let Some(node) = (is_known || scripts::can_await(id))
        .then(|| NodeId::of(id))
        .flatten()
    else {
        return;
    };
    if is_covered(node) {
        set_processing(id, node.can_process());
        owner::of(id, caller);
    } else if is_known {
        hold::release(id);
        STATE.get().nodes.borrow_mut().remove(&id);
    }
}

/// Tells whether the node has just stopped processing.
fn set_processing(id: InstanceId, can_process: bool) -> bool {
    let state = STATE.get();
    let mut nodes = state.nodes.borrow_mut();
    let node = nodes.entry(id).or_insert(Node {
        can_process,
        held: Vec::new(),
    });
    let could = std::mem::replace(&mut node.can_process, can_process);
    drop(nodes);
    if can_process && !could {
        hold::release(id);
    }
    could && !can_process
}

/// Hears what the sentinel of any owner has noticed.
pub fn observe(id: InstanceId, change: Change) {
    let Some(state) = STATE.if_open() else { return };
    let is_known = state.nodes.borrow().contains_key(&id);
    match change {
        Change::Processing(can) if is_known && set_processing(id, can) => hold::hold(id),
        Change::Freed if is_known => {
            let node = state.nodes.borrow_mut().remove(&id);
            drop(stop::end_functions(&[id]));
            node.into_iter()
                .flat_map(|it| it.held)
                .for_each(hold::forget);
        }
        _ => {}
    }
}

/// Every runner calls this as it stops or starts processing. A covered node lacks its sentinel if it
/// has got its script in the tree, or was busy with its children. The tree's pause still reaches it.
pub fn tree_paused() {
    let (state, is_paused) = (STATE.get(), engine::tree().is_some_and(|it| it.is_paused()));
    if state.tree_was_paused.replace(is_paused) || !is_paused || state.roots.borrow().is_empty() {
        return;
    }
    for (_, object) in FunctionState::all() {
        let node = raw::object_id(&object)
            .filter(|&id| !owner::has_sentinel(id) || !state.nodes.borrow().contains_key(&id))
            .and_then(NodeId::of);
        if let Some(node) = node.filter(|&it| it.is_inside_tree() && is_covered(it)) {
            let new = Node {
                can_process: true,
                held: Vec::new(),
            };
            state.nodes.borrow_mut().entry(node.id()).or_insert(new);
            owner::of(node.id(), Caller::Rust);
            observe(node.id(), Change::Processing(node.can_process()));
        }
    }
}
