//! Finding the problems in Godot's output. It exits with 0 after script errors and leaks alike.

use anyhow::{Result, ensure};

use crate::process::{Ending, Output};

const HEADINGS: [&str; 5] = [
    "ERROR:",
    "SCRIPT ERROR:",
    "SHADER ERROR:",
    "UNKNOWN ERROR:",
    "WARNING:",
];
/// Reports that bypass Godot's error handler.
const BARE_REPORTS: [&str; 4] = [
    "Leaked instance:",
    "Resource still in use:",
    "Orphan StringName:",
    "handle_crash:",
];

/// One piece of a log.
#[derive(Debug, PartialEq, Eq)]
pub enum Item<'a> {
    Line(&'a str),
    Problem(Problem),
}

/// An error, a warning, a panic or a leak.
#[derive(Debug, PartialEq, Eq)]
pub struct Problem {
    /// Its lines, up to the one that says where it arose.
    pub message: String,
    /// The script backtrace below that.
    pub backtrace: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}",
            format!("{}\n{}", self.message, self.backtrace).trim_end()
        )
    }
}

/// Splits a log into problems and other lines.
pub fn parse(log: &str) -> Vec<Item<'_>> {
    let lines: Vec<&str> = log.lines().collect();
    let mut items = Vec::new();
    let mut rest = &lines[..];
    while let [first, following @ ..] = rest {
        if !begins_problem(first) {
            items.push(Item::Line(first));
            rest = following;
            continue;
        }
        let mut own = following
            .iter()
            .take_while(|line| !begins_problem(line) && !line.starts_with("@test "));
        let more = if is_raw_panic(first) {
            own.take(1).count()
        } else {
            own.position(|line| line.trim_start().starts_with("at: "))
                .map_or(0, |at| at + 1)
        };
        let (message, after) = rest.split_at(1 + more);
        let indented = after
            .iter()
            .take_while(|line| line.starts_with(' ') && !begins_problem(line));
        let (backtrace, after) = after.split_at(indented.count());
        items.push(Item::Problem(Problem {
            message: message.join("\n"),
            backtrace: backtrace.join("\n"),
        }));
        rest = after;
    }
    items
}

/// Fails unless the run exited with 0 and logged no problem.
pub fn require_clean(output: &Output, what: &str) -> Result<()> {
    ensure!(
        output.ending == Ending::Success,
        "{what} {}:\n{}",
        output.ending,
        output.tail()
    );
    let problems: Vec<String> = parse(&output.log)
        .iter()
        .filter_map(|item| match item {
            Item::Problem(problem) => Some(problem.to_string()),
            Item::Line(_) => None,
        })
        .collect();
    ensure!(
        problems.is_empty(),
        "{what} logged problems:\n{}",
        problems.join("\n")
    );
    Ok(())
}

fn begins_problem(line: &str) -> bool {
    let line = without_color(line);
    HEADINGS
        .iter()
        .chain(&BARE_REPORTS)
        .any(|start| line.starts_with(start))
        || is_raw_panic(line)
}

/// A panic that Rust's own hook printed, with its message on the next line.
fn is_raw_panic(line: &str) -> bool {
    line.starts_with("thread '") && line.contains(" panicked at ")
}

/// Skips the colour codes at the start of a line, which some builds also write to a pipe.
fn without_color(mut line: &str) -> &str {
    while let Some((_, rest)) = line
        .strip_prefix("\x1b[")
        .and_then(|code| code.split_once('m'))
    {
        line = rest;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(message: &str, backtrace: &str) -> Item<'static> {
        Item::Problem(Problem {
            message: message.into(),
            backtrace: backtrace.into(),
        })
    }

    #[test]
    fn a_problem_runs_to_its_location_and_has_a_backtrace() {
        let log =
            "a\nERROR: one\ntwo\n   at: f (x.cpp:1)\n   GDScript backtrace:\n       [0] g\nb\n";
        let expected = problem(
            "ERROR: one\ntwo\n   at: f (x.cpp:1)",
            "   GDScript backtrace:\n       [0] g",
        );
        assert_eq!(parse(log), [Item::Line("a"), expected, Item::Line("b")]);
    }

    #[test]
    fn a_problem_without_a_location_swallows_nothing() {
        let log = "WARNING: one\n@test pass a\nERROR: two\nSCRIPT ERROR: three\n   at: f\n";
        let expected = [
            problem("WARNING: one", ""),
            Item::Line("@test pass a"),
            problem("ERROR: two", ""),
            problem("SCRIPT ERROR: three\n   at: f", ""),
        ];
        assert_eq!(parse(log), expected);
    }

    #[test]
    fn panics_leaks_and_coloured_errors_are_problems() {
        for log in [
            "thread '<unnamed>' (7) panicked at src/lib.rs:1:1:\nboom",
            "Leaked instance: Node:123",
            "\x1b[1;31mERROR:\x1b[0;91m boom",
        ] {
            assert_eq!(parse(log), [problem(log, "")]);
        }
    }

    #[test]
    fn a_clean_run_needs_a_good_exit_and_a_quiet_log() {
        let check = |log: &str, ending| {
            require_clean(
                &Output {
                    log: log.into(),
                    ending,
                },
                "it",
            )
            .is_ok()
        };
        assert!(check("no ERROR: here\n", Ending::Success));
        assert!(!check(
            "WARNING: ObjectDB instances leaked at exit\n",
            Ending::Success
        ));
        assert!(!check("", Ending::Flooded));
    }
}
