//! `stop_awaits`.

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use rustc_hash::FxHashSet;

use super::hold;
use crate::engine::listeners;
use crate::raw::FunctionState;
use crate::{owner, vm};

/// Ends the coroutines and the unstarted functions of an object and of all nodes below it, and tells
/// how many they were.
pub fn stop(object: InstanceId) -> Result<usize, String> {
    super::prepare()?;
    let mut objects = super::subtree(object, |_| true);
    if objects.is_empty() {
        objects.push(object);
    }
    let owners = objects.iter().filter_map(|&id| owner::known(id));
    let mut coroutines = Vec::from_iter(owners.flat_map(|owner| owner.coroutines()));
    // The end of its parent would stop a coroutine that is running too.
    let running = coroutines
        .iter()
        .cloned()
        .chain(godot_coroutines_core::current());
    let running = running.filter(Coroutine::is_on_stack);
    let spared = running.flat_map(|it| std::iter::successors(Some(it), Coroutine::parent));
    let spared = FxHashSet::from_iter(spared.map(|it| it.id()));
    coroutines.retain(|it| !spared.contains(&it.id()));
    // The functions end first, so that no cleanup can resume one.
    let functions = end_functions(&objects);
    Ok(functions.len() + Coroutine::stop_together(coroutines))
}

/// A function that can no longer go on. Dropping it frees its locals.
pub struct Ended {
    /// This first state of the function's call would have told of the function's return.
    first: Option<FunctionState>,
    _locals: Vec<Variant>,
}

impl Drop for Ended {
    fn drop(&mut self) {
        if let Some(first) = &self.first {
            vm::cut_off(&first.completed());
        }
    }
}

/// Ends the unstarted functions of these objects, and their callers. They come back with the innermost
/// first. This runs no user code.
pub fn end_functions(objects: &[InstanceId]) -> Vec<Ended> {
    let mut functions = FunctionState::of_objects(objects);
    functions.retain(|it| !it.is_captured());
    let (mut open, mut are_callers) = (functions.clone(), FxHashSet::default());
    while let Some(function) = open.pop() {
        open.extend(callers(&function).filter(|it| are_callers.insert(it.id())));
    }
    functions.sort_by_key(|it| are_callers.contains(&it.id()));
    functions.reverse();
    let mut ended = Vec::new();
    while let Some(function) = functions.pop() {
        // An emission that has begun would still call the function.
        function.shut_gate(|_, _| {});
        let Some(locals) = function.cancel() else {
            continue;
        };
        function.disconnect_all();
        hold::forget(function.id());
        functions.extend(callers(&function).rev());
        let first = function.first().and_then(FunctionState::of);
        ended.push(Ended {
            first,
            _locals: locals,
        });
    }
    ended
}

/// Lists the unstarted functions that await the call of `function`.
fn callers(function: &FunctionState) -> impl DoubleEndedIterator<Item = FunctionState> + use<> {
    let first = function.first().and_then(FunctionState::of);
    let listeners = first
        .map(|it| listeners::of(&it.completed()))
        .into_iter()
        .flatten();
    let states = listeners.filter_map(|it| FunctionState::of(it.target?));
    states.filter(|it| !it.is_captured())
}
