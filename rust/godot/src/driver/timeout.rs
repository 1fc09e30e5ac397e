//! `wait_timeout`: any item, with a limit.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::wait;

use super::Wait;
use super::items::Item;
use crate::engine::table;
use crate::handle::{CoroutineResult, What};
use crate::host::Runner;

/// The item is always polled before the clock is read, so one that times out has not happened.
pub fn timeout(
    runner: &Rc<Runner>,
    item: &Variant,
    seconds: f64,
    real_time: bool,
) -> Result<Wait, String> {
    // The item comes first, so that a refusal takes a wait with it.
    let (runner, item) = (runner.clone(), Item::new(item.clone())?);
    let seconds = table::number(seconds, "timeout")?;
    let limited = async move {
        let value = item.value(&runner, "CoroutineRunner.wait_timeout");
        let value = match real_time {
            true => wait::real_timeout(seconds, value).await,
            false => wait::timeout(seconds, value).await,
        };
        (value.map_or_else(CoroutineResult::timed_out, CoroutineResult::of)).into_object()
    };
    Ok(Wait::future(What::Text("an item with a timeout"), limited).checked_now())
}
