//! The runner's methods that start, stop and find coroutines.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Owner};

use super::{Builder, CoroutineRunner, ticker};
use crate::engine::report;
use crate::engine::table::{self, BOOL, CALLABLE, FLOAT, HANDLE, INT, NAME, Params, STRING, text};
use crate::handle::{self, CoroutineHandle, Record};
use crate::owner::{self, Caller};
use crate::raw::{self, Args, Callee, Method, Type};
use crate::runner::{Runner, dump};
use crate::script::{self, Start};
use crate::vm::errors;
use crate::waits::shake::Shake;
use crate::waits::sources;

type Row = Method<CoroutineRunner>;

const HANDLES: Type = Type::ArrayOf("CoroutineHandle");
const OF_CALLABLE: Params = &[("callable", CALLABLE)];
const OF_OBJECT: Params = &[("object", Type::Object)];
const OF_NAME: Params = &[("owner", Type::Object), ("name", NAME)];
const UNDER_NAME: Params = &[OF_NAME[0], OF_NAME[1], OF_CALLABLE[0]];

pub const METHODS: &[Row] = &[
    Row::shared("get_global", Type::Class("CoroutineRunner"), || {
        super::global::id()
            .and_then(raw::object)
            .unwrap_or_else(raw::nil)
    }),
    Row::of_class(
        "is_internal_node",
        &[("node", Type::Object)],
        BOOL,
        |args| {
            let is_ours = |id| owner::is_sentinel(id) || ticker::is_ticker(id);
            raw::object_id(args.get(0))
                .is_some_and(is_ours)
                .to_variant()
        },
    ),
    Row::new("start", OF_CALLABLE, HANDLE, |runner, args| {
        handle::variant(&Start::on(&runner, "CoroutineRunner.start").run(args.get(0)))
    }),
    Row::new("create", OF_CALLABLE, HANDLE, |runner, args| {
        handle::variant(&Start::on(&runner, "CoroutineRunner.create").create(args.get(0)))
    }),
    Row::new("replace", UNDER_NAME, HANDLE, |runner, args| {
        under_name(
            &runner,
            "CoroutineRunner.replace",
            args,
            |start, owner, name, callable| start.replacing(owner, name).run(callable),
        )
    }),
    Row::new("enqueue", UNDER_NAME, HANDLE, |runner, args| {
        under_name(
            &runner,
            "CoroutineRunner.enqueue",
            args,
            |start, owner, name, callable| start.enqueued(owner, name).run(callable),
        )
    }),
    Row::new("start_if_idle", UNDER_NAME, HANDLE, |runner, args| {
        under_name(
            &runner,
            "CoroutineRunner.start_if_idle",
            args,
            Start::run_if_idle,
        )
    }),
    Row::new("start_child", OF_CALLABLE, HANDLE, |runner, args| {
        let start = Start::on(&runner, "CoroutineRunner.start_child");
        handle::variant(&match godot_coroutines_core::current() {
            Some(parent) => start.child_of(&parent).run(args.get(0)),
            None => start.refuse("no coroutine is running; use start"),
        })
    }),
    Row::action("on_exit", OF_CALLABLE, |_, args| {
        or_log("on_exit", script::on_exit(args.get(0)))
    }),
    Row::new(
        "on_scope_exit",
        OF_CALLABLE,
        Type::Class("CoroutineGuard"),
        |_, args| or_log("on_scope_exit", script::on_scope_exit(args.get(0))).into_object(),
    ),
    Row::new(
        "drive",
        &[("source", Type::Object)],
        Type::Object,
        |_, args| {
            let source = table::living(args.get(0), "source");
            or_log("drive", source.clone().and_then(sources::drive));
            source.ok().and_then(raw::object).unwrap_or_else(raw::nil)
        },
    ),
    Row::new("get_current", &[], HANDLE, |_, _| {
        handle_or_null(godot_coroutines_core::current())
    }),
    Row::new("stop", OF_CALLABLE, INT, |runner, args| {
        let found = Callee::new(args.get(0)).map(|callee| {
            let is_its = |record: Rc<Record>| record.callee.get().is_some_and(|it| it.is(&callee));
            let mut found = runner.scheduler.keyed(callee.key());
            found.retain(|coroutine| Record::of(coroutine).is_some_and(is_its));
            found
        });
        stop(or_log("stop", found))
    }),
    Row::new("stop_named", OF_NAME, INT, |runner, args| {
        stop(named(&runner, "stop_named", args))
    }),
    Row::new("stop_owned_by", OF_OBJECT, INT, |runner, args| {
        stop(owned(&runner, "stop_owned_by", args))
    }),
    Row::new("stop_all", &[], INT, |runner, _| {
        stop(runner.scheduler.coroutines())
    }),
    Row::new("find", OF_NAME, HANDLE, |runner, args| {
        let mut found = named(&runner, "find", args);
        // One that is being replaced stays on the call stack for a while, beside its successor.
        let staying = found.iter().position(|coroutine| !coroutine.is_ending());
        handle_or_null(
            staying
                .map(|index| found.swap_remove(index))
                .or_else(|| found.pop()),
        )
    }),
    Row::new("get_coroutines", &[], HANDLES, |runner, _| {
        handles(runner.scheduler.coroutines())
    }),
    Row::new("get_owned_by", OF_OBJECT, HANDLES, |runner, args| {
        handles(owned(&runner, "get_owned_by", args))
    }),
    Row::new("get_tagged", &[("tag", NAME)], HANDLES, |runner, args| {
        handles(runner.scheduler.tagged(&text(args, 0)))
    }),
    Row::new("get_count", &[], INT, |runner, _| {
        (runner.scheduler.count() as i64).to_variant()
    }),
    Row::new("dump", &[], STRING, |runner, _| {
        dump::of(&runner, script::ports::strays()).to_variant()
    }),
    Row::action("advance", &[("delta", FLOAT)], |runner, args| {
        runner.advance(args.float(0))
    }),
    Row::with_defaults(
        Row::new(
            "shake",
            &[
                ("camera", Type::Object),
                ("duration", FLOAT),
                ("magnitude", FLOAT),
                ("frequency", FLOAT),
                ("layer", NAME),
            ],
            HANDLE,
            shake,
        ),
        &[|| raw::float(30.0), || StringName::default().to_variant()],
    ),
    super::fast_forward::METHOD,
];

