//! The internal child that takes a runner's `_process` and `_physics_process`.
//!
//! It processes always, because the runner's own process mode must only decide about coroutines
//! that have no Node owner. It also leaves those callbacks free for a script on the runner.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::node::{InternalMode, ProcessMode, ProcessThreadGroup};
use godot::prelude::*;

use super::state::{self, Runner};
use crate::frame;

#[derive(GodotClass)]
#[class(init, internal, tool, base = Node)]
pub struct CoroutineTicker {
    base: Base<Node>,
}

fn find(runner: &Gd<Node>) -> Option<Gd<CoroutineTicker>> {
    let children = runner.get_children_ex().include_internal(true).done();
    children
        .iter_shared()
        .find_map(|child| child.try_cast().ok())
}

/// Sees to it that a runner that is entering the tree will be ticked.
pub fn install(runner: &mut Gd<Node>, state: &Runner) {
    let existing = find(runner);
    let mut ticker = existing.clone().unwrap_or_else(CoroutineTicker::new_alloc);
    ticker.set_process_mode(ProcessMode::ALWAYS);
    let mut ancestors = std::iter::successors(Some(runner.clone()), |node| node.get_parent());
    if ancestors.any(|node| node.get_process_thread_group() == ProcessThreadGroup::SUB_THREAD) {
        ticker.set_process_thread_group(ProcessThreadGroup::MAIN_THREAD);
    }
    ticker.set_process_priority(runner.get_process_priority());
    ticker.set_physics_process_priority(runner.get_physics_process_priority());
    if existing.is_none() {
        runner
            .add_child_ex(&ticker)
            .internal(InternalMode::FRONT)
            .done();
    }
    state
        .nodes
        .replace(Some((runner.clone(), ticker.clone().upcast())));
    // A node that enters during `_process` misses that frame's, but not its timers.
    if let Some(mut timer) = frame::tree().and_then(|mut tree| tree.create_timer(0.0)) {
        timer.connect("timeout", &ticker.callable("_reach_process_phase"));
    }
}

/// Code that walks a whole tree may free or move a ticker. This gives its runner one again.
pub fn mend(state: &Runner) {
    let Some((mut runner, mut ticker)) = state.nodes.borrow_mut().as_ref().and_then(|nodes| {
        let ticker = Gd::<Node>::try_from_instance_id(nodes.1.instance_id_unchecked()).ok();
        (nodes.0.is_instance_valid()).then(|| (nodes.0.clone(), ticker))
    }) else {
        return;
    };
    let in_place = |ticker: &Gd<Node>| ticker.get_parent().as_ref() == Some(&runner);
    if !runner.is_inside_tree() || ticker.as_ref().is_some_and(in_place) {
        return;
    }
    // Left where it is, it might tick another runner twice.
    ticker.iter_mut().for_each(|stray| stray.queue_free());
    install(&mut runner, state);
}

/// A step may free its runner, and the engine must not find the ticker gone when that returns.
pub fn spare(runner: &mut Gd<Node>) {
    if let Some(mut ticker) =
        find(runner).filter(|ticker| TICKING.get() == Some(ticker.instance_id()))
    {
        runner.remove_child(&ticker);
        ticker.queue_free();
    }
}

thread_local! {
    static TICKING: Cell<Option<InstanceId>> = const { Cell::new(None) };
}

/// Keeps each ticker in its runner's time slot. Nothing tells when a node's priority changes, nor
/// when a `propagate_call` has switched the ticker off.
pub fn follow_priorities(physics: bool) {
    state::for_each(|runner| {
        let mut nodes = runner.nodes.borrow_mut();
        let Some((node, ticker)) = nodes
            .as_mut()
            .filter(|(_, ticker)| ticker.is_instance_valid())
        else {
            return;
        };
        if physics {
            ticker.set_physics_process_priority(node.get_physics_process_priority());
            ticker.set_physics_process(true);
        } else {
            ticker.set_process_priority(node.get_process_priority());
            ticker.set_process(true);
        }
    });
}

impl CoroutineTicker {
    fn runner(this: &Gd<Self>) -> Option<Rc<Runner>> {
        state::find(this.get_parent()?.instance_id_unchecked())
    }

    fn tick(this: &Gd<Self>, work: impl FnOnce(&Rc<Runner>)) {
        let Some(runner) = Self::runner(this) else {
            return;
        };
        let outer = TICKING.replace(Some(this.instance_id_unchecked()));
        crate::owner::verify();
        work(&runner);
        TICKING.set(outer);
    }
}

#[godot_api]
impl CoroutineTicker {
    #[func(gd_self)]
    fn _reach_process_phase(this: Gd<Self>) {
        Self::runner(&this)
            .iter()
            .for_each(Runner::process_phase_reached);
    }
}

#[godot_api]
impl INode for CoroutineTicker {
    #[func(gd_self)]
    fn process(this: Gd<Self>, delta: f64) {
        Self::tick(&this, |runner| runner.idle_tick(delta));
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        Self::tick(&this, |runner| runner.physics_tick(delta));
    }
}
