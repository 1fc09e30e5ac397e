//! Counting and printing results.

use std::collections::HashSet;
use std::time::Duration;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Skipped(String),
    Failed(String),
}

#[derive(Default)]
pub struct Tally {
    stage: &'static str,
    /// The numbers of passed and failed tests when the stage began.
    before_stage: (usize, usize),
    passed: usize,
    /// The tests that have run, each once however many stages, libraries and builds ran it.
    names: HashSet<String>,
    /// Cargo's tests that have run. None of them runs twice, but two binaries may share a name.
    unique: usize,
    skipped: usize,
    failed: Vec<String>,
}

impl Tally {
    pub fn begin_stage(&mut self, name: &'static str) {
        self.stage = name;
        self.before_stage = (self.passed, self.failed.len());
    }

    pub fn end_stage(&self, took: Duration) {
        let (passed, failed) = (
            self.passed - self.before_stage.0,
            self.failed.len() - self.before_stage.1,
        );
        println!(
            "-- {}: {passed} of {} ok in {} s\n",
            self.stage,
            passed + failed,
            took.as_secs()
        );
    }

    /// Counts a result and prints it. A name may begin with the way in which the test was run, such
    /// as `[addon] `.
    pub fn record(&mut self, name: &str, verdict: Verdict) {
        match &verdict {
            Verdict::Passed => println!("ok      {name}"),
            Verdict::Skipped(why) => println!("skipped {name}: {why}"),
            Verdict::Failed(why) => println!("FAILED  {name}\n    {}", why.replace('\n', "\n    ")),
        }
        if !matches!(verdict, Verdict::Skipped(_)) {
            let way = name.strip_prefix('[').and_then(|it| it.split_once("] "));
            self.names.insert(way.map_or(name, |it| it.1).to_owned());
        }
        self.add(name, &verdict);
    }

    /// Counts the result of a test that runs in one way only, and whose runner has printed it.
    pub fn count(&mut self, name: &str, verdict: &Verdict) {
        self.unique += usize::from(!matches!(verdict, Verdict::Skipped(_)));
        self.add(name, verdict);
    }

    fn add(&mut self, name: &str, verdict: &Verdict) {
        match verdict {
            Verdict::Passed => self.passed += 1,
            Verdict::Skipped(_) => self.skipped += 1,
            Verdict::Failed(_) => self.failed.push(format!("{}: {name}", self.stage)),
        }
    }

    pub fn is_success(&self) -> bool {
        self.failed.is_empty() && self.passed > 0
    }

    /// The closing lines. The last one is `N passed, N failed`, which scripts rely on.
    pub fn summary(&self) -> String {
        let mut lines: Vec<String> = self
            .failed
            .iter()
            .map(|name| format!("FAILED  {name}"))
            .collect();
        if self.skipped > 0 {
            lines.push(format!("{} skipped", self.skipped));
        }
        if self.passed == 0 && self.failed.is_empty() {
            lines.push("No test ran, which counts as a failure.".to_owned());
        } else {
            lines.push(format!("{} distinct tests", self.names.len() + self.unique));
        }
        lines.push(format!(
            "{} passed, {} failed",
            self.passed,
            self.failed.len()
        ));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn success_takes_a_pass_and_no_failure() {
        let mut tally = Tally::default();
        tally.begin_stage("engine");
        tally.count("a", &Verdict::Skipped(String::new()));
        assert!(!tally.is_success());
        tally.count("b", &Verdict::Passed);
        assert!(tally.is_success());
        tally.count("c", &Verdict::Failed(String::new()));
        assert!(!tally.is_success());
        assert_eq!(
            tally.summary(),
            "FAILED  engine: c\n1 skipped\n2 distinct tests\n1 passed, 1 failed"
        );
    }

    #[test]
    fn a_test_that_runs_in_several_ways_is_one_distinct_test() {
        let mut tally = Tally::default();
        for name in ["a", "a", "[addon] a", "[game] a", "[game] b"] {
            tally.record(name, Verdict::Passed);
        }
        tally.record("c", Verdict::Skipped(String::new()));
        tally.count("", &Verdict::Passed);
        tally.count("", &Verdict::Passed);
        let summary = "1 skipped\n4 distinct tests\n7 passed, 0 failed";
        assert_eq!(tally.summary(), summary);
    }
}
