//! Waits that no driver has claimed: those of plain functions, and those that are kept or shared.
//! A hidden task runs each, and the signal of its port tells of its end.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, ChangeHook};
use godot_coroutines_core::{Coroutine, State, StopReason};

use super::{KeptValue, Port, PortState};
use crate::engine::frame::{self, Moment};
use crate::engine::{self, listeners};
use crate::owner::{self, Caller};
use crate::raw::{Connection, FunctionState, NodeId};
use crate::runner::{self, dump};
use crate::script::{STATE, Wait};
use crate::{vm, warnings};

/// A port's hold on its hidden task. Dropping it stops the task.
pub(super) struct Watch {
    hook: ChangeHook,
    /// Each connection is lost with one awaiter. Before Godot 4.7, the engine frees the locals of a
    /// freed object's function, and so its copy of the signal, only if someone holds the state.
    awaiters: Vec<(Connection, Option<FunctionState>)>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.hook.coroutine().stop_as_loser();
    }
}

#[derive(Clone)]
pub(super) struct Polled {
    port: Rc<Port>,
    /// The wait is only kept, and does nothing for its own sake.
    is_unawaited: bool,
    in_call: bool,
}

/// This is the body of a hidden task.
struct Hidden {
    port: Rc<Port>,
    turn: u64,
    /// The wait is here until the first poll, with whether that poll is in the call that makes it.
    first: Option<(Wait, bool)>,
}

impl Hidden {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let port = &self.port;
        if port.turn.get() != self.turn {
            return Poll::Pending;
        }
        let is_first = self.first.is_some();
        let Some((mut wait, in_call)) = self
            .first
            .take()
            .or_else(|| Some((port.take_wait()?, false)))
        else {
            return Poll::Ready(());
        };
        if is_first {
            port.watch_task();
        } else if !port.wants(&wait) {
            port.state.replace(PortState::Unclaimed(wait));
            port.look_soon();
            return Poll::Pending;
        }
        let polled = &STATE.get().ports.polled;
        let outer = polled.replace(Some(Polled {
            port: port.clone(),
            is_unawaited: !in_call && !wait.runs_if_not_awaited() && !port.is_awaited(),
            in_call,
        }));
        let outcome = wait.poll(cx);
        polled.replace(outer);
        let Poll::Ready(outcome) = outcome else {
            port.state.replace(PortState::Unclaimed(wait));
            super::look_at_released();
            return Poll::Pending;
        };
        drop(wait);
        port.next_turn();
        port.trace.take();
        port.state
            .replace(PortState::Ended(KeptValue::New(outcome)));
        // The task is not stopped before the awaiters have run, since they run within its step.
        let _watch = port.hidden.take();
        if !in_call {
            port.clone().look();
        }
        super::look_at_released();
        Poll::Ready(())
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        let port = self.port.clone();
        if port.turn.get() != self.turn {
            return;
        }
        let (turn, task) = (port.next_turn(), embed::polling());
        let _watch = port.hidden.take();
        let wait = port.take_wait().or(self.first.take().map(|it| it.0));
        match (task.state(), task.stop_reason(), wait) {
            (State::Failed, _, wait) => {
                // A plain function cannot be failed, and must not hang. It goes on with null, a frame
                // later so that a loop around it does not freeze the game. Until then a group may take
                // a refusal over, which spares the group an error of its own.
                if let Some(refused) = wait.filter(Wait::is_refused) {
                    port.state.replace(PortState::Unclaimed(refused));
                }
                frame::at(Moment::NextFrame, move || {
                    if port.turn.get() == turn {
                        port.cancel();
                        port.look();
                    }
                });
            }
            (_, Some(StopReason::ParentEnded | StopReason::OwnerFreed), Some(wait)) => {
                let is_stopped = |it: &Coroutine| it.state() != State::Completed;
                if port.maker.borrow().as_ref().is_some_and(is_stopped) {
                    port.had_awaiter.set(true);
                }
                port.state.replace(PortState::Loose(wait));
                port.look_soon();
                port.release();
            }
            _ => {
                port.cancel();
                vm::cut_off(&port.signal);
                port.look_soon();
            }
        }
    }
}

