//! The rows of the latest failures.

use godot::prelude::*;

use super::protocol::{Row, script_line};
use crate::runner::details::{self, Trouble, one_line};
use crate::runner::failures::{self, Failure};

pub fn rows(of_runner: impl Fn(InstanceId) -> bool) -> Vec<Row> {
    let recent = failures::recent();
    recent
        .iter()
        .filter(|it| of_runner(it.runner))
        .flat_map(|it| [row(it)].into_iter().chain(stack_rows(it)))
        .collect()
}

fn row(failure: &Failure) -> Row {
    let started_at = failure.started_at.as_deref().unwrap_or_default();
    let (message, place) = split_place(&failure.error).unwrap_or((&failure.error, started_at));
    let cells = [
        &*failure.name,
        message,
        place,
        &failure.owner,
        &failure.id.to_string(),
    ];
    Row {
        id: failure.id,
        trouble: Trouble::Fatal,
        cells: cells.map(one_line).into(),
        ..Row::default()
    }
}

/// The calls that awaited what has failed, as details whose parent it is.
fn stack_rows(failure: &Failure) -> impl Iterator<Item = Row> {
    /// Above any coroutine's id.
    const SHIFT: u32 = 48;
    let lines = (1..).zip(details::of_stack(&failure.stack));
    lines.map(|(number, line): (u64, _)| Row {
        id: number << SHIFT | failure.id,
        parent: failure.id,
        cells: vec![one_line(&line.text), one_line(&line.place)],
        ..Row::default()
    })
}

/// An error from a script ends in `(file:line)`.
fn split_place(error: &str) -> Option<(&str, &str)> {
    let (message, rest) = error.split_at(error.rfind(" (res://")?);
    let place = rest.strip_prefix(" (")?.strip_suffix(')')?;
    script_line(place).map(|_| (message, place))
}
