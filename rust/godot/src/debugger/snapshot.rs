//! Filters, sorts and describes coroutines. It makes no handle and runs no user code.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;
use godot_coroutines_core::{Coroutine, Info, State};

use super::protocol::{Column, Query, Row, Snapshot};
use crate::handle::Record;
use crate::host::details::{self, one_line};
use crate::host::folding::{self, Fold};
use crate::owner;

/// More rows would be too slow to lay out in a game, and too many to read.
const MAX_ROWS: usize = 200;
/// In game seconds.
const LONG_WAIT: f64 = 10.0;

/// Fills in the rows, their counts and the details.
pub fn of(mut coroutines: Vec<Coroutine>, query: &Query) -> Snapshot {
    let (mut describer, total) = (Describer::default(), coroutines.len());
    let is_selected = |it: &&Coroutine| it.id() == query.selected;
    let selected = (query.selected != 0).then(|| coroutines.iter().find(is_selected).cloned());
    let selected = selected.flatten();
    let filter = query.filter.to_lowercase();
    let words: Vec<_> = filter.split_whitespace().collect();
    if !words.is_empty() {
        coroutines.retain(|coroutine| describer.matches(coroutine, &words));
    }
    let matching = coroutines.len();
    let (mut rows, shown) = match query.fold {
        true => describer.folded_rows(coroutines, query),
        false => {
            let first = describer.first(coroutines.iter(), query);
            let rows = first.iter().map(|&index| describer.row(&coroutines[index]));
            (rows.collect(), first.len())
        }
    };
    let is_missing = query.pinned && rows.iter().all(|row| row.id != query.selected);
    rows.extend(
        selected
            .iter()
            .filter(|_| is_missing)
            .map(|it| describer.row(it)),
    );
    Snapshot {
        rows,
        details: selected.as_ref().map(details_of).unwrap_or_default(),
        total: total as u64,
        matching: matching as u64,
        shown: shown as u64,
        ..Snapshot::default()
    }
}

fn details_of(coroutine: &Coroutine) -> Vec<Row> {
    let title = format!(
        "{}: {}",
        details::title(coroutine),
        details::state(coroutine)
    );
    let mut rows = vec![Row {
        id: 1,
        stands_out: coroutine.is_deadlocked(),
        cells: vec![one_line(&title), String::new()],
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

/// The indices of the smallest keys, in order. Equal keys keep theirs, so that rows stay put.
fn smallest<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut kept = BinaryHeap::with_capacity(MAX_ROWS);
    for entry in keys.zip(0..) {
        if kept.len() < MAX_ROWS {
            kept.push(entry);
        } else if let Some(mut largest) = kept.peek_mut().filter(|largest| entry < **largest) {
            *largest = entry;
        }
    }
    let sorted = kept.into_sorted_vec();
    sorted.into_iter().map(|(_, index)| index).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Number(u64),
    Text(String),
}

#[derive(Default)]
struct Describer {
    /// Neighbours mostly share their owner, and asking the engine for a name is slow.
    last_owner: (Option<InstanceId>, String),
}

impl Describer {
    /// The indices of those that get a row, in order.
    fn first<'a>(&mut self, all: impl Iterator<Item = &'a Coroutine>, query: &Query) -> Vec<usize> {
        let keys = all.map(|coroutine| self.key(coroutine, query.sort));
        match query.descending {
            true => smallest(keys.map(Reverse)),
            false => smallest(keys),
        }
    }

    /// Each shows the first of its fold. Also tells how many they stand for.
    fn folded_rows(&mut self, coroutines: Vec<Coroutine>, query: &Query) -> (Vec<Row>, usize) {
        let (folds, mut shown) = (folding::fold(coroutines), 0);
        let first = self.first(folds.iter().map(|fold| &fold.members[0]), query);
        let row = |index: usize| {
            let Fold { members, parent } = &folds[index];
            let mut row = self.row(&members[0]);
            row.parent = parent.map_or(0, |parent| folds[parent].members[0].id());
            if members.len() > 1 {
                row.cells[Column::Name.index()] += &format!(" ×{}", members.len());
            }
            shown += members.len();
            row
        };
        (first.into_iter().map(row).collect(), shown)
    }

    fn owner(&mut self, coroutine: &Coroutine) -> String {
        let id = owner::id_of(coroutine);
        if self.last_owner.0 != id {
            self.last_owner = (id, owner::name_of(coroutine));
        }
        self.last_owner.1.clone()
    }

    fn text(&mut self, coroutine: &Coroutine, info: &Info, column: Column) -> String {
        match column {
            Column::Id => coroutine.id().to_string(),
            Column::Name => coroutine.name().to_string(),
            Column::Owner => self.owner(coroutine),
            Column::State => details::state(coroutine).to_owned(),
            Column::WaitingAt => details::place(coroutine),
            Column::WaitingOn => coroutine.info().waiting_on,
            Column::Waited => duration(info.wait_time),
            Column::Steps => steps(coroutine, info).to_string(),
            Column::Cpu if info.cpu.is_zero() => String::new(),
            Column::Cpu => cpu_time(info.cpu),
            Column::StartedAt => info.started_at.clone().unwrap_or_default(),
        }
    }

    fn key(&mut self, coroutine: &Coroutine, column: Column) -> Key {
        if column == Column::Id {
            return Key::Number(coroutine.id());
        }
        let info = coroutine.brief_info();
        match column {
            Column::Waited => Key::Number((info.wait_time * 1000.0) as u64),
            Column::Steps => Key::Number(steps(coroutine, &info).into()),
            Column::Cpu => Key::Number(info.cpu.as_nanos() as u64),
            _ => Key::Text(self.text(coroutine, &info, column).to_lowercase()),
        }
    }

    /// Whether each word is in a tag or in some column that is no measurement.
    fn matches(&mut self, coroutine: &Coroutine, words: &[&str]) -> bool {
        /// The cheapest first: a match spares the rest.
        const SEARCHED: [Column; 7] = [
            Column::Name,
            Column::Owner,
            Column::State,
            Column::Id,
            Column::StartedAt,
            Column::WaitingOn,
            Column::WaitingAt,
        ];
        let info = coroutine.brief_info();
        let texts: [OnceCell<String>; SEARCHED.len()] = Default::default();
        let tags = coroutine.tags().join(" ").to_lowercase();
        words.iter().all(|word| {
            tags.contains(word)
                || SEARCHED.iter().zip(&texts).any(|(&column, text)| {
                    text.get_or_init(|| self.text(coroutine, &info, column).to_lowercase())
                        .contains(word)
                })
        })
    }

    fn row(&mut self, coroutine: &Coroutine) -> Row {
        let info = coroutine.brief_info();
        let cells = Column::ALL.map(|column| one_line(&self.text(coroutine, &info, column)));
        Row {
            id: coroutine.id(),
            parent: info.parent_id.unwrap_or(0),
            paused: coroutine.state() == State::Paused,
            stands_out: info.wait_time >= LONG_WAIT || coroutine.is_deadlocked(),
            link: 0,
            cells: cells.into(),
        }
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..600.0 => format!("{seconds:.1} s"),
        ..36_000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
}

fn cpu_time(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        msec @ ..10.0 => format!("{msec:.2} ms"),
        msec @ ..10_000.0 => format!("{msec:.0} ms"),
        _ => duration(time.as_secs_f64()),
    }
}

fn steps(coroutine: &Coroutine, info: &Info) -> u32 {
    let of_script = Record::of(coroutine).and_then(|record| record.function()?.steps());
    of_script.unwrap_or(info.steps)
}
