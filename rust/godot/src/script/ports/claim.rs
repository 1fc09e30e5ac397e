//! Taking a wait from its port, so that it follows the clock and the lifetime of whoever awaits it.

use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, State, embed};

use super::unclaimed::Watch;
use super::{KeptValue, Port, PortState};
use crate::handle::{self, Record};
use crate::script::driver::Ran;
use crate::script::receipts::Outcome;
use crate::script::suspension::Suspension;
use crate::script::{STATE, Wait};
use crate::{engine, raw};

/// What lies behind a signal.
pub enum Found {
    Claim(Claim),
    /// The wait is somebody else's to run, so its signal has to be awaited like any other.
    Shared(Signal),
    NoPort,
}

/// A wait in the hands of a driver or a group. Dropping it puts the wait back.
pub struct Claim {
    /// This is `None` only in the drop.
    wait: Option<Wait>,
    /// This is `None` once the wait has ended, and for a wait that never had a port.
    port: Option<Rc<Port>>,
    /// The hidden task that ran the wait is stopped after the first poll has moved its children over.
    predecessor: Option<Box<Watch>>,
}

pub fn is_port(signal: &Signal) -> bool {
    raw::emitter(signal) == Some(engine::anchor())
}

/// Claims the wait behind a signal, for the coroutine whose script is running, or for none. The `ended`
/// of a handle counts as a wait once it has been emitted.
pub fn claim(signal: &Signal) -> Found {
    if !is_port(signal) {
        let other = raw::emitter(signal).and_then(|it| handle::ending_with(signal, it));
        let result = other
            .filter(Coroutine::is_finished)
            .as_ref()
            .map(handle::result);
        return result.map_or(Found::NoPort, Found::ended);
    }
    let ports = &STATE.get().ports;
    let port = ports.all.borrow().get(&signal.name()).cloned();
    port.map_or(Found::NoPort, |port| {
        port.claim(ports.steps.coroutine().as_ref())
    })
}

impl Found {
    fn ended(outcome: impl Into<Outcome>) -> Self {
        Self::Claim(Wait::ended(outcome.into()).into())
    }

    /// A body has suspended on the signal, as `state` if the body is GDScript's.
    #[inline]
    pub fn suspend(self, this: &Coroutine, record: &Rc<Record>, state: Option<InstanceId>) -> Ran {
        Ran::Suspended(match self {
            Self::Claim(claim) => Suspension::on_wait(record, state, claim),
            Self::Shared(signal) => Suspension::on_shared(record, state, signal),
            Self::NoPort => return Ran::failed(this, "await: the Signal is no wait".to_owned()),
        })
    }
}

impl Port {
    #[inline]
    pub(super) fn claim(self: Rc<Self>, claimant: Option<&Coroutine>) -> Found {
        if let Some(outcome) = self.take_outcome() {
            return Found::ended(outcome.shown_by(&self, self.turn.get()));
        }
        let is_anothers = (self.maker.borrow().as_ref())
            .is_some_and(|maker| Some(maker) != claimant && !maker.is_done());
        self.had_awaiter.set(true);
        self.trace.take();
        let wait = (!is_anothers && !self.is_awaited()).then(|| self.take_wait());
        let Some(wait) = wait.flatten() else {
            self.is_shared.set(true);
            self.look_soon();
            return Found::Shared(self.signal.clone());
        };
        self.next_turn();
        Found::Claim(Claim {
            wait: Some(wait),
            predecessor: self.hidden.take().map(Box::new),
            port: Some(self),
        })
    }
}

impl From<Wait> for Claim {
    #[inline]
    fn from(wait: Wait) -> Self {
        Self {
            wait: Some(wait),
            port: None,
            predecessor: None,
        }
    }
}

impl Claim {
    #[inline]
    pub fn wait(&self) -> &Wait {
        self.wait.as_ref().expect("only the drop takes the wait")
    }

    #[inline]
    pub fn wait_mut(&mut self) -> &mut Wait {
        self.wait.as_mut().expect("only the drop takes the wait")
    }

    #[inline]
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        let polled = self.wait_mut().poll(cx);
        self.predecessor = None;
        let mut outcome = std::task::ready!(polled);
        let Some(port) = self.port.take() else {
            return Poll::Ready(outcome);
        };
        port.state
            .replace(PortState::Ended(KeptValue::given(&outcome)));
        if outcome.has_taken() {
            // What others are about to get too cannot be taken back.
            outcome = if port.is_awaited() {
                outcome.deliver().into()
            } else {
                outcome.shown_by(&port, port.turn.get())
            };
        }
        port.release();
        Poll::Ready(outcome)
    }
}

impl Drop for Claim {
    /// The claimant has been stopped, or the wait has lost a race.
    #[inline]
    fn drop(&mut self) {
        let Some((port, wait)) = self.port.take().zip(self.wait.take()) else {
            return;
        };
        let has_failed = embed::running().is_some_and(|it| it.state() == State::Failed);
        if has_failed || !(wait.only_watches || port.is_awaited()) {
            port.cancel();
        } else {
            port.state.replace(PortState::Loose(wait));
        }
        port.release();
    }
}