impl Port {
    /// Has a hidden task run the wait, on the clock of `parent` or else of the wait's runner.
    pub(super) fn run(self: &Rc<Self>, wait: Wait, parent: Option<Coroutine>, in_call: bool) {
        let own = || self.spawner.borrow().clone();
        let spawner = parent.as_ref().map(Coroutine::spawner).or_else(own);
        let spawner = spawner.unwrap_or_else(|| runner::detached().scheduler.spawner());
        let mut builder = spawner.build().hidden().at_once();
        if let Some(parent) = &parent {
            builder = builder.child_of(parent);
        }
        let needs_awaiter = !wait.runs_if_not_awaited();
        let mut hidden = Hidden {
            port: self.clone(),
            turn: self.next_turn(),
            first: Some((wait, in_call)),
        };
        let builder = builder.name("a wait outside a coroutine");
        builder.spawn(poll_fn(move |cx| hidden.poll(cx)));
        if let Some(task) = self.task().filter(|_| parent.is_none()) {
            warnings::note_wait(&task, &self.signal, in_call, needs_awaiter);
        }
    }

    fn watch_task(self: &Rc<Self>) {
        let port = Rc::downgrade(self);
        let hook = embed::polling().on_change(Rc::new(move |is_frozen: bool| {
            if let Some(port) = port.upgrade().filter(|_| is_frozen) {
                port.look_soon();
            }
        }));
        let awaiters = Vec::new();
        self.hidden.replace(Some(Watch { hook, awaiters }));
    }

    fn task(&self) -> Option<Coroutine> {
        Some(self.hidden.borrow().as_ref()?.hook.coroutine().clone())
    }

    /// Has the port looked at when one of its awaiters is freed. This runs no user code.
    pub(super) fn watch_awaiters(self: &Rc<Self>) {
        let runs =
            matches!(&*self.state.borrow(), PortState::Unclaimed(it) if it.runs_if_not_awaited());
        let watch = |target| {
            // A wait that does something goes on without a callback, but not without its function.
            let state = FunctionState::of(target);
            (state.is_some() || !runs).then_some(())?;
            let port = Rc::downgrade(self);
            let lost = move |_| port.upgrade().iter().for_each(Self::lose_awaiter);
            Some((engine::watch(target, Some(Rc::new(lost))), state))
        };
        if self.hidden.borrow().is_none() {
            return;
        }
        let listeners = listeners::of(&self.signal);
        let awaiters: Vec<_> = listeners
            .iter()
            .filter_map(|it| watch(it.target?))
            .collect();
        self.had_awaiter.update(|had| had || !awaiters.is_empty());
        if let Some(hidden) = &mut *self.hidden.borrow_mut() {
            let old = std::mem::replace(&mut hidden.awaiters, awaiters);
            // Letting go of a state may free its locals.
            if !old.is_empty() {
                frame::at(Moment::Deferred, move || drop(old));
            }
        }
    }

    /// This is inside the engine's destructors, so the wait can only get out of other waiters' way.
    fn lose_awaiter(self: &Rc<Self>) {
        if let Some(task) = self.task().filter(|_| !self.is_awaited()) {
            task.pause();
        }
        self.look_soon();
    }

    /// This is the look at a wait that is wanted, and that a hidden task runs.
    pub(super) fn follow_awaiters(self: Rc<Self>) {
        let Some(task) = self.task() else { return };
        if task.state() == State::Paused {
            task.resume();
        }
        if !self.is_awaited() {
            if self.is_kept() {
                self.look_next_frame();
            }
            return;
        }
        self.wakers.take().into_iter().for_each(Waker::wake);
        if self.is_shared.get() {
            // Nothing tells when a coroutine ceases to listen.
            self.look_next_frame();
        } else {
            self.follow_node(&task);
        }
    }

