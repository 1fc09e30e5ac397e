//! The `CoroutineLock` class.

use godot::prelude::*;
use godot_coroutines_core::Lock;
use godot_coroutines_core::embed;

use super::at_least;
use crate::api::{CoroutineRunner, node};
use crate::engine::table::members;
use crate::handle::{CoroutineGuard, refusal};
use crate::owner::Caller;
use crate::raw::{self, Exposed, Members, Native, Parent};
use crate::script::{Child, Receipt, Start, Wait};

/// GDScript's side of a [`Lock`]. From Rust, reach that through [`SharedExt`](super::SharedExt).
pub struct CoroutineLock(pub(super) Lock);

impl Native for CoroutineLock {
    const NAME: &str = "CoroutineLock";
    const PARENT: Parent = Parent::RefCounted;
}

impl Exposed for CoroutineLock {
    type This = Lock;
    const MEMBERS: &[Members<Self>] = &[members! { CoroutineLock:
        fn acquire(lock) -> Wait => acquire(lock);
        fn run(lock, callable: Callable) -> Wait => run(lock, Child::new(callable)?);
        fn try_acquire(lock) -> Option<CoroutineGuard> => lock.try_acquire().map(Into::into);

        property permits(get_permits, set_permits);
        any_thread get_permits(Self(lock)) -> usize => lock.permits();
        any_thread set_permits(Self(lock), permits: i64) =>
            lock.set_permits(at_least(1, permits, "it")?);
    }];

    fn this(&self) -> Lock {
        self.0.clone()
    }
}

fn acquire(lock: &Lock) -> Wait {
    const ADVICE: &str = ". If this is in a loop, the guard of the last round is still there, because \
        GDScript keeps a loop's locals into the next round. Use lock.run(callable), or release() the \
        guard at the end of the round";
    let acquire = lock.acquire_as("acquire", ADVICE);
    let wait = Wait::revocable("a lock", async {
        let guard = CoroutineGuard::from(acquire.await).into_object();
        let receipt = raw::object_id(&guard).map_or(Receipt::None, Receipt::Acquired);
        (guard, receipt)
    });
    wait.checked_now()
}

const RUN: &str = "CoroutineLock.run";

fn run(lock: &Lock, child: Child) -> Wait {
    let acquire = lock.acquire_as("run", "");
    let wait = Wait::revocable("a function under a lock", async {
        let permit = acquire.await;
        // The free of its object would have stopped the function just as quietly a moment later.
        let outcome = if child.object_is_freed() {
            None
        } else {
            child.run(start().holding(permit)).await
        };
        outcome.unwrap_or_else(|| (raw::nil(), Receipt::None))
    });
    wait.checked_now().worthwhile_unawaited()
}

/// The function starts on the runner of the coroutine that awaits it, or else on the global one.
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
