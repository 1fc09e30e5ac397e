//! The `CoroutineLock` class.

use godot::prelude::*;
use godot_coroutines_core::Lock;

use super::{at_least, open, or_log};
use crate::driver::Receipt;
use crate::engine::table::{INT, property};
use crate::handle::CoroutineGuard;
use crate::raw::{self, Exposed, Method, Native, Parent, Property, Type};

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
    let acquire = lock.acquire();
    open("a lock", async {
        let guard = CoroutineGuard::from(acquire.await).into_object();
        let receipt = raw::object_id(&guard).map_or(Receipt::None, Receipt::Acquired);
        (guard, receipt)
    })
}
