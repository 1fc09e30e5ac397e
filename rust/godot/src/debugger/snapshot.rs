//! Filters, sorts and describes entries. This module makes no handle and runs no user code.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Info, State};
use rustc_hash::FxHashMap;

use super::protocol::{Column, MAX_ROWS, Query, Row, Snapshot};
use crate::handle::Record;
use crate::runner::details::{self, one_line};
use crate::runner::entry::{Entry, Trouble};
use crate::runner::folding::{self, Fold};

/// Fills in the rows, their counts and the details.
pub fn of(mut entries: Vec<Entry>, query: &Query) -> Snapshot {
    let (mut describer, total) = (Describer::default(), entries.len());
    let coroutines = entries.iter().filter_map(Entry::coroutine).count();
    let selected = entries.iter().find(|it| it.id() == query.selected).cloned();
    let filter = query.filter.to_lowercase();
    let words: Vec<_> = filter.split_whitespace().collect();
    if !words.is_empty() {
        entries.retain(|entry| describer.matches(entry, &words));
    }
    if query.sort == Column::default() {
        describer.troubles = troubles(&entries);
    }
    let matching = entries.len();
    let folded = matching as u64 > query.fold_above;
    let (mut rows, shown) = if folded {
        describer.folded_rows(entries, query)
    } else {
        let first = describer.first(entries.chunks(1), query);
        let row = |&at: &usize| describer.single_row(&entries[at]);
        (first.iter().map(row).collect(), first.len())
    };
    let is_missing = query.pinned && rows.iter().all(|row| row.id != query.selected);
    let missing = selected.iter().filter(|_| is_missing);
    rows.extend(missing.map(|it| describer.single_row(it)));
    Snapshot {
        rows,
        details: selected
            .as_ref()
            .map(super::details::of)
            .unwrap_or_default(),
        coroutines: coroutines as u64,
        unstarted: (total - coroutines) as u64,
        matching: matching as u64,
        shown: shown as u64,
        folded,
        ..Snapshot::default()
    }
}

/// Finds, by id, the worst trouble of each entry and of the descendants listed under it.
fn troubles(entries: &[Entry]) -> FxHashMap<u64, Trouble> {
    let mut troubles = FxHashMap::default();
    let all = entries.iter().map(|it| (it, it.trouble()));
    for (entry, trouble) in all.filter(|(_, trouble)| *trouble != Trouble::None) {
        for member in std::iter::successors(entry.coroutine().cloned(), Coroutine::parent) {
            let worst = troubles.entry(member.id()).or_default();
            if *worst >= trouble {
                break;
            }
            *worst = trouble;
        }
    }
    troubles
}

/// Gives the indices of the smallest keys, in order. Equal keys keep their order, so rows stay put.
fn smallest<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut all: BinaryHeap<_> = keys.zip(0..).map(Reverse).collect();
    let sorted = std::iter::from_fn(|| all.pop()).take(MAX_ROWS);
    sorted.map(|Reverse((_, index))| index).collect()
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
    /// The entries with these troubles come first.
    troubles: FxHashMap<u64, Trouble>,
}

