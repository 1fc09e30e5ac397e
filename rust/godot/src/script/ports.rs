//! How a wait gets from the call that makes it to the function that awaits it.
//!
//! GDScript can only await a Signal, so each wait is lent one of a pool: its *port*. Inside a
//! coroutine's step, the wait lies *pending* until the step returns. If the coroutine has suspended
//! on that port, its driver claims the wait, and the signal is never emitted. Any other wait is a
//! *stray*: a hidden coroutine runs it on the runner's clock and emits the signal.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, BuilderExt, CoroutineExt};
use godot_coroutines_core::{Coroutine, Spawner, wait};

use super::{Wait, What};
use crate::local::local;
use crate::{frame, link, raw, report};

/// A port whose signal someone may still hold rests while this many others take their turn, so
/// that a late `await` gets an error and not another wait's value.
const RESTING: usize = 256;

const PREFIX: &str = "wait_";

pub const TOO_LATE: &str = "this wait has lapsed or is in use. Await a wait once, or pass it to wait_all or \
                            wait_any, before the next await";

struct Port {
    signal: Signal,
    as_variant: Variant,
    /// While it is pending or a stray.
    wait: Cell<Option<Wait>>,
    /// The hidden coroutine of a stray.
    host: Cell<Option<Coroutine>>,
    /// Counts its loans, so that a stray can tell that its own is over.
    loan: Cell<u64>,
}

struct Pending {
    port: Rc<Port>,
    /// Where it would run as a stray.
    spawner: Option<Spawner>,
    /// The step that opened it.
    step: u64,
}

#[derive(Default)]
struct Pool {
    all: Vec<Rc<Port>>,
    free: Vec<Rc<Port>>,
    resting: VecDeque<Rc<Port>>,
    pending: Vec<Pending>,
    /// The start order of the coroutine whose GDScript is running, or 0.
    step: u64,
}

local!(POOL: Pool = Pool::default());

impl Pool {
    #[inline]
    fn lend(&mut self) -> Rc<Port> {
        self.free.pop().unwrap_or_else(|| self.lend_rested())
    }

    #[cold]
    fn lend_rested(&mut self) -> Rc<Port> {
        if self.resting.len() > RESTING
            && let Some(port) = self.resting.pop_front()
        {
            if !raw::has_connections(&port.signal) {
                return port;
            }
            frame::later(move || port.turn_away());
        }
        let signal = link::new_signal(&format!("{PREFIX}{}", self.all.len()));
        let as_variant = signal.to_variant();
        let (wait, host, loan) = Default::default();
        self.all.push(Rc::new(Port {
            signal,
            as_variant,
            wait,
            host,
            loan,
        }));
        self.all[self.all.len() - 1].clone()
    }
}

impl Port {
    fn rest(self: Rc<Self>) {
        self.loan.update(|loan| loan + 1);
        POOL.if_made(|pool| pool.resting.push_back(self));
    }

    /// Releases functions that awaited it after its wait had lapsed.
    fn turn_away(self: Rc<Self>) {
        report::error(&format!("CoroutineRunner: {TOO_LATE}"));
        self.signal.emit(&[raw::nil()]);
        self.rest();
    }
}

/// Marks the GDScript of one coroutine as running, until it is dropped.
pub struct Step {
    id: u64,
    outer: u64,
}

impl Step {
    #[inline]
    pub fn enter(coroutine: &Coroutine) -> Self {
        let id = coroutine.start_order();
        Self {
            id,
            outer: POOL.with(|pool| std::mem::replace(&mut pool.step, id)),
        }
    }

    /// Takes the wait that the function behind `callback` has suspended on, if it was the last one
    /// opened, as it nearly always is.
    #[inline]
    pub fn claim_last(&self, callback: &Callable) -> Claim {
        let port = POOL.with(|pool| {
            let last = pool
                .pending
                .last()
                .filter(|pending| pending.step == self.id)?;
            raw::try_disconnect(&last.port.signal, callback).then(|| last.port.clone())
        });
        port.map_or(Claim::NoPort, claim_port)
    }
}

