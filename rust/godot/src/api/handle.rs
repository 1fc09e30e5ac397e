//! The handle's methods and properties.

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, StackFrame, State, StopReason};

use crate::engine::report;
use crate::engine::table::{self, BOOL, CALLBACK, FLOAT, HANDLE, INT, NAME, STRING, property};
use crate::handle::{self, CoroutineHandle, Record, refusal};
use crate::owner::{self, Caller};
use crate::raw::{self, Args, Exposed, Method, Native, Property, Type};
use crate::script::{Start, Wait, What, items, ports};

type Row = Method<CoroutineHandle>;

const STATE: Type = Type::Enum("CoroutineHandle.State");
const REASON: Type = Type::Enum("CoroutineHandle.StopReason");
const MODE: Type = Type::Enum("Node.ProcessMode");
const TAGS: Type = Type::ArrayOf("StringName");

impl Exposed for CoroutineHandle {
    type This = Coroutine;
    const METHODS: &[&[Row]] = &[METHODS];
    const PROPERTIES: &[Property] = PROPERTIES;
    const ENUMS: &[(&str, &[(&str, i64)])] = ENUMS;
    const SIGNALS: &[(&str, &str, Type)] = &[("ended", "result", Type::Any)];

    fn this(&self) -> Coroutine {
        self.handled()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        refusal::refuse(Self::NAME, method)
    }
}

const ENUMS: &[(&str, &[(&str, i64)])] = &[
    (
        "State",
        &[
            ("STATE_READY", State::Ready as i64),
            ("STATE_RUNNING", State::Running as i64),
            ("STATE_PAUSED", State::Paused as i64),
            ("STATE_COMPLETED", State::Completed as i64),
            ("STATE_STOPPED", State::Stopped as i64),
            ("STATE_FAILED", State::Failed as i64),
        ],
    ),
    (
        "StopReason",
        &[
            ("REASON_NONE", 0),
            ("REASON_REQUESTED", StopReason::Requested as i64),
            ("REASON_REPLACED", StopReason::Replaced as i64),
            ("REASON_OWNER_FREED", StopReason::OwnerFreed as i64),
            ("REASON_PARENT_ENDED", StopReason::ParentEnded as i64),
            ("REASON_SOURCE_FREED", StopReason::SourceFreed as i64),
            ("REASON_RUNNER_FREED", StopReason::RunnerFreed as i64),
        ],
    ),
];

const PROPERTIES: &[Property] = &[
    property("state", STATE, "get_state", ""),
    property("result", Type::Any, "get_result", ""),
    property("error", STRING, "get_error", ""),
    property("stop_reason", REASON, "get_stop_reason", ""),
    property("id", INT, "get_id", ""),
    property("elapsed", FLOAT, "get_elapsed", ""),
    property("name", NAME, "get_name", "set_name"),
    property("owner", Type::Object, "get_owner", "set_owner"),
    property("tags", TAGS, "get_tags", "set_tags"),
    property("priority", INT, "get_priority", "set_priority"),
    property("speed_scale", FLOAT, "get_speed_scale", "set_speed_scale"),
    property(
        "ignore_time_scale",
        BOOL,
        "is_ignoring_time_scale",
        "set_ignore_time_scale",
    ),
    property("process_mode", MODE, "get_process_mode", "set_process_mode"),
    property(
        "process_callback",
        CALLBACK,
        "get_process_callback",
        "set_process_callback",
    ),
    property(
        "drives_sources",
        BOOL,
        "is_driving_sources",
        "set_drives_sources",
    ),
];

