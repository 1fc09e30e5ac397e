//! What is compared with what, and the bounds that we hold ourselves to.

use std::fmt::Write;

use super::samples::{Key, Samples};

#[derive(Clone, Copy)]
pub enum Bound {
    /// The peer's cost over ours is at least this.
    Faster(f64),
    /// Our cost over the peer's is at most this.
    Ratio(f64),
    /// Our figure, in this unit, is at most this.
    Absolute(f64, &'static str),
}

#[derive(Clone, Copy)]
pub struct Comparison {
    pub label: &'static str,
    work: &'static str,
    ours: &'static str,
    /// Its side, and what to call it.
    pub peer: (&'static str, &'static str),
    bound: Bound,
    /// Whether the bound holds with one owner each as well.
    for_any_owner: bool,
}

const TASK: (&str, &str) = ("task", "`godot::task`");
const PLAIN: (&str, &str) = ("plain", "plain `await`");
const TIMER: (&str, &str) = ("plain", "`create_timer`");
const NONE: (&str, &str) = ("", "");

const fn compare(
    label: &'static str,
    (work, ours): (&'static str, &'static str),
    peer: (&'static str, &'static str),
    bound: Bound,
    for_any_owner: bool,
) -> Comparison {
    Comparison {
        label,
        work,
        ours,
        peer,
        bound,
        for_any_owner,
    }
}

#[rustfmt::skip]
const SPEED: &[Comparison] = {
    use Bound::{Faster, Ratio};
    &[
        compare("Rust, one step a frame", ("rust_step", "ours"), TASK, Faster(100.0), true),
        compare("Rust, one step a frame", ("rust_step", "ours"), ("floor", "the floor"), Ratio(3.0), true),
        compare("Rust, start and finish", ("rust_start", "ours"), TASK, Faster(20.0), false),
        compare("Rust, repeating timers", ("rust_timers", "ours"), TASK, Faster(20.0), false),
        compare("GDScript, `wait_next_frame`", ("script_frames", "wait"), PLAIN, Ratio(0.75), true),
        compare("GDScript, `process_frame` taken over", ("script_frames", "taken"), PLAIN, Ratio(0.9), true),
        compare("GDScript, own signal taken over", ("script_signal", "ours"), PLAIN, Ratio(1.5), true),
        compare("GDScript, `wait_seconds`", ("script_seconds", "ours"), TIMER, Ratio(1.0), false),
        compare("GDScript, `start`", ("script_start", "ours"), ("plain", "a plain call"), Ratio(2.0), false),
    ]
};

#[rustfmt::skip]
const SIZE: &[Comparison] = {
    use Bound::Absolute;
    &[
        compare("Rust, memory, frame waits", ("rust_memory", "frames"), NONE, Absolute(256.0, "B"), false),
        compare("Rust, memory, timers", ("rust_memory", "timers"), NONE, Absolute(256.0, "B"), false),
        compare("Rust, allocations per frame wait", ("rust_allocations", "frames"), NONE, Absolute(0.0, ""), true),
        compare("Rust, allocations per timer", ("rust_allocations", "timers"), NONE, Absolute(0.0, ""), true),
    ]
};

#[rustfmt::skip]
const ASLEEP: &[Comparison] = &[
    compare("GDScript asleep on time, per frame", ("asleep", "script_time"), TIMER, Bound::Ratio(0.01), true),
    compare("GDScript asleep on a signal, per frame", ("asleep", "script_signal"), TIMER, Bound::Ratio(0.01), true),
    compare("Rust asleep on time, per frame", ("asleep", "rust_time"), TIMER, Bound::Ratio(0.01), true),
    compare("Rust asleep on a signal, per frame", ("asleep", "rust_signal"), TIMER, Bound::Ratio(0.01), true),
];

const IDLE: Comparison = compare(
    "An idle runner, per frame",
    ("idle", "ours"),
    ("plain", "a script with empty callbacks"),
    Bound::Ratio(f64::INFINITY),
    false,
);

/// The work, its larger count, and a label for each side.
#[rustfmt::skip]
const GROWTH: [(&str, u64, [&str; 5]); 2] = [
    ("growth_rust", 1_000_000, ["Rust growth, start", "Rust growth, step", "Rust growth, stop", "Rust growth, `wait::all`", "Rust growth, freeing the owner"]),
    ("growth_script", 100_000, ["GDScript growth, start", "GDScript growth, step", "GDScript growth, stop", "GDScript growth, `wait_all`", "GDScript growth, freeing the owner"]),
];
const GROWTH_SIDES: [&str; 5] = ["start", "step", "stop", "wait_all", "free"];

/// A comparison in one setting.
#[derive(Clone, Copy)]
pub struct Row {
    pub comparison: Comparison,
    pub count: u64,
    pub shared: bool,
    peer_count: u64,
    /// Whether the bound holds in this setting.
    judged: bool,
    pub ours: f64,
    pub peer: f64,
}

fn rows() -> Vec<Row> {
    let row = |comparison, count, shared, judged| Row {
        comparison,
        count,
        shared,
        peer_count: count,
        judged,
        ours: f64::NAN,
        peer: f64::NAN,
    };
    let mut rows = Vec::new();
    for (group, count) in [
        (SPEED, 10_000),
        (SIZE, 10_000),
        (ASLEEP, 100_000),
        (SPEED, 100),
    ] {
        for &comparison in group {
            for shared in [true, false] {
                let judged = count > 100 && (shared || comparison.for_any_owner);
                rows.push(row(comparison, count, shared, judged));
            }
        }
    }
    rows.push(row(IDLE, 1, true, false));
    for (work, count, labels) in GROWTH {
        for (label, side) in labels.into_iter().zip(GROWTH_SIDES) {
            let comparison = compare(
                label,
                (work, side),
                (side, "10,000"),
                Bound::Ratio(3.0),
                false,
            );
            rows.push(Row {
                peer_count: 10_000,
                ..row(comparison, count, true, true)
            });
        }
    }
    rows
}

/// How many rows a full run has.
pub fn count() -> usize {
    rows().len()
}

/// The rows that were measured.
pub fn evaluate(samples: &Samples) -> Vec<Row> {
    let measured = |row: Row| {
        let median = |side: &str, count| {
            let (work, side) = (row.comparison.work.to_owned(), side.to_owned());
            let key = Key {
                work,
                count,
                shared: row.shared,
                side,
            };
            // With the empty frame taken off, a cost that is lost in the noise may come out below 0.
            samples.median(&key).map(|cost| cost.max(0.0))
        };
        let ours = median(row.comparison.ours, row.count)?;
        let peer = match row.comparison.bound {
            Bound::Absolute(..) => f64::NAN,
            _ => median(row.comparison.peer.0, row.peer_count)?,
        };
        Some(Row { ours, peer, ..row })
    };
    rows().into_iter().filter_map(measured).collect()
}

impl Row {
    /// `None` where there is no target.
    pub fn met(&self) -> Option<bool> {
        self.judged.then_some(match self.comparison.bound {
            Bound::Faster(least) => self.ours > 0.0 && self.peer >= least * self.ours,
            Bound::Ratio(most) => self.peer > 0.0 && self.ours <= most * self.peer,
            Bound::Absolute(most, _) => self.ours <= most,
        })
    }

