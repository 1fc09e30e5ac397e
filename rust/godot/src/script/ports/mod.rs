//! How a wait gets from the call that makes it to whoever awaits it.
//!
//! GDScript can only await a Signal, so each wait gets one from a pool: its *port*. Every copy of a
//! Signal counts as a reference to the Signal's name. So that count tells exactly whether a script
//! still keeps the wait, and a port goes back to the pool only when none does.
//!
//! ```text
//!        open            claim               Claim::poll
//! Free -------> Loose <---------> Claimed ---------------> Ended -------> Free
//!               |   ^  Claim::drop   ^                       ^     look
//!           run |   | Hidden::drop   | claim                 |
//!               v   |                |                       |
//!              Unclaimed ------------+-----------------------+
//!                                          Hidden::poll
//! ```
//!
//! Nearly every wait goes along the top, and its signal is never emitted. [`Port::look`] decides
//! about every port that nobody has claimed, and ends a wait with null once nobody wants it.

mod claim;
mod look;
mod step;
mod unclaimed;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::{Poll, Waker};

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Coroutine, Spawner};
use rustc_hash::FxHashMap;

pub use self::claim::{Claim, Found, claim, is_port};
pub use self::look::{look_at_released, watch_new_awaiters};
pub use self::step::{Step, run_awaited};
pub use self::unclaimed::{is_abandoned, polled_signal, task_of, unclaimed, while_awaited};
use super::receipts::{self, Outcome};
use super::{STATE, Wait, permits};
use crate::engine::listeners::{self, Listener, SetAside};
use crate::warnings::{Trace, mistakes};
use crate::{engine, raw, vm};

pub const SHARED: Label = Label::plain("a wait that others await too");

#[derive(Default)]
enum PortState {
    #[default]
    Free,
    /// Nobody polls the wait. It is new in a step that is under way, or has just been put back.
    Loose(Wait),
    /// A driver or a group has taken the wait, or a hidden task is polling it at this moment.
    Claimed,
    /// A hidden task runs the wait.
    Unclaimed(Wait),
    Ended(KeptValue),
}

enum KeptValue {
    /// Nobody has got the value yet.
    New(Outcome),
    Given(Variant),
    /// A guard that somebody has got must not live longer for its port.
    Weak(Option<InstanceId>),
}

impl KeptValue {
    #[inline]
    fn given(outcome: &Outcome) -> Self {
        match outcome.guards().next() {
            Some(_) => Self::Weak(raw::object_id(outcome.value())),
            None => Self::Given(outcome.value().clone()),
        }
    }
}

pub struct Port {
    signal: Signal,
    as_variant: Variant,
    name: StringName,
    /// The name has this many references while no script keeps the signal.
    own_references: Cell<u32>,
    state: RefCell<PortState>,
    /// This goes up whenever the wait changes hands, so that an earlier holder can tell.
    turn: Cell<u64>,
    /// The wait counts on the clock of this coroutine, for as long as the coroutine lives.
    maker: RefCell<Option<Coroutine>>,
    /// Without a maker, the wait runs here. `None` outlives every runner, and is never held.
    spawner: RefCell<Option<Spawner>>,
    /// This tells where the wait was made, until a script is seen to await or keep it.
    trace: Cell<Option<Box<Trace>>>,
    /// A function has awaited the wait, so the wait does not go on for its own sake.
    had_awaiter: Cell<bool>,
    /// A coroutine listens to the signal, because it could not claim the wait.
    is_shared: Cell<bool>,
    is_listed: Cell<bool>,
    awaits_a_pause: Cell<bool>,
    hidden: RefCell<Option<unclaimed::Watch>>,
    /// These are woken once somebody awaits the wait. See [`while_awaited`].
    wakers: Cell<Vec<Waker>>,
}

#[derive(Default)]
pub(super) struct Ports {
    all: RefCell<FxHashMap<StringName, Rc<Port>>>,
    free: RefCell<Vec<Rc<Port>>>,
    steps: step::Steps,
    lists: look::Lists,
    /// A hidden task is polling this port's wait.
    polled: RefCell<Option<unclaimed::Polled>>,
}

