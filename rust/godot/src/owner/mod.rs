//! Watches the objects that own coroutines, and tells the core when one is held or freed.

mod sentinel;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::class_db::ApiType;
use godot::classes::{ClassDb, Script};
use godot::prelude::*;
use godot_coroutines_core::embed::KeepAlive;
use godot_coroutines_core::{Coroutine, Owner};
use rustc_hash::FxHashMap;

pub use self::sentinel::UNSUSPENDED;
use crate::engine;
use crate::engine::frame::{self, Moment};
use crate::engine::report::Silence;
use crate::raw::{self, Connection, NodeId, layer};

/// Something that must not go on once an object is gone.
pub trait Dependent {
    /// Returns when the dependent has ended.
    fn finish(&self);
}

struct Watch {
    owner: Owner,
    node: Option<NodeId>,
    /// This internal child of a Node gets the notifications that no signal gives.
    sentinel: Option<NodeId>,
    /// This connection reports the free after the fact, while no sentinel is attached.
    death: Option<Connection>,
    /// This connection reports the last moment of a Node's exit from the tree.
    exit: Option<Connection>,
    dependents: Vec<Weak<dyn Dependent>>,
}

struct State {
    watches: RefCell<FxHashMap<InstanceId, Watch>>,
    /// These nodes have a new sentinel or none, or are being freed.
    unverified: RefCell<Vec<InstanceId>>,
    sentinels: sentinel::Class,
    tree_exiting: StringName,
    /// Errors are silenced while a sentinel is offered to a node that may refuse it.
    silence: Cell<Option<Silence>>,
    observer: Cell<fn(InstanceId, Change)>,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State {
        watches: RefCell::default(),
        unverified: RefCell::default(),
        sentinels: sentinel::Class::register(),
        tree_exiting: "tree_exiting".into(),
        silence: Cell::default(),
        observer: Cell::new(|_, _| {}),
    });
}

pub fn close() {
    let watches = STATE.get().watches.take();
    watches.into_values().for_each(Watch::dispose);
    STATE.close();
}

/// Who asks for an owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Script,
    /// Rust code may have the owner bound mutably, and a new child would notify it.
    Rust,
    /// The node is entering the tree or is in it, and needs its sentinel even before it is ready.
    Tree,
}

/// What has happened to an owner.
#[derive(Clone, Copy)]
pub enum Change {
    /// A Node in the tree can or cannot process, which may be as it was before.
    Processing(bool),
    /// A Node that has its sentinel can still be used at this moment. Any other owner is gone.
    Freed,
}

/// Has a higher layer hear of every change from now on.
pub fn observe(observer: fn(InstanceId, Change)) {
    STATE.get().observer.set(observer);
}

fn tell(id: InstanceId, change: Change) {
    if let Some(state) = STATE.if_open() {
        state.observer.get()(id, change);
    }
}

/// Gives the core's stand-in for an object, unless the object has been freed.
#[inline]
pub fn of(id: InstanceId, caller: Caller) -> Option<Owner> {
    known(id).or_else(|| raw::is_alive(id).then(|| watch(id, caller)))
}

/// This is like [`of`], but a Script is no owner.
#[inline]
pub fn of_callable_object(id: InstanceId, caller: Caller) -> Option<Owner> {
    let is_script = || id.is_ref_counted() && Gd::<Script>::try_from_instance_id(id).is_ok();
    known(id).or_else(|| if is_script() { None } else { of(id, caller) })
}

/// Gives the stand-in of an object that has owned a coroutine and is still alive.
#[inline]
pub fn known(id: InstanceId) -> Option<Owner> {
    update(id, |watch| watch.owner.clone()).filter(|it| !it.has_been_freed() || raw::is_alive(id))
}

/// Gives the object that owns a coroutine, which may have been freed.
pub fn id_of(coroutine: &Coroutine) -> Option<InstanceId> {
    InstanceId::try_from_i64(coroutine.owner()?.object_key().cast_signed())
}

/// Names a coroutine's owner. Without an owner, the name is empty.
pub fn name_of(coroutine: &Coroutine) -> String {
    id_of(coroutine)
        .and_then(engine::name_of)
        .unwrap_or_default()
}

