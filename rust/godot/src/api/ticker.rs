//! The internal child that takes a runner's frames.
//!
//! It processes always, because the runner's own process mode must only decide about coroutines
//! that have no Node owner. It also leaves `_process` free for a script on the runner.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::node::{InternalMode, ProcessMode, ProcessThreadGroup};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::STATE;
use crate::engine::frame::FrameSignal;
use crate::engine::{self, time};
use crate::owner;
use crate::raw::{self, Connection, Native, NativeClass, NodeId, Parent};
use crate::runner::Runner;

/// Holds its runner's id; none in a copy, and after a reload of the extension.
#[derive(Default)]
struct Ticker(Option<InstanceId>);

pub struct Tickers {
    /// For each runner that has been in the tree.
    slots: RefCell<FxHashMap<InstanceId, Rc<Slot>>>,
    class: NativeClass<Ticker>,
}

/// A runner's place in the engine's frames. The arrays are indexed by [`FrameSignal`].
struct Slot {
    runner: Rc<Runner>,
    node: Gd<Node>,
    ticker: Cell<Option<InstanceId>>,
    priorities: [Cell<i32>; 2],
    /// Whether the ticker has shown that it works, since the latest frame began.
    worked: [Cell<bool>; 2],
    ticking: Cell<bool>,
    /// For the frame in which it entered the tree.
    late_tick: Cell<Option<Connection>>,
}

impl Tickers {
    pub fn register() -> Self {
        Self {
            slots: RefCell::default(),
            class: NativeClass::register(),
        }
    }
}

pub fn is_ticker(id: InstanceId) -> bool {
    STATE.get().tickers.class.has_instance(id)
}

fn new_ticker(runner: InstanceId) -> Gd<Node> {
    STATE
        .get()
        .tickers
        .class
        .instantiate(Ticker(Some(runner)))
        .to()
}

fn slot_of(runner: InstanceId) -> Option<Rc<Slot>> {
    STATE
        .if_open()?
        .tickers
        .slots
        .borrow()
        .get(&runner)
        .cloned()
}

/// Sees to it that a runner that is entering the tree will be ticked.
pub fn install(node: Gd<Node>, runner: Rc<Runner>) {
    let id = runner.node;
    let slot = slot_of(id).filter(|old| Rc::ptr_eq(&old.runner, &runner));
    let slot = slot.unwrap_or_else(|| {
        Rc::new(Slot {
            runner: runner.clone(),
            node,
            ticker: Cell::default(),
            priorities: Default::default(),
            worked: Default::default(),
            ticking: Cell::new(false),
            late_tick: Cell::default(),
        })
    });
    let _old = STATE
        .get()
        .tickers
        .slots
        .borrow_mut()
        .insert(id, slot.clone());
    slot.mend();
    // A node that enters during `_process` misses that frame's, but not its timers.
    if let Some(timer) = engine::new_timer(0.0) {
        let timeout = Signal::from_object_signal(&timer, "timeout");
        let late_tick = Connection::at_next(timeout, move || runner.process_phase_reached());
        slot.late_tick.set(Some(late_tick));
    }
}

/// As a frame begins. Nothing tells when a node's priority changes, nor of every way in which code
/// that walks a whole tree can disturb a ticker.
pub fn check_tickers(frame: FrameSignal) {
    let (state, index) = (STATE.get(), frame as usize);
    let mut broken = Vec::new();
    state.tickers.slots.borrow_mut().retain(|_, slot| {
        let alive = raw::is_alive(slot.runner.node);
        if alive && slot.runner.in_tree.get() {
            let worked = slot.worked[index].replace(false);
            if !worked || slot.priorities[index].get() != slot.priority(frame) {
                broken.push(slot.clone());
            }
        }
        alive
    });
    for slot in broken.iter().filter(|slot| slot.node.is_instance_valid()) {
        slot.mend();
        slot.worked[index].set(false);
    }
}

impl Slot {
    fn priority(&self, frame: FrameSignal) -> i32 {
        NodeId::new(&self.node).process_priority(frame == FrameSignal::Physics)
    }

    /// Puts the ticker in place and sets it up, whatever has been done to it.
    fn mend(&self) {
        let is_usable = |ticker: &mut Gd<Node>| {
            let is_here = ticker.get_parent().is_none_or(|parent| parent == self.node);
            is_here && !ticker.is_queued_for_deletion()
        };
        let old = self.ticker.get().map(Gd::<Node>::try_from_instance_id);
        let mut old = old.and_then(Result::ok);
        let mut ticker = (old.take_if(is_usable)).unwrap_or_else(|| new_ticker(self.runner.node));
        old.iter_mut().for_each(|stray| stray.queue_free());
        self.ticker.set(Some(ticker.instance_id()));
        // Only where it must be, since a group of its own takes it out of the order of priorities.
        let mut ancestors = std::iter::successors(Some(self.node.clone()), |it| it.get_parent());
        let grouped =
            ancestors.any(|it| it.get_process_thread_group() == ProcessThreadGroup::SUB_THREAD);
        ticker.set_process_thread_group(match grouped {
            true => ProcessThreadGroup::MAIN_THREAD,
            false => ProcessThreadGroup::INHERIT,
        });
        ticker.set_process_mode(ProcessMode::ALWAYS);
        let [process, physics] = [FrameSignal::Process, FrameSignal::Physics].map(|frame| {
            self.worked[frame as usize].set(true);
            self.priorities[frame as usize].set(self.priority(frame));
            self.priority(frame)
        });
        ticker.set_process_priority(process);
        ticker.set_physics_process_priority(physics);
        // A `propagate_call` of `set_process` does not reach these.
        // Switching them off first brings it back when the engine has dropped it from its group.
        for on in [false, true] {
            ticker.set_process_internal(on);
            ticker.set_physics_process_internal(on);
        }
        if ticker.get_parent().is_none() {
            (self.node.clone().add_child_ex(&ticker))
                .internal(InternalMode::FRONT)
                .done();
        }
    }

    fn tick(&self, frame: FrameSignal) {
        self.worked[frame as usize].set(true);
        self.ticking.set(true);
        let deltas = time::deltas(frame, &self.node);
        owner::verify();
        match frame {
            FrameSignal::Physics => self.runner.physics_tick(deltas),
            _ => self.runner.idle_tick(deltas),
        }
        self.ticking.set(false);
    }
}

impl Native for Ticker {
    const NAME: &str = "CoroutineTicker";
    const PARENT: Parent = Parent::Node;

    fn notified(&self, this: InstanceId, what: i32) {
        use NodeNotification as N;
        let (what, node) = (N::from(what), || Gd::<Node>::from_instance_id(this));
        let is_own = |slot: &Rc<Slot>| slot.ticker.get() == Some(this);
        match (what, self.0.and_then(slot_of).filter(is_own)) {
            (N::INTERNAL_PROCESS, Some(slot)) if slot.runner.in_tree.get() => {
                slot.tick(FrameSignal::Process)
            }
            (N::INTERNAL_PHYSICS_PROCESS, Some(slot)) if slot.runner.in_tree.get() => {
                slot.tick(FrameSignal::Physics)
            }
            (N::UNPARENTED | N::PAUSED, Some(slot)) => {
                slot.worked.iter().for_each(|it| it.set(false))
            }
            // A step may free its runner, and the engine must not find the ticker gone when that returns.
            (N::PREDELETE, Some(slot)) if slot.ticking.get() => {
                node().cancel_free();
                node().queue_free();
            }
            (N::EXTENSION_RELOADED, None) => node().queue_free(),
            _ => {}
        }
    }
}
