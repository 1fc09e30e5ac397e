//! One call of a GDScript function, across its awaits.

use std::rc::Rc;

use godot::prelude::*;

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::engine::listeners::{self, Listener};
use crate::engine::{self, report};
use crate::raw::{self, Captured, Connection, FunctionState, Hear, Hears, Status};

/// Tells whether an object is a suspended function.
pub fn is_function(object: InstanceId) -> bool {
    FunctionState::of(object).is_some()
}

/// A function that has suspended, and is still the engine's to resume.
pub struct Suspended {
    pub(super) state: FunctionState,
    is_latest: bool,
}

impl Suspended {
    #[inline]
    fn latest(state: FunctionState) -> Self {
        let is_latest = true;
        Self { state, is_latest }
    }

    /// Takes the value that a call returned, and gives it back unless the function suspended.
    #[inline]
    pub fn from_call(value: Variant) -> Result<Self, Variant> {
        let state = FunctionState::new(value)?;
        Ok(Self {
            // We and the connection hold a new state. Any further holder has kept it from an earlier call.
            is_latest: state.references() <= 2,
            state,
        })
    }

    #[inline]
    pub fn id(&self) -> InstanceId {
        self.state.id()
    }

    /// Tells whether the function's connection is known to be the last of its signal.
    #[inline]
    pub fn is_latest(&self) -> bool {
        self.is_latest
    }

    /// Gives `None` if the emitter has been freed, or if another thread has resumed the function.
    #[inline]
    pub fn awaited(&self) -> Option<Signal> {
        let callback = self.state.callback();
        self.awaited_where(|signal| signal.is_connected(&callback))
    }

    /// This is [`Self::awaited`] for a caller who tests the connection by capturing the function.
    #[inline]
    pub fn awaited_where(&self, is_connected: impl FnMut(&Signal) -> bool) -> Option<Signal> {
        self.state.awaited(is_connected)
    }

    /// Gives the call's present state. A call that comes from `map` may have gone on since.
    #[inline]
    pub fn present(&self) -> Self {
        let has_gone_on = self.state.is_waiting() == Some(false);
        let later = has_gone_on.then(|| self.state.present()).flatten();
        Self {
            is_latest: self.is_latest && later.is_none(),
            state: later.unwrap_or_else(|| self.state.clone()),
        }
    }

    /// Gives the nested call whose end `signal` tells, if the signal is a call's.
    #[inline]
    pub fn callee(&self, signal: &Signal, emitter: InstanceId) -> Option<Self> {
        let state = FunctionState::ending_with(signal, emitter)?;
        // After `await f()`, the two states were made in a row, and only the caller holds the callee
        // too. A state that comes from `map` may be of any age.
        let in_a_row = self.state.follows(state.id());
        let is_latest = self.is_latest && in_a_row && state.references() <= 3;
        Some(Self { state, is_latest })
    }
}

pub enum Resumed {
    Suspended(Suspended),
    Returned(Variant),
    /// The function's object was freed, so the function did not run.
    Dead,
}

/// Dropping a call ends its function for good, and frees the function's locals.
pub struct Call {
    /// This is `None` while the function runs, and until its latest `await` has been captured.
    captured: Option<Captured>,
    /// This fires when the function returns. With the layout, it is needed only to hear of the loss
    /// of a caller that has another script or object.
    returned: Option<Connection>,
    has_returned: bool,
    /// This state is the emitter of `returned`, and newer engines no longer keep it alive.
    first: FunctionState,
}

impl Call {
    #[inline]
    pub fn new(function: &Suspended) -> Self {
        Self {
            captured: None,
            returned: None,
            has_returned: false,
            first: function.state.clone(),
        }
    }

    /// `handler` hears of the call's return and of the loss of its caller, unless the call would be
    /// lost along with that caller.
    #[inline]
    pub fn nested(function: &Suspended, caller: &Suspended, handler: Rc<dyn Hear>) -> Self {
        let mut call = Self::new(function);
        if !function.state.is_lost_with(&caller.state) {
            let (completed, target) = (call.first.completed(), Some(caller.id()));
            let returned = Connection::new(completed, target, Hears::Once, Some(handler));
            call.returned = Some(returned);
        }
        call
    }

    /// Tells whether the engine is known to have given up on the suspended function.
    #[inline]
    pub fn is_lost(&self) -> bool {
        (self.captured.as_ref()).is_some_and(|it| it.state().is_waiting() == Some(false))
    }

