//! What the files in `addons/coroutines/csharp` call through the engine. This is no public API, and
//! changes with those files.

use godot::prelude::*;

use super::CoroutineRunner;
use crate::engine::table::members;
use crate::raw::{self, Members, Word};
use crate::script::csharp::{self, Requests};

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    static _csharp_address(_) -> i64 => raw::address_for_csharp::<Requests>();
    static _csharp_fetch(_, delegate: Callable) -> i64 => csharp::fetch(delegate);
    static _csharp_deliver(_, delegate: Callable, code: i64, number: i64) =>
        csharp::deliver(delegate, Word { code, number });
};
