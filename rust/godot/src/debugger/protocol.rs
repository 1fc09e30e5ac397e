//! What a view asks, and what the view is told.

use godot::prelude::*;

use super::wire::{Wire, message};
use crate::runner::entry::Trouble;

/// More rows would be too slow to lay out in a game, and too many to read.
pub const MAX_ROWS: usize = 200;

/// The columns are in the order of a row's cells. The name is first, because the tree indents it.
#[derive(Clone, Copy, Default, PartialEq, Eq, GodotConvert)]
#[godot(via = i64)]
pub enum Column {
    Name,
    #[default]
    Id,
    Owner,
    State,
    WaitingAt,
    WaitingOn,
    Waited,
    Steps,
    Cpu,
    StartedAt,
}

/// The game carries out a query's command before it answers. A pause, a resume and a stop are for
/// the selected coroutine.
#[derive(Clone, Copy, Default, PartialEq, Eq, GodotConvert)]
#[godot(via = i64)]
pub enum Command {
    #[default]
    None,
    Pause,
    Resume,
    Stop,
    BeginProfiling,
    EndProfiling,
    ClearFailures,
}

message! {
    /// A query says which coroutines to list, and in what order.
    struct Query {
        command: Command,
        filter: String,
        sort: Column,
        descending: bool,
        /// Coroutines that are alike share a row if more than this many match.
        fold_above: u64,
        /// The snapshot has the details of the coroutine with this id, unless the id is 0.
        selected: u64,
        /// The selected coroutine gets a row in any case, because a click in the details led to it.
        pinned: bool,
    }
}

message! {
    /// A row is the text of an entry, of a failure, or of a detail of either.
    struct Row {
        id: u64,
        /// A row at the top level has the parent 0.
        parent: u64,
        /// The buttons can pause or stop a row that is a coroutine.
        is_coroutine: bool,
        paused: bool,
        trouble: Trouble,
        /// This is the instance id of the coroutine's owner, or 0.
        owner: u64,
        /// The suffix is shown after the first cell.
        suffix: String,
        /// A click on the row selects the coroutine with this id, unless the id is 0.
        leads_to: u64,
        cells: Vec<String>,
    }
}

message! {
    struct Snapshot {
        /// These are the first rows that match the query, in its order.
        rows: Vec<Row>,
        /// These rows describe the selected coroutine.
        details: Vec<Row>,
        /// The latest failure comes first, and each is followed by its details.
        failures: Vec<Row>,
        coroutines: u64,
        unstarted: u64,
        matching: u64,
        /// The rows stand for this many entries.
        shown: u64,
        folded: bool,
        profiling: bool,
        /// The game took this many seconds to make the snapshot.
        cost: f64,
        /// The editor has made the snapshot up, because no game is running.
        no_game: bool,
    }
}

message! {
    /// A link says what the editor has to show after a click.
    struct Link {
        /// The editor opens this file and line, if they are a script's.
        place: String,
        /// The editor selects the game's object with this instance id, unless the id is 0.
        object: u64,
    }
}

/// A view reaches the game and the editor through its feed.
pub trait Feed {
    /// The snapshot is returned, or given to the view later.
    fn ask(&self, query: &Query) -> Option<Snapshot>;
    fn has_editor(&self) -> bool;
    fn follow(&self, link: &Link);
}

/// Splits a place into its file and line, if the place is in a script that the editor can open.
pub fn script_line(place: &str) -> Option<(&str, i32)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?)).filter(|_| file.starts_with("res://"))
}
