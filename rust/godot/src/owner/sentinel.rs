//! The internal child of an owner Node.
//!
//! No signal tells that a node was paused or disabled, and `tree_exiting` cannot tell a free from a
//! removal. A child is told all of that, and is freed while its parent's script still works.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::classes::node::ProcessMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::STATE;
use crate::engine;
use crate::engine::listeners::{SetAside, mute_next};
use crate::engine::report::Silence;
use crate::raw::{self, Connection, Native, NativeClass, NodeId, Parent};

/// The editor's game view has let a suspended game go on.
pub const UNSUSPENDED: i32 = 9004;

#[derive(Default)]
pub struct Sentinel {
    /// A copy has no owner, and neither has a sentinel after a reload of the extension.
    owner: Option<NodeId>,
    freeing: AtomicBool,
}

/// A signal of the owner that tells of its children.
pub struct ChildSignal {
    name: StringName,
    /// This signal of the tree comes just before the owner's.
    after: Option<&'static str>,
}

pub struct Class {
    pub native: NativeClass<Sentinel>,
    /// Making up a name would take the engine longer than making the node.
    name: StringName,
    entered: ChildSignal,
    exiting: ChildSignal,
    reordered: ChildSignal,
}

impl Class {
    pub fn register() -> Self {
        let signal = |name: &str, after| ChildSignal {
            name: name.into(),
            after,
        };
        Self {
            native: NativeClass::register(),
            name: Sentinel::NAME.into(),
            entered: signal("child_entered_tree", Some("node_added")),
            exiting: signal("child_exiting_tree", Some("node_removed")),
            reordered: signal("child_order_changed", None),
        }
    }

    pub fn instantiate(&self, owner: NodeId) -> NodeId {
        let sentinel = Sentinel {
            owner: Some(owner),
            ..Sentinel::default()
        };
        let object = raw::object_id(&self.native.instantiate(sentinel));
        let node = object.and_then(NodeId::of).expect("it is a Node");
        node.set_name(&self.name);
        node
    }
}

impl ChildSignal {
    /// Gives the owner's signal if someone listens to it.
    fn of(&self, owner: InstanceId) -> Option<Signal> {
        raw::signal_of(owner, &self.name).filter(raw::has_connections)
    }

    /// Keeps the owner's listeners from hearing of the sentinel, which the engine is about to tell.
    fn mute(&self, owner: InstanceId) {
        let Some(signal) = self.of(owner) else { return };
        let mute = move || {
            if signal.object().is_some_and(|it| !it.is_blocking_signals()) {
                mute_next(signal);
            }
        };
        // The tree's listeners come first, and have to find the owner as it always is.
        let tree = engine::tree().filter(|tree| !tree.is_blocking_signals());
        match self.after.zip(tree) {
            Some((name, tree)) => {
                Connection::at_next(Signal::from_object_signal(&tree, name), mute).detach()
            }
            None => mute(),
        }
    }
}

/// A child that was added while its parent left the tree has stayed behind in the tree.
pub fn is_in_place(node: NodeId, sentinel: NodeId) -> bool {
    sentinel.parent() == Some(node) && sentinel.is_inside_tree() == node.is_inside_tree()
}

/// Gives false if the node is busy with its children, which cannot be asked beforehand.
pub fn add_to(node: NodeId, sentinel: NodeId) -> bool {
    if let Some(mut parent) = sentinel.parent().and_then(NodeId::get) {
        parent.remove_child(&sentinel.get().expect("it has a parent"));
    }
    let state = STATE.get();
    let reordered = state.sentinels.reordered.of(node.id());
    let _unheard = reordered.as_ref().map(SetAside::all);
    // The silence ends as soon as the engine has accepted the child, before any user code runs.
    state.silence.set(Some(Silence::begin()));
    // At the back, the sentinel would make the engine sort the children again after each `add_child`.
    node.add_internal(sentinel);
    state.silence.take();
    is_in_place(node, sentinel)
}

impl Native for Sentinel {
    const NAME: &str = "CoroutineSentinel";
    const PARENT: Parent = Parent::Node;

    fn notified(&self, this: InstanceId, what: i32) {
        use NodeNotification as N;
        let what = N::from(what);
        let object = move || Gd::<Node>::from_instance_id(this);
        let Some(node) = self.owner else {
            if what == N::EXTENSION_RELOADED {
                object().queue_free();
            }
            return;
        };
        let owner = node.id();
        let hold_changed = matches!(what, N::PAUSED | N::UNPAUSED | N::Unknown(UNSUSPENDED));
        let Some(state) = STATE.if_open() else {
            if what == N::PREDELETE {
                raw::post(move || super::owner_freed(owner));
            } else if hold_changed {
                raw::post(move || super::refresh(owner));
            }
            return;
        };
        match what {
            N::PARENTED => _ = state.silence.take(),
            N::ENTER_TREE => {
                state.sentinels.entered.mute(owner);
                super::refresh(owner);
            }
            N::EXIT_TREE => {
                state.sentinels.exiting.mute(owner);
                super::sentinel_exited(owner);
            }
            N::UNPARENTED => {
                state.sentinels.reordered.mute(owner);
                if !self.freeing.load(Relaxed) {
                    super::sentinel_removed(owner, false);
                }
            }
            N::PREDELETE => {
                self.freeing.store(true, Relaxed);
                if NodeId::of(this).is_some_and(|it| goes_with(it, node)) {
                    super::owner_freed(owner);
                } else {
                    super::sentinel_removed(owner, true);
                }
            }
            _ if hold_changed => {
                // With a mode of its own, from a `propagate_call`, the sentinel would hear no more.
                object().set_process_mode(ProcessMode::INHERIT);
                super::refresh(owner);
            }
            _ => {}
        }
    }
}

/// A node is taken from its parent and the tree before its children are freed.
fn goes_with(sentinel: NodeId, owner: NodeId) -> bool {
    !sentinel.is_queued_for_deletion()
        && sentinel.parent() == Some(owner)
        && !owner.is_inside_tree()
        && owner.parent().is_none()
}
