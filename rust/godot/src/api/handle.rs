//! The handle's methods and properties.

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Callback, Coroutine, ProcessMode, StackFrame, State, StopReason};

use crate::engine::table::{self, members, plain};
use crate::handle::{self, CoroutineHandle, Record};
use crate::owner::{self, Caller};
use crate::raw::{self, Exposed, Members, Type};
use crate::script::{Start, Wait, items, ports};

plain! {
    State: Type::Enum("CoroutineHandle.State"), |state| raw::integer(state as i64);
    StopReason: Type::Enum("CoroutineHandle.StopReason"), |reason| raw::integer(reason as i64);
}

impl Exposed for CoroutineHandle {
    type This = Coroutine;
    const MEMBERS: &[Members<Self>] = &[MEMBERS];

    fn this(&self) -> Coroutine {
        self.handled()
    }
}

const MEMBERS: Members<CoroutineHandle> = members! { CoroutineHandle:
    signal ended(result: Variant);
    enum State {
        STATE_READY = State::Ready,
        STATE_RUNNING = State::Running,
        STATE_PAUSED = State::Paused,
        STATE_COMPLETED = State::Completed,
        STATE_STOPPED = State::Stopped,
        STATE_FAILED = State::Failed,
    };
    enum StopReason {
        REASON_NONE = 0,
        REASON_REQUESTED = StopReason::Requested,
        REASON_REPLACED = StopReason::Replaced,
        REASON_OWNER_FREED = StopReason::OwnerFreed,
        REASON_PARENT_ENDED = StopReason::ParentEnded,
        REASON_SOURCE_FREED = StopReason::SourceFreed,
        REASON_RUNNER_FREED = StopReason::RunnerFreed,
    };

    fn start(this) -> Coroutine => start(this);
    fn pause(this) => this.pause();
    fn resume(this) => this.resume();
    fn stop(this) => this.stop();
    fn restart(this) -> Coroutine => restart(this)?;
    fn skip(this) => this.skip();
    fn end_skip(this) => this.end_skip();
    fn is_skipping(this) -> bool => this.is_skipping();
    fn is_done(this) -> bool => this.is_done();
    fn join(this) -> Variant => join(this.clone());
    fn get_info(this) -> VarDictionary => info(this);
    fn get_stack(this) -> Array<VarDictionary> => this.stack().into_iter().map(frame).collect();

    property state(get_state);
    fn get_state(this) -> State => this.state();
    property result(get_result);
    fn get_result(this) -> Variant => handle::result(this);
    property error(get_error);
    fn get_error(this) -> String => this.error().unwrap_or_default();
    property stop_reason(get_stop_reason);
    fn get_stop_reason(this) -> Option<StopReason> => this.stop_reason();
    property id(get_id);
    fn get_id(this) -> i64 => this.id().cast_signed();
    property elapsed(get_elapsed);
    fn get_elapsed(this) -> f64 => this.elapsed();

    property name(get_name, set_name);
    fn get_name(this) -> StringName => StringName::from(&*this.name());
    fn set_name(this, name: StringName) => this.set_name(name);

    property owner(get_owner, set_owner);
    fn get_owner(this) -> Option<InstanceId> => owner::id_of(this);
    fn set_owner(this, owner: Option<Object>) => set_owner(this, owner)?;

    property tags(get_tags, set_tags);
    fn get_tags(this) -> Array<StringName> => tags(this);
    fn set_tags(this, tags: Array<StringName>) =>
        this.set_tags(items::elements(tags).iter().map(tag).collect::<Result<_, _>>()?);

    property priority(get_priority, set_priority);
    fn get_priority(this) -> i64 => this.priority().into();
    fn set_priority(this, priority: i64) =>
        this.set_priority(priority.clamp(i32::MIN.into(), i32::MAX.into()) as i32);

    property speed_scale(get_speed_scale, set_speed_scale);
    fn get_speed_scale(this) -> f64 => this.speed_scale();
    fn set_speed_scale(this, speed_scale: f64) => this.set_speed_scale(speed_scale);

    property ignore_time_scale(is_ignoring_time_scale, set_ignore_time_scale);
    fn is_ignoring_time_scale(this) -> bool => this.ignores_time_scale();
    fn set_ignore_time_scale(this, ignore: bool) => this.set_ignore_time_scale(ignore);

    property process_mode(get_process_mode, set_process_mode);
    fn get_process_mode(this) -> ProcessMode => this.process_mode();
    fn set_process_mode(this, mode: ProcessMode) => this.set_process_mode(mode);

    property process_callback(get_process_callback, set_process_callback);
    fn get_process_callback(this) -> Callback => this.callback();
    fn set_process_callback(this, callback: Callback) => this.set_callback(callback);

    property drives_sources(is_driving_sources, set_drives_sources);
    fn is_driving_sources(this) -> bool => this.drives_sources();
    fn set_drives_sources(this, enabled: bool) => this.set_drives_sources(enabled);
};

