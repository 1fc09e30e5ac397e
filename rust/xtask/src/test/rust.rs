//! The `rust` stage: the workspace's unit tests, integration tests and doctests.

use std::time::Duration;

use anyhow::Result;

use super::{Run, Verdict};
use crate::process::{self, Ending};
use crate::workspace;

/// These do not link gdext, so they can afford the dev profile and its debug assertions.
const ENGINE_FREE: [&str; 2] = ["godot-coroutines-core", "xtask"];
/// Includes compiling gdext on a slow machine.
const TIMEOUT: Duration = Duration::from_secs(60 * 60);

pub fn run(run: &mut Run) -> Result<()> {
    // One by one: Windows cannot relink the running xtask, as unified features would demand.
    for package in ENGINE_FREE {
        cargo_test(run, &["--package", package])?;
    }
    // Excluding them also keeps their dependencies' features from reaching, and rebuilding, gdext.
    let mut others = vec!["--release", "--workspace"];
    others.extend(
        ENGINE_FREE
            .iter()
            .flat_map(|package| ["--exclude", package]),
    );
    cargo_test(run, &others)
}

fn cargo_test(run: &mut Run, selection: &[&str]) -> Result<()> {
    let mut cargo = workspace::cargo();
    cargo.args(["test", "--no-fail-fast"]).args(selection);
    cargo.args(["--", "--color=never"]).args(&run.filter);
    let output = process::watch(&mut cargo, TIMEOUT, |line| println!("{line}"))?;

    let results = results(&output.log);
    for (name, verdict) in &results {
        run.tally.count(name, verdict);
    }
    let explained = results
        .iter()
        .any(|(_, verdict)| matches!(verdict, Verdict::Failed(_)));
    if output.ending != Ending::Success && !explained {
        let name = format!("cargo test {}", selection.join(" "));
        run.tally
            .record(&name, Verdict::Failed(format!("it {}", output.ending)));
    }
    Ok(())
}

/// The results in the output of Rust's test runner.
///
/// A test's own output can tear its line apart, so passes are taken from the totals.
fn results(log: &str) -> Vec<(&str, Verdict)> {
    let mut results = Vec::new();
    let mut failed_names = Vec::new();
    for line in log.lines() {
        if let Some(totals) = line.strip_prefix("test result: ") {
            let words: Vec<&str> = totals.split([' ', ';']).collect();
            let total = |label| {
                let pair = words.windows(2).find(|pair| pair[1] == label);
                pair.and_then(|pair| pair[0].parse().ok()).unwrap_or(0)
            };
            results.extend(vec![("", Verdict::Passed); total("passed")]);
            results.extend(vec![
                ("", Verdict::Skipped(String::new()));
                total("ignored")
            ]);
            failed_names.resize(total("failed"), "(see above)");
            results.extend(
                failed_names
                    .drain(..)
                    .map(|name| (name, Verdict::Failed(String::new()))),
            );
        } else if let Some(name) = line
            .strip_prefix("test ")
            .and_then(|it| it.strip_suffix(" ... FAILED"))
        {
            failed_names.push(name);
        }
    }
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_totals_of_every_binary_are_added_up() {
        let log = "test a ... ok\ntest b::c ... FAILED\n\
                   test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out\n\
                   test result: ok. 1 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out\n";
        let expected = [
            ("", Verdict::Passed),
            ("b::c", Verdict::Failed(String::new())),
            ("", Verdict::Passed),
            ("", Verdict::Skipped(String::new())),
        ];
        assert_eq!(results(log), expected);
    }
}
