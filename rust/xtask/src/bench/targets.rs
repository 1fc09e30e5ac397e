//! What is compared with what, and the bounds that we hold ourselves to.

use super::figures;
use super::samples::{Key, Samples};

#[derive(Clone, Copy)]
pub enum Bound {
    /// The peer's cost over ours is at least this.
    Faster(f64),
    /// Our cost over the peer's is at most this.
    Ratio(f64),
    /// Our figure, in this unit, is at most this.
    Absolute(f64, &'static str),
    /// There is none. The figure is ours less the peer's, written in this way.
    Added(fn(f64) -> String),
}

#[derive(Clone, Copy)]
pub struct Comparison {
    pub label: &'static str,
    pub work: &'static str,
    pub ours: &'static str,
    /// Its side, and what to call it.
    pub peer: (&'static str, &'static str),
    pub bound: Bound,
    /// Whether the bound holds with one owner each as well.
    for_any_owner: bool,
}

const TASK: (&str, &str) = ("task", "`godot::task`");
const PLAIN: (&str, &str) = ("plain", "plain `await`");
const TIMER: (&str, &str) = ("plain", "`create_timer`");
const EMPTY: (&str, &str) = ("plain", "a script with empty callbacks");
const MAILBOX: (&str, &str) = ("plain", "a class with an Array and a signal");
const CALL: (&str, &str) = ("plain", "a plain call");
const BARE: (&str, &str) = ("plain", "no addon");
const NO_SWITCH: (&str, &str) = ("plain", "no `pauses_awaits`");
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

/// The count of the rows that lead. Each coroutine has an owner of its own there.
const TYPICAL: u64 = 200;

#[rustfmt::skip]
const ENEMIES: Comparison =
    compare("A frame of 200 enemies", ("enemies", "ours"), PLAIN, Bound::Ratio(1.25), true);

#[rustfmt::skip]
const NEW_OWNER: Comparison =
    compare("A new Node2D with a timed coroutine", ("new_owner", "ours"), TIMER, Bound::Ratio(2.0), false);

/// These bounds hold at the [`TYPICAL`] count. Among thousands, the state of the heap decides.
#[rustfmt::skip]
const SCRIPT: &[Comparison] = {
    use Bound::Ratio;
    &[
        compare("`wait_next_frame`", ("script_frames", "wait"), PLAIN, Ratio(1.05), true),
        compare("`wait_seconds`", ("script_seconds", "ours"), TIMER, Ratio(1.05), true),
        compare("Awaiting `process_frame`", ("script_frames", "taken"), PLAIN, Ratio(f64::INFINITY), true),
        compare("Awaiting one's own signal", ("script_signal", "ours"), PLAIN, Ratio(1.6), true),
        compare("Awaiting two signals in turn", ("script_turns", "ours"), PLAIN, Ratio(1.6), true),
        compare("A nested call that awaits a signal", ("script_nested", "ours"), PLAIN, Ratio(1.6), true),
        compare("`start`", ("script_start", "ours"), CALL, Ratio(3.3), true),
    ]
};

const BY_HAND: (&str, &str) = ("plain", "the same by hand");

/// Each is measured at these counts, with an owner for each coroutine.
const FEATURE_COUNTS: [u64; 2] = [50, 2000];

#[rustfmt::skip]
const FEATURES: &[(&str, &str, (&str, &str), f64)] = &[
    ("`wait_tween`", "wait_tween", PLAIN, 1.3),
    ("Awaiting a tween", "awaited_tween", PLAIN, 1.3),
    ("Awaiting a timer", "awaited_timer", PLAIN, 1.6),
    ("`wait_all` of three functions", "all_of_three", BY_HAND, 2.0),
    ("`start_child(f).join()`", "child_join", PLAIN, 2.0),
    ("`lock.run(f)`", "lock_run", BY_HAND, 2.0),
    ("A nested call with a scope guard", "scope_guard", BY_HAND, 2.0),
    ("`replace`", "replace", BY_HAND, f64::INFINITY),
    ("`wait_any` of a signal and a time", "any_of_two", BY_HAND, f64::INFINITY),
    ("`wait_timeout`", "with_timeout", BY_HAND, f64::INFINITY),
    ("`wait_signal` with a timeout", "signal_timeout", BY_HAND, f64::INFINITY),
    ("`wait_until`", "wait_until", BY_HAND, f64::INFINITY),
    ("`move_to`", "move_to", ("plain", "a tween"), f64::INFINITY),
];

#[rustfmt::skip]
const ADDON: &[Comparison] = &[
    compare("The addon, at start-up", ("addon_load", "ours"), BARE, Bound::Added(figures::duration), false),
    #[cfg(target_os = "linux")]
    compare("The addon, in memory", ("addon_memory", "ours"), BARE, Bound::Added(figures::megabytes), false),
    compare("The addon, per idle frame", ("addon_frame", "ours"), BARE, Bound::Added(figures::duration), false),
];

#[rustfmt::skip]
const RUST: &[Comparison] = {
    use Bound::{Faster, Ratio};
    &[
        compare("Rust, one step a frame", ("rust_step", "ours"), TASK, Faster(100.0), true),
        compare("Rust, one step a frame", ("rust_step", "ours"), ("floor", "the floor"), Ratio(3.0), true),
        compare("Rust, start and finish", ("rust_start", "ours"), TASK, Faster(20.0), false),
        compare("Rust, repeating timers", ("rust_timers", "ours"), TASK, Faster(20.0), false),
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
    compare("GDScript asleep on time, per frame", ("script_asleep", "script_time"), TIMER, Bound::Ratio(0.01), true),
    compare("GDScript asleep on a signal, per frame", ("script_asleep", "script_signal"), TIMER, Bound::Ratio(0.01), true),
    compare("Rust asleep on time, per frame", ("rust_asleep", "rust_time"), TIMER, Bound::Ratio(0.01), true),
    compare("Rust asleep on a signal, per frame", ("rust_asleep", "rust_signal"), TIMER, Bound::Ratio(0.01), true),
];

const IDLE: Comparison = compare(
    "An idle runner, per frame",
    ("idle", "ours"),
    EMPTY,
    Bound::Ratio(f64::INFINITY),
    false,
);

const INLINE_MESSAGE: Comparison = compare(
    "A message to a waiting receiver",
    ("message_single", "ours"),
    ("inline", "an Array and a signal, inline"),
    Bound::Ratio(f64::INFINITY),
    false,
);

/// What is measured in one setting only, with our count and the peer's.
#[rustfmt::skip]
const SINGLE: &[(Comparison, u64, u64)] = {
    use Bound::{Faster, Ratio};
    &[
        (compare("`fast_forward`, per second of the game", ("fast_forward_real_time", "ours"), ("plain", "watching"), Faster(50.0), false), 60, 1),
        (compare("Pausing the awaiters of one driven source, each", ("shared_source", "driven"), ("driven", "among 50"), Ratio(3.0), false), 500, 50),
        (compare("Pausing the awaiters of one shared source, each", ("shared_source", "awaited"), ("awaited", "among 50"), Ratio(3.0), false), 500, 50),
        (compare("`drive` of 10,000 awaited tweens, each", ("drive_awaited", "ours"), ("ours", "1,000 of them"), Ratio(2.0), false), 10_000, 1000),
        (compare("`add_child` and `get_child` on an owner", ("owner_children", "ours"), ("plain", "any other node"), Ratio(1.3), false), 3000, 3000),
        (compare("`stop(callable)` among others", ("lookup", "stop"), ("stop", "among 100"), Ratio(3.0), false), 10_000, 100),
        (compare("`get_tagged` among others", ("lookup", "tagged"), ("tagged", "among 100"), Ratio(3.0), false), 10_000, 100),
        (compare("`wait_all` of waits, per item", ("many_waits", "ours"), ("ours", "1,000 waits"), Ratio(3.0), false), 100_000, 1000),
        (compare("`wait_any` of 20,000 sends and receives, per item", ("channel_race", "ours"), ("ours", "2,000 of them"), Ratio(2.0), false), 20_000, 2000),
        (compare("Waiting at a lock, channel or promise, per frame", ("waiters", "ours"), TIMER, Ratio(0.01), false), 100_000, 100_000),
        (compare("A hand-over at a lock", ("hand_over", "lock"), ("lock", "among 1,000"), Ratio(3.0), false), 100_000, 1000),
        (compare("A hand-over at a channel", ("hand_over", "channel"), ("channel", "among 1,000"), Ratio(3.0), false), 100_000, 1000),
        (compare("A hand-over in a queue", ("hand_over", "queue"), ("queue", "among 1,000"), Ratio(3.0), false), 100_000, 1000),
        (compare("A message to a waiting receiver", ("message_single", "ours"), MAILBOX, Ratio(1.5), false), 10_000, 10_000),
        (compare("A message in a burst", ("message_burst", "ours"), MAILBOX, Ratio(1.5), false), 10_000, 10_000),
        (compare("A frame of 200 unstarted enemies", ("unstarted_enemies", "ours"), NO_SWITCH, Ratio(1.05), false), 200, 200),
        (compare("Loading 2,000 scripted nodes, 20 of which await", ("unstarted_level", "ours"), NO_SWITCH, Ratio(1.05), false), 2000, 2000),
        (compare("Pausing unstarted functions, each", ("unstarted_crowd", "pause"), ("pause", "among 1,000"), Ratio(2.0), false), 10_000, 1000),
        (compare("Unpausing unstarted functions, each", ("unstarted_crowd", "unpause"), ("unpause", "among 1,000"), Ratio(2.0), false), 10_000, 1000),
        (compare("`stop_awaits`, per function", ("unstarted_crowd", "stop"), ("stop", "among 1,000"), Ratio(2.0), false), 10_000, 1000),
        (compare("A runner with one sleeper, per frame", ("runners", "ours"), EMPTY, Ratio(3.0), false), 1000, 1000),
    ]
};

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
    pub peer_count: u64,
    /// Whether the bound holds in this setting.
    pub judged: bool,
    /// Whether it is in the first table.
    pub leads: bool,
    /// Whether each side has a process of its own, so that none inherits another's heap.
    pub apart: bool,
    pub ours: f64,
    pub peer: f64,
}

/// The rows of a full run, not yet measured.
pub fn rows() -> Vec<Row> {
    let row = |comparison, count, shared, judged| Row {
        comparison,
        count,
        shared,
        peer_count: count,
        judged,
        leads: false,
        apart: false,
        ours: f64::NAN,
        peer: f64::NAN,
    };
    let lead = |comparison: Comparison, count, shared| {
        let judged = matches!(comparison.bound, Bound::Ratio(most) if most.is_finite());
        Row {
            leads: true,
            ..row(comparison, count, shared, judged)
        }
    };
    let mut rows = vec![lead(ENEMIES, TYPICAL, false)];
    rows.extend(SCRIPT.iter().map(|&it| lead(it, TYPICAL, false)));
    rows.push(lead(NEW_OWNER, 2000, true));
    rows.extend(ADDON.iter().map(|&it| row(it, 1, true, false)));
    for &(label, work, peer, most) in FEATURES {
        let comparison = compare(label, (work, "ours"), peer, Bound::Ratio(most), true);
        rows.extend(FEATURE_COUNTS.map(|count| row(comparison, count, false, most.is_finite())));
    }
    for count in [10_000, 100] {
        for &comparison in SCRIPT {
            rows.extend([true, false].map(|shared| Row {
                apart: count == 10_000,
                ..row(comparison, count, shared, false)
            }));
        }
    }
    for &(comparison, count, peer_count) in SINGLE {
        rows.push(Row {
            peer_count,
            ..row(comparison, count, true, true)
        });
    }
    for (group, count) in [
        (RUST, 10_000),
        (SIZE, 10_000),
        (ASLEEP, 100_000),
        (RUST, 100),
    ] {
        for &comparison in group {
            for shared in [true, false] {
                let judged = count > 100 && (shared || comparison.for_any_owner);
                rows.push(row(comparison, count, shared, judged));
            }
        }
    }
    rows.push(row(IDLE, 1, true, false));
    rows.push(row(INLINE_MESSAGE, 10_000, true, false));
    for (work, count, labels) in GROWTH {
        for (label, side) in labels.into_iter().zip(GROWTH_SIDES) {
            let comparison = compare(
                label,
                (work, side),
                (side, "among 10,000"),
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
            Bound::Added(_) => return None,
        })
    }

    pub fn is_feature(&self) -> bool {
        FEATURES.iter().any(|it| it.1 == self.comparison.work)
    }

    pub fn owners(&self) -> &'static str {
        if self.shared { "one" } else { "each" }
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
        let (label, count) = (self.comparison.label, self.count);
        format!("{label}{against} ({count}, {owners})")
    }
}

#[cfg(test)]
mod tests {
    use super::super::samples::tests::{at_counts, samples};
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
    fn a_growing_call_is_judged_against_its_smaller_count() {
        let met = |among_many| {
            let rounds = [("stop", 100, 10.0), ("stop", 10_000, among_many)];
            evaluate(&at_counts("lookup", &rounds))[0].met()
        };
        assert_eq!(met(30.0), Some(true));
        assert_eq!(met(31.0), Some(false));
    }
}
