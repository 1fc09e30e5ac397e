//! The latest failures. They are kept as text, so that they keep nothing alive.

use std::collections::VecDeque;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::protocol::{Row, script_line};
use super::snapshot::{one_line, owner_name};
use crate::local::local;

const KEPT: usize = 50;

local!(
    /// Each with its runner, the latest first.
    FAILURES: VecDeque<(InstanceId, Row)> = VecDeque::new()
);

pub fn record(runner: InstanceId, coroutine: &Coroutine) {
    let error = coroutine.error().unwrap_or_default();
    let (message, place) = match split_place(&error) {
        Some((message, place)) => (message, place.to_owned()),
        None => (&*error, coroutine.info().started_at.unwrap_or_default()),
    };
    let (id, owner) = (coroutine.id(), owner_name(coroutine));
    let cells = [&*coroutine.name(), &id.to_string(), &owner, message, &place];
    let row = Row {
        id,
        stands_out: true,
        cells: cells.map(one_line).into(),
        ..Row::default()
    };
    FAILURES.with(|failures| {
        failures.truncate(KEPT - 1);
        failures.push_front((runner, row));
    });
}

/// An error from a script ends in `(file:line)`.
fn split_place(error: &str) -> Option<(&str, &str)> {
    let (message, rest) = error.split_at(error.rfind(" (res://")?);
    let place = rest.strip_prefix(" (")?.strip_suffix(')')?;
    script_line(place).map(|_| (message, place))
}

pub fn recent(of_runner: impl Fn(InstanceId) -> bool) -> Vec<Row> {
    FAILURES.with(|failures| {
        let wanted = failures.iter().filter(|(runner, _)| of_runner(*runner));
        wanted.map(|(_, row)| row.clone()).collect()
    })
}

pub fn clear(of_runner: impl Fn(InstanceId) -> bool) {
    FAILURES.with(|failures| failures.retain(|(runner, _)| !of_runner(*runner)));
}

pub fn shut_down() {
    FAILURES.take();
}
