//! The runner's methods that start, stop and find coroutines.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, current};

use super::{CoroutineRunner, global, ticker};
use crate::awaits;
use crate::engine::report;
use crate::engine::table::{members, plain};
use crate::handle::{self, CoroutineGuard, CoroutineHandle, Record};
use crate::owner::{self, Caller};
use crate::raw::{Callee, Members, Type};
use crate::runner::{Runner, dump};
use crate::script::{self, Start};
use crate::waits::sources;

/// A runner is returned by its id, because another thread may be unable to make a `Gd`.
struct RunnerId(InstanceId);

plain! { RunnerId: Type::Class("CoroutineRunner"), |it| it.0.into_variant(); }

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    static_any_thread get_global(_) -> Option<RunnerId> => global::id().map(RunnerId);
    static is_internal_node(_, node: Option<Object>) -> bool =>
        node.is_some_and(|id| owner::is_sentinel(id) || ticker::is_ticker(id));

    fn start(runner, callable: Callable) -> Coroutine => Start::on(runner, CALL).run(callable);
    fn create(runner, callable: Callable) -> Coroutine => Start::on(runner, CALL).create(callable);
    fn replace(runner, owner: Object, name: StringName, callable: Callable) -> Coroutine =>
        Start::on(runner, CALL).replacing(owner::of(owner, Caller::Script), name).run(callable);
    fn enqueue(runner, owner: Object, name: StringName, callable: Callable) -> Coroutine =>
        Start::on(runner, CALL).enqueued(owner::of(owner, Caller::Script), name).run(callable);
    fn start_if_idle(runner, owner: Object, name: StringName, callable: Callable) -> Coroutine =>
        Start::on(runner, CALL).run_if_idle(owner::of(owner, Caller::Script), name, callable);
    fn start_child(runner, callable: Callable) -> Coroutine => {
        let parent = current().ok_or("no coroutine is running; use start")?;
        Start::on(runner, CALL).child_of(&parent).run(callable)
    };

    fn on_exit(_, callable: Callable) => script::on_exit(callable)?;
    fn on_scope_exit(_, callable: Callable) -> CoroutineGuard => script::on_scope_exit(callable)?;
    fn drive(_, source: Object) -> InstanceId => {
        if let Err(cause) = sources::drive(source) {
            report::error(&format!("{CALL}: {cause}"));
        }
        source
    };
    fn get_current(_) -> Option<Gd<CoroutineHandle>> => current().as_ref().map(handle::of);

    fn stop(runner, callable: Callable) -> usize =>
        Coroutine::stop_together(started_with(runner, &Callee::new(callable)?));
    fn stop_named(runner, owner: Object, name: StringName) -> usize =>
        Coroutine::stop_together(named(runner, owner, &name));
    fn stop_owned_by(runner, object: Object) -> usize =>
        Coroutine::stop_together(owned(runner, object));
    fn stop_all(runner) -> usize => Coroutine::stop_together(runner.scheduler.coroutines());

    fn find(runner, owner: Object, name: StringName) -> Option<Gd<CoroutineHandle>> => {
        let found = named(runner, owner, &name);
        // A coroutine that is being replaced stays on the call stack for a while, beside its
        // successor.
        found.iter().find(|it| !it.is_ending()).or(found.last()).map(handle::of)
    };
    fn get_coroutines(runner) -> Vec<Coroutine> => runner.scheduler.coroutines();
    fn get_owned_by(runner, object: Object) -> Vec<Coroutine> => owned(runner, object);
    fn get_tagged(runner, tag: StringName) -> Vec<Coroutine> => runner.scheduler.tagged(&tag);
    fn get_count(runner) -> usize => runner.scheduler.count();
    fn dump(runner) -> String => dump::of(runner, script::ports::unclaimed(), awaits::chains());
    fn advance(runner, delta: f64) => runner.advance(delta);
};

fn started_with(runner: &Runner, callee: &Callee) -> Vec<Coroutine> {
    let has_callee = |record: Rc<Record>| record.callee.get().is_some_and(|it| it.is(callee));
    let mut found = runner.scheduler.keyed(callee.key());
    found.retain(|coroutine| Record::of(coroutine).is_some_and(has_callee));
    found
}

pub(super) fn owned(runner: &Runner, object: InstanceId) -> Vec<Coroutine> {
    owner::known(object).map_or_else(Vec::new, |owner| runner.scheduler.owned_by(&owner))
}

pub(super) fn named(runner: &Runner, object: InstanceId, name: &str) -> Vec<Coroutine> {
    owner::known(object).map_or_else(Vec::new, |owner| runner.scheduler.named(&owner, name))
}
