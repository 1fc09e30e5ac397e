//! Turning a game's output into verdicts.
//!
//! The game prints these lines among Godot's own:
//!
//! | Line | Meaning |
//! |---|---|
//! | `@test begin NAME` | a test begins |
//! | `@test expect TEXT` | it must log exactly one problem containing `TEXT`; repeat for more |
//! | `@test allow TEXT` | it may log any number of them |
//! | `@test pass NAME`, `@test fail NAME: why`, `@test skip NAME: why` | it ends |
//! | `@test done COUNT` | all `COUNT` tests have ended |
//!
//! Any other error, warning, panic or leak is a failure: of its test, or else of the run.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::Verdict;
use crate::godot::log::{self, Item, Problem};
use crate::process::{Ending, Output};

/// An error in every frame says no more the thousandth time.
const MAX_REASONS: usize = 10;

#[derive(Debug, Default)]
pub struct Judgement {
    pub tests: Vec<(String, Verdict)>,
    /// What went wrong outside any test.
    pub faults: Vec<String>,
}

impl Judgement {
    pub fn has_failed_test(&self) -> bool {
        self.tests
            .iter()
            .any(|(_, verdict)| matches!(verdict, Verdict::Failed(_)))
    }
}

pub fn judge(output: &Output, may_be_empty: bool) -> Judgement {
    let mut judge = Judge::default();
    for item in log::parse(&output.log) {
        match (item, &mut judge.open) {
            (Item::Problem(problem), Some(test)) => test.problems.push(problem),
            (Item::Problem(problem), None) => judge.result.faults.push(problem.to_string()),
            (Item::Line(line), _) => {
                if let Some(directive) = line.strip_prefix("@test ")
                    && judge.follow(directive).is_none()
                {
                    judge
                        .result
                        .faults
                        .push(format!("a line is malformed or out of place: {line}"));
                }
            }
        }
    }
    judge.abandon_open_test();

    let Judge {
        mut result, done, ..
    } = judge;
    shorten(&mut result.faults);
    let seen = result.tests.len();
    match done {
        None => result
            .faults
            .push("the game never printed `@test done`".into()),
        Some(count) if count != seen => result.faults.push(format!(
            "the game counted {count} tests, but reported {seen}"
        )),
        Some(0) if !may_be_empty => result.faults.push("the game ran no test".into()),
        Some(_) => {}
    }
    // The harness exits with 1 after a failed test, which is no second failure.
    let exit_is_explained = done.is_some()
        && result.has_failed_test()
        && matches!(output.ending, Ending::Failure(status) if status.code() == Some(1));
    if output.ending != Ending::Success && !exit_is_explained {
        result.faults.push(format!(
            "the game {}; its last lines were:\n{}",
            output.ending,
            output.tail()
        ));
    }
    result
}

#[derive(Default)]
struct Judge<'a> {
    open: Option<Test<'a>>,
    done: Option<usize>,
    result: Judgement,
}

#[derive(Default)]
struct Test<'a> {
    name: &'a str,
    /// How many problems must contain each text.
    expected: BTreeMap<&'a str, usize>,
    allowed: Vec<&'a str>,
    problems: Vec<Problem>,
}

impl<'a> Judge<'a> {
    /// Acts on a line of the protocol, or returns `None` if it makes no sense here.
    fn follow(&mut self, directive: &'a str) -> Option<()> {
        let (verb, text) = directive
            .split_once(' ')
            .filter(|(_, text)| !text.is_empty())?;
        if self.done.is_some() {
            return None;
        }
        match verb {
            "begin" => {
                self.abandon_open_test();
                self.open = Some(Test {
                    name: text,
                    ..Test::default()
                });
            }
            "expect" => *self.open.as_mut()?.expected.entry(text).or_default() += 1,
            "allow" => self.open.as_mut()?.allowed.push(text),
            "pass" | "fail" | "skip" => {
                let rest = text.strip_prefix(self.open.as_ref()?.name)?;
                let why = if rest.is_empty() {
                    rest
                } else {
                    rest.strip_prefix(':')?.trim()
                };
                self.close(match verb {
                    "pass" => Verdict::Passed,
                    "skip" => Verdict::Skipped(why.to_owned()),
                    _ => Verdict::Failed(why.to_owned()),
                });
            }
            "done" => self.done = Some(text.trim().parse().ok()?),
            _ => return None,
        }
        Some(())
    }

    fn abandon_open_test(&mut self) {
        self.close(Verdict::Failed("it never ended".into()));
    }

    fn close(&mut self, claimed: Verdict) {
        if let Some(test) = self.open.take() {
            self.result
                .tests
                .push((test.name.to_owned(), test.verdict(claimed)));
        }
    }
}

impl Test<'_> {
    /// What the test claimed for itself, unless its log says otherwise.
    fn verdict(&self, claimed: Verdict) -> Verdict {
        let mut reasons = Vec::new();
        if let Verdict::Failed(why) = &claimed {
            reasons.push(why.clone());
        }
        if !matches!(claimed, Verdict::Skipped(_)) {
            for (text, &wanted) in &self.expected {
                let found = self
                    .problems
                    .iter()
                    .filter(|it| it.message.contains(text))
                    .count();
                if found != wanted {
                    reasons.push(format!(
                        "expected {wanted} logged with \"{text}\", but found {found}"
                    ));
                }
            }
        }
        for problem in &self.problems {
            if !self
                .expected
                .keys()
                .chain(&self.allowed)
                .any(|text| problem.message.contains(text))
            {
                reasons.push(format!("unexpected {problem}"));
            }
        }
        shorten(&mut reasons);
        if reasons.is_empty() {
            claimed
        } else {
            Verdict::Failed(reasons.join("\n"))
        }
    }
}

fn shorten(reasons: &mut Vec<String>) {
    if reasons.len() > MAX_REASONS {
        let more = reasons.split_off(MAX_REASONS).len();
        reasons.push(format!("and {more} more"));
    }
}
