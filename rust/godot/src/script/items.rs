//! The items that scripts pass to groups, as futures for the core's combinators.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, Label, described};

use super::ports::{self, Claim, Found};
use super::receipts::{self, Outcome, Taken};
use super::{Child, Start};
use crate::handle;
use crate::raw::{self, FunctionState};
use crate::runner::Runner;
use crate::waits::signal::SignalWait;
use crate::waits::sources;
use crate::warnings::mistakes;

/// A Signal that a script has passed to us is an ordinary one, or one of our waits.
pub(super) enum Awaitable {
    Signal(SignalWait, Label),
    Wait(Claim),
}

impl Awaitable {
    pub fn new(signal: &Signal) -> Result<Self, String> {
        let listen = || SignalWait::new(signal).map(|it| it.before_first_poll(ports::run_awaited));
        Ok(match ports::claim(signal) {
            Found::Claim(claim) => Self::Wait(claim),
            Found::NoPort => Self::Signal(listen()?, Label::INNER),
            // The usual label would keep the port's signal, and with that the wait's value.
            Found::Shared(_) => Self::Signal(listen()?, ports::SHARED),
        })
    }

    /// Waits for the end of a suspended call. The engine gives up on its state if its object is freed.
    fn of_call(call: &FunctionState) -> Self {
        let wait = SignalWait::on(&call.completed(), Some(call.id()));
        Self::Signal(wait.before_first_poll(ports::run_awaited), Label::INNER)
    }

    /// Gives `None` if the emitter was freed.
    pub async fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Signal(signal, label) => {
                Some(described(label, signal).await?.into_value().into())
            }
            Self::Wait(mut claim) => Some(poll_fn(|cx| claim.poll(cx)).await),
        }
    }
}

pub(super) enum Item {
    Callable(Child),
    Observed(Coroutine),
    /// The call's first state emits its end, and newer engines do not keep that state.
    Call(Awaitable, FunctionState),
    Signal(Awaitable, Signal),
    Wait(Claim),
    Value(Variant),
    /// See [`Taken::conceal_sends`].
    Beaten,
}

impl Item {
    /// A wait that has ended leaves its receipt with `taken`.
    pub fn new(value: Variant, (taken, index): (&Taken, usize)) -> Result<Self, String> {
        mistakes::check_item(&value);
        Ok(match raw::type_of(&value) {
            VariantType::CALLABLE => Self::Callable(Child::new(&value)?),
            VariantType::SIGNAL => match Awaitable::new(&value.to())? {
                Awaitable::Wait(mut claim) => match claim.wait_mut().take_outcome() {
                    Some(outcome) => Self::Value(taken.add(index, outcome)),
                    None => Self::Wait(claim),
                },
                signal => Self::Signal(signal, value.to()),
            },
            _ => match (handle::coroutine_in(&value), FunctionState::new(value)) {
                (Some(coroutine), _) => Self::Observed(coroutine),
                (_, Ok(call)) => Self::Call(Awaitable::of_call(&call), call),
                (_, Err(value)) => Self::Value(taken.add(index, receipts::claim(value))),
            },
        })
    }

    /// Tells how many groups the item nests.
    pub fn depth(&self) -> u16 {
        match self {
            Self::Wait(claim) => claim.wait().depth,
            _ => 0,
        }
    }

    pub fn only_watches(&self) -> bool {
        match self {
            Self::Callable(_) => false,
            Self::Wait(claim) => claim.wait().only_watches,
            _ => true,
        }
    }

    /// Starts a Callable as a child. Gives `None` if the item ends without completing.
    pub async fn value(
        self,
        runner: &Runner,
        origin: &'static str,
        (taken, index): (&Taken, usize),
        is_won: Option<&Cell<bool>>,
    ) -> Option<Variant> {
        let outcome = match self {
            Self::Callable(child) => match is_won {
                Some(is_won) => child.race(Start::on(runner, origin), is_won).await,
                None => child.run(Start::on(runner, origin)).await,
            },
            Self::Observed(coroutine) => return handle::join(coroutine).await.ok(),
            Self::Call(end, first) => end_of_call(end, first).await,
            Self::Wait(claim) => Awaitable::Wait(claim).outcome().await,
            Self::Signal(plain, signal) => sources::driven(&signal, plain.outcome()).await,
            Self::Value(value) => return Some(value),
            Self::Beaten => pending().await,
        };
        outcome.map(|outcome| taken.add(index, outcome))
    }
}

/// No signal comes from a call that has already returned, or whose object is freed after a further
/// `await`. Nothing tells those two apart, or keeps the result, so both end without completing.
async fn end_of_call(end: Awaitable, first: FunctionState) -> Option<Outcome> {
    let mut end = pin!(end.outcome());
    // The call may be running now, further up the stack. Between the frames it is not.
    let mut gone = pin!(described(Label::INNER, async {
        embed::poll_frame().await;
        while first.present().is_some() || !FunctionState::are_listed() {
            embed::poll_frame().await;
        }
    }));
    poll_fn(|cx| match end.as_mut().poll(cx) {
        Poll::Pending => gone.as_mut().poll(cx).map(|()| None),
        ready => ready,
    })
    .await
}

/// Gives the elements of any kind of array.
pub fn elements(array: &Variant) -> Vec<Variant> {
    match array.try_to::<AnyArray>() {
        Ok(array) => array.iter_shared().collect(),
        Err(_) => array
            .try_to_relaxed::<VarArray>()
            .unwrap_or_default()
            .iter_shared()
            .collect(),
    }
}
