//! Deciding about the ports that nobody has claimed.
//!
//! Nothing tells when a plain function awaits a signal, or when a script lets go of one. So such a
//! port is looked at once the script has returned, and in each frame for as long as it is only kept.
//! A wait that somebody awaits costs nothing per frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Port, PortState, Ports};
use crate::engine;
use crate::engine::frame::{self, Moment};
use crate::script::{STATE, Wait, freeing, permits};
use crate::warnings::mistakes;

#[derive(Default)]
pub(super) struct Lists {
    /// The claims of these ports have ended. The statement that has awaited them may still hold
    /// their signals.
    released: RefCell<Vec<Rc<Port>>>,
    /// These ports are looked at among the next deferred calls.
    soon: RefCell<Vec<Rc<Port>>>,
    /// This many of the ports in `soon` have had their awaiters watched already.
    watched: Cell<usize>,
    /// These ports are looked at as the next frame begins.
    kept: RefCell<Vec<Rc<Port>>>,
    /// These ports are looked at once the game is paused.
    timed: RefCell<Vec<Rc<Port>>>,
}

impl Ports {
    /// Tells whether a script keeps a wait that we look at again and again.
    pub fn has_kept(&self) -> bool {
        !self.lists.kept.borrow().is_empty()
    }
}

impl Lists {
    #[inline]
    pub fn look_at_released(&self) {
        let next = || self.released.borrow_mut().pop();
        while let Some(port) = next() {
            port.look_after_step();
        }
    }
}

/// This comes when a script has gone on from its wait, or has been ended there. For the claims of Rust
/// coroutines, it also comes in each frame.
#[inline]
pub fn look_at_released() {
    if let Some(state) = STATE.if_open() {
        state.ports.lists.look_at_released();
    }
}

/// Watches the awaiters of the newest ports, because a node may be about to be freed.
pub fn watch_new_awaiters() {
    let lists = &STATE.get().ports.lists;
    let soon = lists.soon.borrow();
    let new = soon[lists.watched.replace(soon.len())..].to_vec();
    drop(soon);
    new.iter().for_each(Port::watch_awaiters);
}

fn look_if_paused() {
    if !engine::tree().is_some_and(|tree| tree.is_paused()) {
        return frame::at(Moment::NextFrame, look_if_paused);
    }
    for port in STATE.get().ports.lists.timed.take() {
        port.awaits_a_pause.set(false);
        port.look();
    }
}

impl Port {
    #[inline]
    pub(super) fn release(self: Rc<Self>) {
        if let Some(state) = STATE.if_open() {
            state.ports.lists.released.borrow_mut().push(self);
        }
    }

    pub(super) fn look_soon(self: &Rc<Self>) {
        let Some(state) = STATE.if_open() else { return };
        let mut soon = state.ports.lists.soon.borrow_mut();
        if soon.is_empty() {
            frame::at(Moment::Deferred, || {
                let lists = &STATE.get().ports.lists;
                lists.watched.set(0);
                lists.soon.take().into_iter().for_each(Self::look);
            });
        }
        soon.push(self.clone());
        freeing::look_before_a_free();
    }

    pub(super) fn look_next_frame(self: &Rc<Self>) {
        let Some(state) = STATE.if_open().filter(|_| !self.is_listed.replace(true)) else {
            return;
        };
        let mut kept = state.ports.lists.kept.borrow_mut();
        if kept.is_empty() {
            freeing::look_before_a_free();
            frame::at(Moment::NextFrame, || {
                for port in STATE.get().ports.lists.kept.take() {
                    port.is_listed.set(false);
                    port.look();
                }
            });
        }
        kept.push(self.clone());
    }

    pub(super) fn look_in_a_pause(self: &Rc<Self>) {
        let timed = &STATE.get().ports.lists.timed;
        if timed.borrow().is_empty() {
            frame::at(Moment::NextFrame, look_if_paused);
        }
        if !self.awaits_a_pause.replace(true) {
            timed.borrow_mut().push(self.clone());
        }
    }

    /// Works like [`Self::look`], but resumes nobody, since a coroutine is on the call stack.
    #[inline]
    pub(super) fn look_after_step(self: Rc<Self>) {
        match (self.has_ended(), self.is_kept()) {
            (true, false) => self.free(),
            (true, true) => self.look_soon(),
            (false, _) => self.look(),
        }
    }

    /// Runs, serves, ends or frees the port, as its scripts want.
    pub(super) fn look(self: Rc<Self>) {
        let (is_wanted, is_loose) = match &*self.state.borrow() {
            PortState::Free | PortState::Claimed => return,
            PortState::Loose(wait) => (self.wants(wait), true),
            PortState::Unclaimed(wait) => (self.wants(wait), false),
            PortState::Ended(..) => (true, false),
        };
        let trace = self.trace.take();
        if !is_wanted {
            if let Some(trace) = trace.filter(|_| !self.had_awaiter.get()) {
                mistakes::unawaited_outside(&trace);
            }
            self.cancel();
        } else if is_loose {
            // A function that was called without `await` is no part of the coroutine that called it.
            let is_makers = self.is_shared.get() || (self.is_kept() && !self.is_awaited());
            let maker = self.maker.take().filter(|it| is_makers && !it.is_done());
            self.maker.replace(maker.clone());
            let wait = self.take_wait().expect("the wait is loose");
            self.run(wait, maker, false);
            return self.look_soon();
        }
        if !self.has_ended() {
            return self.follow_awaiters();
        }
        // The maker's result or Callable may hold the signal, and would keep the port for ever.
        self.maker.take();
        if self.is_awaited() {
            let outcome = self.take_outcome().expect("the wait has ended");
            permits::follow(&outcome);
            self.emit(outcome.deliver());
        }
        match (self.has_ended(), self.is_kept()) {
            (true, true) => self.look_next_frame(),
            (true, false) => self.free(),
            // The emission has led to another look.
            (false, _) => {}
        }
    }

    /// Tells whether the port's wait is to go on.
    pub(super) fn wants(&self, wait: &Wait) -> bool {
        if self.is_awaited() {
            true
        } else if self.had_awaiter.get() {
            wait.only_watches && self.is_kept()
        } else {
            wait.runs_if_not_awaited() || self.is_kept()
        }
    }
}
