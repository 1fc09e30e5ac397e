//! The waits that a coroutine makes in its step. Nobody runs them before the script has returned,
//! since the driver nearly always claims them then.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, embed};

use super::{Found, Port, PortState};
use crate::script::{STATE, State};
use crate::warnings::mistakes;

#[derive(Default)]
pub(super) struct Steps {
    /// This is the start order of the coroutine whose script is running, or 0.
    current: Cell<u64>,
    /// Each port is here with its turn, which is over once somebody has claimed the wait.
    made: RefCell<Vec<(Rc<Port>, u64)>>,
}

impl Steps {
    /// Gives the coroutine whose script is calling us, if one is.
    #[inline]
    pub fn coroutine(&self) -> Option<Coroutine> {
        embed::running().filter(|running| running.start_order() == self.current.get())
    }

    #[inline]
    pub fn add(&self, port: Rc<Port>) {
        let turn = port.turn.get();
        self.made.borrow_mut().push((port, turn));
    }

    fn get(&self, index: usize) -> Option<(Rc<Port>, u64)> {
        self.made.borrow().get(index).cloned()
    }
}

/// Marks the script of one coroutine as running, until it is dropped.
pub struct Step {
    state: Rc<State>,
    outer: u64,
    /// The step's own ports begin here.
    first: usize,
}

impl Step {
    #[inline]
    pub fn enter(coroutine: &Coroutine) -> Self {
        let state = STATE.get();
        let steps = &state.ports.steps;
        let outer = steps.current.replace(coroutine.start_order());
        let first = steps.made.borrow().len();
        Self {
            state,
            outer,
            first,
        }
    }

    /// Offers `accept` the signal of the wait that was made last, which is nearly always the one
    /// that the function has suspended on.
    #[inline]
    pub fn claim_last(
        &self,
        this: &Coroutine,
        accept: impl FnOnce(&Signal) -> bool,
    ) -> Option<Found> {
        let made = self.state.ports.steps.made.borrow();
        let (port, _) = made[self.first..]
            .last()
            .filter(|it| it.0.turn.get() == it.1)?;
        let port = port.clone();
        drop(made);
        accept(&port.signal).then(|| port.claim(Some(this)))
    }
}

impl Drop for Step {
    #[inline]
    fn drop(&mut self) {
        let ports = &self.state.ports;
        ports.steps.current.set(self.outer);
        ports.lists.look_at_released();
        let mut next = self.first;
        while let Some((port, turn)) = ports.steps.get(next) {
            next += 1;
            if port.turn.get() == turn {
                port.leave_step();
            }
        }
        ports.steps.made.borrow_mut().truncate(self.first);
    }
}

impl Port {
    /// The step that has made the wait is over, and nobody has claimed the wait.
    #[cold]
    fn leave_step(self: Rc<Self>) {
        let trace = self.trace.take();
        let warns =
            matches!(&*self.state.borrow(), PortState::Loose(it) if it.warns_if_not_awaited());
        if warns && !self.is_kept() {
            mistakes::unawaited_in_step(trace);
        }
        self.look_after_step();
    }
}

/// A signal has ended a wait that nobody polls yet. If a function that was called without `await`
/// is suspended on that wait, it has to resume during the emission, and not at the end of the step.
pub fn run_awaited() {
    let steps = &STATE.get().ports.steps;
    for (port, turn) in (0..).map_while(|index| steps.get(index)) {
        if port.turn.get() == turn && !port.has_ended() && port.is_awaited() {
            port.look();
        }
    }
}
