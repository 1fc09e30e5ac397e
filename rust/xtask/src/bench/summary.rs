//! The figures of `docs/performance.md` and of the README, ready to be pasted there.

use std::fmt::Write;

use super::figures::{self, duration};
use super::targets::Row;

/// A label, and the rows that it stands for.
type Line = (&'static str, fn(&Row) -> bool);

#[rustfmt::skip]
const LINES: &[Line] = &[
    ("`fast_forward` through a minute with 20 rigid bodies", |row| is(row, "fast_forward_real_time", 60)),
    ("Pausing 500 awaiters of one driven source, each", |row| is(row, "shared_source", 500)),
    ("`drive` of 10,000 awaited tweens, each", |row| is(row, "drive_awaited", 10_000)),
    ("With `pauses_awaits`: a frame of 200 enemies", |row| is(row, "unstarted_enemies", 200)),
    ("With `pauses_awaits`: loading 2,000 scripted nodes", |row| is(row, "unstarted_level", 2000)),
    ("A pause, an unpause or `stop_awaits`, per function among 10,000", |row| is(row, "unstarted_crowd", 10_000)),
    ("3,000 `add_child` and `get_child` on an owner", |row| is(row, "owner_children", 3000)),
    ("`stop(callable)` and `get_tagged` among 10,000 others", |row| is(row, "lookup", 10_000)),
    ("A runner with one sleeper, 1,000 runners", |row| is(row, "runners", 1000)),
    ("`wait_all` of 100,000 waits, per item", |row| is(row, "many_waits", 100_000)),
    ("`wait_any` of 20,000 sends and receives, per item", |row| is(row, "channel_race", 20_000)),
    ("A message through a channel to a waiting receiver", |row| is(row, "message_single", 10_000) && row.comparison.peer.0 == "plain"),
    ("A message through a channel, in a burst of 100", |row| is(row, "message_burst", 10_000)),
    ("A hand-over at a lock, channel or queue, among 100,000 waiters", |row| is(row, "hand_over", 100_000)),
    ("A frame with 100,000 waiting at a lock, channel or promise", |row| is(row, "waiters", 100_000)),
    ("A frame with 100,000 asleep", |row| is(row, "script_asleep", 100_000) || is(row, "rust_asleep", 100_000)),
    ("Start, step or end, per coroutine among 100,000", |row| is(row, "growth_script", 100_000)),
    ("Rust: a step a frame, 10,000 coroutines", |row| is(row, "rust_step", 10_000) && row.comparison.peer.0 == "task"),
    ("Rust: a step a frame, 10,000 coroutines", |row| is(row, "rust_step", 10_000) && row.comparison.peer.0 == "floor"),
    ("Rust: start and finish, 10,000 coroutines", |row| is(row, "rust_start", 10_000)),
    ("Rust: repeating timers, 10,000 coroutines", |row| is(row, "rust_timers", 10_000)),
    ("Rust: start, step or end, per coroutine among 1,000,000", |row| is(row, "growth_rust", 1_000_000)),
];

/// An owner each counts only where it has a target.
fn is(row: &Row, work: &str, count: u64) -> bool {
    row.comparison.work == work && row.count == count && (row.shared || row.met().is_some())
}

/// Gives the first sections of the users' page, which names no targets.
pub fn page(rows: &[Row]) -> String {
    format!(
        "## Everyday work\n\n{}\n## Features\n\n{}\n## Start-up and memory\n\n{}\n## Crowds, messages and Rust\n\n{}",
        leading(rows),
        features(rows),
        amounts(rows),
        table(rows)
    )
}

/// Gives the contributors' table: each target, with the worst of the rows that it holds for.
pub fn targets(rows: &[Row]) -> String {
    let mut table = "| Work | Against | Measured | Target |\n|---|---|--:|---|\n".to_owned();
    let judged: Vec<_> = rows.iter().filter(|row| row.met().is_some()).collect();
    let name = |row: &Row| (row.comparison.label, row.comparison.peer.1);
    for alike in judged.chunk_by(|a, b| name(a) == name(b)) {
        let row = worst(alike.iter().copied()).expect("no chunk is empty");
        let figure = figures::amount(row).or_else(|| figures::ratio(row));
        let ((label, peer), verdict) = (name(row), figures::verdict(row));
        let figure = figure.unwrap_or_else(|| NOISE.to_owned());
        let _ = writeln!(table, "| {label} | {peer} | {figure} | {verdict} |");
    }
    table
}

const NOISE: &str = "lost in the noise";

fn worst<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
    let missed = |row: &Row| row.met() == Some(false);
    let cost = |row: &Row| row.ours / row.peer;
    rows.max_by(|a, b| missed(a).cmp(&missed(b)).then(cost(a).total_cmp(&cost(b))))
}

