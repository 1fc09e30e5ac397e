//! The rows below the list: why the selected entry does not go on, and the latest failures.

use godot::prelude::*;

use super::protocol::{MAX_ROWS, Row, script_line};
use crate::runner::details::{self, Line, one_line};
use crate::runner::entry::{Entry, Trouble};
use crate::runner::failures::{self, Failure};

/// A detail's id has its number in the bits above any coroutine's id.
const NUMBER_SHIFT: u32 = 48;

pub fn of(entry: &Entry) -> Vec<Row> {
    let (title, state) = (entry.title(), entry.state());
    let head = Row {
        id: 1,
        trouble: entry.trouble(),
        cells: vec![one_line(&format!("{title}: {state}")), String::new()],
        ..Row::default()
    };
    with_lines(head, details::of(entry))
}

/// Each failure is followed by the calls that awaited it.
pub fn of_failures(of_runner: impl Fn(InstanceId) -> bool) -> Vec<Row> {
    let recent = failures::recent()
        .into_iter()
        .filter(|it| of_runner(it.runner));
    let rows = |it: Failure| with_lines(failure_row(&it), details::of_stack(&it.stack));
    recent.flat_map(rows).collect()
}

fn with_lines(head: Row, lines: Vec<Line>) -> Vec<Row> {
    // This list has the id of the latest row of each depth.
    let mut parents = vec![head.id];
    let mut rows = vec![head];
    for (number, line) in (1..=MAX_ROWS as u64).zip(lines) {
        let id = number << NUMBER_SHIFT | parents[0];
        parents.truncate(line.depth + 1);
        rows.push(Row {
            id,
            parent: parents[line.depth],
            leads_to: line.leads_to.unwrap_or(0),
            cells: vec![one_line(&line.text), one_line(&line.place)],
            ..Row::default()
        });
        parents.push(id);
    }
    rows
}

fn failure_row(failure: &Failure) -> Row {
    let started_at = failure.started_at.as_deref().unwrap_or_default();
    let (message, place) = split_place(&failure.error).unwrap_or((&failure.error, started_at));
    let id = failure.id.to_string();
    let cells = [&*failure.name, message, place, &failure.owner, &id];
    Row {
        id: failure.id,
        trouble: Trouble::Fatal,
        cells: cells.map(one_line).into(),
        ..Row::default()
    }
}

/// An error from a script ends in `(file:line)`.
fn split_place(error: &str) -> Option<(&str, &str)> {
    let (message, rest) = error.split_at(error.rfind(" (res://")?);
    let place = rest.strip_prefix(" (")?.strip_suffix(')')?;
    script_line(place).map(|_| (message, place))
}
