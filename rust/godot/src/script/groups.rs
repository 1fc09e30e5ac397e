//! The waits around other waits: `wait_all`, `wait_any`, `wait_timeout` and `wait_signal`.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::wait;

use super::items::{Awaitable, Item, elements};
use super::receipts::{Outcome, Taken};
use super::{Wait, callbacks, ports};
use crate::engine::{self, table};
use crate::handle::CoroutineResult;
use crate::raw;
use crate::runner::Runner;

/// A group gets these traits from its items.
struct Inherited {
    depth: u16,
    only_watches: bool,
}

impl Inherited {
    fn of(items: &[Item], taken: &Taken) -> Self {
        Self {
            depth: items.iter().map(Item::depth).max().unwrap_or(0),
            only_watches: taken.is_empty() && items.iter().all(Item::only_watches),
        }
    }

    fn group(self, wait: Wait, call: &str) -> Wait {
        wait.watching(self.only_watches).around(self.depth, call)
    }
}

/// Checks all items before any is started, so that a bad one harms nothing.
fn prepare(items: &Variant) -> Result<(Vec<Item>, Taken), String> {
    let taken = Taken::default();
    let checked = |(index, item)| {
        Item::new(item, (&taken, index)).map_err(|cause| format!("item {index}: {cause}"))
    };
    // The items after a bad one are claimed too, so that their waits go with the refusal.
    let items: Vec<_> = elements(items)
        .into_iter()
        .enumerate()
        .map(checked)
        .collect();
    let items = items.into_iter().collect::<Result<_, _>>()?;
    Ok((items, taken))
}

pub fn all(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    const CALL: &str = "CoroutineRunner.wait_all";
    let (runner, (items, taken)) = (runner.clone(), prepare(items)?);
    let (label, inherited) = (
        Label::group("all of", items.len()),
        Inherited::of(&items, &taken),
    );
    let all = async move {
        let value = |(at, item): (_, Item)| item.value(&runner, CALL, (&taken, at), None);
        let values = wait::all(items.into_iter().enumerate().map(value)).await;
        let ok = values.iter().all(Option::is_some);
        let values: VarArray = values.into_iter().map(Option::unwrap_or_default).collect();
        taken.keep(CoroutineResult::new(ok, values.to_variant()), |_| true)
    };
    Ok(inherited.group(Wait::taking(label, all), CALL))
}

pub fn any(runner: &Rc<Runner>, items: &Variant) -> Result<Wait, String> {
    const CALL: &str = "CoroutineRunner.wait_any";
    let (runner, (mut items, mut taken)) = (runner.clone(), prepare(items)?);
    if items.is_empty() {
        return Err("there are no items, so it could never end".to_owned());
    }
    for index in taken.conceal_sends() {
        items[index] = Item::Beaten;
    }
    let (label, inherited) = (
        Label::group("any of", items.len()),
        Inherited::of(&items, &taken),
    );
    let any = async move {
        let is_won = Cell::new(false);
        let value = |(at, item): (_, Item)| item.value(&runner, CALL, (&taken, at), Some(&is_won));
        let (index, value) = wait::any(items.into_iter().enumerate().map(value)).await;
        taken.keep(CoroutineResult::of(value).at(index), |item| item == index)
    };
    Ok(inherited.group(Wait::taking(label, any), CALL))
}

/// The item is always polled before the clock is read, so an item that times out has not happened.
pub fn timeout(
    runner: &Rc<Runner>,
    item: &Variant,
    seconds: f64,
    real_time: bool,
) -> Result<Wait, String> {
    const CALL: &str = "CoroutineRunner.wait_timeout";
    // The item comes first, so that a refusal takes a wait with it.
    let taken = Taken::default();
    let (runner, item) = (runner.clone(), Item::new(item.clone(), (&taken, 0))?);
    let inherited = Inherited::of(std::slice::from_ref(&item), &taken);
    let seconds = table::number(seconds, "timeout")?;
    let limited = async move {
        let value = item.value(&runner, CALL, (&taken, 0), None);
        let value = if real_time {
            wait::real_timeout(seconds, value).await
        } else {
            wait::timeout(seconds, value).await
        };
        let result = value.map_or_else(CoroutineResult::timed_out, CoroutineResult::of);
        taken.keep(result, |_| true)
    };
    let label = if seconds == f64::INFINITY {
        Label::INNER
    } else {
        "an item with a timeout".into()
    };
    Ok(inherited.group(Wait::taking(label, limited), CALL))
}

/// A wait that is passed as the `signal` is awaited as it would be without the timeout.
pub fn signal(signal: &Signal, timeout: f64, filter: &Variant) -> Result<Wait, String> {
    let label = if ports::is_port(signal) {
        Label::INNER
    } else {
        engine::signal_label(&signal.clone().into())
    };
    if !raw::is_null_callable(filter) {
        let accepted = callbacks::filtered(signal, filter)?;
        return limited(label, timeout, async { accepted.await.map(Outcome::from) });
    }
    let awaitable = Awaitable::new(signal)?;
    let Awaitable::Wait(claim) = &awaitable else {
        return limited(label, timeout, awaitable.outcome());
    };
    let inherited = Inherited {
        depth: claim.wait().depth,
        only_watches: claim.wait().only_watches,
    };
    let wait = limited(label, timeout, awaitable.outcome())?;
    Ok(inherited.group(wait, "CoroutineRunner.wait_signal"))
}

fn limited(
    label: Label,
    timeout: f64,
    outcome: impl Future<Output = Option<Outcome>> + 'static,
) -> Result<Wait, String> {
    let timeout = table::number(timeout, "timeout")?;
    let wait = Wait::taking(label, async move {
        match wait::timeout(timeout, outcome).await {
            Some(Some(outcome)) => outcome.wrap(|value| CoroutineResult::of(Some(value))),
            Some(None) => CoroutineResult::of(None).into(),
            None => CoroutineResult::timed_out().into(),
        }
    });
    Ok(wait.watching(true).ending_later())
}
