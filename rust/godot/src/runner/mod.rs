//! A runner's scheduler, and how the engine's frames reach it.

mod deadlocks;
pub mod details;
pub mod dump;
pub mod failures;
pub mod folding;
mod holds;
pub mod reloads;
mod unadded;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_coroutines_core::embed::Host;
use godot_coroutines_core::{Callback, Coroutine, Owner, Scheduler};
use rustc_hash::FxHashMap;

use crate::engine::frame::{self, Moment};
use crate::engine::{self, report, time};
use crate::raw::{self, layer};
use crate::{handle, owner};

#[derive(Default)]
struct State {
    /// By their nodes, until they are closed.
    runners: RefCell<FxHashMap<InstanceId, Rc<Runner>>>,
    /// The latest first.
    failures: RefCell<VecDeque<failures::Failure>>,
    /// How many inspectors of all runners have profiling switched on.
    profilers: Cell<u32>,
    deadlocks: deadlocks::Schedule,
    unadded: unadded::Unadded,
    casualties: reloads::Casualties,
}

layer!(STATE: State);

pub fn open() {
    STATE.open(State::default());
}

pub fn close() {
    STATE.close();
}

/// What methods work on in place of the node, which user code may free at any moment.
pub struct Runner {
    pub scheduler: Scheduler,
    pub node: InstanceId,
    pub profiling: Cell<bool>,
    pub restarts_on_reload: Cell<bool>,
    /// Whether ticks are coming.
    pub in_tree: Cell<bool>,
    /// The latest frame whose `_process` phase has reached this runner.
    processed: Cell<Option<u64>>,
    flush_scheduled: Cell<bool>,
    /// Time spent in ticks, while someone has set this to `Some` in order to read it.
    pub busy: Cell<Option<Duration>>,
}

/// Every runner that has been used and not closed.
pub fn all() -> Vec<Rc<Runner>> {
    let mut runners: Vec<_> = STATE.get().runners.borrow().values().cloned().collect();
    runners.sort_by_key(|runner| runner.node.to_i64());
    runners
}

/// The runner with this id, if it is in use and not closed, and if this is the main thread.
#[inline]
pub fn find(node: InstanceId) -> Option<Rc<Runner>> {
    STATE.if_open()?.runners.borrow().get(&node).cloned()
}

/// The runner of a coroutine, unless it has been closed.
pub fn of(coroutine: &Coroutine) -> Option<Rc<Runner>> {
    find(InstanceId::try_from_i64(
        coroutine.host_key().cast_signed(),
    )?)
}

/// Warns of coroutines that may never go on. It is called once a frame.
pub fn check_for_hangs() {
    deadlocks::check();
    unadded::check();
}

/// A scheduler without a node, for `join` outside a coroutine. That must be released even when the
/// joined coroutine's runner is what goes, and while the game is paused.
pub fn detached() -> Rc<Runner> {
    find(engine::anchor()).unwrap_or_else(|| Runner::new(engine::anchor()))
}

/// Its clock, which times the timeouts of promises and channels, stands while the game is paused.
pub fn tick_detached() {
    if let Some(runner) = find(engine::anchor()) {
        let root = engine::tree()
            .filter(|tree| !tree.is_paused())
            .and_then(|_| engine::root());
        let delta = root.map_or(0.0, |root| root.get_process_delta_time().max(0.0));
        runner.scheduler.run_tick(Callback::Idle, delta, delta);
    }
}

/// Whether a runner that comes into use has to profile from its first coroutine on.
pub fn profiles_new_runners() -> bool {
    STATE.get().profilers.get() > 0
}

/// Makes [`profiles_new_runners`] true for as long as it lives.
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
        unadded::watch(&runner);
        runner
    }

    /// Stops its coroutines, and any that are started on it later.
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
        self.0.upgrade().iter().for_each(Runner::request_flush);
    }

    fn report(&self, message: &str) {
        report::error(message);
    }

    fn warn(&self, message: &str) {
        report::warn(message);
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

    fn stalled(&self, coroutine: &Coroutine, seconds: f64) {
        if let Some(runner) = self.0.upgrade() {
            holds::watch(runner, coroutine.clone(), seconds);
        }
    }

    fn skip_waits_for(&self, coroutine: &Coroutine, joined: &Coroutine) {
        let culprit = handle::Culprit::innermost(coroutine);
        culprit.warn_once("skip of a stranger", || {
            format!(
                "A skip has to wait for \"{}\". {culprit} joins it, but it is no child. Start it with \
 start_child, or use fast_forward in place of the skip.",
                joined.name()
            )
        });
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
        STATE.if_open().iter().for_each(|it| it.deadlocks.doubt());
    }

    fn class_names(&self) -> (&'static str, &'static str) {
        ("CoroutineRunner", "CoroutineHandle")
    }

    fn lock_name(&self) -> &'static str {
        "CoroutineLock"
    }
}