pub fn is_sentinel(id: InstanceId) -> bool {
    STATE.get().sentinels.native.has_instance(id)
}

/// Tells whether a Node has its sentinel, which hears of the node's pause and, beforehand, of its free.
pub fn has_sentinel(node: InstanceId) -> bool {
    update(node, |watch| watch.death.is_none()) == Some(true)
}

/// Tells whether we will hear of a Node's free beforehand. If not, we mostly will from the next frame on.
pub fn foresees_free(node: InstanceId) -> bool {
    of(node, Caller::Script).is_some_and(|owner| !owner.has_been_freed()) && has_sentinel(node)
}

/// Has the free of a Node wait for `dependent`, if we [foresee](foresees_free) it.
pub fn add_dependent(node: InstanceId, dependent: Weak<dyn Dependent>) {
    update(node, |Watch { dependents, .. }| {
        if dependents.len() == dependents.capacity() {
            dependents.retain(|it| it.strong_count() > 0);
        }
        dependents.push(dependent);
    });
}

fn finish_dependents(id: InstanceId) {
    let dependents = update(id, |watch| std::mem::take(&mut watch.dependents));
    for dependent in dependents.iter().flatten().filter_map(Weak::upgrade) {
        dependent.finish();
    }
}

fn keep_alive(key: u64) -> Option<Box<dyn Any>> {
    let id = InstanceId::try_from_i64(key.cast_signed())?;
    Some(Box::new(raw::object(id)?))
}

fn watch(id: InstanceId, caller: Caller) -> Owner {
    let keep = id.is_ref_counted().then_some(keep_alive as KeepAlive);
    let owner = Owner::keyed(id.to_i64().cast_unsigned(), keep);
    let node = NodeId::of(id);
    let watch = Watch {
        owner: owner.clone(),
        node,
        sentinel: None,
        death: None,
        exit: None,
        dependents: Vec::new(),
    };
    STATE.get().watches.borrow_mut().insert(id, watch);
    // A handler of `node_added` may start a coroutine for a sentinel, which must not get another.
    let Some(node) = node.filter(|_| !is_sentinel(id)) else {
        watch_death(id);
        return owner;
    };
    // Until it is ready, a node in the tree is mostly busy with its children and refuses more.
    let busy = caller != Caller::Tree && !node.is_ready() && node.is_inside_tree();
    let api =
        |it: Gd<Node>| ClassDb::singleton().class_get_api_type(&StringName::from(&it.get_class()));
    let may_be_bound = caller == Caller::Rust && node.get().map(api) != Some(ApiType::CORE);
    owner.set_held(!node.can_process());
    verify_soon(id);
    if busy || may_be_bound || !attach(node) {
        watch_death(id);
    }
    owner
}

fn set_held(id: InstanceId, held: bool) {
    if let Some(owner) = known(id) {
        owner.set_held(held);
    }
}

fn refresh(id: InstanceId) {
    if let Some(node) = living_node(id) {
        let can_process = node.can_process();
        set_held(id, !can_process);
        if can_process || node.is_inside_tree() {
            tell(id, Change::Processing(can_process));
        }
    }
}

fn living_node(id: InstanceId) -> Option<NodeId> {
    update(id, |watch| watch.node)?.filter(|_| raw::is_alive(id))
}

/// `change` must run no user code.
#[inline]
fn update<R>(id: InstanceId, change: impl FnOnce(&mut Watch) -> R) -> Option<R> {
    STATE
        .if_open()?
        .watches
        .borrow_mut()
        .get_mut(&id)
        .map(change)
}

fn forget(id: InstanceId) -> Option<Watch> {
    STATE.if_open()?.watches.borrow_mut().remove(&id)
}

fn watch_death(id: InstanceId) {
    if update(id, |watch| watch.death.is_some()) != Some(false) {
        return;
    }
    let died = move |_| {
        if let Some(watch) = forget(id) {
            let clean_up = watch.owner.free_later();
            frame::at(Moment::Deferred, move || {
                watch.dispose();
                tell(id, Change::Freed);
                clean_up();
            });
        }
    };
    let death = engine::watch(id, Some(Rc::new(died)));
    update(id, |watch| watch.death = Some(death));
}