    pub fn title(&self) -> String {
        let against = match self.comparison.peer.1 {
            "" => String::new(),
            peer => format!(" against {peer}"),
        };
        let owners = if self.shared {
            "shared owner"
        } else {
            "one owner each"
        };
        format!("{}{against} ({owners})", self.comparison.label)
    }

    fn cells(&self) -> [String; 4] {
        let (ours, peer) = (self.ours, self.peer);
        let times = [
            duration(ours),
            format!("{} ({})", duration(peer), self.comparison.peer.1),
        ];
        let ([ours, peer], result, target) = match self.comparison.bound {
            Bound::Faster(least) => {
                let ratio = quotient(peer, ours).map(|ratio| format!("{ratio:.0}× as fast"));
                (times, ratio.unwrap_or_default(), format!("≥ {least}×"))
            }
            Bound::Ratio(most) => {
                let digits = if most < 0.1 { 4 } else { 2 };
                let ratio = quotient(ours, peer).map(|ratio| format!("{ratio:.digits$}×"));
                (times, ratio.unwrap_or_default(), format!("≤ {most}×"))
            }
            Bound::Absolute(most, unit) => {
                let figure = if unit.is_empty() {
                    format!("{ours}")
                } else {
                    format!("{ours:.0} {unit}")
                };
                (
                    [figure, String::new()],
                    String::new(),
                    format!("≤ {most} {unit}").trim().to_owned(),
                )
            }
        };
        let verdict = match self.met() {
            Some(true) => format!("{target}, met"),
            Some(false) => format!("{target}, **missed**"),
            None => String::new(),
        };
        [ours, peer, result, verdict]
    }
}

fn quotient(cost: f64, other: f64) -> Option<f64> {
    (other > 0.0).then(|| cost / other)
}

pub fn duration(nanos: f64) -> String {
    match nanos {
        ..100.0 => format!("{nanos:.1} ns"),
        ..10_000.0 => format!("{nanos:.0} ns"),
        _ => format!("{:.0} µs", nanos / 1000.0),
    }
}

/// A Markdown table.
pub fn table(rows: &[Row]) -> String {
    let mut table = "| Work | Count | Owners | Ours | Peer | Ratio | Target |\n".to_owned();
    table.push_str("|---|--:|---|--:|---|--:|---|\n");
    for row in rows {
        let (label, count) = (row.comparison.label, row.count);
        let owners = if row.shared { "one" } else { "each" };
        let _ = writeln!(
            table,
            "| {label} | {count} | {owners} | {} |",
            row.cells().join(" | ")
        );
    }
    table
}

#[cfg(test)]
mod tests {
    use super::super::samples::tests::samples;
    use super::*;

