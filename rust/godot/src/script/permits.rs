//! Permits that plain functions hold. Such a permit comes back when its function's object is freed.
//!
//! Nothing tells which function is calling us. So once the script has returned, the holder is found
//! as the suspended function that has the guard among its locals.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::Context;

use godot::prelude::*;
use godot_coroutines_core::{Guard, Lock, current};
use rustc_hash::FxHashMap;

use super::receipts::Outcome;
use super::{STATE, freeing, ports};
use crate::engine::frame::{self, Moment};
use crate::engine::table::Plain;
use crate::engine::{self, listeners};
use crate::handle::CoroutineGuard;
use crate::raw::{self, Connection, Event, FunctionState, Hears, Type};

#[derive(Default)]
pub(super) struct Permits {
    /// These guards have no known holder. Each is listed under itself and under the result around it.
    new: RefCell<FxHashMap<InstanceId, Vec<InstanceId>>>,
    /// Each guard has a connection that is lost with its holder's object, and one to the holder's end.
    holders: RefCell<FxHashMap<InstanceId, Vec<Connection>>>,
}

impl Permits {
    pub fn is_empty(&self) -> bool {
        self.new.borrow().is_empty() && self.holders.borrow().is_empty()
    }

    pub fn clear(&self) {
        drop((self.new.take(), self.holders.take()));
    }
}

/// A script is about to get this value. The end of a coroutine releases its own guards.
pub(super) fn follow(outcome: &Outcome) {
    for guard in outcome.guards().filter(|_| current().is_none()) {
        add(guard, raw::object_id(outcome.value()));
    }
}

/// A script gets this permit from `try_acquire`.
pub struct Permit(pub Guard);

impl Plain for Permit {
    const TYPE: Type = CoroutineGuard::TYPE;

    fn into_variant(self) -> Variant {
        let outcome = Outcome::acquired(self.0.into());
        follow(&outcome);
        outcome.deliver()
    }

    fn after_error() -> Variant {
        CoroutineGuard::after_error()
    }
}

fn add(guard: InstanceId, result: Option<InstanceId>) {
    let Some(state) = STATE.if_open() else { return };
    let mut new = state.permits.new.borrow_mut();
    if new.is_empty() {
        frame::at(Moment::Deferred, find_holders);
    }
    for local in [guard].into_iter().chain(result.filter(|&it| it != guard)) {
        new.entry(local).or_default().push(guard);
    }
    freeing::look_before_a_free();
}

fn find_holders() {
    let permits = &STATE.get().permits;
    let mut new = permits.new.take();
    new.retain(|&local, _| raw::is_alive(local));
    let Some(oldest) = new.keys().copied().min_by_key(|&it| it.to_i64()) else {
        return;
    };
    let mut holders = permits.holders.borrow_mut();
    // A function that never returns may take one permit after another.
    if holders.len() + new.len() > holders.capacity() {
        holders.retain(|&guard, _| raw::is_alive(guard));
        let room = holders.len() + new.len();
        holders.reserve(room);
    }
    for function in FunctionState::waiting_since(oldest) {
        for local in function.local_objects() {
            for guard in new.remove(&local).unwrap_or_default() {
                holders.insert(guard, watch(guard, local, &function));
            }
        }
    }
}

fn watch(guard: InstanceId, local: InstanceId, function: &FunctionState) -> Vec<Connection> {
    let release = move |_| {
        frame::at(Moment::Deferred, move || {
            forget(guard);
            CoroutineGuard::release(guard);
        });
    };
    let freed = function
        .object()
        .map(|it| engine::watch(it, Some(Rc::new(release))));
    // A function that returns may hand the guard to its caller, or leave it in a member.
    let returned = move |event| {
        if let Event::Fired(_) = event {
            forget(guard);
            add(guard, Some(local));
        }
    };
    let first = function.first().and_then(FunctionState::of);
    let end =
        first.map(|it| Connection::new(it.completed(), None, Hears::Once, Some(Rc::new(returned))));
    freed.into_iter().chain(end).collect()
}

fn forget(guard: InstanceId) {
    let holder = STATE
        .if_open()
        .map(|it| it.permits.holders.borrow_mut().remove(&guard));
    drop(holder);
}

/// Tells whether a plain function awaits the wait that is being polled, and holds every permit itself.
pub fn waits_for_itself(lock: &Lock, cx: &Context<'_>) -> bool {
    let listeners = ports::polled_signal(cx)
        .map(|it| listeners::of(&it))
        .unwrap_or_default();
    let mut functions = listeners
        .iter()
        .filter_map(|it| FunctionState::of(it.target?));
    functions.any(|function| {
        let is_permit = |&it: &_| CoroutineGuard::of(it).is_some_and(|it| it.is_permit_of(lock));
        let mut guards: Vec<_> = function.local_objects().filter(is_permit).collect();
        guards.sort_unstable();
        guards.dedup();
        guards.len() >= lock.permits()
    })
}
