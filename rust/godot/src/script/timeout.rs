//! `wait_timeout`: any item, with a limit.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::wait;

use super::Wait;
use super::items::Item;
use super::receipts::Taken;
use crate::engine::table;
use crate::handle::CoroutineResult;
use crate::runner::Runner;

/// The item is always polled before the clock is read, so one that times out has not happened.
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
    let depth = item.depth();
    let seconds = table::number(seconds, "timeout")?;
    let limited = async move {
        let value = item.value(&runner, CALL, (&taken, 0), None);
        let value = match real_time {
            true => wait::real_timeout(seconds, value).await,
            false => wait::timeout(seconds, value).await,
        };
        let result = value.map_or_else(CoroutineResult::timed_out, CoroutineResult::of);
        (result.into_object(), taken.keep(|_| true))
    };
    let wait = Wait::revocable("an item with a timeout", limited);
    Ok(wait.checked_now().around(depth, CALL))
}
