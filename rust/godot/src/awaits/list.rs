//! Lists the functions that no runner has started. This runs no user code.

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::Label;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hold;
use crate::engine;
use crate::raw::{self, FunctionState};
use crate::runner::entry::Unstarted;
use crate::script::ports;

/// Lists the functions of one object, or of the whole game, the oldest first.
pub fn list(object: Option<InstanceId>) -> Result<Vec<Unstarted>, String> {
    super::prepare()?;
    let with_object = |state| (state, object.and_then(raw::object).unwrap_or_default());
    let functions = match object {
        Some(id) => FunctionState::of_objects(&[id])
            .into_iter()
            .map(with_object)
            .collect(),
        None => FunctionState::all(),
    };
    let unstarted = functions
        .into_iter()
        .filter(|(state, _)| !state.is_captured());
    Ok(unstarted
        .filter_map(|(state, object)| describe(&state, object))
        .collect())
}

/// Gives `None` for a function that is neither connected nor held. An emission is about to resume
/// that one, or a worker is still filling in its state, or its emitter has been freed.
fn describe(state: &FunctionState, object: Variant) -> Option<Unstarted> {
    let (signal, is_held) = (state.connected_signal(), hold::is_held(state.id()));
    let emitter = signal.as_ref().and_then(raw::emitter);
    let task = signal
        .as_ref()
        .filter(|_| emitter == Some(engine::anchor()))
        .and_then(ports::task_of);
    // Only a node's function is surely the main thread's. A worker may be freeing another's emitter.
    let is_main = raw::object_id(&object).is_some_and(|id| !id.is_ref_counted());
    let label = match signal {
        None => is_held.then(|| Label::plain("the end of its hold"))?,
        Some(_) if emitter == Some(engine::anchor()) => {
            task.as_ref().map_or(ports::SHARED, Coroutine::label)
        }
        Some(signal) if !is_main => Label::named("signal", signal.name()),
        Some(signal) if FunctionState::ending_with(&signal, emitter?).is_some() => {
            Label::plain("a call")
        }
        Some(signal) => engine::signal_label(&signal.into()),
    };
    let (id, stack) = (state.first()?, Vec::from_iter(state.place()));
    Some(Unstarted {
        id,
        object,
        stack,
        label,
        is_held: is_held || task.is_some_and(|it| it.is_frozen()),
        emitter,
    })
}

/// Lists the whole game's functions, each with the calls that it awaits. An engine that hides the
/// functions has none.
pub fn chains() -> Vec<Unstarted> {
    let all = list(None).unwrap_or_default();
    let calls: FxHashMap<_, _> = all.iter().map(|it| (it.id, it)).collect();
    let awaited = FxHashSet::from_iter(all.iter().filter_map(|it| it.emitter));
    let chain = |outermost| {
        let callee = |function: &&Unstarted| calls.get(&function.emitter?).copied();
        // Calls may await one another in a circle.
        let calls = Vec::from_iter(std::iter::successors(Some(outermost), callee).take(all.len()));
        let innermost = calls.last()?;
        Some(Unstarted {
            stack: calls.iter().rev().flat_map(|it| it.stack.clone()).collect(),
            label: innermost.label.clone(),
            ..Unstarted::clone(outermost)
        })
    };
    all.iter()
        .filter(|it| !awaited.contains(&it.id))
        .filter_map(chain)
        .collect()
}