    /// A plain function's wait runs while its runner can process, or that function's node can.
    fn follow_node(self: &Rc<Self>, task: &Coroutine) {
        let is_intact = |it: &(Connection, _)| it.0.is_listening();
        let is_watched = (self.hidden.borrow().as_ref())
            .is_some_and(|it| !it.awaiters.is_empty() && it.awaiters.iter().all(is_intact));
        if !is_watched {
            self.watch_awaiters();
        }
        let running_node = || {
            let hidden = self.hidden.borrow();
            let states = hidden
                .iter()
                .flat_map(|it| &it.awaiters)
                .flat_map(|it| &it.1);
            let mut nodes = states.filter_map(|it| NodeId::of(it.object()?));
            nodes.find(|it| it.can_process()).map(NodeId::id)
        };
        let has_timeout =
            matches!(&*self.state.borrow(), PortState::Unclaimed(it) if it.has_timeout);
        if has_timeout && self.spawner.borrow().is_none() {
            // Such a wait is never held. Of its two clocks, only the scaled one stands in a pause.
            let is_paused = engine::tree().is_some_and(|tree| tree.is_paused());
            task.set_ignore_time_scale(is_paused && running_node().is_some());
            if is_paused {
                self.look_next_frame();
            } else {
                self.look_in_a_pause();
            }
        } else if task.is_frozen() && task.parent().is_none() {
            task.set_owner(running_node().and_then(|id| owner::of(id, Caller::Script)));
        }
        if task.is_frozen() {
            self.look_next_frame();
        }
    }
}

impl Polled {
    /// Tells of the port whose wait is being polled, unless a coroutine has claimed the wait.
    fn now() -> Option<Self> {
        let polled = STATE.get().ports.polled.borrow().clone();
        polled.filter(|_| embed::polling().is_hidden())
    }

    fn wake_when_awaited(&self, cx: &Context<'_>) {
        let mut wakers = self.port.wakers.take();
        if !wakers.last().is_some_and(|it| it.will_wake(cx.waker())) {
            wakers.push(cx.waker().clone());
        }
        self.port.wakers.set(wakers);
    }
}

/// Runs a wait that takes from a lock or a channel. While it is kept and nobody awaits it, it stands
/// in no line, so that it takes nothing that nobody might get.
pub async fn while_awaited<F: Future>(make: impl Fn() -> F) -> F::Output {
    let mut wait = pin!(None);
    poll_fn(|cx| {
        if let Some(polled) = Polled::now().filter(|it| it.is_unawaited) {
            wait.set(None);
            polled.wake_when_awaited(cx);
            return Poll::Pending;
        }
        if wait.is_none() {
            wait.set(Some(make()));
        }
        wait.as_mut()
            .as_pin_mut()
            .expect("it was just made")
            .poll(cx)
    })
    .await
}

/// Tells whether the wait that is being polled has lost its awaiter to a stop or a race, and has no new
/// one. Its predicate is not asked then, since a script's temporary may be all that keeps the wait.
#[inline]
pub fn is_abandoned() -> bool {
    Polled::now().is_some_and(|it| it.is_unawaited && it.port.had_awaiter.get())
}

/// Gives the signal through which plain functions await the wait that is being polled. In the call that
/// makes the wait they cannot have come yet, so the wait is polled again once they have.
pub fn polled_signal(cx: &Context<'_>) -> Option<Signal> {
    let polled = Polled::now()?;
    if polled.in_call {
        polled.wake_when_awaited(cx);
        return None;
    }
    Some(polled.port.signal.clone())
}

/// Gives the hidden task that runs the wait of a port, if `signal` is a port's.
pub fn task_of(signal: &Signal) -> Option<Coroutine> {
    STATE.get().ports.all.borrow().get(&signal.name())?.task()
}

/// Lists the unclaimed waits of every runner, for `dump`.
pub fn unclaimed() -> Vec<dump::Unclaimed> {
    let describe = |port: Rc<Port>| {
        let hidden = port.task()?;
        let listeners = listeners::of(&port.signal);
        Some(dump::Unclaimed {
            awaiter: (listeners.iter()).find_map(|it| FunctionState::of(it.target?)?.place()),
            hidden,
        })
    };
    let mut all: Vec<_> = STATE
        .get()
        .ports
        .all()
        .into_iter()
        .filter_map(describe)
        .collect();
    all.sort_by_key(|it| it.hidden.id());
    all
}
