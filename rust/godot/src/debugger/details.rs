//! The rows that tell why the selected coroutine does not go on.

use godot_coroutines_core::Coroutine;

use super::protocol::{MAX_ROWS, Row};
use crate::runner::details::{self, Trouble, one_line};

pub fn rows(coroutine: &Coroutine) -> Vec<Row> {
    let (title, state) = (details::title(coroutine), details::state(coroutine));
    let mut rows = vec![Row {
        id: 1,
        trouble: Trouble::of(coroutine),
        cells: vec![one_line(&format!("{title}: {state}")), String::new()],
        ..Row::default()
    }];
    // The latest row of each depth.
    let mut parents = vec![1];
    for (id, line) in (2..).zip(details::of(coroutine).into_iter().take(MAX_ROWS)) {
        parents.truncate(line.depth + 1);
        rows.push(Row {
            id,
            parent: parents[line.depth],
            link: line.link.unwrap_or(0),
            cells: vec![one_line(&line.text), one_line(&line.place)],
            ..Row::default()
        });
        parents.push(id);
    }
    rows
}
