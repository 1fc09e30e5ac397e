//! Watches the objects that own coroutines, and tells the core when one is held or freed.

mod sentinel;

use std::any::Any;

use godot::classes::class_db::ApiType;
use godot::classes::{ClassDb, Script};
use godot::prelude::*;
use godot_coroutines_core::Owner;
use godot_coroutines_core::embed::{KeepAlive, OwnerExt};

use self::sentinel::CoroutineSentinel;
pub use self::sentinel::UNSUSPENDED;
use crate::link::{Event, Link};
use crate::local::{IdMap, local};
use crate::{frame, raw};

struct Watch {
    owner: Owner,
    /// A Node's internal child, which gets the notifications that no signal gives.
    sentinel: Option<InstanceId>,
    /// Reports the free after the fact, for owners without an attached sentinel.
    death: Option<Link>,
    /// Reports the last moment of a Node's exit from the tree.
    exit: Option<Link>,
}

#[derive(Default)]
struct Watches {
    by_id: IdMap<InstanceId, Watch>,
    /// Nodes whose sentinel is new or missing.
    unverified: Vec<InstanceId>,
}

local!(WATCHES: Watches = Watches::default());

/// Who asks for an owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Script,
    /// Rust code may have the owner bound mutably, and a new child would notify it.
    Rust,
}

/// The core's stand-in for an object; `None` if the object has been freed.
#[inline]
pub fn of(id: InstanceId, caller: Caller) -> Option<Owner> {
    known(id).or_else(|| Some(watch(Gd::try_from_instance_id(id).ok()?, caller)))
}

/// Like [`of`], but a Script is no owner.
#[inline]
pub fn of_callable_object(id: InstanceId, caller: Caller) -> Option<Owner> {
    let is_script = || id.is_ref_counted() && Gd::<Script>::try_from_instance_id(id).is_ok();
    known(id).or_else(|| if is_script() { None } else { of(id, caller) })
}

/// The stand-in of an object that has owned a coroutine and is still alive.
#[inline]
pub fn known(id: InstanceId) -> Option<Owner> {
    WATCHES.with(|watches| watches.by_id.get(&id).map(|watch| watch.owner.clone()))
}

pub fn object_id(owner: &Owner) -> Option<InstanceId> {
    InstanceId::try_from_i64(owner.object_key().cast_signed())
}

fn keep_alive(key: u64) -> Option<Box<dyn Any>> {
    Some(Box::new(raw::object(InstanceId::try_from_i64(
        key.cast_signed(),
    )?)?))
}

#[cold]
fn watch(object: Gd<Object>, caller: Caller) -> Owner {
    let id = object.instance_id();
    let keep = id.is_ref_counted().then_some(keep_alive as KeepAlive);
    let owner = Owner::keyed(id.to_i64().cast_unsigned(), keep);
    let watch = Watch {
        owner: owner.clone(),
        sentinel: None,
        death: None,
        exit: None,
    };
    WATCHES.with(|watches| watches.by_id.insert(id, watch));
    // A handler of `node_added` may start a coroutine for a sentinel, which must not get another.
    let node = object.try_cast::<Node>().ok();
    let Some(node) = node.filter(|node| node.clone().try_cast::<CoroutineSentinel>().is_err())
    else {
        watch_death(id);
        return owner;
    };
    // Until it is ready, a node in the tree is mostly busy with its children and refuses more.
    let busy = node.is_inside_tree() && !node.is_node_ready();
    let api = || ClassDb::singleton().class_get_api_type(&StringName::from(&node.get_class()));
    let may_be_bound = caller == Caller::Rust && api() != ApiType::CORE;
    if busy || may_be_bound || !attach(&node) {
        watch_death(id);
    }
    set_held(id, is_held(&node));
    verify_soon(id);
    owner
}

fn is_held(node: &Gd<Node>) -> bool {
    !(node.is_inside_tree() && node.can_process())
}

fn set_held(id: InstanceId, held: bool) {
    known(id).into_iter().for_each(|owner| owner.set_held(held));
}

fn update<R>(id: InstanceId, change: impl FnOnce(&mut Watch) -> R) -> Option<R> {
    WATCHES.if_made(|watches| watches.by_id.get_mut(&id).map(change))?
}

fn watch_death(id: InstanceId) {
    if update(id, |watch| watch.death.is_some()) != Some(false) {
        return;
    }
    let death = Link::watch(id);
    death.react(move |_| {
        if let Some(watch) = WATCHES
            .if_made(|watches| watches.by_id.remove(&id))
            .flatten()
        {
            crate::script::graveyard::owner_gone(id);
            let clean_up = watch.owner.free_later();
            frame::later(move || {
                watch.dispose();
                clean_up();
            });
        }
    });
    update(id, |watch| watch.death = Some(death));
}