impl Drop for Step {
    #[inline]
    fn drop(&mut self) {
        let next = |pool: &mut Pool| {
            pool.step = self.outer;
            let first = pool
                .pending
                .iter()
                .rev()
                .take_while(|p| p.step == self.id)
                .count();
            (first > 0).then(|| pool.pending.split_off(pool.pending.len() - first))
        };
        for pending in POOL.with(next).unwrap_or_default() {
            let Some(wait) = pending.port.wait.take() else {
                continue;
            };
            if wait.worthwhile_unawaited || raw::has_connections(&pending.port.signal) {
                pending.port.wait.set(Some(wait));
                run_stray(pending.spawner, pending.port, false);
            } else {
                pending.port.rest();
            }
        }
    }
}

/// Gives what a wait method returns: a Signal to await, or the value of a wait that has ended.
#[inline]
pub fn open(spawner: &Spawner, wait: Wait) -> Variant {
    open_on(Some(spawner), wait)
}

/// Like [`open`], for a wait that needs no clock. As a stray, it outlives any one runner.
pub fn open_detached(wait: Wait) -> Variant {
    open_on(None, wait)
}

/// `await` would suspend on these instead of giving them.
fn is_awaitable(value: &Variant) -> bool {
    raw::type_of(value) == VariantType::SIGNAL
}

#[inline]
fn open_on(spawner: Option<&Spawner>, mut wait: Wait) -> Variant {
    let step = POOL.with(|pool| pool.step);
    let Some(coroutine) = embed::running().filter(|running| running.start_order() == step) else {
        let port = POOL.with(Pool::lend);
        let may_end_now = wait.checked_now;
        port.wait.set(Some(wait));
        let signal = raw::copy(&port.as_variant);
        return run_stray(spawner.cloned(), port, may_end_now).unwrap_or(signal);
    };
    if wait.checked_now
        && !coroutine.is_ending()
        && let Poll::Ready(value) = coroutine.poll_inside(|cx| Pin::new(&mut wait).poll(cx))
    {
        if !is_awaitable(&value) && !coroutine.must_yield() {
            return value;
        }
        wait = Wait::ended(value);
    }
    POOL.with(|pool| {
        let port = pool.lend();
        port.wait.set(Some(wait));
        let signal = raw::copy(&port.as_variant);
        pool.pending.push(Pending {
            port,
            spawner: spawner.cloned(),
            step,
        });
        signal
    })
}

/// A signal has been emitted that a pending wait listens to. If a function that was called without
/// `await` is suspended on that wait, it has to resume now and not at the end of the step.
pub fn release_awaited() {
    let awaited = |pending: &mut Pending| raw::has_connections(&pending.port.signal);
    let strays: Vec<_> = POOL.with(|pool| pool.pending.extract_if(.., awaited).collect());
    for pending in strays {
        run_stray(pending.spawner, pending.port, false);
    }
}

/// Ends a stray's loan however its hidden coroutine ends.
struct Loan {
    port: Rc<Port>,
    number: u64,
}

impl Loan {
    fn is_over(&self) -> bool {
        self.port.loan.get() != self.number
    }

    /// `None` if the wait was claimed, or if nobody is left to await it.
    async fn value(&self) -> Option<Variant> {
        let began = frame::process_frames();
        poll_fn(|cx| {
            let Some(mut wait) = (!self.is_over()).then(|| self.port.wait.take()).flatten() else {
                return Poll::Ready(None);
            };
            let unwanted = !wait.worthwhile_unawaited && !raw::has_connections(&self.port.signal);
            if unwanted && frame::process_frames() != began {
                return Poll::Ready(None);
            }
            let poll = Pin::new(&mut wait).poll(cx);
            if poll.is_pending() {
                self.port.wait.set(Some(wait));
            }
            poll.map(Some)
        })
        .await
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if self.is_over() {
            return;
        }
        let port = self.port.clone();
        let (host, _wait) = (port.host.take(), port.wait.take());
        let failed = host
            .or_else(embed::running)
            .is_some_and(|host| host.error().is_some());
        if failed {
            // A plain function cannot be failed, and must not hang. It goes on with null, a frame
            // later so that a loop around it does not freeze the game.
            return frame::next_frame(move || {
                port.signal.emit(&[raw::nil()]);
                port.rest();
            });
        }
        super::graveyard::keep_awaiters(&port.signal);
        link::disconnect_all(&port.signal);
        port.rest();
    }
}

