//! How a wait gets from the call that makes it to the function that awaits it.
//!
//! GDScript can only await a Signal, so each wait is lent one of a pool: its *port*. Inside a
//! coroutine's step, the wait lies *pending* until the step returns. If the coroutine has suspended
//! on that port, its driver claims the wait, and the signal is never emitted. Any other wait is a
//! [stray](super::stray).

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::{Coroutine, Spawner, StackFrame};

use super::driver::Ran;
use super::suspension::Suspension;
use super::{STATE, State, Wait, receipts, stray};
use crate::engine::frame::{self, Moment};
use crate::engine::listeners::{self, Listener, SetAside};
use crate::engine::{self, report};
use crate::handle::Record;
use crate::runner::dump::Stray;
use crate::warnings::{Trace, mistakes};
use crate::{raw, vm};

/// A port whose signal someone may still hold rests while this many others take their turn, so
/// that a late `await` gets an error and not another wait's value.
const RESTING: usize = 256;

const PREFIX: &str = "wait_";

pub const TOO_LATE: &str = "this wait has lapsed or is in use. Await a wait once, or pass it to wait_all or \
                            wait_any, before the next await";

pub(super) struct Port {
    pub signal: Signal,
    as_variant: Variant,
    /// While it is pending or a stray.
    pub wait: Cell<Option<Wait>>,
    /// The hidden coroutine of a stray.
    pub host: RefCell<Option<Coroutine>>,
    /// Counts its loans.
    loan: Cell<u64>,
}

/// One wait's turn on a port.
#[derive(Clone)]
pub(super) struct Loan {
    pub port: Rc<Port>,
    number: u64,
}

struct Pending {
    loan: Loan,
    /// Where it would run as a stray.
    spawner: Option<Spawner>,
    /// The step that opened it.
    step: u64,
    trace: Option<Box<Trace>>,
}

#[derive(Default)]
pub(super) struct Pool {
    all: Vec<Rc<Port>>,
    free: Vec<Rc<Port>>,
    resting: VecDeque<Rc<Port>>,
    /// Some of these loans may be over: nothing is searched for or taken from the middle.
    pending: Vec<Pending>,
    /// The start order of the coroutine whose GDScript is running, or 0.
    step: u64,
    /// The frame of the latest refusal, which may have left other waits unclaimed.
    refused: Option<u64>,
}

impl Pool {
    #[inline]
    fn lend(&mut self, wait: Wait) -> Loan {
        let port = loop {
            let rested = self.resting.len() > RESTING;
            let port = self
                .free
                .pop()
                .or_else(|| self.resting.pop_front_if(|_| rested));
            match port.unwrap_or_else(|| self.add_port()) {
                port if raw::has_connections(&port.signal) => {
                    frame::at(Moment::Deferred, || port.turn_away())
                }
                port => break port,
            }
        };
        port.wait.set(Some(wait));
        let number = port.loan.get();
        Loan { port, number }
    }

    #[cold]
    fn add_port(&mut self) -> Rc<Port> {
        let signal = engine::new_signal(&format!("{PREFIX}{}", self.all.len()));
        let as_variant = signal.to_variant();
        let (wait, host, loan) = Default::default();
        let port = Rc::new(Port {
            signal,
            as_variant,
            wait,
            host,
            loan,
        });
        self.all.push(port.clone());
        port
    }
}

impl Loan {
    #[inline]
    pub fn is_over(&self) -> bool {
        self.port.loan.get() != self.number
    }
}

impl Port {
    #[inline]
    pub fn end_loan(&self) {
        self.loan.update(|loan| loan + 1);
    }

    /// Ends its loan. Unless `handed_out`, nobody can have kept its signal.
    #[inline]
    pub fn give_back(self: Rc<Self>, handed_out: bool) {
        self.end_loan();
        match STATE.if_open() {
            Some(state) if handed_out => state.pool.borrow_mut().resting.push_back(self),
            Some(state) => state.pool.borrow_mut().free.push(self),
            None => {}
        }
    }