impl Ports {
    #[inline]
    fn open(&self, state: PortState, spawner: Option<&Spawner>) -> Rc<Port> {
        let free = self.free.borrow_mut().pop();
        let port = free.unwrap_or_else(|| self.add());
        port.state.replace(state);
        port.spawner.replace(spawner.cloned());
        port
    }

    #[cold]
    fn add(&self) -> Rc<Port> {
        let mut all = self.all.borrow_mut();
        let signal = engine::new_signal(&format!("coroutine_wait_{}", all.len()));
        let port = Rc::new(Port {
            as_variant: signal.to_variant(),
            name: signal.name(),
            signal,
            own_references: Cell::default(),
            state: RefCell::default(),
            turn: Cell::default(),
            maker: RefCell::default(),
            spawner: RefCell::default(),
            trace: Cell::default(),
            had_awaiter: Cell::default(),
            is_shared: Cell::default(),
            is_listed: Cell::default(),
            awaits_a_pause: Cell::default(),
            hidden: RefCell::default(),
            wakers: Cell::default(),
        });
        all.insert(port.name.clone(), port.clone());
        raw::know_name_for_good(&port.name);
        port.own_references.set(raw::name_references(&port.name));
        port
    }

    fn all(&self) -> Vec<Rc<Port>> {
        self.all.borrow().values().cloned().collect()
    }
}

impl Port {
    /// Counts the copies of the signal in scripts and in connections.
    #[inline]
    fn references(&self) -> u32 {
        raw::name_references(&self.name).saturating_sub(self.own_references.get())
    }

    #[inline]
    fn is_kept(&self) -> bool {
        self.references() > 0
    }

    /// The engine keeps the signal at both ends of a connection, so one reference is none.
    #[inline]
    fn is_awaited(&self) -> bool {
        self.references() > 1 && raw::has_connections(&self.signal)
    }

    fn has_ended(&self) -> bool {
        matches!(*self.state.borrow(), PortState::Ended(..))
    }

    #[inline]
    fn next_turn(&self) -> u64 {
        self.turn.update(|turn| turn + 1);
        self.turn.get()
    }

    /// Takes the wait out, if it is loose or unclaimed.
    #[inline]
    fn take_wait(&self) -> Option<Wait> {
        match self.state.replace(PortState::Claimed) {
            PortState::Loose(wait) | PortState::Unclaimed(wait) => Some(wait),
            other => {
                self.state.replace(other);
                None
            }
        }
    }

    /// Gives the value of a wait that has ended, and the receipt if nobody has had that.
    fn take_outcome(&self) -> Option<Outcome> {
        let PortState::Ended(kept) = &mut *self.state.borrow_mut() else {
            return None;
        };
        let outcome = match std::mem::replace(kept, KeptValue::Weak(None)) {
            KeptValue::New(outcome) => outcome,
            KeptValue::Given(value) => value.into(),
            KeptValue::Weak(object) => object.and_then(raw::object).unwrap_or_default().into(),
        };
        *kept = KeptValue::given(&outcome);
        Some(outcome)
    }

    /// Ends the wait with null. Dropping the wait may run user code.
    fn cancel(&self) {
        self.next_turn();
        let hidden = self.hidden.take();
        let null = PortState::Ended(KeptValue::Weak(None));
        drop((self.state.replace(null), hidden));
    }

    /// The wait's value has been given back, so that nobody may get it from here again.
    pub(super) fn withdraw(&self, turn: u64) {
        if self.turn.get() == turn {
            self.cancel();
        }
    }

    /// This is for a port whose wait has ended, and that no script keeps.
    #[inline]
    fn free(self: Rc<Self>) {
        self.next_turn();
        self.had_awaiter.set(false);
        self.is_shared.set(false);
        let _left = (self.maker.take(), self.trace.take(), self.wakers.take());
        let _ended = self.state.take();
        if let Some(state) = STATE.if_open() {
            state.ports.free.borrow_mut().push(self);
        }
    }

