//! The runner's waits. Each checks its arguments and opens a port on the Rust wait of its name.

use godot::classes::Tween;
use godot::classes::tween::{EaseType, TransitionType};
use godot::prelude::*;

use super::{CoroutineRunner, wait};
use crate::engine::table::{self, BOOL, CALLABLE, FLOAT, INT, NAME, Params, STRING};
use crate::handle::CoroutineResult;
use crate::raw::{self, Args, Method, Type};
use crate::runner::Runner;
use crate::script::{self, Wait, What, items, ports};
use crate::waits::move_to::{Curve, Movement};
use crate::waits::{action, animation, audio, resource};

type Row = Method<CoroutineRunner>;

const SECONDS: Params = &[("seconds", FLOAT)];
const COUNT: Params = &[("count", INT)];
const PREDICATE: Params = &[("predicate", CALLABLE), ("timeout", FLOAT)];
const ITEMS: Params = &[("items", Type::Builtin(VariantType::ARRAY))];
const OFF: &[fn() -> Variant] = &[|| false.to_variant()];
const SIGNAL: (&str, Type) = ("signal", Type::Builtin(VariantType::SIGNAL));
const NO_TIMEOUT_OR_FILTER: &[fn() -> Variant] =
    &[NO_TIMEOUT[0], || Callable::invalid().to_variant()];
pub const NO_TIMEOUT: &[fn() -> Variant] = &[|| raw::float(f64::INFINITY)];