    /// Resumes whoever awaits it, and calls whoever has connected to it, once.
    pub fn emit(self: Rc<Self>, value: Variant) {
        self.end_loan();
        let is_ready =
            |it: &Listener| it.flags & raw::ONE_SHOT != 0 && !takes_nothing(&it.callable);
        if !listeners::of(&self.signal).iter().all(is_ready) {
            for connection in SetAside::all(&self.signal).iter_mut() {
                connection.flags |= raw::ONE_SHOT;
                if takes_nothing(&connection.callable) {
                    connection.callable = connection.callable.unbind(1);
                }
            }
        }
        self.signal.emit(&[value]);
        self.give_back(true);
    }

    /// Where the first function that awaits it is suspended.
    pub fn awaiter(&self) -> Option<StackFrame> {
        let connections = listeners::of(&self.signal);
        (connections.iter()).find_map(|it| raw::FunctionState::of(it.target?)?.place())
    }

    /// Releases those who came to it after its wait had lapsed.
    fn turn_away(self: Rc<Self>) {
        report::error(&format!("CoroutineRunner: {TOO_LATE}"));
        self.emit(raw::nil());
    }
}

/// As is the habit from a timer's `timeout`.
fn takes_nothing(callable: &Callable) -> bool {
    let is_ours = callable.object_id().is_none_or(vm::is_function);
    !is_ours && callable.get_argument_count() == 0
}

/// Marks the GDScript of one coroutine as running, until it is dropped.
pub struct Step {
    state: Rc<State>,
    id: u64,
    outer: u64,
}

impl Step {
    #[inline]
    pub fn enter(coroutine: &Coroutine) -> Self {
        let (state, id) = (STATE.get(), coroutine.start_order());
        let outer = std::mem::replace(&mut state.pool.borrow_mut().step, id);
        Self { state, id, outer }
    }

    /// Offers `accept` the signal of the wait that was opened last, which is nearly always the one
    /// that the function has suspended on.
    #[inline]
    pub fn claim_last(&self, accept: impl FnOnce(&Signal) -> bool) -> Option<Claim> {
        let pool = self.state.pool.borrow();
        let last = pool.pending.last().filter(|it| it.step == self.id)?;
        let port = (!last.loan.is_over()).then(|| last.loan.port.clone())?;
        drop(pool);
        accept(&port.signal).then(|| claim_port(port))
    }
}

impl Drop for Step {
    #[inline]
    fn drop(&mut self) {
        let mut pool = self.state.pool.borrow_mut();
        pool.step = self.outer;
        let own = pool
            .pending
            .iter()
            .rev()
            .take_while(|it| it.step == self.id);
        let first = pool.pending.len() - own.count();
        let left = pool.pending.drain(first..).filter(|it| !it.loan.is_over());
        let left: Vec<_> = left.collect();
        drop(pool);
        for Pending {
            loan,
            spawner,
            trace,
            ..
        } in left
        {
            // An earlier stray may have claimed it.
            let Some(wait) = (!loan.is_over()).then(|| loan.port.wait.take()).flatten() else {
                continue;
            };
            if wait.worthwhile_unawaited || raw::has_connections(&loan.port.signal) {
                loan.port.wait.set(Some(wait));
                stray::run(spawner, loan, false);
            } else if wait.has_sent() {
                loan.port.wait.set(Some(wait));
                stray::linger(loan);
            } else {
                loan.port.give_back(true);
                if !wait.acts_at_once && !follows_refusal() {
                    mistakes::unawaited_in_step(trace);
                }
            }
        }
    }
}

pub(super) fn note_refusal() {
    STATE.get().pool.borrow_mut().refused = Some(raw::process_frames());
}