impl Describer {
    /// Gives the indices of the groups that get a row, in order.
    fn first<'a>(&mut self, all: impl Iterator<Item = &'a [Entry]>, query: &Query) -> Vec<usize> {
        let keys = all.map(|members| {
            let troubles = members.iter().filter_map(|it| self.troubles.get(&it.id()));
            (
                Reverse(troubles.max().copied()),
                self.key(members, query.sort),
            )
        });
        if query.descending {
            return smallest(keys.map(|(trouble, key)| (trouble, Reverse(key))));
        }
        smallest(keys)
    }

    /// Gives the rows, and the number of entries that the rows stand for.
    fn folded_rows(&mut self, entries: Vec<Entry>, query: &Query) -> (Vec<Row>, usize) {
        let (folds, mut shown) = (folding::fold(entries), 0);
        let first = self.first(folds.iter().map(|fold| &fold.members[..]), query);
        // The selected entry stands for its fold, or the selection would be lost.
        let shown_one = |index: usize| {
            let members = &folds[index].members;
            let selected = members.iter().find(|it| it.id() == query.selected);
            selected.unwrap_or(&members[0])
        };
        let row = |index: usize| {
            let Fold { members, parent } = &folds[index];
            shown += members.len();
            Row {
                parent: parent.map_or(0, |parent| shown_one(parent).id()),
                ..self.row(shown_one(index), members)
            }
        };
        (first.into_iter().map(row).collect(), shown)
    }

    fn owner(&mut self, entry: &Entry) -> String {
        if self.last_owner.0 != entry.owner() {
            self.last_owner = (entry.owner(), entry.owner_name());
        }
        self.last_owner.1.clone()
    }

    fn text(&mut self, entry: &Entry, totals: &Totals, column: Column) -> String {
        match (column, entry.coroutine()) {
            (Column::Name, _) => entry.name().to_string(),
            (Column::Owner, _) => self.owner(entry),
            (Column::State, _) => entry.state().to_owned(),
            (Column::WaitingAt, _) => details::place(entry),
            (Column::WaitingOn, _) => entry.label().to_string(),
            (_, None) => String::new(),
            (Column::Id, _) => entry.id().to_string(),
            (Column::Waited, _) => duration(totals.waited),
            (Column::Steps, _) => totals.steps.to_string(),
            (Column::Cpu, _) if totals.cpu.is_zero() => String::new(),
            (Column::Cpu, _) => cpu_time(totals.cpu),
            (Column::StartedAt, Some(it)) => it.brief_info().started_at.unwrap_or_default(),
        }
    }

    fn key(&mut self, members: &[Entry], column: Column) -> Key {
        match column {
            Column::Id => Key::Number(members[0].id()),
            Column::Waited => Key::Number((Totals::of(members).waited * 1000.0) as u64),
            Column::Steps => Key::Number(Totals::of(members).steps),
            Column::Cpu => Key::Number(Totals::of(members).cpu.as_nanos() as u64),
            _ => Key::Text(self.words(&members[0], column)),
        }
    }

    /// Gives the text of a column that is no measurement, in lower case.
    fn words(&mut self, entry: &Entry, column: Column) -> String {
        self.text(entry, &Totals::default(), column).to_lowercase()
    }

    /// Tells whether each word is in a tag, the remark, or some column that is no measurement.
    fn matches(&mut self, entry: &Entry, words: &[&str]) -> bool {
        /// The cheapest column comes first, because a match spares the rest.
        const SEARCHED: [Column; 7] = [
            Column::Name,
            Column::Owner,
            Column::State,
            Column::Id,
            Column::StartedAt,
            Column::WaitingOn,
            Column::WaitingAt,
        ];
        let texts: [OnceCell<String>; SEARCHED.len()] = Default::default();
        let tags = entry
            .coroutine()
            .map(|it| it.tags().join(" ").to_lowercase());
        words.iter().all(|word| {
            tags.as_ref().is_some_and(|tags| tags.contains(word))
                || SEARCHED.iter().zip(&texts).any(|(&column, text)| {
                    text.get_or_init(|| self.words(entry, column))
                        .contains(word)
                })
                || entry
                    .remark()
                    .is_some_and(|it| it.to_lowercase().contains(word))
        })
    }

    fn single_row(&mut self, entry: &Entry) -> Row {
        Row {
            parent: entry.parent().map_or(0, |it| it.id()),
            ..self.row(entry, std::slice::from_ref(entry))
        }
    }

    fn row(&mut self, shown_one: &Entry, members: &[Entry]) -> Row {
        let totals = Totals::of(members);
        let columns = (0..).map_while(|index| Column::try_from_godot(index).ok());
        let mut cells: Vec<_> = columns
            .map(|it| one_line(&self.text(shown_one, &totals, it)))
            .collect();
        let owner = shown_one.owner();
        if owner.is_some() && members.iter().any(|it| it.owner() != owner) {
            cells[Column::Owner as usize] += ", …";
        }
        let count = (members.len() > 1).then(|| format!("×{}", members.len()));
        let remark = shown_one.remark().map(|it| format!("({})", one_line(&it)));
        Row {
            id: shown_one.id(),
            is_coroutine: shown_one.coroutine().is_some(),
            paused: shown_one
                .coroutine()
                .is_some_and(|it| it.state() == State::Paused),
            trouble: shown_one.trouble(),
            owner: owner.map_or(0, |id| id.to_i64().cast_unsigned()),
            suffix: Vec::from_iter(count.into_iter().chain(remark)).join(" "),
            cells,
            ..Row::default()
        }
    }
}

/// These are the measurements of the coroutines that share a row.
#[derive(Default)]
struct Totals {
    /// Only the longest wait counts.
    waited: f64,
    steps: u64,
    cpu: Duration,
}

impl Totals {
    fn of(members: &[Entry]) -> Self {
        members
            .iter()
            .filter_map(Entry::coroutine)
            .fold(Self::default(), |totals, coroutine| {
                let info = coroutine.brief_info();
                Self {
                    waited: totals.waited.max(info.wait_time),
                    steps: totals.steps + u64::from(steps(coroutine, &info)),
                    cpu: totals.cpu + info.cpu,
                }
            })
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
    let of_script = Record::of(coroutine).and_then(|record| record.script_steps());
    of_script.unwrap_or(info.steps)
}