fn or_log<T: Default>(call: &str, result: Result<T, String>) -> T {
    result.unwrap_or_else(|cause| {
        report::error(&format!("CoroutineRunner.{call}: {cause}"));
        T::default()
    })
}

fn handle_or_null(coroutine: Option<Coroutine>) -> Variant {
    coroutine.as_ref().map_or_else(raw::nil, handle::variant)
}

fn handles(coroutines: Vec<Coroutine>) -> Variant {
    coroutines
        .iter()
        .map(handle::of)
        .collect::<Array<Gd<CoroutineHandle>>>()
        .to_variant()
}

fn stop(coroutines: Vec<Coroutine>) -> Variant {
    (Coroutine::stop_together(coroutines) as i64).to_variant()
}

fn owned(runner: &Runner, call: &str, args: Args<'_>) -> Vec<Coroutine> {
    let owner = or_log(call, table::living(args.get(0), "object").map(owner::known));
    (owner.map(|owner| runner.scheduler.owned_by(&owner))).unwrap_or_default()
}

fn named(runner: &Runner, call: &str, args: Args<'_>) -> Vec<Coroutine> {
    let owner = or_log(call, table::living(args.get(0), "owner").map(owner::known));
    owner
        .map(|owner| runner.scheduler.named(&owner, &text(args, 1)))
        .unwrap_or_default()
}

fn under_name(
    runner: &Runner,
    origin: &'static str,
    args: Args<'_>,
    run: fn(Start, Option<Owner>, String, &Variant) -> Coroutine,
) -> Variant {
    let start = Start::on(runner, origin);
    let owner = table::living(args.get(0), "owner").map(|id| owner::of(id, Caller::Script));
    handle::variant(&match owner {
        Ok(owner) => run(start, owner, text(args, 1), args.get(2)),
        Err(cause) => start.refuse(&cause),
    })
}

fn shake(runner: Rc<Runner>, args: Args<'_>) -> Variant {
    let start = Start::on(&runner, "CoroutineRunner.shake");
    let settings = Shake {
        duration: args.float(1),
        magnitude: args.float(2),
        frequency: args.float(3),
    };
    let camera = table::living(args.get(0), "camera");
    let coroutine = match camera.and_then(|camera| settings.check(camera)) {
        Ok(camera) => {
            let mut builder = Builder::new(&runner, Some(camera.id()), Caller::Script);
            if let Some(place) = runner.profiling.get().then(errors::call_site).flatten() {
                builder = builder.map(|builder| builder.started_at(place));
            }
            builder.shake(camera, settings, &text(args, 4)).untyped()
        }
        Err(cause) => start.refuse(&cause),
    };
    handle::variant(&coroutine)
}