/// The README's list; `None` unless all of its rows were measured.
pub fn readme(rows: &[Row]) -> Option<String> {
    let first = |work| rows.iter().find(|row| row.comparison.work == work);
    let ratio = |work| figures::ratio(first(work)?);
    let amount = |work| figures::amount(first(work)?);
    let enemies = first("enemies")?;
    Some(format!(
        "- A frame of 200 enemies with nested states, tweens, timers and signals takes {}, against {}\n  \
         with plain `await`: {} as long.\n\
         - `wait_next_frame` takes {} as long as a plain `await`, awaiting a signal {}, and `start` {}\n  \
         as long as a plain call. Each is a matter of microseconds.\n\
         - The addon adds {} to a game's start, {} to its memory, and {} to an idle frame.\n\
         - With 10,000 coroutines, a Rust step is {} as with gdext's `godot::task`.\n",
        duration(enemies.ours),
        duration(enemies.peer),
        ratio("enemies")?,
        ratio("script_frames")?,
        ratio("script_signal")?,
        ratio("script_start")?,
        amount("addon_load")?,
        amount("addon_memory")?,
        amount("addon_frame")?,
        ratio("rust_step")?,
    ))
}

fn leading(rows: &[Row]) -> String {
    let mut table = "| Work | Time | Against | Ratio |\n|---|--:|---|--:|\n".to_owned();
    for row in rows.iter().filter(|row| row.leads) {
        let _ = writeln!(
            table,
            "| {} | {} | {} with {} | {} |",
            row.comparison.label,
            duration(row.ours),
            duration(row.peer),
            row.comparison.peer.1,
            figures::ratio(row).unwrap_or_default(),
        );
    }
    table
}

fn features(rows: &[Row]) -> String {
    let mut table = "| Work | Against | 50 coroutines | 2,000 |\n|---|---|--:|--:|\n".to_owned();
    let features: Vec<_> = rows.iter().filter(|row| row.is_feature()).collect();
    for counts in features.chunk_by(|a, b| a.comparison.work == b.comparison.work) {
        let ratios: Vec<_> = counts
            .iter()
            .filter_map(|row| figures::ratio(row))
            .collect();
        let (label, peer) = (counts[0].comparison.label, counts[0].comparison.peer.1);
        let _ = writeln!(table, "| {label} | {peer} | {} |", ratios.join(" | "));
    }
    table
}

fn amounts(rows: &[Row]) -> String {
    let mut table = "| What | Cost |\n|---|--:|\n".to_owned();
    for row in rows.iter().filter(|row| row.shared) {
        if let Some(amount) = figures::amount(row) {
            let _ = writeln!(table, "| {} | {amount} |", row.comparison.label);
        }
    }
    table
}

/// A line that stands for several rows shows the worst of them.
fn table(rows: &[Row]) -> String {
    let mut table = "| Work | Against | Ratio |\n|---|---|--:|\n".to_owned();
    for (label, stands_for) in LINES {
        if let Some(row) = worst(rows.iter().filter(|row| stands_for(row))) {
            let ratio = figures::ratio(row).unwrap_or_else(|| NOISE.to_owned());
            let _ = writeln!(table, "| {label} | {} | {ratio} |", row.comparison.peer.1);
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use super::super::samples::tests::at_counts;
    use super::super::targets::{self, Bound};
    use super::*;

    #[test]
    fn every_target_for_a_ratio_is_in_one_line() {
        let rows = targets::rows();
        for row in &rows {
            if row.met().is_some() && !matches!(row.comparison.bound, Bound::Absolute(..)) {
                let lines = LINES.iter().filter(|line| line.1(row));
                let others = usize::from(row.leads || row.is_feature());
                assert_eq!(lines.count() + others, 1, "{}", row.title());
            }
        }
        for (label, stands_for) in LINES {
            assert!(rows.iter().any(stands_for), "{label}");
        }
    }

    #[test]
    fn the_enemies_come_first_with_their_times() {
        let measured = |row| Row {
            ours: 120_000.0,
            peer: 100_000.0,
            ..row
        };
        let rows: Vec<_> = targets::rows().into_iter().map(measured).collect();
        let page = page(&rows);
        assert_eq!(
            page.lines().nth(4),
            Some("| A frame of 200 enemies | 120 µs | 100 µs with plain `await` | 1.20× |")
        );
        assert!(
            page.contains("| The addon, at start-up | 20 µs |"),
            "{page}"
        );
    }

    #[test]
    fn a_line_shows_its_worst_row() {
        let rounds = [
            ("stop", 100, 10.0),
            ("stop", 10_000, 1080.0),
            ("tagged", 100, 10.0),
            ("tagged", 10_000, 12.0),
        ];
        let rows = targets::evaluate(&at_counts("lookup", &rounds));
        let (table, targets) = (table(&rows), targets(&rows));
        assert_eq!(table.lines().count(), 3);
        assert!(table.ends_with("| 110× |\n"), "{table}");
        assert!(
            targets.contains("| 110× | ≤ 3×, **missed** |\n"),
            "{targets}"
        );
    }
}