impl Watch {
    fn sentinel(&self) -> Option<Gd<CoroutineSentinel>> {
        Gd::try_from_instance_id(self.sentinel?).ok()
    }

    /// Frees a sentinel that has no parent to do so.
    fn dispose(self) {
        let orphan = self
            .sentinel()
            .filter(|sentinel| sentinel.get_parent().is_none());
        orphan.into_iter().for_each(Gd::free);
    }
}

/// Gives a node its sentinel if it can take a child now.
fn attach(node: &Gd<Node>) -> bool {
    let id = node.instance_id();
    let kept = update(id, |watch| watch.sentinel()).flatten();
    let sentinel = kept.unwrap_or_else(|| CoroutineSentinel::new(id));
    update(id, |watch| watch.sentinel = Some(sentinel.instance_id()));
    sentinel::add_to(node, sentinel)
}

fn verify_soon(id: InstanceId) {
    if WATCHES.with(|watches| {
        watches.unverified.push(id);
        watches.unverified.len() == 1
    }) {
        frame::later(verify);
    }
}

/// Attaches the sentinels that had to wait, and mends those that were added at a bad moment.
pub fn verify() {
    let pending = WATCHES.if_made(|watches| std::mem::take(&mut watches.unverified));
    for id in pending.unwrap_or_default() {
        let Some(sentinel) = update(id, |watch| watch.sentinel()) else {
            continue;
        };
        let Ok(node) = Gd::<Node>::try_from_instance_id(id) else {
            continue;
        };
        if sentinel.is_some_and(|sentinel| sentinel::is_in_place(&node, &sentinel)) || attach(&node)
        {
            let _death = update(id, |watch| watch.death.take());
        } else {
            // It is tried again before the next tick.
            watch_death(id);
            WATCHES.with(|watches| watches.unverified.push(id));
        }
        if node.is_instance_valid() {
            set_held(id, is_held(&node));
        }
    }
}

/// Before a signal resumes a coroutine: an owner without its sentinel may have changed unseen.
#[inline]
pub fn refresh_unverified(owner: impl FnOnce() -> Option<Owner>) {
    if WATCHES.with(|watches| watches.unverified.is_empty()) {
        return;
    }
    let Some(id) = owner().as_ref().and_then(object_id) else {
        return;
    };
    if update(id, |watch| watch.death.is_some()) == Some(true)
        && let Ok(node) = Gd::<Node>::try_from_instance_id(id)
    {
        set_held(id, is_held(&node));
    }
}

/// The sentinel leaves the tree before its owner, whose `tree_exiting` may still be awaited.
fn sentinel_exited(id: InstanceId) {
    let node = Gd::<Node>::try_from_instance_id(id).ok();
    let Some(node) = node.filter(|_| known(id).is_some_and(|owner| !owner.owns_nothing())) else {
        return set_held(id, true);
    };
    if node.is_blocking_signals() {
        return set_held(id, true);
    }
    let exit = Link::listen(Signal::from_object_signal(&node, "tree_exiting"), None);
    exit.react(move |event| {
        if event == Event::Fired {
            set_held(id, true);
        }
    });
    let _old = update(id, |watch| watch.exit.replace(exit));
}

/// Someone has taken the sentinel from a living owner.
fn sentinel_removed(id: InstanceId, freed: bool) {
    let _exit = update(id, |watch| {
        watch.sentinel.take_if(|_| freed);
        watch.exit.take()
    });
    if raw::is_alive(id) {
        watch_death(id);
        verify_soon(id);
    }
}

/// The owner is being freed, and can still be used.
fn owner_freed(id: InstanceId) {
    let Some(owner) = known(id) else { return };
    let had_coroutines = !owner.owns_nothing();
    owner.free();
    if had_coroutines && raw::is_alive(id) {
        // Until the object is gone, whatever is started for it has to find it freed.
        update(id, |watch| watch.sentinel = None);
        watch_death(id);
        // If it is not gone by then, someone has freed the sentinel of a node that has no parent.
        frame::later(move || {
            let _watch = WATCHES.if_made(|watches| watches.by_id.remove(&id));
        });
    } else {
        crate::script::graveyard::owner_gone(id);
        let _watch = WATCHES.with(|watches| watches.by_id.remove(&id));
    }
}

pub fn shut_down() {
    let watches = WATCHES.take().unwrap_or_default();
    watches.by_id.into_values().for_each(Watch::dispose);
}
