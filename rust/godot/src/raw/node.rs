//! The calls that are made for every new owner, and for every runner and awaited Tween in each
//! frame. gdext's checks and casts take several times as long as the calls.

use std::ptr;

use godot::prelude::*;
use godot::sys::{
    GDExtensionConstTypePtr as Arg, GDExtensionMethodBindPtr as Method, GDExtensionObjectPtr,
};

use super::table::method_bind;
use super::{STATE, api, is_class, pointer, to_const};

pub(super) struct Methods {
    is_inside_tree: Method,
    can_process: Method,
    is_queued_for_deletion: Method,
    is_blocking_signals: Method,
    parent: Method,
    priorities: [Method; 2],
    is_ready: Method,
    set_name: Method,
    add_child: Method,
    node: GString,
    tween: GString,
    /// An engine may be built without the class.
    tween_methods: Option<TweenMethods>,
}

#[derive(Clone, Copy)]
struct TweenMethods {
    is_valid: Method,
    is_running: Method,
    loops_left: Method,
    elapsed: Method,
}

impl Methods {
    pub fn new() -> Self {
        const BOOL: i64 = 36_873_697;
        const INT: i64 = 3_905_245_786;
        let bind = |name, hash| method_bind("Node", name, hash).expect("every engine has it");
        let tween_methods = || {
            Some(TweenMethods {
                is_valid: method_bind("Tween", "is_valid", 2_240_911_060)?,
                is_running: method_bind("Tween", "is_running", 2_240_911_060)?,
                loops_left: method_bind("Tween", "get_loops_left", INT)?,
                elapsed: method_bind("Tween", "get_total_elapsed_time", 1_740_695_150)?,
            })
        };
        Self {
            is_inside_tree: bind("is_inside_tree", BOOL),
            can_process: bind("can_process", BOOL),
            is_queued_for_deletion: bind("is_queued_for_deletion", BOOL),
            is_blocking_signals: bind("is_blocking_signals", BOOL),
            parent: bind("get_parent", 3_160_264_692),
            priorities: ["get_process_priority", "get_physics_process_priority"]
                .map(|name| bind(name, INT)),
            is_ready: bind("is_node_ready", BOOL),
            set_name: bind("set_name", 3_304_788_590),
            add_child: bind("add_child", 3_863_233_950),
            node: "Node".into(),
            tween: "Tween".into(),
            tween_methods: tween_methods(),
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

    /// Gives `None` unless the object is a living Node, and on other threads.
    pub fn of(id: InstanceId) -> Option<Self> {
        is_class(id, &STATE.if_open()?.nodes.node).then_some(Self(id))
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
            // SAFETY: as the caller promises. The node is alive, and no id is given to a second object.
            unsafe { call(method(&state.nodes), node, ptr::null(), out.cast()) };
        }
        answer
    }

    pub fn is_ready(self) -> bool {
        // SAFETY: the method returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_ready) != 0 }
    }

    pub fn is_inside_tree(self) -> bool {
        // SAFETY: the method returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_inside_tree) != 0 }
    }

    /// A node outside the tree cannot process.
    pub fn can_process(self) -> bool {
        // SAFETY: the method returns a bool.
        self.is_inside_tree() && unsafe { self.ask::<u8>(|it| it.can_process) != 0 }
    }

    pub fn is_queued_for_deletion(self) -> bool {
        // SAFETY: the method returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_queued_for_deletion) != 0 }
    }

    pub fn is_blocking_signals(self) -> bool {
        // SAFETY: the method returns a bool.
        unsafe { self.ask::<u8>(|it| it.is_blocking_signals) != 0 }
    }

    pub fn parent(self) -> Option<Self> {
        // SAFETY: the method returns null or a living Node.
        let id = unsafe {
            let parent = self.ask::<GDExtensionObjectPtr>(|it| it.parent);
            (!parent.is_null()).then(|| (api().object_get_instance_id)(parent))?
        };
        InstanceId::try_from_i64(id.cast_signed()).map(Self)
    }

    pub fn process_priority(self, physics: bool) -> i32 {
        // SAFETY: both methods return an int.
        unsafe { self.ask::<i64>(|it| it.priorities[usize::from(physics)]) as i32 }
    }

    pub fn set_name(self, name: &StringName) {
        // SAFETY: `void set_name(StringName)`.
        unsafe { self.tell(|it| it.set_name, &[to_const(name)]) }
    }

    /// Adds an internal child, at the front.
    pub fn add_internal(self, child: Self) {
        const FRONT: i64 = 1;
        if let Some(child) = pointer(child.0) {
            let args = [to_const(&child), to_const(&0_u8), to_const(&FRONT)];
            // SAFETY: `void add_child(Node, bool, InternalMode)`, with a living Node.
            unsafe { self.tell(|it| it.add_child, &args) }
        }
    }

    /// # Safety
    /// The method has to take these arguments, and return nothing.
    unsafe fn tell(self, method: impl FnOnce(&Methods) -> Method, args: &[Arg]) {
        if let Some((state, node)) = STATE.if_open().zip(pointer(self.0)) {
            let call = api().object_method_bind_ptrcall;
            // SAFETY: as the caller promises, on a living Node.
            unsafe { call(method(&state.nodes), node, args.as_ptr(), ptr::null_mut()) };
        }
    }
}

/// The id of a Tween. One that has been freed answers with false or 0.
#[derive(Clone, Copy)]
pub struct TweenId(NodeId);

impl TweenId {
    /// Gives `None` unless the object is a living Tween.
    #[inline]
    pub fn of(id: InstanceId) -> Option<Self> {
        let methods = &id.is_ref_counted().then(|| STATE.get())?.nodes;
        (methods.tween_methods.is_some() && is_class(id, &methods.tween))
            .then_some(Self(NodeId(id)))
    }

    /// # Safety
    /// The method has to take no arguments, and to return a `T`.
    #[inline]
    unsafe fn ask<T: Default>(self, method: fn(TweenMethods) -> Method) -> T {
        let method = |all: &Methods| method(all.tween_methods.expect("`of` has checked"));
        // SAFETY: the method is one of the object's class, and the caller promises the rest.
        unsafe { self.0.ask(method) }
    }

    /// This is false once the tween has ended, or has been killed or freed.
    #[inline]
    pub fn is_valid(self) -> bool {
        // SAFETY: `bool is_valid()`.
        unsafe { self.ask::<u8>(|it| it.is_valid) != 0 }
    }

    pub fn is_running(self) -> bool {
        // SAFETY: `bool is_running()`.
        unsafe { self.ask::<u8>(|it| it.is_running) != 0 }
    }

    pub fn loops_left(self) -> i64 {
        // SAFETY: `int get_loops_left()`.
        unsafe { self.ask(|it| it.loops_left) }
    }

    pub fn elapsed(self) -> f64 {
        // SAFETY: `float get_total_elapsed_time()`.
        unsafe { self.ask(|it| it.elapsed) }
    }
}
