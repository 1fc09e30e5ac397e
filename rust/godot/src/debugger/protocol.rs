//! What a view asks, and what it is told.

use std::time::Duration;

use crate::runner::details::Trouble;

/// More rows would be too slow to lay out in a game, and too many to read.
pub const MAX_ROWS: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Column {
    #[default]
    Id,
    Name,
    Owner,
    State,
    WaitingOn,
    WaitingAt,
    Waited,
    Steps,
    Cpu,
    StartedAt,
}

impl Column {
    /// In the order of a row's cells. The name comes first, because the tree indents that cell.
    pub const ALL: [Self; 10] = [
        Self::Name,
        Self::Id,
        Self::Owner,
        Self::State,
        Self::WaitingOn,
        Self::WaitingAt,
        Self::Waited,
        Self::Steps,
        Self::Cpu,
        Self::StartedAt,
    ];

    pub fn at(index: i64) -> Option<Self> {
        Self::ALL.get(usize::try_from(index).ok()?).copied()
    }

    pub fn index(self) -> usize {
        let index = Self::ALL.iter().position(|&column| column == self);
        index.expect("every column is listed")
    }
}

/// Which coroutines to list, and in what order.
#[derive(Clone, Default)]
pub struct Query {
    pub filter: String,
    pub sort: Column,
    pub descending: bool,
    /// Coroutines that are alike share a row if more than this many match.
    pub fold_above: u64,
    /// The one to give the details of, or 0.
    pub selected: u64,
    /// Whether that one gets a row in any case, because a link has led to it.
    pub pinned: bool,
}

#[derive(Clone, Copy)]
pub enum Command {
    Pause(u64),
    Resume(u64),
    Stop(u64),
    Profile(bool),
    ClearFailures,
}

/// A live coroutine, a failure or a detail of either, as text.
#[derive(Clone, Default)]
pub struct Row {
    pub id: u64,
    /// 0 if it has none.
    pub parent: u64,
    pub paused: bool,
    pub trouble: Trouble,
    /// The instance id of the coroutine's owner, or 0.
    pub owner: u64,
    /// Shown after the first cell.
    pub suffix: String,
    /// The coroutine that a click leads to, or 0.
    pub link: u64,
    pub cells: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Snapshot {
    /// The first of those that match, in order.
    pub rows: Vec<Row>,
    /// Of the selected coroutine.
    pub details: Vec<Row>,
    /// The latest first, each followed by its details.
    pub failures: Vec<Row>,
    pub total: u64,
    pub matching: u64,
    /// How many coroutines the rows stand for.
    pub shown: u64,
    pub folded: bool,
    pub profiling: bool,
    /// How long the game took to make it.
    pub cost: Duration,
    /// The editor has made it up, because no game is running.
    pub no_game: bool,
}

/// The game, as a view reaches it.
pub trait Feed {
    /// Carries out the command. The snapshot is returned, or given to the view later.
    fn ask(&self, query: &Query, command: Option<Command>) -> Option<Snapshot>;
    fn has_editor(&self) -> bool;
    /// Has the editor select an object of the game.
    fn select_object(&self, id: u64);
    fn open_script(&self, file: &str, line: i32);
}

/// The file and line of a place in a script, which the editor can open.
pub fn script_line(place: &str) -> Option<(&str, i32)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?)).filter(|_| file.starts_with("res://"))
}
