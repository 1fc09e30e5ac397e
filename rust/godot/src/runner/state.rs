//! A runner's scheduler, and how the engine's frames reach it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use godot::prelude::*;
use godot_coroutines_core::embed::{CoroutineExt, Host, SchedulerExt};
use godot_coroutines_core::{Callback, Coroutine, Scheduler};

use crate::local::{IdMap, local};
use crate::{frame, handle, report};

local!(RUNNERS: IdMap<InstanceId, Weak<Runner>> = IdMap::default());

/// What methods work on in place of the node, which user code may free at any moment.
pub struct Runner {
    pub scheduler: Scheduler,
    pub node: InstanceId,
    /// The node and its ticker.
    pub nodes: RefCell<Option<(Gd<Node>, Gd<Node>)>>,
    pub profiling: Cell<bool>,
    /// Whether ticks are coming.
    pub in_tree: Cell<bool>,
    /// The latest frame whose `_process` phase has reached this runner.
    processed: Cell<Option<u64>>,
    flush_scheduled: Cell<bool>,
    /// Time spent in ticks, while someone has set this to `Some` in order to read it.
    pub busy: Cell<Option<Duration>>,
}

/// Every runner that has been used and not freed.
pub fn all() -> Vec<Rc<Runner>> {
    let mut runners: Vec<_> =
        RUNNERS.with(|runners| runners.values().filter_map(Weak::upgrade).collect());
    runners.sort_by_key(|runner| runner.node.to_i64());
    runners
}

/// `visit` must run no user code.
pub fn for_each(visit: impl Fn(&Runner)) {
    RUNNERS.if_made(|runners| {
        runners
            .values()
            .filter_map(Weak::upgrade)
            .for_each(|r| visit(&r))
    });
}

/// The runner with this id, if it is in use and not closed.
#[inline]
pub fn find(node: InstanceId) -> Option<Rc<Runner>> {
    RUNNERS.with(|runners| runners.get(&node)?.upgrade())
}

impl Runner {
    pub fn new(node: InstanceId) -> Rc<Self> {
        frame::connect();
        let runner = Rc::new_cyclic(|weak| Self {
            scheduler: Scheduler::with_host(Box::new(Engine(weak.clone()))),
            node,
            nodes: RefCell::default(),
            profiling: Cell::new(false),
            in_tree: Cell::new(false),
            processed: Cell::new(None),
            flush_scheduled: Cell::new(false),
            busy: Cell::new(None),
        });
        RUNNERS.with(|runners| runners.insert(node, Rc::downgrade(&runner)));
        runner
    }

    /// Stops its coroutines, and any that are started on it later.
    pub fn close(&self) {
        RUNNERS.if_made(|runners| runners.remove(&self.node));
        self.nodes.take();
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

    pub fn physics_tick(&self, delta: f64) {
        let unscaled = frame::unscaled_physics_delta();
        self.timed(|| {
            self.scheduler
                .run_tick(Callback::Physics, delta.max(0.0), unscaled)
        });
    }

    pub fn idle_tick(self: &Rc<Self>, delta: f64) {
        let (delta, unscaled) = (delta.max(0.0), frame::unscaled_delta(delta).max(0.0));
        self.timed(|| self.scheduler.run_tick(Callback::Idle, delta, unscaled));
        self.process_phase_reached();
    }

    pub fn advance(&self, delta: f64) {
        // No sentinel is attached here: the caller may have its owner bound mutably.
        crate::link::deliver_mail();
        self.timed(|| self.scheduler.advance(delta));
    }

    /// From here to the end of the frame, the engine's deferred calls come after every `_process`.
    pub fn process_phase_reached(self: &Rc<Self>) {
        self.processed.set(Some(frame::process_frames()));
        if self.scheduler.needs_flush() {
            self.request_flush();
        }
    }

    fn tick_is_ahead(&self) -> bool {
        self.in_tree.get() && self.processed.get() != Some(frame::process_frames())
    }

    pub fn request_flush(self: &Rc<Self>) {
        if self.flush_scheduled.get() || self.tick_is_ahead() {
            return;
        }
        self.flush_scheduled.set(true);
        let runner = self.clone();
        frame::later(move || {
            runner.flush_scheduled.set(false);
            if !runner.tick_is_ahead() && runner.scheduler.needs_flush() {
                crate::owner::verify();
                runner.timed(|| runner.scheduler.flush());
            }
        });
    }
}

pub fn shut_down() {
    RUNNERS.take();
}

struct Engine(Weak<Runner>);

impl Host for Engine {
    fn frame(&self, callback: Callback) -> Option<u64> {
        match callback {
            Callback::Physics => Some(frame::physics_frames()),
            Callback::Idle => Some(frame::process_frames()),
            Callback::Manual => None,
        }
    }

    fn request_flush(&self) {
        self.0.upgrade().iter().for_each(Runner::request_flush);
    }

    fn prefetch(&self, addresses: &[usize]) {
        addresses.iter().copied().for_each(crate::raw::prefetch);
    }

    fn report(&self, message: &str) {
        report::error(message);
    }

    fn failed(&self, coroutine: &Coroutine) {
        let node = self
            .0
            .upgrade()
            .and_then(|r| Gd::<Node>::try_from_instance_id(r.node).ok());
        // Hidden coroutines are not the user's to hear of.
        if let Some(node) = node.filter(|_| !coroutine.is_hidden()) {
            crate::debugger::failures::record(node.instance_id(), coroutine);
            let failed = Signal::from_object_signal(&node, "coroutine_failed");
            failed.emit(&[handle::of(coroutine).to_variant()]);
        }
    }

    fn class_names(&self) -> (&'static str, &'static str) {
        ("CoroutineRunner", "CoroutineHandle")
    }
}
