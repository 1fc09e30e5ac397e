//! Work that is put off until the engine's next deferred calls, or until the next frame.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::prelude::*;

use super::{STATE, State};
use crate::raw;

type Work = Box<dyn FnOnce()>;

pub(super) struct Queues {
    deferred: RefCell<VecDeque<Work>>,
    scheduled: Cell<bool>,
    /// Emits a signal that runs the work. The engine's queue never holds a function of ours, which
    /// a reload of the extension would leave dangling.
    trigger: Callable,
    /// Each has a deferred call of its own, to `behind_trigger`.
    behind: RefCell<VecDeque<Work>>,
    behind_trigger: Callable,
    next_frame: RefCell<Vec<Work>>,
}

impl Queues {
    pub fn new(anchor: &Gd<Object>) -> Self {
        let trigger = |name, hook| {
            let signal = super::add_signal(anchor, name);
            signal.connect(&raw::hook(hook));
            (anchor.callable("emit_signal")).bind(&[signal.name().to_variant()])
        };
        Self {
            deferred: RefCell::default(),
            scheduled: Cell::new(false),
            trigger: trigger("deferred", |_| {
                run_later();
                None
            }),
            behind: RefCell::default(),
            behind_trigger: trigger("behind_deferred", |_| {
                run_behind();
                None
            }),
            next_frame: RefCell::default(),
        }
    }

    pub fn run_next_frame(&self) {
        self.next_frame.take().into_iter().for_each(run);
    }
}

/// A panic has been logged by its hook, and must not leave the queue stuck.
fn run(work: Work) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}

/// Runs `work` when the next `_process` phase begins.
pub fn next_frame(work: impl FnOnce() + 'static) {
    if let Some(state) = STATE.if_open() {
        state.queues.next_frame.borrow_mut().push(Box::new(work));
    }
}

/// Runs `work` among the engine's next deferred calls. It runs no user code itself.
pub fn later(work: impl FnOnce() + 'static) {
    if let Some(State { queues, .. }) = STATE.if_open().as_deref() {
        queues.deferred.borrow_mut().push_back(Box::new(work));
        if !queues.scheduled.replace(true) {
            queues.trigger.call_deferred(&[]);
        }
    }
}

/// Like [`later`], but after every deferred call that has been made so far.
pub fn after_deferred(work: impl FnOnce() + 'static) {
    if let Some(State { queues, .. }) = STATE.if_open().as_deref() {
        queues.behind.borrow_mut().push_back(Box::new(work));
        queues.behind_trigger.call_deferred(&[]);
    }
}

fn run_behind() {
    let work = STATE
        .if_open()
        .and_then(|it| it.queues.behind.borrow_mut().pop_front());
    work.into_iter().for_each(run);
}

pub fn run_later() {
    if let Some(State { queues, .. }) = STATE.if_open().as_deref() {
        std::iter::from_fn(|| queues.deferred.borrow_mut().pop_front()).for_each(run);
        queues.scheduled.set(false);
    }
}