    /// Takes the function over, if it has suspended on `signal`.
    #[inline]
    pub fn capture(&mut self, function: &Suspended, signal: &Signal) -> bool {
        self.captured = function.state.capture(signal);
        self.captured.is_some()
    }

    /// Runs the function on, with `value` as the result of its `await`.
    #[inline]
    pub fn resume(&mut self, value: &Variant) -> Resumed {
        let resumed = self.run_on(value);
        self.has_returned = matches!(resumed, Resumed::Returned(_));
        resumed
    }

    #[inline]
    fn run_on(&mut self, value: &Variant) -> Resumed {
        let Some(captured) = self.captured.take() else {
            return Resumed::Dead;
        };
        // With the layout, the states themselves tell a return from the next `await`.
        if let (None, Some(is_waiting)) = (&self.returned, captured.state().is_waiting()) {
            let first = self.first.id();
            return match is_waiting.then(|| FunctionState::new(captured.resume(value))) {
                None => Resumed::Dead,
                Some(Ok(state)) if state.id() != first && state.first() == Some(first) => {
                    Resumed::Suspended(Suspended::latest(state))
                }
                Some(Ok(state)) => Resumed::Returned(state.into_value()),
                Some(Err(value)) => Resumed::Returned(value),
            };
        }
        let listen = || Connection::new(self.first.completed(), None, Hears::Once, None);
        let returned = self.returned.get_or_insert_with(listen);
        let result = captured.resume(value);
        let status = returned.status();
        if status == Status::Fired {
            return Resumed::Returned(result);
        }
        let is_own = |state: &FunctionState| state.first().is_none_or(|it| it == self.first.id());
        match FunctionState::new(result) {
            Ok(state) if status == Status::Open || is_own(&state) => {
                Resumed::Suspended(Suspended::latest(state))
            }
            // The connection has gone with the caller, in this very step.
            Ok(state) => Resumed::Returned(state.into_value()),
            Err(value) if status == Status::Lost => Resumed::Returned(value),
            Err(_) => Resumed::Dead,
        }
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        self.returned = None;
        if !self.has_returned && engine::is_open() {
            // Others may have begun to await the call since we took it over.
            cut_off(&self.first.completed());
        }
        if let Some(function) = self.captured.take() {
            abandon(function);
        }
    }
}

/// From 4.7 on, dropping a state would free its locals too. But the outer ones would go first, and
/// none while a script keeps the state.
fn abandon(function: Captured) {
    match function.into_locals() {
        Ok(locals) => drop(locals),
        Err(state) => release_later(state),
    }
}

/// The engine may be clearing the state further up the stack, without a reference of its own.
#[cold]
fn release_later(state: FunctionState) {
    frame::at(Moment::Deferred, move || drop(state));
    if STATE.if_open().is_some_and(|it| it.owes_warning.take()) {
        frame::at(Moment::Deferred, || {
            report::warn(
                "CoroutineRunner: on this version of Godot, the locals of a stopped function are \
                 freed late or never; update the addon",
            );
        });
    }
}

/// Disconnects everyone from a signal that will never come. Our own connections report that as lost. The
/// functions that await it are ended, and so are their callers.
#[inline]
pub fn cut_off(signal: &Signal) {
    if raw::has_connections(signal) {
        cut(signal, listeners::of(signal));
    }
}

/// Cuts off only the listeners that could keep the signal's emitter alive. The others stay
/// connected, so that they can disconnect themselves without an error.
pub fn cut_off_holders(signal: &Signal) {
    let mut holders = listeners::of(signal);
    holders.retain(Listener::can_own);
    cut(signal, holders);
}

fn cut(signal: &Signal, connections: Vec<Listener>) {
    let mut signals = vec![(signal.clone(), connections)];
    let mut functions = Vec::new();
    while let Some((signal, connections)) = signals.pop() {
        for connection in connections {
            let state = connection.target.and_then(FunctionState::of);
            let Some(state) = state.filter(|it| signal.is_connected(&it.callback())) else {
                connection.cut(&signal);
                continue;
            };
            // A copy of the function's Callable would pass for that of a worker's emission.
            drop(connection);
            let Some(function) = state.capture(&signal) else {
                continue;
            };
            let first = function.state().first().and_then(FunctionState::of);
            let completed = first.as_ref().unwrap_or(function.state()).completed();
            let callers = listeners::of(&completed);
            signals.push((completed, callers));
            functions.push(function);
        }
    }
    functions.into_iter().for_each(abandon);
}
