//! The short table of `docs/performance.md`: ratios only, everyday work first.

use std::fmt::Write;

use super::figures;
use super::targets::Row;

/// A label, and the rows that it stands for.
type Line = (&'static str, fn(&Row) -> bool);

#[rustfmt::skip]
const LINES: &[Line] = &[
    ("A step a frame, 100 coroutines", |row| is(row, "script_frames", 100)),
    ("Awaiting one's own signal, 100 coroutines", |row| is(row, "script_signal", 100)),
    ("`wait_seconds`, 100 coroutines", |row| is(row, "script_seconds", 100)),
    ("`start`, 100 coroutines", |row| is(row, "script_start", 100)),
    ("Make a Node2D, start a timed coroutine on it, free it two frames later", |row| is(row, "new_owner", 2000)),
    ("3,000 `add_child` and `get_child` on an owner", |row| is(row, "owner_children", 3000)),
    ("`stop(callable)` and `get_tagged` among 10,000 others", |row| is(row, "lookup", 10_000)),
    ("A runner with one sleeper, 1,000 runners", |row| is(row, "runners", 1000)),
    ("`wait_all` of 100,000 waits, per item", |row| is(row, "many_waits", 100_000)),
    ("`wait_next_frame`, 10,000 coroutines", |row| is(row, "script_frames", 10_000) && row.comparison.ours == "wait"),
    ("Awaiting `process_frame`, 10,000 coroutines", |row| is(row, "script_frames", 10_000) && row.comparison.ours == "taken"),
    ("Awaiting one's own signal, 10,000 coroutines", |row| is(row, "script_signal", 10_000)),
    ("`wait_seconds`, 10,000 coroutines", |row| is(row, "script_seconds", 10_000)),
    ("`start`, 10,000 coroutines", |row| is(row, "script_start", 10_000)),
    ("A message through a channel to a waiting receiver", |row| is(row, "message_single", 10_000) && row.comparison.peer.0 == "plain"),
    ("A message through a channel to a waiting receiver", |row| is(row, "message_single", 10_000) && row.comparison.peer.0 == "inline"),
    ("A message through a channel, in a burst of 100", |row| is(row, "message_burst", 10_000)),
    ("A hand-over at a lock, channel or queue, among 100,000 waiters", |row| is(row, "hand_over", 100_000)),
    ("A frame with 100,000 waiting at a lock, channel or promise", |row| is(row, "waiters", 100_000)),
    ("A frame with 100,000 asleep", |row| is(row, "asleep", 100_000)),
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

/// A Markdown table. A line that stands for several rows shows the worst of them.
pub fn table(rows: &[Row]) -> String {
    let mut table = "| Work | Against | Ratio | Target |\n|---|---|--:|---|\n".to_owned();
    let missed = |row: &Row| row.met() == Some(false);
    let cost = |row: &Row| row.ours / row.peer;
    for (label, stands_for) in LINES {
        let worst = rows
            .iter()
            .filter(|row| stands_for(row))
            .max_by(|a, b| missed(a).cmp(&missed(b)).then(cost(a).total_cmp(&cost(b))));
        if let Some(row) = worst {
            let _ = writeln!(
                table,
                "| {label} | {} | {} | {} |",
                row.comparison.peer.1,
                figures::ratio(row).unwrap_or_else(|| "lost in the noise".to_owned()),
                figures::verdict(row),
            );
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
                assert_eq!(lines.count(), 1, "{}", row.title());
            }
        }
        for (label, stands_for) in LINES {
            assert!(rows.iter().any(stands_for), "{label}");
        }
    }

    #[test]
    fn a_line_shows_its_worst_row() {
        let rounds = [
            ("stop", 100, 10.0),
            ("stop", 10_000, 1080.0),
            ("tagged", 100, 10.0),
            ("tagged", 10_000, 12.0),
        ];
        let table = table(&targets::evaluate(&at_counts("lookup", &rounds)));
        assert_eq!(table.lines().count(), 3);
        assert!(table.ends_with("| 110× | ≤ 3×, **missed** |\n"), "{table}");
    }
}
