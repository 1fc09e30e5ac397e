//! The questions that are put to every new owner, and to every runner in each frame. gdext's checks
//! and casts take several times as long as the answers.

use std::ptr;

use godot::prelude::*;
use godot::sys::{GDExtensionMethodBindPtr as Method, GDExtensionObjectPtr};

use super::table::method_bind;
use super::{STATE, api, pointer};

pub(super) struct Methods {
    is_inside_tree: Method,
    can_process: Method,
    is_queued_for_deletion: Method,
    is_blocking_signals: Method,
    parent: Method,
    priorities: [Method; 2],
}

impl Methods {
    pub fn new() -> Self {
        const BOOL: i64 = 36_873_697;
        const INT: i64 = 3_905_245_786;
        let bind = |name, hash| method_bind("Node", name, hash).expect("every engine has it");
        Self {
            is_inside_tree: bind("is_inside_tree", BOOL),
            can_process: bind("can_process", BOOL),
            is_queued_for_deletion: bind("is_queued_for_deletion", BOOL),
            is_blocking_signals: bind("is_blocking_signals", BOOL),
            parent: bind("get_parent", 3_160_264_692),
            priorities: ["get_process_priority", "get_physics_process_priority"]
                .map(|name| bind(name, INT)),
        }
    }
}

/// The id of a Node. One that has been freed answers with false, 0 or `None`, and so does any on
/// another thread than the main one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(InstanceId);

impl NodeId {
    pub fn new(node: &Gd<Node>) -> Self {
        Self(node.instance_id_unchecked())
    }

    pub fn id(self) -> InstanceId {
        self.0
    }

    pub fn get(self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.0).ok()
    }

    /// # Safety
    /// The method has to take nothing, and return an `R`.
    #[inline]
    unsafe fn ask<R: Default>(self, method: impl FnOnce(&Methods) -> Method) -> R {
        let mut answer = R::default();
        if let Some((state, node)) = STATE.if_open().zip(pointer(self.0)) {
            let (call, out) = (api().object_method_bind_ptrcall, &raw mut answer);
            // SAFETY: as the caller promises. It is alive, and no id is given to a second object.
            unsafe { call(method(&state.nodes), node, ptr::null(), out.cast()) };
        }
        answer
    }

    pub fn is_inside_tree(self) -> bool {
        // SAFETY: it returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_inside_tree) != 0 }
    }

    /// False outside the tree.
    pub fn can_process(self) -> bool {
        // SAFETY: it returns a bool.
        self.is_inside_tree() && unsafe { self.ask::<u8>(|it| it.can_process) != 0 }
    }

    pub fn is_queued_for_deletion(self) -> bool {
        // SAFETY: it returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_queued_for_deletion) != 0 }
    }

    pub fn is_blocking_signals(self) -> bool {
        // SAFETY: it returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_blocking_signals) != 0 }
    }

    pub fn parent(self) -> Option<Self> {
        // SAFETY: it returns null or a living Node.
        let id = unsafe {
            let parent = self.ask::<GDExtensionObjectPtr>(|it| it.parent);
            (!parent.is_null()).then(|| (api().object_get_instance_id)(parent))?
        };
        InstanceId::try_from_i64(id.cast_signed()).map(Self)
    }

    pub fn process_priority(self, physics: bool) -> i32 {
        // SAFETY: both return an int.
        unsafe { self.ask::<i64>(|it| it.priorities[usize::from(physics)]) as i32 }
    }
}
