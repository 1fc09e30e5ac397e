//! The `CoroutineLock` class.

use godot::prelude::*;
use godot_coroutines_core::Lock;
use godot_coroutines_core::embed;

use super::{at_least, open, or_log};
use crate::api::{CoroutineRunner, node};
use crate::engine::table::{CALLABLE, INT, property};
use crate::handle::{CoroutineGuard, refusal};
use crate::owner::Caller;
use crate::raw::{self, Exposed, Method, Native, Parent, Property, Type};
use crate::script::{Child, Receipt, Start, Wait, What, ports};

/// GDScript's side of a [`Lock`]. From Rust, reach that through [`SharedExt`](super::SharedExt).
pub struct CoroutineLock(pub(super) Lock);

impl Native for CoroutineLock {
    const NAME: &str = "CoroutineLock";
    const PARENT: Parent = Parent::RefCounted;
}

type Row = Method<CoroutineLock>;

impl Exposed for CoroutineLock {
    type This = Lock;
    const METHODS: &[&[Row]] = &[&[
        Row::new("acquire", &[], Type::Any, |lock, _| acquire(&lock)),
        Row::new("run", &[("callable", CALLABLE)], Type::Any, |lock, args| {
            run(&lock, args.get(0))
        }),
        Row::new(
            "try_acquire",
            &[],
            Type::Class("CoroutineGuard"),
            |lock, _| {
                let guard = lock.try_acquire().map(CoroutineGuard::from);
                guard.map_or_else(raw::nil, CoroutineGuard::into_object)
            },
        ),
        Row::on_any_thread("get_permits", &[], INT, |it, _| {
            raw::integer(it.0.permits())
        }),
        Row::on_any_thread(
            "set_permits",
            &[("permits", INT)],
            Type::Void,
            |it, args| {
                let permits = at_least(1, args.get(0));
                or_log::<Self>("permits", permits.map(|permits| it.0.set_permits(permits)))
            },
        ),
    ]];
    const PROPERTIES: &[Property] = &[property("permits", INT, "get_permits", "set_permits")];

    fn this(&self) -> Lock {
        self.0.clone()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        super::refuse::<Self>(method)
    }
}

fn acquire(lock: &Lock) -> Variant {
    const ADVICE: &str = ". If this is in a loop, the guard of the last round is still there, because \
        GDScript keeps a loop's locals into the next round. Use lock.run(callable), or release() the \
        guard at the end of the round";
    let acquire = lock.acquire_as("acquire", ADVICE);
    open("a lock", async {
        let guard = CoroutineGuard::from(acquire.await).into_object();
        let receipt = raw::object_id(&guard).map_or(Receipt::None, Receipt::Acquired);
        (guard, receipt)
    })
}

const RUN: &str = "CoroutineLock.run";

fn run(lock: &Lock, callable: &Variant) -> Variant {
    let child = match Child::new(callable) {
        Ok(child) => child,
        Err(cause) => return ports::open_detached(Wait::refused(RUN, &cause)),
    };
    let acquire = lock.acquire_as("run", "");
    let wait = Wait::revocable(What::Text("a function under a lock"), async {
        let permit = acquire.await;
        // Its object's free would have stopped it just as quietly a moment later.
        let outcome = match child.object_is_freed() {
            true => None,
            false => child.run(start().holding(permit)).await,
        };
        outcome.unwrap_or_else(|| (raw::nil(), Receipt::None))
    });
    ports::open_detached(wait.checked_now().worthwhile_unawaited())
}

/// On the runner of the coroutine that awaits it, and outside a coroutine on the global one.
fn start() -> Start {
    let polling = embed::polling();
    if !polling.is_hidden() {
        return Start::with(polling.spawner().build(), RUN, Caller::Script);
    }
    match node::of(&CoroutineRunner::global()) {
        Some(runner) => Start::on(&runner, RUN),
        None => Start::with(refusal::without_runner(), RUN, Caller::Script),
    }
}
