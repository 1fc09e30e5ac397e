//! The protocol as messages of the engine's debugger.

use std::time::Duration;

use godot::prelude::*;

use super::protocol::{Column, Command, Query, Row, Snapshot};
use crate::runner::details::Trouble;

/// What the engine routes messages by: the part of their names before the colon.
pub const CAPTURE: &str = "coroutines";
/// To the game, which answers each with one [`SNAPSHOT`].
pub const ASK: &str = "coroutines:ask";
pub const SNAPSHOT: &str = "coroutines:snapshot";
/// To the editor: a file and a line that were clicked in a monitor.
pub const OPEN: &str = "coroutines:open";
/// To the editor: the instance id of an owner that was clicked in a monitor.
pub const SELECT: &str = "coroutines:select";
/// The engine's own message to the game, whose answer selects objects in the editor.
pub const INSPECT: &str = "scene:inspect_objects";

const TROUBLES: [Trouble; 3] = [Trouble::None, Trouble::LongWait, Trouble::Fatal];

/// Set while the editor's switch is on. A message would reach a game only after its first
/// `_ready`, which is where most coroutines start; a game on this machine inherits a variable.
pub const PROFILE_VARIABLE: &str = "GODOT_COROUTINES_PROFILE";

fn field<T: FromGodot>(fields: &VarArray, index: usize) -> Option<T> {
    fields.get(index)?.try_to().ok()
}

fn number(fields: &VarArray, index: usize) -> Option<u64> {
    field(fields, index).map(i64::cast_unsigned)
}

pub fn write_ask(query: &Query, command: Option<Command>) -> VarArray {
    let (verb, argument) = match command {
        None => ("", 0),
        Some(Command::Pause(id)) => ("pause", id),
        Some(Command::Resume(id)) => ("resume", id),
        Some(Command::Stop(id)) => ("stop", id),
        Some(Command::Profile(on)) => ("profile", on.into()),
        Some(Command::ClearFailures) => ("clear_failures", 0),
    };
    let (filter, sort) = (query.filter.as_str(), query.sort.index() as i64);
    varray![
        filter,
        sort,
        query.descending,
        verb,
        argument.cast_signed(),
        query.fold_above.cast_signed(),
        query.selected.cast_signed(),
        query.pinned,
    ]
}

pub fn read_ask(fields: &VarArray) -> Option<(Query, Option<Command>)> {
    let query = Query {
        filter: field(fields, 0)?,
        sort: Column::at(field(fields, 1)?)?,
        descending: field(fields, 2)?,
        fold_above: number(fields, 5)?,
        selected: number(fields, 6)?,
        pinned: field(fields, 7)?,
    };
    let argument = number(fields, 4)?;
    let command = match field::<String>(fields, 3)?.as_str() {
        "pause" => Some(Command::Pause(argument)),
        "resume" => Some(Command::Resume(argument)),
        "stop" => Some(Command::Stop(argument)),
        "profile" => Some(Command::Profile(argument != 0)),
        "clear_failures" => Some(Command::ClearFailures),
        _ => None,
    };
    Some((query, command))
}

pub fn write_snapshot(snapshot: &Snapshot) -> VarArray {
    varray![
        &write_rows(&snapshot.rows),
        &write_rows(&snapshot.failures),
        snapshot.total.cast_signed(),
        snapshot.matching.cast_signed(),
        snapshot.profiling,
        snapshot.cost.as_micros() as i64,
        &write_rows(&snapshot.details),
        snapshot.shown.cast_signed(),
        snapshot.folded,
    ]
}

pub fn read_snapshot(fields: &VarArray) -> Option<Snapshot> {
    Some(Snapshot {
        rows: read_rows(&field(fields, 0)?)?,
        failures: read_rows(&field(fields, 1)?)?,
        total: number(fields, 2)?,
        matching: number(fields, 3)?,
        profiling: field(fields, 4)?,
        cost: Duration::from_micros(number(fields, 5)?),
        details: read_rows(&field(fields, 6)?)?,
        shown: number(fields, 7)?,
        folded: field(fields, 8)?,
        no_game: false,
    })
}

fn write_rows(rows: &[Row]) -> VarArray {
    let write = |row: &Row| {
        let cells: PackedStringArray = row.cells.iter().map(GString::from).collect();
        let (id, parent) = (row.id.cast_signed(), row.parent.cast_signed());
        let (link, owner) = (row.link.cast_signed(), row.owner.cast_signed());
        let (trouble, suffix) = (row.trouble as i64, row.suffix.as_str());
        varray![id, parent, row.paused, trouble, &cells, link, owner, suffix].to_variant()
    };
    rows.iter().map(write).collect()
}

fn read_rows(rows: &VarArray) -> Option<Vec<Row>> {
    let read = |row: Variant| {
        let fields: VarArray = row.try_to().ok()?;
        let cells: PackedStringArray = field(&fields, 4)?;
        Some(Row {
            id: number(&fields, 0)?,
            parent: number(&fields, 1)?,
            paused: field(&fields, 2)?,
            trouble: *TROUBLES.get(number(&fields, 3)? as usize)?,
            owner: number(&fields, 6)?,
            suffix: field(&fields, 7)?,
            link: number(&fields, 5)?,
            cells: cells.as_slice().iter().map(GString::to_string).collect(),
        })
    };
    rows.iter_shared().map(read).collect()
}

pub fn write_select(id: u64) -> VarArray {
    varray![id.cast_signed()]
}

pub fn read_select(fields: &VarArray) -> Option<u64> {
    number(fields, 0)
}

pub fn write_inspect(id: u64) -> VarArray {
    varray![&write_select(id), true]
}

pub fn write_open(file: &str, line: i32) -> VarArray {
    varray![file, line]
}

pub fn read_open(fields: &VarArray) -> Option<(String, i32)> {
    Some((field(fields, 0)?, field(fields, 1)?))
}
