//! Holds the functions of a node that has stopped processing, each behind a gate.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{STATE, awaited};
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::raw::{self, Captured, FunctionState};
use crate::waits::sources::{self, Source};

/// A function that waits for one of these signals of its own node is never held.
const TREE_SIGNALS: [&str; 3] = ["tree_entered", "tree_exiting", "tree_exited"];

pub struct Hold {
    node: InstanceId,
    /// The function awaits this signal anew.
    frame: Option<Signal>,
    timer: Option<Rc<StillTimer>>,
    emission: Option<Emission>,
}

struct Emission {
    number: u64,
    function: Captured,
    value: Variant,
}

/// A SceneTreeTimer that stands still for as long as a held function awaits it.
pub struct StillTimer(Box<dyn Source>);

impl StillTimer {
    fn of(signal: &Signal) -> Option<Rc<Self>> {
        let (state, timer) = (STATE.get(), sources::scene_timer(signal)?);
        let mut timers = state.timers.borrow_mut();
        let entry = timers.entry(raw::emitter(signal)?).or_default();
        entry.upgrade().or_else(|| {
            timer.set_speed(0.0);
            let timer = Rc::new(Self(timer));
            *entry = Rc::downgrade(&timer);
            Some(timer)
        })
    }
}

impl Drop for StillTimer {
    fn drop(&mut self) {
        self.0.set_speed(1.0);
    }
}

/// Gives the held timers back what the engine has counted off.
pub fn begin_frame() {
    let keep = |timer: &Weak<StillTimer>| timer.upgrade().map(|it| it.0.set_speed(0.0)).is_some();
    STATE
        .get()
        .timers
        .borrow_mut()
        .retain(|_, timer| keep(timer));
}

pub fn is_held(state: InstanceId) -> bool {
    STATE.get().holds.borrow().contains_key(&state)
}

/// Holds the functions of a node that are waiting at this moment. This runs no user code.
pub fn hold(node: InstanceId) {
    let (state, mut running) = (STATE.get(), FxHashMap::default());
    for function in FunctionState::of_objects(&[node]) {
        if is_held(function.id()) || function.is_captured() {
            continue;
        }
        let signal = awaited(&function).or_else(|| emitting(&function));
        let signal = signal.and_then(|it| Some((raw::emitter(&it)?, it)));
        if let Some((emitter, signal)) = &signal {
            let name = signal.name();
            let is_own = *emitter == node && TREE_SIGNALS.iter().any(|it| name == *it);
            let is_ready = name == "ready" && raw::NodeId::of(*emitter).is_some();
            if is_own || is_ready || awaits_running_call(signal.clone(), &mut running) {
                continue;
            }
        }
        let timer = signal
            .as_ref()
            .and_then(|(_, signal)| StillTimer::of(signal));
        let frame = signal.filter(|(emitter, signal)| FrameSignal::of(signal, *emitter).is_some());
        let hold = Hold {
            node,
            frame: frame.map(|it| it.1),
            timer,
            emission: None,
        };
        function.shut_gate(keep);
        state.holds.borrow_mut().insert(function.id(), hold);
        if let Some(node) = state.nodes.borrow_mut().get_mut(&node) {
            node.held.push(function.id());
        }
    }
}

/// An emission disconnects its functions before it calls the first. Then only a function's temporaries
/// tell its signal, which matters for these few.
fn emitting(function: &FunctionState) -> Option<Signal> {
    let mut names = TREE_SIGNALS.into_iter().chain(["ready", "physics_frame"]);
    names.find_map(|name| function.local_signal(&name.into()))
}

