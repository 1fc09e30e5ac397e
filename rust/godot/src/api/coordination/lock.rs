//! The `CoroutineLock` class.

use godot::prelude::*;
use godot_coroutines_core::Lock;
use godot_coroutines_core::embed;

use super::at_least;
use crate::api::{CoroutineRunner, node};
use crate::engine::table::members;
use crate::handle::refusal;
use crate::owner::Caller;
use crate::raw::{self, Exposed, Members, Native, Parent};
use crate::script::{Child, Outcome, Start, Wait, permits, ports};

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
        fn try_acquire(lock) -> Option<permits::Permit> => lock.try_acquire().map(permits::Permit);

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
    let lock = lock.clone();
    let acquire = ports::while_awaited(move || {
        lock.acquire_or_fail("acquire", ADVICE, permits::waits_for_itself)
    });
    Wait::taking("a lock", async { Outcome::acquired(acquire.await.into()) })
}

const RUN: &str = "CoroutineLock.run";

fn run(lock: &Lock, child: Child) -> Wait {
    let acquire = lock.acquire_or_fail("run", "", permits::waits_for_itself);
    let wait = Wait::taking("a function under a lock", async {
        let permit = acquire.await;
        // The free of its object would have stopped the function just as quietly a moment later.
        let outcome = if child.object_is_freed() {
            None
        } else {
            child.run(start().holding(permit)).await
        };
        outcome.unwrap_or_else(|| raw::nil().into())
    });
    wait.running_unawaited()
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
