//! The items of `wait_all` and `wait_any`, as futures for the core's combinators.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};
use godot_coroutines_core::{Coroutine, wait};

use super::ports::{self, Claim};
use super::receipts::Taken;
use super::{Start, Wait, What};
use crate::handle::{self, CoroutineResult};
use crate::host::Runner;
use crate::raw::{self, Callee};
use crate::waits::playback;
use crate::waits::signal::SignalWait;

/// Stops a coroutine along with the wait that started it.
pub struct StopOnDrop(pub Coroutine);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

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
            Claim::NoPort | Claim::Shared(_) => {
                let wait = SignalWait::new(signal)?;
                wait.react(ports::release_awaited);
                Ok(Self::Signal(wait))
            }
        }
    }

    /// `None` if the emitter was freed.
    pub async fn value(self) -> Option<Variant> {
        match self {
            Self::Signal(signal) => signal.await.map(|emission| emission.into_value()),
            Self::Wait(mut wait) => {
                let what = std::mem::take(&mut wait.what);
                Some(embed::labelled(move || what.describe(), wait).await)
            }
        }
    }
}

pub(super) enum Item {
    /// With what keeps its object alive until it starts.
    Callable(Callee, Option<Variant>),
    Observed(Coroutine),
    Awaitable(Awaitable, Signal),
    Value(Variant),
}

impl Item {
    pub fn new(value: Variant) -> Result<Self, String> {
        super::mistakes::check_item(&value);
        Ok(match raw::type_of(&value) {
            VariantType::CALLABLE => {
                let callee = Callee::new(&value)?;
                let keep_alive = callee.keep_alive();
                Self::Callable(callee, keep_alive)
            }
            VariantType::SIGNAL => Self::Awaitable(Awaitable::new(&value.to())?, value.to()),
            _ => handle::coroutine_in(&value).map_or(Self::Value(value), Self::Observed),
        })
    }

    /// Starts a Callable as a child. Gives `None` if the item ends without completing.
    pub async fn value(
        self,
        runner: &Runner,
        origin: &'static str,
        (taken, index): (&Taken, usize),
    ) -> Option<Variant> {
        match self {
            Self::Callable(callee, keep_alive) => {
                let start = Start::on(runner, origin).child_of(&embed::polling());
                let child = StopOnDrop(start.run_kept(Ok(callee)));
                drop(keep_alive);
                let mut end = pin!(handle::join(child.0.clone()));
                poll_fn(|cx| {
                    // The wait belongs to whoever suspends on it, and so do its children.
                    let polling = embed::polling();
                    if child.0.parent().as_ref() != Some(&polling) {
                        child.0.set_parent(Some(&polling));
                    }
                    Pin::new(&mut end).poll(cx).map(Result::ok)
                })
                .await
            }
            Self::Observed(coroutine) => handle::join(coroutine).await.ok(),
            Self::Awaitable(wait @ Awaitable::Wait(_), _) => {
                wait.value().await.inspect(|value| taken.add(index, value))
            }
            Self::Awaitable(source, signal) => playback::driven(&signal, source.value()).await,
            Self::Value(value) => Some(value),
        }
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

/// Checks all items before it starts any, so that a bad one harms nothing.
fn prepare(items: &Variant) -> Result<(Vec<Item>, Taken), String> {
    let items = elements(items);
    let taken = Taken::by(&items);
    let checked = |(index, item)| Item::new(item).map_err(|cause| format!("item {index}: {cause}"));
    let items: Result<_, _> = items.into_iter().enumerate().map(checked).collect();
    Ok((items?, taken))
}

pub fn all(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    let (runner, (items, taken)) = (runner.clone(), prepare(items)?);
    let what = What::Named("all of", format!("{} items", items.len()));
    let all = async move {
        let value =
            |(at, item): (_, Item)| item.value(&runner, "CoroutineRunner.wait_all", (&taken, at));
        let values = wait::all(items.into_iter().enumerate().map(value)).await;
        let ok = values.iter().all(Option::is_some);
        let values: VarArray = values.into_iter().map(Option::unwrap_or_default).collect();
        let result = CoroutineResult::new(ok, values.to_variant());
        (result.into_object(), taken.keep(|_| true))
    };
    Ok(Wait::revocable(what, all).checked_now())
}

pub fn any(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    let (runner, (items, taken)) = (runner.clone(), prepare(items)?);
    if items.is_empty() {
        return Err("there are no items, so it could never end".to_owned());
    }
    let what = What::Named("any of", format!("{} items", items.len()));
    let any = async move {
        let value =
            |(at, item): (_, Item)| item.value(&runner, "CoroutineRunner.wait_any", (&taken, at));
        let (index, value) = wait::any(items.into_iter().enumerate().map(value)).await;
        let result = CoroutineResult::of(value).at(index);
        (result.into_object(), taken.keep(|item| item == index))
    };
    Ok(Wait::revocable(what, any).checked_now())
}
