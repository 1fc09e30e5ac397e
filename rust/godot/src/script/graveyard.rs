//! Keeps the states of stopped functions, on engines that would leak their locals.
//!
//! Before 4.7, dropping a state that was never resumed leaks whatever its locals hold. But a state
//! that is still referenced when its object is freed is cleared properly. So we keep them until
//! then, up to a fixed number.

use std::collections::VecDeque;

use godot::init::GdextBuild;
use godot::prelude::*;

use super::function_state::State;
use crate::link::Link;
use crate::local::{IdMap, local};
use crate::raw;

/// Coroutines kept for each owner, and for all those without a living one together.
const KEPT: usize = 128;

/// The states of one coroutine, each with a link that is lost when the engine clears it.
type Grave = Vec<(Link, State)>;

#[derive(Default)]
struct Plot {
    graves: VecDeque<Grave>,
    changed: bool,
}

#[derive(Default)]
struct Graveyard {
    plots: IdMap<Option<InstanceId>, Plot>,
    changed: Vec<Option<InstanceId>>,
}

impl Graveyard {
    fn touch(&mut self, owner: Option<InstanceId>) -> &mut Plot {
        let plot = self.plots.entry(owner).or_default();
        if !std::mem::replace(&mut plot.changed, true) {
            self.changed.push(owner);
        }
        plot
    }
}

local!(GRAVEYARD: Graveyard = Graveyard::default());

/// Keeps the states of one stopped coroutine.
pub fn bury(owner: Option<InstanceId>, states: Vec<State>) {
    if GdextBuild::godot_runtime_version_triple() >= (4, 7, 0) {
        return;
    }
    let watch = |state: State| {
        let cleared = Link::watch(state.id());
        // The engine clears a state just after it has cut this link, so it stays until a sweep.
        cleared.react(move |_| {
            GRAVEYARD.if_made(|yard| {
                let moved = !yard.plots.contains_key(&owner);
                yard.touch(owner.filter(|_| !moved));
            });
        });
        (cleared, state)
    };
    let grave = states.into_iter().map(watch).collect();
    GRAVEYARD.with(|yard| yard.touch(owner).graves.push_back(grave));
}

/// The owner is gone, so nothing more will come of its plot but its callees' deaths.
pub fn owner_gone(owner: InstanceId) {
    GRAVEYARD.if_made(|yard| {
        if yard.plots.contains_key(&Some(owner)) {
            yard.touch(Some(owner));
        }
    });
}

/// Once a frame: drops the states that have been cleared, and the oldest of too many.
pub fn sweep() {
    while let Some(owner) = GRAVEYARD.if_made(|yard| yard.changed.pop()).flatten() {
        let Some(plot) = GRAVEYARD.with(|yard| yard.plots.remove(&owner)) else {
            continue;
        };
        let mut graves = plot.graves;
        graves.retain_mut(|grave| {
            grave.retain(|(cleared, _)| cleared.event().is_none());
            !grave.is_empty()
        });
        graves.drain(..graves.len().saturating_sub(KEPT));
        if graves.is_empty() {
            continue;
        }
        GRAVEYARD.with(|yard| match owner {
            Some(id) if !raw::is_alive(id) => yard.touch(None).graves.append(&mut graves),
            _ => yard
                .plots
                .entry(owner)
                .or_default()
                .graves
                .append(&mut graves),
        });
    }
}

/// Keeps the states of the plain functions that are about to be cut off from a signal of ours.
///
/// Their objects mostly go in the same frame, just after the runner. It cannot be for longer: a
/// coroutine that awaits such a function hears of its end only when the state is dropped.
pub fn keep_awaiters(signal: &Signal) {
    if !raw::has_connections(signal) {
        return;
    }
    let connections = signal.connections();
    let states = connections.iter_shared().filter_map(|connection| {
        let callable: Callable = connection.get("callable")?.try_to().ok()?;
        State::from_call(raw::object(callable.object_id()?)?).ok()
    });
    let states = states.collect();
    match crate::lifecycle::may_reopen() {
        true => crate::frame::next_frame(move || drop(states)),
        false => bury(None, states),
    }
}

/// If there still is a tree, the extension is being reloaded. The tree keeps the states from here
/// on, since it outlasts their nodes.
pub fn shut_down() {
    const HEIRLOOMS: &str = "_stopped_coroutines";
    let (Some(yard), Some(mut tree)) = (GRAVEYARD.take(), crate::frame::tree()) else {
        return;
    };
    let graves = yard.plots.into_values().flat_map(|plot| plot.graves);
    let states = graves
        .flatten()
        .filter(|(cleared, _)| cleared.event().is_none());
    let mut kept: VarArray = states.map(|(_, state)| state.into_value()).collect();
    if tree.has_meta(HEIRLOOMS) {
        kept.push(&tree.get_meta(HEIRLOOMS));
    }
    tree.set_meta(HEIRLOOMS, &kept.to_variant());
}
