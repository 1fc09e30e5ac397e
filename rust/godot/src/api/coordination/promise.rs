//! The `CoroutinePromise` class.

use godot::prelude::*;
use godot_coroutines_core::Promise;

use super::{TIMEOUT, VALUE, open_limited, value};
use crate::api::waits::NO_TIMEOUT;
use crate::engine::table::{BOOL, STRING};
use crate::handle::{CoroutineResult, SharedValue};
use crate::raw::{self, Args, Exposed, Method, Native, Parent, Type};
use crate::script::Receipt;

/// GDScript's side of a [`Promise`]. From Rust, reach that through
/// [`SharedExt`](super::SharedExt).
pub struct CoroutinePromise(pub(super) Promise<SharedValue>);

impl Native for CoroutinePromise {
    const NAME: &str = "CoroutinePromise";
    const PARENT: Parent = Parent::RefCounted;
}

type Row = Method<CoroutinePromise>;

impl Exposed for CoroutinePromise {
    type This = Promise<SharedValue>;
    const METHODS: &[&[Row]] = &[&[
        Row::on_any_thread("resolve", VALUE, BOOL, |it, args| {
            raw::boolean(it.0.resolve(value(args)))
        })
        .with_defaults(&[raw::nil]),
        Row::on_any_thread("reject", &[("error", STRING)], BOOL, |it, args| {
            raw::boolean(it.0.reject(raw::to_text(args.get(0))))
        }),
        Row::on_any_thread("is_settled", &[], BOOL, |it, _| {
            raw::boolean(it.0.is_settled())
        }),
        Row::new("wait", TIMEOUT, Type::Any, wait).with_defaults(NO_TIMEOUT),
    ]];

    fn this(&self) -> Self::This {
        self.0.clone()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        super::refuse::<Self>(method)
    }
}

fn wait(promise: Promise<SharedValue>, args: Args<'_>) -> Variant {
    let outcome = promise.wait();
    open_limited(("CoroutinePromise.wait", "a promise"), args, async {
        let result = match outcome.await {
            Ok(value) => CoroutineResult::new(true, value.into_variant()),
            Err(error) => CoroutineResult::failed(error),
        };
        (result.into_object(), Receipt::None)
    })
}
