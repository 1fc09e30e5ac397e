//! What the files in `addons/coroutines/csharp` call. It is no public API, and changes with them.

use godot::prelude::*;

use super::CoroutineRunner;
use crate::engine::table::{self, CALLABLE, HANDLE, INT, STRING};
use crate::handle;
use crate::raw::{self, ForeignBody, Method, Portable, Type};

type Row = Method<CoroutineRunner>;

pub const METHODS: &[Row] = &[
    Row::of_class(
        "_foreign_body",
        &[
            ("entry", CALLABLE),
            ("id", INT),
            ("name", STRING),
            ("owner", Type::Object),
        ],
        CALLABLE,
        |args| {
            let body = ForeignBody {
                entry: Portable::new(raw::copy(args.get(0))),
                id: args.to(1),
                name: table::text(args, 2),
            };
            body.into_callable(raw::object_id(args.get(3))).to_variant()
        },
    ),
    // For an exception in a predicate, which the engine would only log.
    Row::of_class(
        "_foreign_fail",
        &[("handle", HANDLE), ("message", STRING)],
        Type::Void,
        |args| {
            if let Some(coroutine) = handle::coroutine_in(args.get(0)) {
                coroutine.fail(table::text(args, 1), false);
            }
            raw::nil()
        },
    ),
];
