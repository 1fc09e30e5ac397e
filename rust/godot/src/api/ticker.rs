//! The internal child that takes a runner's frames.
//!
//! A ticker processes always, because the runner's own process mode must only decide about
//! coroutines that have no Node owner. The ticker also leaves `_process` free for a script on the runner.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::node::{InternalMode, ProcessMode, ProcessThreadGroup};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::STATE;
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::engine::time;
use crate::owner;
use crate::raw::{self, Native, NativeClass, NodeId, Parent};
use crate::runner::Runner;

/// A ticker holds its runner's id. A copy has none, nor has a ticker after a reload of the extension.
#[derive(Default)]
struct Ticker(Option<InstanceId>);

pub struct Tickers {
    /// Each runner that has been in the tree has an entry.
    entries: RefCell<FxHashMap<InstanceId, Rc<Entry>>>,
    class: NativeClass<Ticker>,
}

/// A runner's place in the engine's frames. The arrays are indexed by [`FrameSignal`].
struct Entry {
    runner: Rc<Runner>,
    node: Gd<Node>,
    ticker: Cell<Option<InstanceId>>,
    priorities: [Cell<i32>; 2],
    /// The ticker has shown that it works, since the latest frame began.
    worked: [Cell<bool>; 2],
    ticking: Cell<bool>,
}

impl Tickers {
    pub fn register() -> Self {
        Self {
            entries: RefCell::default(),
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

fn entry_of(runner: InstanceId) -> Option<Rc<Entry>> {
    STATE
        .if_open()?
        .tickers
        .entries
        .borrow()
        .get(&runner)
        .cloned()
}

/// Gives a ticker to a runner that is entering the tree.
pub fn install(node: Gd<Node>, runner: Rc<Runner>) {
    let id = runner.node;
    let entry = entry_of(id).filter(|old| Rc::ptr_eq(&old.runner, &runner));
    let entry = entry.unwrap_or_else(|| {
        Rc::new(Entry {
            runner: runner.clone(),
            node,
            ticker: Cell::default(),
            priorities: Default::default(),
            worked: Default::default(),
            ticking: Cell::new(false),
        })
    });
    let _old = STATE
        .get()
        .tickers
        .entries
        .borrow_mut()
        .insert(id, entry.clone());
    entry.mend();
    // A node that enters during `_process` misses that frame's `_process`, but not its timers.
    frame::at(Moment::Timers, move || runner.process_phase_reached());
}

/// Mends the tickers as a frame begins. Nothing tells when a node's priority changes, nor of every
/// way in which code that walks a whole tree can disturb a ticker.
pub fn check_tickers(frame: FrameSignal) {
    let (state, index) = (STATE.get(), frame as usize);
    let mut broken = Vec::new();
    state.tickers.entries.borrow_mut().retain(|_, entry| {
        let alive = raw::is_alive(entry.runner.node);
        if alive && entry.runner.in_tree.get() {
            let worked = entry.worked[index].replace(false);
            if !worked || entry.priorities[index].get() != entry.priority(frame) {
                broken.push(entry.clone());
            }
        }
        alive
    });
    for entry in broken.iter().filter(|entry| entry.node.is_instance_valid()) {
        entry.mend();
        entry.worked[index].set(false);
    }
}

impl Entry {
    fn priority(&self, frame: FrameSignal) -> i32 {
        NodeId::new(&self.node).process_priority(frame == FrameSignal::Physics)
    }

    /// Puts the ticker in place and sets it up, whatever the game has done to the ticker.
    fn mend(&self) {
        let is_usable = |ticker: &mut Gd<Node>| {
            let is_here = ticker.get_parent().is_none_or(|parent| parent == self.node);
            is_here && !ticker.is_queued_for_deletion()
        };
        let old = self.ticker.get().map(Gd::<Node>::try_from_instance_id);
        let mut old = old.and_then(Result::ok);
        let mut ticker = (old.take_if(is_usable)).unwrap_or_else(|| new_ticker(self.runner.node));
        if let Some(mut unusable) = old {
            unusable.queue_free();
        }
        self.ticker.set(Some(ticker.instance_id()));
        // A thread group of its own takes the ticker out of the order of priorities, so the ticker
        // gets one only below a threaded group.
        let mut ancestors = std::iter::successors(Some(self.node.clone()), |it| it.get_parent());
        let grouped =
            ancestors.any(|it| it.get_process_thread_group() == ProcessThreadGroup::SUB_THREAD);
        ticker.set_process_thread_group(if grouped {
            ProcessThreadGroup::MAIN_THREAD
        } else {
            ProcessThreadGroup::INHERIT
        });
        ticker.set_process_mode(ProcessMode::ALWAYS);
        let [process, physics] = [FrameSignal::Process, FrameSignal::Physics].map(|frame| {
            self.worked[frame as usize].set(true);
            self.priorities[frame as usize].set(self.priority(frame));
            self.priority(frame)
        });
        ticker.set_process_priority(process);
        ticker.set_physics_process_priority(physics);
        // A `propagate_call` of `set_process` does not reach the internal switches. Turning them
        // off first brings back a ticker that the engine has dropped from its group.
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
        let is_own = |entry: &Rc<Entry>| entry.ticker.get() == Some(this);
        match (what, self.0.and_then(entry_of).filter(is_own)) {
            (N::INTERNAL_PROCESS, Some(entry)) if entry.runner.in_tree.get() => {
                entry.tick(FrameSignal::Process)
            }
            (N::INTERNAL_PHYSICS_PROCESS, Some(entry)) if entry.runner.in_tree.get() => {
                entry.tick(FrameSignal::Physics)
            }
            (N::UNPARENTED | N::PAUSED, Some(entry)) => {
                entry.worked.iter().for_each(|it| it.set(false))
            }
            // A step may free its runner, and the engine must not find the ticker gone after the step.
            (N::PREDELETE, Some(entry)) if entry.ticking.get() => {
                node().cancel_free();
                node().queue_free();
            }
            (N::EXTENSION_RELOADED, None) => node().queue_free(),
            _ => {}
        }
    }
}