/// With `may_end_now`, returns the value of a wait that ended in this call.
fn run_stray(spawner: Option<Spawner>, port: Rc<Port>, may_end_now: bool) -> Option<Variant> {
    let loan = Loan {
        number: port.loan.get(),
        port: port.clone(),
    };
    let number = loan.number;
    let immediate = Rc::new((Cell::new(may_end_now), Cell::new(None)));
    let caller = immediate.clone();
    let spawner = spawner.unwrap_or_else(|| crate::runner::detached().scheduler.spawner());
    let stray = async move {
        let Some(mut value) = loan.value().await else {
            return;
        };
        if caller.0.get() && !is_awaitable(&value) {
            caller.1.set(Some(value));
            // Its signal was never handed out.
            loan.port.loan.update(|loan| loan + 1);
            return POOL.with(|pool| pool.free.push(loan.port.clone()));
        }
        if !raw::has_connections(&loan.port.signal) {
            // It has ended before the `await`, which may yet come.
            loan.port.wait.set(Some(Wait::ended(value)));
            wait::next_frame().await;
            let Some(kept) = loan.value().await else {
                return;
            };
            value = kept;
        }
        let port = loan.port.clone();
        port.loan.update(|loan| loan + 1);
        port.host.take();
        port.signal.emit(&[value]);
        port.rest();
    };
    let host = spawner
        .build()
        .hidden()
        .at_once()
        .name("a wait outside a coroutine")
        .spawn(stray);
    immediate.0.set(false);
    if port.loan.get() == number && !host.is_done() {
        port.host.set(Some(host.untyped()));
    }
    immediate.1.take()
}

pub enum Claim {
    Claimed(Wait),
    /// An ordinary signal.
    NoPort,
    /// A port that others await too. It has to be awaited like an ordinary signal.
    Shared(Signal),
    Lapsed,
}

/// Takes the wait behind a signal, so that it follows the claimant's clock and lifetime.
pub fn claim(signal: &Signal) -> Claim {
    if !raw::emitter(signal).is_some_and(link::is_anchor) {
        return Claim::NoPort;
    }
    let name = signal.name().to_string();
    let index = name
        .strip_prefix(PREFIX)
        .and_then(|index| index.parse::<usize>().ok());
    let port = index.and_then(|index| POOL.with(|pool| pool.all.get(index).cloned()));
    port.map_or(Claim::Lapsed, claim_port)
}

#[inline]
fn claim_port(port: Rc<Port>) -> Claim {
    let Some(mut wait) = port.wait.take() else {
        return Claim::Lapsed;
    };
    if raw::has_connections(&port.signal) {
        port.wait.set(Some(wait));
        return Claim::Shared(port.signal.clone());
    }
    port.loan.update(|loan| loan + 1);
    match port.host.take() {
        Some(host) => {
            port.rest();
            Claim::Claimed(taken_from(host, std::mem::take(&mut wait.what), wait))
        }
        None => {
            POOL.with(|pool| {
                let index = pool
                    .pending
                    .iter()
                    .rposition(|p| Rc::ptr_eq(&p.port, &port));
                index.map(|index| pool.pending.remove(index));
                // The signal may have been kept. Debug builds pay for telling whoever awaits it.
                match report::is_debug_build() {
                    true => pool.resting.push_back(port),
                    false => pool.free.push(port),
                }
            });
            Claim::Claimed(wait)
        }
    }
}

/// Stops a stray's hidden coroutine, but only after the first poll has moved its children over.
#[cold]
fn taken_from(host: Coroutine, what: What, mut wait: Wait) -> Wait {
    let mut host = Some(super::items::StopOnDrop(host));
    Wait::future(
        what,
        poll_fn(move |cx| {
            let poll = Pin::new(&mut wait).poll(cx);
            host.take();
            poll
        }),
    )
}

pub fn shut_down() {
    POOL.take();
}