impl Watch {
    /// Frees a sentinel that has no parent to do so.
    fn dispose(self) {
        let sentinel = self.sentinel.and_then(NodeId::get);
        if let Some(orphan) = sentinel.filter(|it| it.get_parent().is_none()) {
            orphan.free();
        }
    }
}

/// Gives a node its sentinel if it can take a child now.
fn attach(node: NodeId) -> bool {
    let kept = update(node.id(), |watch| watch.sentinel).flatten();
    let kept = kept.filter(|it| raw::is_alive(it.id()));
    let sentinel = kept.unwrap_or_else(|| STATE.get().sentinels.instantiate(node));
    update(node.id(), |watch| watch.sentinel = Some(sentinel));
    sentinel::add_to(node, sentinel)
}

fn verify_soon(id: InstanceId) {
    let state = STATE.get();
    state.unverified.borrow_mut().push(id);
    if state.unverified.borrow().len() == 1 {
        frame::at(Moment::Deferred, verify);
    }
}

/// Attaches the sentinels that had to wait, and mends those that were added at a bad moment.
#[inline]
pub fn verify() {
    for id in STATE.get().unverified.take() {
        verify_node(id);
    }
}

fn verify_node(id: InstanceId) {
    let Some((sentinel, freed)) = update(id, |it| (it.sentinel, it.owner.has_been_freed())) else {
        return;
    };
    if freed {
        // If the node is still there, someone has freed the sentinel of a node that has no parent.
        forget(id);
    } else if let Some(node) = living_node(id) {
        if sentinel.is_some_and(|it| sentinel::is_in_place(node, it)) || attach(node) {
            let _death = update(id, |watch| watch.death.take());
        } else {
            // The sentinel is offered again before the next tick.
            watch_death(id);
            STATE.get().unverified.borrow_mut().push(id);
        }
        refresh(id);
    }
}

/// Steps a coroutine within the emission of its signal, if the coroutine can step. `before` learns
/// whether the coroutine is frozen.
#[inline]
pub fn resume(coroutine: &Coroutine, before: impl FnOnce(bool)) {
    // An owner without its sentinel may have changed unseen.
    if !STATE.get().unverified.borrow().is_empty()
        && let Some(id) = id_of(coroutine)
        && update(id, |watch| watch.death.is_some()) == Some(true)
    {
        refresh(id);
    }
    before(coroutine.is_frozen());
    coroutine.resume_now();
}

/// The sentinel leaves the tree before its owner, whose `tree_exiting` may still be awaited.
fn sentinel_exited(id: InstanceId) {
    let busy = known(id).is_some_and(|owner| !owner.owns_nothing());
    let node = living_node(id).filter(|node| busy && !node.is_blocking_signals());
    let Some(exiting) = node.and_then(|_| raw::signal_of(id, &STATE.get().tree_exiting)) else {
        return set_held(id, true);
    };
    let exit = Connection::at_next(exiting, move || set_held(id, true));
    let _old = update(id, |watch| watch.exit.replace(exit));
}

/// Someone has taken the sentinel from a living owner.
fn sentinel_removed(id: InstanceId, freed: bool) {
    let _exit = update(id, |watch| {
        watch.sentinel.take_if(|_| freed);
        watch.exit.take()
    });
    finish_dependents(id);
    if known(id).is_some() {
        watch_death(id);
        verify_soon(id);
    }
}

/// The owner is being freed, and can still be used.
fn owner_freed(id: InstanceId) {
    let Some(owner) = update(id, |watch| watch.owner.clone()) else {
        return;
    };
    tell(id, Change::Freed);
    let had_coroutines = !owner.owns_nothing();
    // The cleanups come first, since one may tell a worker to give up.
    owner.free();
    finish_dependents(id);
    if had_coroutines {
        // Until the object is gone, a coroutine that is started for it has to find its owner freed.
        verify_soon(id);
    } else {
        forget(id);
    }
}
