//! What the files in `addons/coroutines/csharp` call. It is no public API, and changes with them.

use godot::prelude::*;

use super::CoroutineRunner;
use crate::engine::table::{HANDLE, members, params};
use crate::handle::{self, CoroutineHandle};
use crate::raw::{ForeignBody, Members, Portable};

params! { CoroutineHandle: HANDLE, |it, _| -> &'a Variant { Ok(it) } }

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    static _foreign_body(_, entry: Callable, id: i64, name: String, owner: Option<Object>) -> Callable =>
        ForeignBody { entry: Portable::new(entry.clone()), id, name }.into_callable(owner);
    // This reports an exception in a predicate, which the engine would only log.
    static _foreign_fail(_, handle: CoroutineHandle, message: String) =>
        if let Some(coroutine) = handle::coroutine_in(handle) {
            coroutine.fail(message, false);
        };
};