    fn verdicts(ours: &[f64], task: f64, floor: f64) -> Vec<Option<bool>> {
        let mut rounds: Vec<_> = ours.iter().map(|&value| ("ours", value, 10_000)).collect();
        rounds.extend([("task", task, 10_000), ("floor", floor, 10_000)]);
        evaluate(&samples("rust_step", &rounds))
            .iter()
            .map(Row::met)
            .collect()
    }

    #[test]
    fn the_median_is_judged_against_each_peer() {
        assert_eq!(
            verdicts(&[900.0, 9.0, 8.0], 900.0, 3.0),
            [Some(true), Some(true)]
        );
        assert_eq!(verdicts(&[9.0], 899.0, 3.0), [Some(false), Some(true)]);
        assert_eq!(verdicts(&[9.0], 900.0, 2.9), [Some(true), Some(false)]);
    }

    #[test]
    fn a_step_that_seems_free_is_no_success() {
        assert_eq!(verdicts(&[-1.0], 900.0, 0.0), [Some(false), Some(false)]);
    }

    #[test]
    fn a_cost_that_is_lost_in_the_noise_gives_no_ratio() {
        let cells = |ours, peer| {
            let rounds = [("ours", ours, 10_000), peer];
            evaluate(&samples("rust_step", &rounds))[0].cells()
        };
        assert_eq!(
            cells(5.5, ("floor", -1.5, 10_000))[..3],
            ["5.5 ns", "0.0 ns (the floor)", ""]
        );
        assert_eq!(
            cells(-1.0, ("task", 900.0, 10_000))[..3],
            ["0.0 ns", "900 ns (`godot::task`)", ""]
        );
    }
}
