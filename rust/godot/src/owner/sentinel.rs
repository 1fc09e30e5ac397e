//! The internal child of an owner Node.
//!
//! No signal tells that a node was paused or disabled, and `tree_exiting` cannot tell a free from a
//! removal. A child is told all of that, and is freed while its parent's script still works.

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::{link, raw, report};

/// The editor's game view has let a suspended game go on.
pub const UNSUSPENDED: i32 = 9004;

#[derive(GodotClass)]
#[class(init, internal, tool, base = Node)]
pub struct CoroutineSentinel {
    /// `None` in a copy, and after a reload of the extension.
    watched: Option<InstanceId>,
    base: Base<Node>,
}

impl CoroutineSentinel {
    pub fn new(owner: InstanceId) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            watched: Some(owner),
            base,
        })
    }
}

/// A child that was added while its parent left the tree has stayed behind in it.
pub fn is_in_place(node: &Gd<Node>, sentinel: &Gd<CoroutineSentinel>) -> bool {
    sentinel.get_parent().as_ref() == Some(node)
        && sentinel.is_inside_tree() == node.is_inside_tree()
}

/// False if the node is busy with its children, which cannot be asked beforehand.
pub fn add_to(node: &Gd<Node>, sentinel: Gd<CoroutineSentinel>) -> bool {
    let mut node = node.clone();
    let was_blocking = node.is_blocking_signals();
    node.set_block_signals(true);
    report::quietly(|| {
        if let Some(mut parent) = sentinel.get_parent() {
            parent.remove_child(&sentinel);
        }
        node.add_child_ex(&sentinel)
            .internal(InternalMode::BACK)
            .done();
    });
    node.set_block_signals(was_blocking);
    is_in_place(&node, &sentinel)
}

#[godot_api]
impl INode for CoroutineSentinel {
    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        let Some(id) = self.watched else {
            if what == N::EXTENSION_RELOADED {
                self.base_mut().queue_free();
            }
            return;
        };
        if !raw::on_main_thread() {
            if what == N::PREDELETE {
                link::post(move || super::owner_freed(id));
            }
            return;
        }
        match what {
            N::ENTER_TREE | N::PAUSED | N::UNPAUSED | N::Unknown(UNSUSPENDED) => {
                super::set_held(id, !self.base().can_process());
            }
            N::EXIT_TREE => super::sentinel_exited(id),
            N::UNPARENTED => super::sentinel_removed(id, false),
            N::PREDELETE => {
                self.watched = None;
                let this = self.base_mut();
                // A node is taken from its parent and the tree before its children are freed.
                let with_owner = !this.is_queued_for_deletion()
                    && this.get_parent().is_some_and(|owner| {
                        owner.instance_id() == id
                            && !owner.is_inside_tree()
                            && owner.get_parent().is_none()
                    });
                if with_owner {
                    super::owner_freed(id);
                } else {
                    super::sentinel_removed(id, true);
                }
            }
            _ => {}
        }
    }
}