    /// Resumes whoever awaits the signal, and calls whoever has connected to it, once.
    fn emit(&self, value: Variant) {
        let is_ready =
            |it: &Listener| it.flags & raw::ONE_SHOT != 0 && !takes_nothing(&it.callable);
        if !listeners::of(&self.signal).iter().all(is_ready) {
            for listener in SetAside::all(&self.signal).iter_mut() {
                listener.flags |= raw::ONE_SHOT;
                if takes_nothing(&listener.callable) {
                    listener.callable = listener.callable.unbind(1);
                }
            }
        }
        self.signal.emit(&[value]);
    }
}

/// Users connect such callbacks out of habit, as to a timer's `timeout`.
fn takes_nothing(callable: &Callable) -> bool {
    let is_ours = callable.object_id().is_none_or(vm::is_function);
    !is_ours && callable.get_argument_count() == 0
}

/// Gives what a wait method returns: a Signal to await, or the value of a wait that has ended.
///
/// A wait without a `spawner` needs no runner's clock, and outlives any one runner.
#[inline]
pub fn open(spawner: Option<&Spawner>, mut wait: Wait) -> Variant {
    let state = STATE.get();
    let ports = &state.ports;
    let Some(maker) = ports.steps.coroutine() else {
        return open_outside(ports, spawner, wait);
    };
    let mut ended = None;
    if wait.may_end_in_call
        && !maker.is_ending()
        && let Poll::Ready(outcome) = maker.poll_inside(|cx| wait.poll(cx))
    {
        match give_at_once(outcome, !maker.must_yield()) {
            Ok(value) => return value,
            Err(outcome) => ended = Some(outcome),
        }
    }
    let (trace, state) = match ended {
        Some(outcome) => (None, PortState::Ended(KeptValue::New(outcome))),
        None => (
            mistakes::trace(wait.warns_if_not_awaited()),
            PortState::Loose(wait),
        ),
    };
    let port = ports.open(state, spawner);
    port.trace.set(trace);
    port.maker.replace(Some(maker));
    let signal = port.as_variant.clone();
    ports.steps.add(port);
    signal
}

fn open_outside(ports: &Ports, spawner: Option<&Spawner>, wait: Wait) -> Variant {
    let (may_end, may_warn) = (wait.may_end_in_call, wait.warns_if_not_awaited());
    let port = ports.open(PortState::Claimed, spawner);
    port.run(wait, None, true);
    if let Some(outcome) = port.take_outcome() {
        permits::follow(&outcome);
        match give_at_once(outcome, may_end) {
            Ok(value) => {
                port.free();
                return value;
            }
            Err(outcome) => drop(
                port.state
                    .replace(PortState::Ended(KeptValue::New(outcome))),
            ),
        }
    } else {
        port.trace.set(mistakes::trace(may_warn));
    }
    if port.has_ended() && !may_end {
        // A loop around such a wait must not freeze the game.
        port.look_next_frame();
    } else {
        port.look_soon();
    }
    port.as_variant.clone()
}

/// Gives the value of a wait that has ended in its call, if `await` would give that value as it is.
/// The keyword would wait for a Signal or a suspended function, and would fail on a freed object.
#[inline]
fn give_at_once(outcome: Outcome, is_allowed: bool) -> Result<Variant, Outcome> {
    let passes = match raw::object_id(outcome.value()) {
        Some(id) => raw::is_alive(id) && !vm::is_function(id),
        None => raw::type_of(outcome.value()) != VariantType::SIGNAL,
    };
    if passes && is_allowed {
        return receipts::file(outcome);
    }
    Err(outcome)
}

/// Lets go of every script's Callable and value.
pub(super) fn disconnect() {
    for port in STATE.get().ports.all() {
        vm::cut_off(&port.signal);
        if !matches!(*port.state.borrow(), PortState::Free) {
            port.cancel();
        }
    }
}
