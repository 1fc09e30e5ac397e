//! The runner's waits. Each checks its arguments and opens a port on the Rust wait of its name.

use godot::classes::Tween;
use godot::classes::tween::{EaseType, TransitionType};
use godot::prelude::*;
use godot_coroutines_core::embed::Label;

use super::{CoroutineChannel, CoroutineRunner, coordination, wait};
use crate::engine::table::{self, members, number};
use crate::raw::Members;
use crate::script::{self, Wait, groups};
use crate::waits::move_to::{Curve, Movement};
use crate::waits::{action, animation, audio, resource, tween};

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    fn wait_next_frame(_) -> Wait => Wait::next_frame();
    fn wait_frames(_, count: i64) -> Wait => Wait::sleep(wait::frames(count.max(0) as u64));
    fn wait_physics_frames(_, count: i64) -> Wait =>
        Wait::sleep(wait::physics_frames(count.max(0) as u64));
    fn wait_end_of_frame(_) -> Wait => Wait::sleep(wait::end_of_frame());
    fn wait_seconds(_, seconds: f64) -> Wait =>
        Wait::sleep(wait::seconds(number(seconds, "length")?));
    fn wait_real_seconds(_, seconds: f64) -> Wait =>
        Wait::sleep(wait::real_seconds(number(seconds, "length")?));
    fn wait_interval(_, period: f64, catch_up: bool = false) -> Wait =>
        interval(number(period, "length")?, catch_up);
    fn wait_timeout(runner, item: Variant, seconds: f64, real_time: bool = false) -> Wait =>
        groups::timeout(runner, item, seconds, real_time)?;
    fn wait_action(_, action: StringName, timeout: f64 = f64::INFINITY) -> Wait =>
        press(action, timeout)?;
    fn wait_until(_, predicate: Callable, timeout: f64 = f64::INFINITY) -> Wait =>
        until(script::Predicate::new(CALL, predicate)?, true, timeout)?;
    fn wait_while(_, predicate: Callable, timeout: f64 = f64::INFINITY) -> Wait =>
        until(script::Predicate::new(CALL, predicate)?, false, timeout)?;
    fn wait_signal(
        _, signal: Signal, timeout: f64 = f64::INFINITY, filter: Callable = Callable::invalid()
    ) -> Wait => groups::signal(&signal, timeout, filter)?;
    fn listen(_, signal: Signal, capacity: i64 = -1) -> Gd<CoroutineChannel> =>
        coordination::listen(&signal, capacity);
    fn wait_tween(_, tween: Tween) -> Wait =>
        Wait::future("a tween", tween::of(tween)).running_unawaited();
    fn wait_animation(_, player: Object, name: StringName) -> Wait => {
        let (label, name) = (Label::named("animation", name.clone()), StringName::from(&name));
        animation::check_animation(player, &name)?;
        Wait::future(label, animation::of(player, name)).watching(false)
    };
    fn wait_audio(_, player: Object) -> Wait =>
        Wait::future("a sound", audio::of(player)?).watching(false);
    fn move_to(
        _, node: Object, target: Variant, duration: f64,
        transition: TransitionType = TransitionType::LINEAR, ease: EaseType = EaseType::IN_OUT
    ) -> Wait => {
        let (node, curve) = (table::cast(node, "node")?, Curve::new(transition, ease)?);
        let movement = Movement::new(node, target, duration, curve)?;
        Wait::future("move_to", movement.run()).running_unawaited().ending_later()
    };
    fn wait_all(runner, items: VarArray) -> Wait => groups::all(runner, items)?;
    fn wait_any(runner, items: VarArray) -> Wait => groups::any(runner, items)?;
    fn wait_resource(_, path: String, on_progress: Callable = Callable::invalid()) -> Wait => {
        let load = resource::load_for_script(path.as_str().into(), on_progress)?;
        Wait::future(Label::named("resource", path), load).acting_at_once()
    };
    fn wait_thread(_, callable: Callable, high_priority: bool = false) -> Wait => {
        let work = script::call_on_worker(callable, high_priority)?;
        Wait::future("a thread", work).acting_at_once()
    };
    fn wait_skip(_) -> Wait => Wait::future("a skip", wait::skip());
    fn checkpoint(_) -> Wait =>
        Wait::future("the next frame's budget", wait::checkpoint());
};

fn interval(period: f64, catch_up: bool) -> Wait {
    if catch_up {
        Wait::future(Label::INNER, wait::interval_catching_up(period))
    } else {
        Wait::sleep(wait::interval(period))
    }
}

fn press(name: String, timeout: f64) -> Result<Wait, String> {
    action::check(&StringName::from(&name))?;
    let (timeout, press) = (number(timeout, "timeout")?, wait::action(&name));
    let wait = async move { wait::timeout(timeout, press).await.is_some() };
    Ok(Wait::future(Label::named("action", name), wait))
}

fn until(mut predicate: script::Predicate, wanted: bool, timeout: f64) -> Result<Wait, String> {
    let timeout = number(timeout, "timeout")?;
    let until =
        wait::until(move || !script::ports::is_abandoned() && predicate.ask() == Some(wanted));
    let wait = async move { wait::timeout(timeout, until).await.is_some() };
    Ok(Wait::future("a predicate", wait))
}