pub(super) fn follows_refusal() -> bool {
    STATE.get().pool.borrow().refused == Some(raw::process_frames())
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

/// Whether `await` gives this value as it is. It would wait for a Signal or a suspended function,
/// and fail on a freed object.
pub(super) fn passes_await(value: &Variant) -> bool {
    match raw::object_id(value) {
        Some(id) => raw::is_alive(id) && !vm::is_function(id),
        None => raw::type_of(value) != VariantType::SIGNAL,
    }
}

#[inline]
fn open_on(spawner: Option<&Spawner>, mut wait: Wait) -> Variant {
    let state = STATE.get();
    let step = state.pool.borrow().step;
    let Some(coroutine) = embed::running().filter(|running| running.start_order() == step) else {
        return open_outside(&state, spawner, wait);
    };
    if wait.checked_now
        && !coroutine.is_ending()
        && let Poll::Ready(outcome) = coroutine.poll_inside(|cx| wait.poll_outcome(cx))
    {
        let given = match passes_await(&outcome.0) && !coroutine.must_yield() {
            true => receipts::file(outcome),
            false => Err(outcome),
        };
        match given {
            Ok(value) => return value,
            Err(outcome) => wait = Wait::ended(outcome),
        }
    }
    let trace = mistakes::trace(!wait.worthwhile_unawaited && !wait.acts_at_once);
    let mut pool = state.pool.borrow_mut();
    let loan = pool.lend(wait);
    let signal = loan.port.as_variant.clone();
    pool.pending.push(Pending {
        loan,
        spawner: spawner.cloned(),
        step,
        trace,
    });
    signal
}

fn open_outside(state: &State, spawner: Option<&Spawner>, wait: Wait) -> Variant {
    let lend = |wait| {
        let loan = state.pool.borrow_mut().lend(wait);
        (loan.port.as_variant.clone(), loan)
    };
    let (signal, loan) = lend(wait);
    let Some(outcome) = stray::run(spawner.cloned(), loan, true) else {
        return signal;
    };
    receipts::file(outcome).unwrap_or_else(|outcome| {
        let (signal, loan) = lend(Wait::ended(outcome));
        stray::linger(loan);
        signal
    })
}

/// For the signal that a pending wait listens to. If a function that was called without `await` is
/// suspended on that wait, it has to resume during the emission and not at the end of the step.
pub(super) fn release_awaited() {
    let awaited =
        |it: &mut Pending| !it.loan.is_over() && raw::has_connections(&it.loan.port.signal);
    let strays: Vec<_> = (STATE.get().pool.borrow_mut().pending)
        .extract_if(.., awaited)
        .collect();
    for pending in strays {
        stray::run(pending.spawner, pending.loan, false);
    }
}

pub enum Claim {
    Claimed(Wait),
    /// An ordinary signal.
    NoPort,
    /// A port that others await too. It has to be awaited like an ordinary signal.
    Shared(Signal),
    Lapsed,
}

impl Claim {
    /// For a body that has suspended on the claimed signal, as `state` if the body is GDScript's.
    #[inline]
    pub fn suspend(self, this: &Coroutine, record: &Rc<Record>, state: Option<InstanceId>) -> Ran {
        Ran::Suspended(match self {
            Self::Claimed(wait) => Suspension::on_wait(record, state, wait),
            Self::Shared(signal) => Suspension::on_shared(record, state, signal),
            Self::NoPort | Self::Lapsed => return Ran::failed(this, format!("await: {TOO_LATE}")),
        })
    }
}

pub fn is_port(signal: &Signal) -> bool {
    raw::emitter(signal) == Some(engine::anchor())
}

/// Takes the wait behind a signal, so that it follows the claimant's clock and lifetime.
pub fn claim(signal: &Signal) -> Claim {
    if !is_port(signal) {
        return Claim::NoPort;
    }
    let name = signal.name().to_string();
    let index = name
        .strip_prefix(PREFIX)
        .and_then(|it| it.parse::<usize>().ok());
    let port = index.and_then(|index| STATE.get().pool.borrow().all.get(index).cloned());
    port.map_or(Claim::Lapsed, claim_port)
}

#[inline]
fn claim_port(port: Rc<Port>) -> Claim {
    let Some(wait) = port.wait.take() else {
        return Claim::Lapsed;
    };
    if raw::has_connections(&port.signal) {
        port.wait.set(Some(wait));
        return Claim::Shared(port.signal.clone());
    }
    let host = port.host.take();
    // The signal may have been kept. Debug builds pay for telling whoever awaits it.
    port.give_back(host.is_some() || report::is_debug_build());
    Claim::Claimed(match host {
        Some(host) => stray::take_from(host, wait),
        None => wait,
    })
}

/// Those of every runner.
pub fn strays() -> Vec<Stray> {
    let describe = |port: &Rc<Port>| {
        let hidden = port.host.borrow().clone()?;
        Some(Stray {
            awaiter: port.awaiter(),
            hidden,
        })
    };
    let ports = STATE.get().pool.borrow().all.clone();
    ports.iter().filter_map(describe).collect()
}

/// Cuts off whoever has come to a port too late.
pub(super) fn disconnect() {
    let ports = STATE.get().pool.borrow().all.clone();
    ports.iter().for_each(|port| vm::cut_off(&port.signal));
}