/// A wait gives a Signal to await, or its value if it has ended at once.
macro_rules! wait {
    ($name:literal, $params:expr, |$runner:pat_param, $args:pat_param| $make:expr) => {
        Row::new($name, $params, Type::Any, |runner, args| {
            let make: fn(&std::rc::Rc<Runner>, Args<'_>) -> Result<Wait, String> =
                |$runner, $args| $make;
            let wait = make(&runner, args)
                .unwrap_or_else(|cause| Wait::refused(concat!("CoroutineRunner.", $name), &cause));
            ports::open(&runner.scheduler, wait)
        })
    };
}

pub const METHODS: &[Row] = &[
    wait!("wait_next_frame", &[], |_, _| Ok(Wait::next_frame())),
    wait!("wait_frames", COUNT, |_, args| Ok(Wait::sleep(
        wait::frames(count(args))
    ))),
    wait!("wait_physics_frames", COUNT, |_, args| Ok(Wait::sleep(
        wait::physics_frames(count(args))
    ))),
    wait!("wait_end_of_frame", &[], |_, _| Ok(Wait::sleep(
        wait::end_of_frame()
    ))),
    wait!("wait_seconds", SECONDS, |_, args| timed(
        args,
        wait::seconds
    )),
    wait!("wait_real_seconds", SECONDS, |_, args| timed(
        args,
        wait::real_seconds
    )),
    Row::with_defaults(
        wait!(
            "wait_interval",
            &[("period", FLOAT), ("catch_up", BOOL)],
            |_, args| interval(args)
        ),
        OFF,
    ),
    Row::with_defaults(
        wait!(
            "wait_timeout",
            &[("item", Type::Any), ("seconds", FLOAT), ("real_time", BOOL)],
            |runner, args| script::timeout(runner, args.get(0), args.float(1), args.to(2))
        ),
        OFF,
    ),
    Row::with_defaults(
        wait!(
            "wait_action",
            &[("action", NAME), ("timeout", FLOAT)],
            |_, args| press(args)
        ),
        NO_TIMEOUT,
    ),
    Row::with_defaults(
        wait!("wait_until", PREDICATE, |_, args| predicate(args, true)),
        NO_TIMEOUT,
    ),
    Row::with_defaults(
        wait!("wait_while", PREDICATE, |_, args| predicate(args, false)),
        NO_TIMEOUT,
    ),
    Row::with_defaults(
        wait!(
            "wait_signal",
            &[SIGNAL, ("timeout", FLOAT), ("filter", CALLABLE)],
            |_, args| signal(args)
        ),
        NO_TIMEOUT_OR_FILTER,
    ),
    Row::with_defaults(
        Row::new(
            "listen",
            &[SIGNAL, ("capacity", INT)],
            Type::Class("CoroutineChannel"),
            |_, args| super::coordination::listen(args),
        ),
        &[|| 256.to_variant()],
    ),
    wait!(
        "wait_tween",
        &[("tween", Type::Class("Tween"))],
        |_, args| {
            let tween = table::object::<Tween>(args.get(0), "tween")?;
            Ok(Wait::future(What::Text("a tween"), wait::tween(&tween))
                .checked_now()
                .worthwhile_unawaited())
        }
    ),
    wait!(
        "wait_animation",
        &[("player", Type::Object), ("name", NAME)],
        |_, args| {
            let player = table::living(args.get(0), "player")?;
            let name: StringName = args.to(1);
            animation::check_animation(player, &name)?;
            let what = What::Named("animation", name.to_string());
            Ok(Wait::future(what, animation::of(player, name)).checked_now())
        }
    ),
    wait!("wait_audio", &[("player", Type::Object)], |_, args| {
        let sound = audio::of(table::living(args.get(0), "player")?)?;
        Ok(Wait::future(What::Text("a sound"), sound).checked_now())
    }),
    Row::with_defaults(
        wait!(
            "move_to",
            &[
                ("node", Type::Object),
                ("target", Type::Any),
                ("duration", FLOAT),
                ("transition", Type::Enum("Tween.TransitionType")),
                ("ease", Type::Enum("Tween.EaseType"))
            ],
            |_, args| {
                let node = table::object::<Node>(args.get(0), "node")?;
                let curve = Curve::new(args.to(3), args.to(4))?;
                let movement = Movement::new(node, args.get(1), args.float(2), curve)?;
                Ok(Wait::future(What::Text("move_to"), movement.run()).worthwhile_unawaited())
            }
        ),
        &[
            || TransitionType::LINEAR.to_variant(),
            || EaseType::IN_OUT.to_variant(),
        ],
    ),
    wait!("wait_all", ITEMS, |runner, args| items::all(
        runner,
        args.get(0)
    )),
    wait!("wait_any", ITEMS, |runner, args| items::any(
        runner,
        args.get(0)
    )),
    Row::with_defaults(
        wait!(
            "wait_resource",
            &[("path", STRING), ("on_progress", CALLABLE)],
            |_, args| {
                let path = table::text(args, 0);
                let load = resource::load_for_script(path.as_str().into(), args.get(1))?;
                Ok(Wait::future(What::Named("resource", path), load)
                    .checked_now()
                    .acts_at_once())
            }
        ),
        &[|| Callable::invalid().to_variant()],
    ),
    Row::with_defaults(
        wait!(
            "wait_thread",
            &[("callable", CALLABLE), ("high_priority", BOOL)],
            |_, args| {
                let work = script::call_on_worker(args.get(0), args.to(1))?;
                Ok(Wait::future(What::Text("a thread"), work)
                    .checked_now()
                    .acts_at_once())
            }
        ),
        OFF,
    ),
    wait!("wait_skip", &[], |_, _| Ok(Wait::future(
        What::Text("a skip"),
        wait::skip()
    )
    .checked_now())),
    wait!("checkpoint", &[], |_, _| {
        Ok(Wait::future(What::Text("the next frame's budget"), wait::checkpoint()).checked_now())
    }),
];

fn count(args: Args<'_>) -> u64 {
    args.to::<i64>(0).try_into().unwrap_or(0)
}

#[inline]
fn timed(args: Args<'_>, wait: fn(f64) -> wait::Sleep) -> Result<Wait, String> {
    Ok(Wait::sleep(wait(table::number(args.float(0), "length")?)))
}

fn interval(args: Args<'_>) -> Result<Wait, String> {
    if !args.to::<bool>(1) {
        return timed(args, wait::interval);
    }
    let interval = wait::interval_catching_up(table::number(args.float(0), "length")?);
    Ok(Wait::future(What::Core, interval).checked_now())
}

fn press(args: Args<'_>) -> Result<Wait, String> {
    let name: StringName = args.to(0);
    action::check(&name)?;
    let timeout = table::number(args.float(1), "timeout")?;
    let press = wait::action(&name.to_string());
    let what = What::Named("action", name.to_string());
    let wait = async move { wait::timeout(timeout, press).await.is_some() };
    Ok(Wait::future(what, wait).checked_now())
}

fn predicate(args: Args<'_>, wanted: bool) -> Result<Wait, String> {
    let call = if wanted {
        "CoroutineRunner.wait_until"
    } else {
        "CoroutineRunner.wait_while"
    };
    let mut predicate = script::Predicate::new(call, args.get(0))?;
    let timeout = table::number(args.float(1), "timeout")?;
    let until = wait::until(move || predicate.ask() == Some(wanted));
    let wait = async move { wait::timeout(timeout, until).await.is_some() };
    Ok(Wait::future(What::Text("a predicate"), wait).checked_now())
}

fn signal(args: Args<'_>) -> Result<Wait, String> {
    let timeout = table::number(args.float(1), "timeout")?;
    let signal: Signal = args.get(0).try_to().unwrap_or_else(|_| Signal::invalid());
    let what = What::Signal(signal.clone().into());
    if !raw::is_null_callable(args.get(2)) {
        return Ok(limited(
            what,
            timeout,
            script::filtered(&signal, args.get(2))?,
        ));
    }
    let awaitable = items::Awaitable::new(&signal)?;
    let (depth, wait) = (awaitable.depth(), limited(what, timeout, awaitable.value()));
    Ok(match depth {
        Some(depth) => wait.around(depth, "CoroutineRunner.wait_signal"),
        None => wait,
    })
}

fn limited(
    what: What,
    timeout: f64,
    value: impl Future<Output = Option<Variant>> + 'static,
) -> Wait {
    Wait::future(what, async move {
        let result = match wait::timeout(timeout, value).await {
            Some(value) => CoroutineResult::of(value),
            None => CoroutineResult::timed_out(),
        };
        result.into_object()
    })
}
