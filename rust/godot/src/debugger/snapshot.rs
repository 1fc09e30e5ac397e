//! Filters, sorts and describes coroutines. It makes no handle and runs no user code.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;
use godot_coroutines_core::{Coroutine, Info, State};

use super::protocol::{Column, Query, Row};
use crate::handle::Record;
use crate::owner;

/// More rows would be too slow to lay out in a game, and too many to read.
const MAX_ROWS: usize = 200;
/// In characters. It also bounds a message to the editor.
const MAX_TEXT: usize = 400;
/// In game seconds.
const LONG_WAIT: f64 = 10.0;

/// The first rows, and how many coroutines match.
pub fn rows(mut coroutines: Vec<Coroutine>, query: &Query) -> (Vec<Row>, usize) {
    let mut describer = Describer::default();
    let filter = query.filter.to_lowercase();
    let words: Vec<_> = filter.split_whitespace().collect();
    if !words.is_empty() {
        coroutines.retain(|coroutine| describer.matches(coroutine, &words));
    }
    let keys = coroutines.iter().map(|c| describer.key(c, query.sort));
    let first = match query.descending {
        true => smallest(keys.map(Reverse)),
        false => smallest(keys),
    };
    let rows = first.into_iter().map(|i| describer.row(&coroutines[i]));
    (rows.collect(), coroutines.len())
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
            Column::State if coroutine.state() == State::Paused => "Paused".to_owned(),
            Column::State if info.held => "Held".to_owned(),
            Column::State => "Running".to_owned(),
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
        const SEARCHED: [Column; 6] = [
            Column::Name,
            Column::Owner,
            Column::State,
            Column::Id,
            Column::StartedAt,
            Column::WaitingOn,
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
            stands_out: info.wait_time >= LONG_WAIT,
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
    let of_script = Record::of(coroutine).and_then(|record| record.progress.steps());
    of_script.unwrap_or(info.steps)
}

pub fn one_line(text: &str) -> String {
    let printable = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let cut = text.chars().nth(MAX_TEXT).map(|_| '…');
    printable.take(MAX_TEXT).chain(cut).collect()
}
