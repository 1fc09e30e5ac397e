//! The thread's stack of running coroutines, through which a wait finds its own.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};
use std::task::Waker;

use slab::Slab;

use crate::cleanup::Cleanup;
use crate::coroutine::{Coroutine, Flag, Postponed, Task};
use crate::scheduler::Core;
use crate::wait::AtOnceCount;

/// What a frame wait needs in order to finish and to begin again without touching its task.
pub(crate) struct Step {
    /// This is the address of the task's own waker while that shortcut is allowed, else 0.
    pub shortcut: Cell<usize>,
    /// A wait that wants the next frame sets this.
    pub again: Cell<bool>,
    /// This is the number of the tick in progress.
    pub serial: Cell<u64>,
    pub delta: Cell<f64>,
    /// This is the running task of a [`Running::Batch`].
    pub slot: Cell<u32>,
}

type EndSkip = Rc<dyn Fn()>;

pub(crate) struct Context {
    pub step: Step,
    /// Numbers the ticks of all lanes of all schedulers in one sequence.
    pub last_serial: Cell<u64>,
    pub last_id: Cell<u64>,
    pub start_depth: Cell<u32>,
    pub signal_depth: Cell<u32>,
    pub end_depth: Cell<u32>,
    /// End-of-frame waits are being resumed, so new ones belong to the next frame. The index is a
    /// `Callback`. All schedulers share these flags, so that two cannot keep one frame from ending.
    pub ending_frame: [Cell<bool>; 3],
    /// The hidden tasks share this count, which begins anew with each tick.
    pub at_once_count: RefCell<AtOnceCount>,
    // Nothing here has a destructor: that keeps each access to one instruction's worth of checks,
    // and leaves no code of ours to run after the library has been unloaded.
    stack: ManuallyDrop<RefCell<Vec<Frame>>>,
    pub postponed: ManuallyDrop<RefCell<VecDeque<Postponed>>>,
    /// Each `GameSkip` has its `end` here.
    pub game_skips: ManuallyDrop<RefCell<Slab<EndSkip>>>,
    pub schedulers: ManuallyDrop<RefCell<BTreeMap<u32, Weak<Core>>>>,
}

thread_local! {
    pub(crate) static CONTEXT: Context = const {
        Context {
            step: Step {
                shortcut: Cell::new(0),
                again: Cell::new(false),
                serial: Cell::new(0),
                delta: Cell::new(0.0),
                slot: Cell::new(0),
            },
            last_serial: Cell::new(0),
            last_id: Cell::new(0),
            start_depth: Cell::new(0),
            signal_depth: Cell::new(0),
            end_depth: Cell::new(0),
            ending_frame: [const { Cell::new(false) }; 3],
            at_once_count: RefCell::new(AtOnceCount::NONE),
            stack: ManuallyDrop::new(RefCell::new(Vec::new())),
            postponed: ManuallyDrop::new(RefCell::new(VecDeque::new())),
            game_skips: ManuallyDrop::new(RefCell::new(Slab::new())),
            schedulers: ManuallyDrop::new(RefCell::new(BTreeMap::new())),
        }
    };
}

pub(crate) enum Running {
    Task(Rc<Task>),
    /// This is a run of steps on one scheduler; [`Step::slot`] says whose turn it is.
    Batch(Rc<Core>),
}

/// This is the slot of a batch between two of its steps.
pub(crate) const NO_SLOT: u32 = u32::MAX;

struct Frame {
    running: Running,
    outer_slot: u32,
}

/// Restores the outer step when dropped.
pub(crate) struct Entered<'a> {
    context: &'a Context,
    outer: (usize, bool, u64, f64),
}

impl Context {
    #[inline(always)]
    pub fn enter(&self, running: Running) -> Entered<'_> {
        let step = &self.step;
        let outer_slot = step.slot.replace(NO_SLOT);
        self.stack.borrow_mut().push(Frame {
            running,
            outer_slot,
        });
        let (shortcut, again) = (step.shortcut.replace(0), step.again.replace(false));
        Entered {
            context: self,
            outer: (shortcut, again, step.serial.get(), step.delta.get()),
        }
    }

    /// Gives the innermost running task that has none of these flags.
    #[inline(always)]
    fn innermost(&self, without: Flag) -> Option<Rc<Task>> {
        let mut slot = self.step.slot.get();
        for frame in self.stack.borrow().iter().rev() {
            let task = match &frame.running {
                Running::Task(task) => Some(task.clone()),
                Running::Batch(core) => core.arena.task(slot),
            };
            if task.as_ref().is_some_and(|task| !task.has(without)) {
                return task;
            }
            slot = frame.outer_slot;
        }
        None
    }
}

impl Drop for Entered<'_> {
    #[inline]
    fn drop(&mut self) {
        let step = &self.context.step;
        let frame = self
            .context
            .stack
            .borrow_mut()
            .pop()
            .expect("frames are entered in order");
        step.slot.set(frame.outer_slot);
        step.shortcut.set(self.outer.0);
        step.again.set(self.outer.1);
        step.serial.set(self.outer.2);
        step.delta.set(self.outer.3);
    }
}

#[inline]
pub(crate) fn address(waker: &Waker) -> usize {
    std::ptr::from_ref(waker).addr()
}

pub(crate) fn next_id() -> u64 {
    CONTEXT.with(|context| {
        context.last_id.update(|id| id + 1);
        context.last_id.get()
    })
}

/// Gives the innermost task, hidden ones included.
pub(crate) fn running() -> Option<Rc<Task>> {
    CONTEXT.with(|context| context.innermost(Flag::empty()))
}

/// Gives the task that polls a wait.
pub(crate) fn polling() -> Rc<Task> {
    running().expect("a coroutine wait was awaited outside a coroutine")
}

/// Gives the innermost coroutine on the call stack.
pub fn current() -> Option<Coroutine> {
    CONTEXT
        .with(|context| context.innermost(Flag::HIDDEN))
        .map(Coroutine)
}

/// Adds a cleanup to the current coroutine. Cleanups run once, last added first, however it ends,
/// and after its future has been dropped.
///
/// # Panics
/// It panics outside a coroutine.
pub fn on_exit(cleanup: impl FnOnce() + 'static) {
    let current = current().expect("on_exit was called outside a coroutine");
    Cleanup::new(cleanup).add_to(&current.0);
}
