//! What the benchmark game prints: one line of JSON per measurement.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const PREFIX: &str = "@bench ";

/// One side of one benchmark.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub work: String,
    pub count: u64,
    /// Whether the coroutines have one owner, or one each.
    pub shared: bool,
    pub side: String,
}

#[derive(Default)]
pub struct Samples {
    /// Each round's value and count of steps.
    rounds: BTreeMap<Key, Vec<(f64, u64)>>,
}

fn parse(line: &str) -> Option<(Key, f64, u64)> {
    let sample: Value = serde_json::from_str(line.strip_prefix(PREFIX)?).ok()?;
    let key = Key {
        work: sample["work"].as_str()?.to_owned(),
        count: sample["count"].as_u64()?,
        shared: sample["shared"].as_bool()?,
        side: sample["side"].as_str()?.to_owned(),
    };
    Some((key, sample["value"].as_f64()?, sample["steps"].as_u64()?))
}

impl Samples {
    pub fn read(&mut self, log: &str) -> Result<()> {
        let mut lines: Vec<_> = log
            .lines()
            .filter(|line| line.starts_with(PREFIX))
            .collect();
        ensure!(
            lines.pop() == Some("@bench done"),
            "the benchmark game ended early"
        );
        for line in lines {
            let (key, value, steps) = parse(line).with_context(|| format!("cannot read {line}"))?;
            self.rounds.entry(key).or_default().push((value, steps));
        }
        Ok(())
    }

    /// A side that did less work than another would be faster for nothing.
    pub fn check_steps(&self) -> Result<()> {
        let mut expected = BTreeMap::new();
        for (key, rounds) in &self.rounds {
            for &(_, steps) in rounds {
                let first = *expected
                    .entry((&key.work, key.count, key.shared))
                    .or_insert(steps);
                let is_whole = match key.work.as_str() {
                    "idle" => true,
                    // Each goes at its own pace.
                    "enemies" | "unstarted_enemies" => steps > key.count,
                    _ => steps > 0 && steps % key.count == 0,
                };
                ensure!(
                    steps == first && is_whole,
                    "{key:?} took {steps} steps, and another side or round took {first}"
                );
            }
        }
        Ok(())
    }

    pub fn median(&self, key: &Key) -> Option<f64> {
        let mut values: Vec<_> = self.rounds.get(key)?.iter().map(|round| round.0).collect();
        values.sort_by(f64::total_cmp);
        Some(values[values.len() / 2])
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn samples(work: &str, rounds: &[(&str, f64, u64)]) -> Samples {
        let line = |&(side, value, steps): &(&str, f64, u64)| {
            format!(
                "@bench {{\"work\":\"{work}\",\"side\":\"{side}\",\"count\":10000,\
                 \"shared\":true,\"value\":{value},\"steps\":{steps}}}\n"
            )
        };
        let mut samples = Samples::default();
        let log = rounds.iter().map(line).collect::<String>() + "@bench done\n";
        samples.read(&log).unwrap();
        samples
    }

    /// One round for each side and count.
    pub fn at_counts(work: &str, rounds: &[(&str, u64, f64)]) -> Samples {
        let mut samples = Samples::default();
        for &(side, count, value) in rounds {
            let key = Key {
                work: work.to_owned(),
                count,
                shared: true,
                side: side.to_owned(),
            };
            samples.rounds.insert(key, vec![(value, count)]);
        }
        samples
    }

    #[test]
    fn sides_must_take_the_same_steps() {
        let check = |ours, peer| samples("w", &[("a", 1.0, ours), ("b", 1.0, peer)]).check_steps();
        assert!(check(20_000, 20_000).is_ok());
        assert!(check(10_000, 20_000).is_err());
        assert!(check(0, 0).is_err());
        assert!(check(19_999, 19_999).is_err());
    }

    #[test]
    fn a_game_that_ends_early_is_an_error() {
        assert!(Samples::default().read("Godot Engine\n").is_err());
    }
}
