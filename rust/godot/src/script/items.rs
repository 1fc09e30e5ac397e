//! The items of `wait_all` and `wait_any`, as futures for the core's combinators.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Coroutine, wait};

use super::ports::{self, Claim};
use super::receipts::{self, Outcome, Receipt, Taken};
use super::{Child, Start, Wait};
use crate::handle::{self, CoroutineResult};
use crate::raw::{self, FunctionState};
use crate::runner::Runner;
use crate::waits::signal::SignalWait;
use crate::waits::sources;

/// A Signal that GDScript has passed to us: an ordinary one, or one of our waits.
pub enum Awaitable {
    Signal(SignalWait),
    Wait(Wait),
}

impl Awaitable {
    pub fn new(signal: &Signal) -> Result<Self, String> {
        match ports::claim(signal) {
            Claim::Claimed(wait) => Ok(Self::Wait(wait)),
            Claim::Lapsed => Err(ports::TOO_LATE.to_owned()),
            Claim::NoPort | Claim::Shared(_) => Ok(Self::Signal(
                SignalWait::new(signal)?.before_first_poll(ports::release_awaited),
            )),
        }
    }

    /// The end of a suspended call. The engine gives up on its state if its object is freed.
    fn of_call(call: &FunctionState) -> Self {
        let wait = SignalWait::on(&call.completed(), Some(call.id()));
        Self::Signal(wait.before_first_poll(ports::release_awaited))
    }

    /// How many groups it nests, if it is a wait.
    pub fn depth(&self) -> Option<u16> {
        match self {
            Self::Signal(_) => None,
            Self::Wait(wait) => Some(wait.depth),
        }
    }

    /// `None` if the emitter was freed.
    pub async fn value(self) -> Option<Variant> {
        self.outcome().await.map(|(value, _)| value)
    }

    async fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Signal(signal) => signal.await.map(|it| (it.into_value(), Receipt::None)),
            Self::Wait(mut wait) => Some(poll_fn(|cx| wait.poll_outcome(cx)).await),
        }
    }
}

pub(super) enum Item {
    Callable(Child),
    Observed(Coroutine),
    /// With the call's first state, which emits its end, and which newer engines do not keep.
    Call(Awaitable, FunctionState),
    Awaitable(Awaitable, Signal),
    Value(Variant),
    /// See [`Taken::conceal_sends`].
    Beaten,
}

impl Item {
    /// A wait that has ended leaves its receipt with `taken`.
    pub fn new(value: Variant, (taken, index): (&Taken, usize)) -> Result<Self, String> {
        crate::warnings::mistakes::check_item(&value);
        Ok(match raw::type_of(&value) {
            VariantType::CALLABLE => Self::Callable(Child::new(&value)?),
            VariantType::SIGNAL => match Awaitable::new(&value.to())? {
                Awaitable::Wait(wait) => match wait.into_outcome() {
                    Ok(outcome) => Self::Value(taken.add(index, outcome)),
                    Err(wait) => Self::Awaitable(Awaitable::Wait(wait), value.to()),
                },
                signal => Self::Awaitable(signal, value.to()),
            },
            _ => match (handle::coroutine_in(&value), FunctionState::new(value)) {
                (Some(coroutine), _) => Self::Observed(coroutine),
                (_, Ok(call)) => Self::Call(Awaitable::of_call(&call), call),
                (_, Err(value)) => {
                    let receipt = receipts::claim(&value);
                    Self::Value(taken.add(index, (value, receipt)))
                }
            },
        })
    }

    pub fn depth(&self) -> u16 {
        match self {
            Self::Awaitable(awaitable, _) => awaitable.depth().unwrap_or(0),
            _ => 0,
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
            Self::Call(end, _state) => end.outcome().await,
            Self::Awaitable(wait @ Awaitable::Wait(_), _) => wait.outcome().await,
            Self::Awaitable(plain, signal) => sources::driven(&signal, plain.outcome()).await,
            Self::Value(value) => return Some(value),
            Self::Beaten => pending().await,
        };
        outcome.map(|outcome| taken.add(index, outcome))
    }
}

/// The elements of any kind of array.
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

/// Checks all items before it starts any, so that a bad one harms nothing. Also gives the depth of
/// the deepest.
fn prepare(items: &Variant) -> Result<(Vec<Item>, Taken, u16), String> {
    let taken = Taken::default();
    let checked = |(index, item)| {
        Item::new(item, (&taken, index)).map_err(|cause| format!("item {index}: {cause}"))
    };
    // Those after a bad one are claimed too, so that their waits go with the refusal.
    let items: Vec<_> = elements(items)
        .into_iter()
        .enumerate()
        .map(checked)
        .collect();
    let items: Vec<_> = items.into_iter().collect::<Result<_, _>>()?;
    let depth = items.iter().map(Item::depth).max().unwrap_or(0);
    Ok((items, taken, depth))
}

pub fn all(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    const CALL: &str = "CoroutineRunner.wait_all";
    let (runner, (items, taken, depth)) = (runner.clone(), prepare(items)?);
    let label = Label::group("all of", items.len());
    let all = async move {
        let value = |(at, item): (_, Item)| item.value(&runner, CALL, (&taken, at), None);
        let values = wait::all(items.into_iter().enumerate().map(value)).await;
        let ok = values.iter().all(Option::is_some);
        let values: VarArray = values.into_iter().map(Option::unwrap_or_default).collect();
        let result = CoroutineResult::new(ok, values.to_variant());
        (result.into_object(), taken.keep(|_| true))
    };
    Ok(Wait::revocable(label, all)
        .checked_now()
        .around(depth, CALL))
}

pub fn any(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    const CALL: &str = "CoroutineRunner.wait_any";
    let (runner, (mut items, mut taken, depth)) = (runner.clone(), prepare(items)?);
    if items.is_empty() {
        return Err("there are no items, so it could never end".to_owned());
    }
    for index in taken.conceal_sends() {
        items[index] = Item::Beaten;
    }
    let label = Label::group("any of", items.len());
    let any = async move {
        let is_won = Cell::new(false);
        let value = |(at, item): (_, Item)| item.value(&runner, CALL, (&taken, at), Some(&is_won));
        let (index, value) = wait::any(items.into_iter().enumerate().map(value)).await;
        let result = CoroutineResult::of(value).at(index);
        (result.into_object(), taken.keep(|item| item == index))
    };
    Ok(Wait::revocable(label, any)
        .checked_now()
        .around(depth, CALL))
}