const METHODS: &[Row] = &[
    Row::new("start", &[], HANDLE, |this, _| start(&this)),
    Row::action("pause", &[], |this, _| this.pause()),
    Row::action("resume", &[], |this, _| this.resume()),
    Row::action("stop", &[], |this, _| this.stop()),
    Row::new("restart", &[], HANDLE, |this, _| {
        handle::variant(&restart(&this))
    }),
    Row::action("skip", &[], |this, _| this.skip()),
    Row::action("end_skip", &[], |this, _| this.end_skip()),
    Row::new("is_skipping", &[], BOOL, |this, _| {
        this.is_skipping().to_variant()
    }),
    Row::new("is_done", &[], BOOL, |this, _| this.is_done().to_variant()),
    Row::new("join", &[], Type::Any, |this, _| join(this)),
    Row::new(
        "get_info",
        &[],
        Type::Builtin(VariantType::DICTIONARY),
        |this, _| info(&this).to_variant(),
    ),
    Row::new("get_stack", &[], Type::ArrayOf("Dictionary"), |this, _| {
        stack(&this).to_variant()
    }),
    Row::new("get_state", &[], STATE, |this, _| {
        (this.state() as i64).to_variant()
    }),
    Row::new("get_result", &[], Type::Any, |this, _| {
        handle::result(&this)
    }),
    Row::new("get_error", &[], STRING, |this, _| {
        this.error().unwrap_or_default().to_variant()
    }),
    Row::new("get_stop_reason", &[], REASON, |this, _| {
        stop_reason(&this).to_variant()
    }),
    Row::new("get_id", &[], INT, |this, _| {
        this.id().cast_signed().to_variant()
    }),
    Row::new("get_elapsed", &[], FLOAT, |this, _| {
        this.elapsed().to_variant()
    }),
    Row::new("get_name", &[], NAME, |this, _| {
        StringName::from(&*this.name()).to_variant()
    }),
    Row::action("set_name", &[("name", NAME)], |this, args| {
        this.set_name(table::text(args, 0))
    }),
    Row::new("get_owner", &[], Type::Object, |this, _| owner_of(&this)),
    Row::action("set_owner", &[("owner", Type::Object)], |this, args| {
        set_owner(&this, args)
    }),
    Row::new("get_tags", &[], TAGS, |this, _| tags(&this).to_variant()),
    Row::action("set_tags", &[("tags", TAGS)], |this, args| {
        set_tags(&this, args)
    }),
    Row::new("get_priority", &[], INT, |this, _| {
        this.priority().to_variant()
    }),
    Row::action("set_priority", &[("priority", INT)], |this, args| {
        this.set_priority(args.to::<i64>(0).clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }),
    Row::new("get_speed_scale", &[], FLOAT, |this, _| {
        this.speed_scale().to_variant()
    }),
    Row::action(
        "set_speed_scale",
        &[("speed_scale", FLOAT)],
        |this, args| this.set_speed_scale(args.float(0)),
    ),
    Row::new("is_ignoring_time_scale", &[], BOOL, |this, _| {
        this.ignores_time_scale().to_variant()
    }),
    Row::action(
        "set_ignore_time_scale",
        &[("ignore", BOOL)],
        |this, args| this.set_ignore_time_scale(args.to(0)),
    ),
    Row::new("get_process_mode", &[], MODE, |this, _| {
        (this.process_mode() as i64).to_variant()
    }),
    Row::action("set_process_mode", &[("mode", MODE)], |this, args| {
        let mode = table::process_mode(args.to(0));
        log("process_mode", mode.map(|mode| this.set_process_mode(mode)))
    }),
    Row::new("is_driving_sources", &[], BOOL, |this, _| {
        this.drives_sources().to_variant()
    }),
    Row::action("set_drives_sources", &[("enabled", BOOL)], |this, args| {
        this.set_drives_sources(args.to(0))
    }),
    Row::new("get_process_callback", &[], CALLBACK, |this, _| {
        (this.callback() as i64).to_variant()
    }),
    Row::action(
        "set_process_callback",
        &[("callback", CALLBACK)],
        |this, args| {
            log(
                "process_callback",
                table::callback(args.to(0)).map(|c| this.set_callback(c)),
            )
        },
    ),
];

fn log(call: &str, result: Result<(), String>) {
    if let Err(cause) = result {
        report::error(&format!("CoroutineHandle.{call}: {cause}"));
    }
}

fn start(this: &Coroutine) -> Variant {
    let handle = handle::variant(this);
    this.start();
    Record::ensure(this).hold_handle(this);
    handle
}

fn restart(this: &Coroutine) -> Coroutine {
    let refuse = |cause: &str| {
        let message = format!("CoroutineHandle.restart: {cause}");
        report::error(&message);
        refusal::failed(message)
    };
    if this.is_orphaned() {
        return refuse("its runner has been freed");
    }
    let record = Record::ensure(this);
    if let Some(next) = this.restart() {
        Record::ensure(&next).convert.set(record.convert.get());
        return next;
    }
    match record.callee.get() {
        Some(callee) => Start::after(this).run_kept(Ok(callee.clone())),
        None => refuse("it has no Callable; in Rust, start it with spawn_restartable"),
    }
}

fn join(this: Coroutine) -> Variant {
    if godot_coroutines_core::embed::running().as_ref() == Some(&this) && !this.is_done() {
        let refused = Wait::refused(
            "CoroutineHandle.join",
            "a coroutine cannot wait for its own end",
        );
        return ports::open(&this.spawner(), refused);
    }
    let what = What::Join(this.id());
    let result = async move { handle::join(this).await.unwrap_or_else(|_| raw::nil()) };
    ports::open_detached(Wait::future(what, result).checked_now())
}

fn stop_reason(this: &Coroutine) -> i64 {
    this.stop_reason().map_or(0, |reason| reason as i64)
}

fn owner_of(this: &Coroutine) -> Variant {
    owner::id_of(this)
        .and_then(raw::object)
        .unwrap_or_else(raw::nil)
}

fn set_owner(this: &Coroutine, args: Args<'_>) {
    let owner = match raw::object_id(args.get(0)) {
        None => Ok(None),
        Some(_) => table::living(args.get(0), "owner").map(|id| owner::of(id, Caller::Script)),
    };
    log("owner", owner.map(|owner| this.set_owner(owner)));
}

fn tags(this: &Coroutine) -> Array<StringName> {
    this.tags().iter().map(StringName::from).collect()
}

fn set_tags(this: &Coroutine, args: Args<'_>) {
    let tags = items::elements(args.get(0))
        .into_iter()
        .map(|tag| match tag.get_type() {
            VariantType::STRING | VariantType::STRING_NAME => Ok(tag.stringify().to_string()),
            _ => Err(format!(
                "every tag must be a StringName, not {}",
                raw::type_name(&tag)
            )),
        });
    log(
        "tags",
        tags.collect::<Result<_, _>>()
            .map(|tags| this.set_tags(tags)),
    );
}

fn stack(this: &Coroutine) -> Array<VarDictionary> {
    let entry = |StackFrame {
                     source,
                     function,
                     line,
                     ..
                 }| {
        vdict! { "source" => source, "function" => function, "line" => line }
    };
    this.stack().into_iter().map(entry).collect()
}

/// What `get_info` returns.
fn info(this: &Coroutine) -> VarDictionary {
    let info = this.info();
    let record = Record::of(this);
    let steps = record
        .as_ref()
        .and_then(|record| record.script_steps())
        .unwrap_or(info.steps);
    let entries = [
        ("id", this.id().cast_signed().to_variant()),
        ("name", StringName::from(&*this.name()).to_variant()),
        ("state", (this.state() as i64).to_variant()),
        (
            "result",
            record.map_or_else(raw::nil, |record| record.result(this)),
        ),
        ("error", this.error().unwrap_or_default().to_variant()),
        ("stop_reason", stop_reason(this).to_variant()),
        ("elapsed", this.elapsed().to_variant()),
        ("owner", owner_of(this)),
        ("tags", tags(this).to_variant()),
        ("priority", this.priority().to_variant()),
        ("speed_scale", this.speed_scale().to_variant()),
        ("ignore_time_scale", this.ignores_time_scale().to_variant()),
        ("process_callback", (this.callback() as i64).to_variant()),
        ("drives_sources", this.drives_sources().to_variant()),
        ("process_mode", (this.process_mode() as i64).to_variant()),
        ("held", info.held.to_variant()),
        ("held_by", info.held_by.to_variant()),
        ("waiting_on", info.waiting_on.to_variant()),
        ("wait_time", info.wait_time.to_variant()),
        (
            "started_at",
            info.started_at.unwrap_or_default().to_variant(),
        ),
        ("steps", steps.to_variant()),
        ("cpu_usec", (info.cpu.as_micros() as i64).to_variant()),
        (
            "parent_id",
            info.parent_id.unwrap_or(0).cast_signed().to_variant(),
        ),
    ];
    let mut dictionary = VarDictionary::new();
    for (key, value) in entries {
        dictionary.set(&key.to_variant(), &value);
    }
    dictionary
}