/// Tells whether `signal` ends a call that is running, or one that awaits such a call in turn. `known`
/// has the answers for the calls that were looked at before.
fn awaits_running_call(mut signal: Signal, known: &mut FxHashMap<InstanceId, bool>) -> bool {
    let mut calls = Vec::new();
    let is_running = loop {
        let call = raw::emitter(&signal).and_then(|id| FunctionState::ending_with(&signal, id));
        let Some(call) = call else { break false };
        if let Some(&answer) = known.get(&call.id()) {
            break answer;
        }
        // This answer ends a circle of calls that await one another.
        known.insert(call.id(), false);
        calls.push(call.id());
        let Some(callee) = call.present() else {
            break true;
        };
        let Some(next) = awaited(&callee) else {
            break false;
        };
        signal = next;
    };
    known.extend(calls.into_iter().map(|call| (call, is_running)));
    is_running
}

/// The gate of a held function gives its emission to this function.
fn keep(function: Captured, value: Variant) {
    let state = STATE.get();
    let number = state.emissions.replace(state.emissions.get() + 1);
    let mut holds = state.holds.borrow_mut();
    if let Some(hold) = holds
        .get_mut(&function.state().id())
        .filter(|it| it.emission.is_none())
    {
        hold.timer = None;
        hold.emission = Some(Emission {
            number,
            function,
            value,
        });
    }
}

fn take(function: InstanceId) -> Option<Hold> {
    raw::open_gate(function);
    STATE.if_open()?.holds.borrow_mut().remove(&function)
}

/// This is for a function that has ended.
pub fn forget(function: InstanceId) {
    let _hold = STATE.get().holds.borrow_mut().remove(&function);
}

/// Lets the functions of a node go on. This runs no user code.
pub fn release(node: InstanceId) {
    let state = STATE.get();
    let held = state
        .nodes
        .borrow_mut()
        .get_mut(&node)
        .map(|it| std::mem::take(&mut it.held));
    let mut due = Vec::new();
    for id in held.into_iter().flatten() {
        let number = state
            .holds
            .borrow()
            .get(&id)
            .and_then(|it| Some(it.emission.as_ref()?.number));
        match number {
            Some(number) => due.push((number, id)),
            None => drop(take(id)),
        }
    }
    due.sort_unstable();
    for (_, id) in due {
        if !await_frame_anew(id) {
            frame::at(Moment::NextFrame, move || deliver(id));
        }
    }
}

/// Connects a function that has missed a frame to the next one, and tells whether it has done so.
fn await_frame_anew(id: InstanceId) -> bool {
    let missed_frame =
        |it: &Hold| it.frame.is_some() && it.emission.as_ref().is_some_and(|it| it.value.is_nil());
    let hold = STATE
        .get()
        .holds
        .borrow()
        .get(&id)
        .is_some_and(missed_frame);
    let Some(Hold {
        frame: Some(signal),
        emission: Some(emission),
        ..
    }) = hold.then(|| take(id)).flatten()
    else {
        return false;
    };
    if let Some(callback) = emission.function.into_callable(&[]) {
        raw::connect(&signal, &callback, raw::ONE_SHOT);
    }
    true
}

/// Gives a function the emission that it has got, unless its node has stopped processing again.
fn deliver(id: InstanceId) {
    let state = STATE.get();
    let Some(node) = state.holds.borrow().get(&id).map(|it| it.node) else {
        return;
    };
    if let Some(node) = state
        .nodes
        .borrow_mut()
        .get_mut(&node)
        .filter(|it| !it.can_process)
    {
        return node.held.push(id);
    }
    if let Some(Emission {
        function, value, ..
    }) = take(id).and_then(|it| it.emission)
    {
        function.resume_if_waiting(value);
    }
}

/// The engine's own deferred calls deliver what is left when the extension is unloaded.
pub fn close() {
    let holds = STATE.get().holds.take();
    let mut emissions = Vec::from_iter(holds.into_values().filter_map(|it| it.emission));
    emissions.sort_unstable_by_key(|it| it.number);
    for Emission {
        function, value, ..
    } in emissions
    {
        if let Some(callback) = function.into_callable(&[value]) {
            callback.call_deferred(&[]);
        }
    }
}
