//! A runner's scheduler, and how the engine's frames reach it.

pub mod details;
pub mod dump;
pub mod entry;
pub mod failures;
pub mod folding;
mod holds;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_coroutines_core::embed::{ClassNames, Host, Skip, Sources};
use godot_coroutines_core::{Callback, Coroutine, Owner, Scheduler};
use rustc_hash::FxHashMap;

use crate::engine::frame::{self, Moment};
use crate::engine::{self, report, time};
use crate::raw::{self, layer};
use crate::waits::sources;
use crate::{handle, owner};

struct State {
    /// The runners are listed by their nodes, until they are closed.
    runners: RefCell<FxHashMap<InstanceId, Rc<Runner>>>,
    /// The latest failure comes first.
    failures: RefCell<VecDeque<failures::Failure>>,
    /// This many inspectors of all runners have profiling switched on.
    profilers: Cell<u32>,
    changed_needs: Cell<bool>,
    on_skip_waiting: fn(&Coroutine, &Coroutine),
}

layer!(STATE: State);

/// `on_skip_waiting` is told of a skipped coroutine, and of the stranger that it has to wait for.
pub fn open(on_skip_waiting: fn(&Coroutine, &Coroutine)) {
    STATE.open(State {
        runners: RefCell::default(),
        failures: RefCell::default(),
        profilers: Cell::new(0),
        changed_needs: Cell::new(false),
        on_skip_waiting,
    });
}

pub fn close() {
    STATE.close();
}

/// The runner's methods work on this struct, because user code may free the node at any moment.
pub struct Runner {
    pub scheduler: Scheduler,
    pub node: InstanceId,
    pub profiling: Cell<bool>,
    pub restarts_on_reload: Cell<bool>,
    /// The runner's shakes share this factor, so that a change reaches them at once.
    pub shake_scale: Rc<Cell<f64>>,
    /// Ticks are coming while this is true.
    pub in_tree: Cell<bool>,
    /// This is the latest frame whose `_process` phase has reached this runner.
    processed: Cell<Option<u64>>,
    flush_scheduled: Cell<bool>,
    /// The time spent in ticks adds up here, once a reader has set this to `Some`.
    pub busy: Cell<Option<Duration>>,
}

/// Lists every runner that has been used and not closed.
pub fn all() -> Vec<Rc<Runner>> {
    let mut runners: Vec<_> = STATE.get().runners.borrow().values().cloned().collect();
    runners.sort_by_key(|runner| runner.node.to_i64());
    runners
}

/// Finds a runner that is in use and not closed. Other threads than the main one find none.
#[inline]
pub fn find(node: InstanceId) -> Option<Rc<Runner>> {
    STATE.if_open()?.runners.borrow().get(&node).cloned()
}

/// Finds the runner of a coroutine, unless that runner has been closed.
pub fn of(coroutine: &Coroutine) -> Option<Rc<Runner>> {
    find(InstanceId::try_from_i64(
        coroutine.host_key().cast_signed(),
    )?)
}

/// Tells whether some coroutine has begun or ceased to wait for another since the previous call.
pub fn take_changed_needs() -> bool {
    STATE.get().changed_needs.take()
}

/// Gives the runner without a node, for a `join` outside a coroutine. Such a `join` must end even
/// when the joined coroutine's runner is freed, and while the game is paused.
pub fn detached() -> Rc<Runner> {
    find(engine::anchor()).unwrap_or_else(|| Runner::new(engine::anchor()))
}

/// The detached runner's clock times the timeouts of promises and channels. Only its unscaled
/// time goes on while the game is paused.
pub fn tick_detached() {
    if let Some(runner) = find(engine::anchor()) {
        let delta = engine::root().map_or(0.0, |root| root.get_process_delta_time().max(0.0));
        let is_paused = engine::tree().is_some_and(|tree| tree.is_paused());
        let scaled = if is_paused { 0.0 } else { delta };
        runner.scheduler.run_tick(Callback::Idle, scaled, delta);
    }
}

/// Tells whether a runner that comes into use has to profile from its first coroutine on.
pub fn profiles_new_runners() -> bool {
    STATE.get().profilers.get() > 0
}

/// A profiler makes [`profiles_new_runners`] true for as long as the profiler lives.
pub struct Profiler(());

impl Profiler {
    pub fn begin() -> Self {
        STATE.get().profilers.update(|count| count + 1);
        Self(())
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        if let Some(state) = STATE.if_open() {
            state.profilers.update(|count| count.saturating_sub(1));
        }
    }
}

