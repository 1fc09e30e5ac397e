//! Learns the engine's layout from a function that no other code knows.

use std::rc::Rc;

use godot::classes::{Engine, GDScript, Os};
use godot::prelude::*;

use super::layout::{Landmarks, Layout};
use super::lists::Lists;
use super::{Counted, FunctionState, STATE, call, gate, nil, signal};

const SCRIPT: &str = include_str!("probe.gd");
const ARGUMENT: i64 = 0x436F_726F_7574_696E;

/// Tests set this metadata of the Engine to run as on a version that lacks `part`.
pub fn is_withheld(part: &str) -> bool {
    const KEY: &str = "_coroutines_probe_lacks";
    let engine = Engine::singleton();
    engine.has_meta(KEY) && engine.get_meta(KEY).to_string() == part
}

/// Compiles a script of ours into an instance.
pub fn instantiate(source: &str) -> Option<Counted> {
    let mut script = GDScript::new_gd();
    script.set_source_code(source);
    (script.reload() == godot::global::Error::OK).then_some(())?;
    Counted::new(script.try_call("new", &[]).ok()?, |_| true).ok()
}

/// Suspends the function of the probe's script.
pub(super) fn suspend(object: &Counted) -> Option<FunctionState> {
    FunctionState::new(call(object, &"mark".into(), &[&ARGUMENT.to_variant()]).ok()?).ok()
}

/// Finds where states keep their locals, and tells whether that has worked. If it has, the lists and
/// the gate are tried too, which only awaits that no runner has started need.
pub fn learn_layout() -> bool {
    let (raw, object) = (STATE.get(), instantiate(SCRIPT));
    let Some((layout, object)) = object.and_then(|it| Some((find_layout(&it)?, it))) else {
        return false;
    };
    if try_lists(raw.functions.layout.get_or_init(|| layout), &object).is_none() {
        release_lists();
    }
    true
}

/// The lists keep a script, which has to go before the language does.
pub fn release_lists() {
    gate::remove_all();
    STATE.get().lists.take();
}

fn try_lists(layout: &Layout, object: &Counted) -> Option<()> {
    let state = suspend(object).filter(|_| !is_withheld("lists"))?;
    // SAFETY: the script's other function has returned, and all three are ours alone.
    let lists = unsafe { Lists::find(layout, &state, object) }?;
    STATE.get().lists.replace(Some(Rc::new(lists)));
    if !is_withheld("gate") {
        state.shut_gate(|_, _| {});
    }
    // Only a gate keeps the function in the lists over this emission.
    signal(object, &"go".into()).emit(&[]);
    let found = [
        FunctionState::of_objects(&[object.id()]),
        FunctionState::waiting_since(object.id()),
    ];
    let is_listed = found
        .iter()
        .all(|list| list.iter().any(|it| it.id() == state.id()));
    (is_listed && *state.cancel()?.first()? == ARGUMENT.to_variant()).then_some(())
}

fn find_layout(object: &Counted) -> Option<Layout> {
    let line = SCRIPT.lines().position(|line| line.contains("await"))?;
    let line = if is_withheld("layout") { 1 << 20 } else { line };
    let landmarks = Landmarks {
        function: "mark",
        line: i32::try_from(line).ok()?,
        first_argument: ARGUMENT,
        has_names: Os::singleton().is_debug_build(),
        object: object.id(),
    };
    let state = suspend(object)?;
    let function = state.capture(&signal(object, &"go".into()))?;
    // SAFETY: the function has just suspended for the first time, and is ours alone.
    unsafe { Layout::find(&state, landmarks, || drop(function.resume(&nil()))) }
}