fn start(this: &Coroutine) -> Coroutine {
    // The first step may let go of the script's last reference to the handle.
    let _handle = handle::variant(this);
    this.start();
    Record::ensure(this).hold_handle(this);
    this.clone()
}

fn restart(this: &Coroutine) -> Result<Coroutine, &'static str> {
    if this.is_orphaned() {
        return Err("its runner has been freed");
    }
    let record = Record::ensure(this);
    if let Some(next) = this.restart() {
        Record::ensure(&next).convert.set(record.convert.get());
        return Ok(next);
    }
    match record.callee.get() {
        Some(callee) => Ok(Start::after(this).run_kept(Ok(callee.clone()))),
        None => Err("it has no Callable; in Rust, start it with spawn_restartable"),
    }
}

fn join(this: Coroutine) -> Variant {
    if godot_coroutines_core::embed::running().as_ref() == Some(&this) && !this.is_done() {
        let refused = Wait::refused(
            "CoroutineHandle.join",
            "a coroutine cannot wait for its own end",
        );
        return ports::open(Some(&this.spawner()), refused);
    }
    let what = Label::coroutine(this.id());
    let result = async move { handle::join(this).await.unwrap_or_else(|_| raw::nil()) };
    ports::open(None, Wait::future(what, result))
}

fn set_owner(this: &Coroutine, owner: Option<InstanceId>) -> Result<(), String> {
    let owner = owner.map(|id| table::living(Some(id), "owner"));
    this.set_owner((owner.transpose()?).and_then(|id| owner::of(id, Caller::Script)));
    Ok(())
}

fn tags(this: &Coroutine) -> Array<StringName> {
    this.tags().iter().map(StringName::from).collect()
}

fn tag(value: &Variant) -> Result<String, String> {
    if let VariantType::STRING | VariantType::STRING_NAME = value.get_type() {
        return Ok(value.to_string());
    }
    let given = raw::type_name(value);
    Err(format!("every tag must be a StringName, not {given}"))
}

pub(super) fn frame(frame: StackFrame) -> VarDictionary {
    vdict! { "source" => frame.source, "function" => frame.function, "line" => frame.line }
}

fn info(this: &Coroutine) -> VarDictionary {
    let (info, record) = (this.info(), Record::of(this));
    let steps = record.as_ref().and_then(|record| record.script_steps());
    vdict! {
        "id" => this.id().cast_signed(),
        "name" => &StringName::from(&*this.name()),
        "state" => this.state() as i64,
        "result" => &record.map_or_else(raw::nil, |record| record.result(this)),
        "error" => this.error().unwrap_or_default(),
        "stop_reason" => this.stop_reason().map_or(0, |reason| reason as i64),
        "elapsed" => this.elapsed(),
        "owner" => &owner::id_of(this).and_then(raw::object).unwrap_or_default(),
        "tags" => &tags(this),
        "priority" => this.priority(),
        "speed_scale" => this.speed_scale(),
        "ignore_time_scale" => this.ignores_time_scale(),
        "process_callback" => this.callback() as i64,
        "drives_sources" => this.drives_sources(),
        "process_mode" => this.process_mode() as i64,
        "held" => info.held,
        "held_by" => info.held_by,
        "waiting_on" => info.waiting_on,
        "wait_time" => info.wait_time,
        "started_at" => info.started_at.unwrap_or_default(),
        "steps" => steps.unwrap_or(info.steps),
        "cpu_usec" => info.cpu.as_micros() as i64,
        "parent_id" => info.parent_id.unwrap_or(0).cast_signed(),
    }
}