impl Runner {
    pub fn new(node: InstanceId) -> Rc<Self> {
        frame::connect();
        let runner = Rc::new_cyclic(|weak| Self {
            scheduler: Scheduler::with_host(Box::new(Engine(weak.clone()))),
            node,
            profiling: Cell::new(false),
            restarts_on_reload: Cell::new(false),
            shake_scale: Rc::new(Cell::new(1.0)),
            in_tree: Cell::new(false),
            processed: Cell::new(None),
            flush_scheduled: Cell::new(false),
            busy: Cell::new(None),
        });
        STATE
            .get()
            .runners
            .borrow_mut()
            .insert(node, runner.clone());
        runner
    }

    /// Stops the runner's coroutines, and any that are started on the runner later.
    pub fn close(&self) {
        let _listed = STATE.get().runners.borrow_mut().remove(&self.node);
        self.scheduler.close();
    }

    fn timed(&self, work: impl FnOnce()) {
        let began = self.busy.get().map(|_| Instant::now());
        work();
        if let Some(began) = began {
            self.busy
                .update(|busy| busy.map(|busy| busy + began.elapsed()));
        }
    }

    pub fn physics_tick(&self, (delta, unscaled): time::Deltas) {
        self.timed(|| self.scheduler.run_tick(Callback::Physics, delta, unscaled));
    }

    pub fn idle_tick(self: &Rc<Self>, (delta, unscaled): time::Deltas) {
        self.timed(|| self.scheduler.run_tick(Callback::Idle, delta, unscaled));
        self.process_phase_reached();
    }

    pub fn advance(&self, delta: f64) {
        // No sentinel is attached here: the caller may have its owner bound mutably.
        raw::deliver_mail();
        self.timed(|| self.scheduler.advance(delta));
    }

    /// From here to the end of the frame, the engine's deferred calls come after every `_process`.
    pub fn process_phase_reached(self: &Rc<Self>) {
        self.processed.set(Some(raw::process_frames()));
        if self.scheduler.needs_flush() {
            self.request_flush();
        }
    }

    pub fn has_processed(&self) -> bool {
        self.processed.get().is_some()
    }

    fn tick_is_ahead(&self) -> bool {
        self.in_tree.get() && self.processed.get() != Some(raw::process_frames())
    }

    pub fn request_flush(self: &Rc<Self>) {
        if self.flush_scheduled.get() || self.tick_is_ahead() {
            return;
        }
        self.flush_scheduled.set(true);
        let runner = self.clone();
        frame::at(Moment::Deferred, move || {
            runner.flush_scheduled.set(false);
            if !runner.tick_is_ahead() && runner.scheduler.needs_flush() {
                owner::verify();
                runner.timed(|| runner.scheduler.flush());
            }
        });
    }
}

struct Engine(Weak<Runner>);

impl Host for Engine {
    fn key(&self) -> u64 {
        self.0
            .upgrade()
            .map_or(0, |it| it.node.to_i64().cast_unsigned())
    }

    fn frame(&self, callback: Callback) -> Option<u64> {
        match callback {
            Callback::Physics => Some(raw::physics_frames()),
            Callback::Idle => Some(raw::process_frames()),
            Callback::Manual => None,
        }
    }

    fn request_flush(&self) {
        if let Some(runner) = self.0.upgrade() {
            runner.request_flush();
        }
    }

    fn plan_sources(&self, skip: &Skip) -> Sources {
        sources::skip::plan(skip)
    }

    fn move_sources(&self, skip: &Skip) {
        sources::skip::play(skip);
    }

    fn is_paused(&self) -> bool {
        holds::is_paused()
    }

    fn describe_hold(&self, owner: Option<&Owner>) -> String {
        match owner.map(|owner| owner.object_key().cast_signed()) {
            Some(id) => holds::describe("owner", InstanceId::try_from_i64(id)),
            None => holds::describe("runner", self.0.upgrade().map(|runner| runner.node)),
        }
    }

    fn describe_mode(&self, mode: godot_coroutines_core::ProcessMode) -> String {
        holds::describe_mode(mode).to_owned()
    }

    fn skip_waits_for(&self, coroutine: &Coroutine, joined: &Coroutine) {
        (STATE.get().on_skip_waiting)(coroutine, joined);
    }

    fn failed(&self, coroutine: &Coroutine) {
        let node = self
            .0
            .upgrade()
            .and_then(|r| Gd::<Node>::try_from_instance_id(r.node).ok());
        // Hidden coroutines are not the user's to hear of.
        if let Some(node) = node.filter(|_| !coroutine.is_hidden()) {
            failures::record(node.instance_id(), coroutine);
            let failed = Signal::from_object_signal(&node, "coroutine_failed");
            failed.emit(&[handle::of(coroutine).to_variant()]);
        }
    }

    fn always_traces(&self) -> bool {
        report::is_debug_build()
    }

    fn needs_changed(&self) {
        if let Some(state) = STATE.if_open() {
            state.changed_needs.set(true);
        }
    }

    fn names(&self) -> ClassNames {
        handle::CLASS_NAMES
    }
}
