//! The processes of a run. Each benchmark has its own, so that none inherits another's heap.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsStr;
use std::iter;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::samples::Samples;
use super::targets::Row;
use crate::godot::log;
use crate::library::{ADDON, BENCH, Freshness};
use crate::process;
use crate::project::{Exported, Game, Project};

const TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// A game starts only once, so the rounds of the empty ones are processes.
const STARTS: usize = 11;

/// A project and its library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Build {
    /// The benchmarks, on the library that users get.
    Addon,
    /// The benchmarks, on a library that links the crate and has the Rust bodies.
    Rust,
    Empty,
    EmptyWithoutAddon,
}

impl Build {
    fn export(self, freshness: Freshness) -> Result<(Project, PathBuf)> {
        let (benchmarks, empty) = ("tests/bench/project", "tests/bench/empty");
        let project = match self {
            Self::Addon => Project::stage(benchmarks, ADDON, freshness)?,
            Self::Rust => Project::stage(benchmarks, BENCH, freshness)?,
            Self::Empty => Project::stage(empty, ADDON, freshness)?,
            Self::EmptyWithoutAddon => Project::copy_of(empty, "empty")?,
        };
        let program = project.export()?.program;
        Ok((project, program))
    }
}

#[derive(Clone, PartialEq)]
pub struct Play {
    build: Build,
    /// `tests/bench/project/choice.gd` reads them.
    pub args: Vec<String>,
}

/// What has to be played to measure these rows.
pub fn of(rows: &[Row]) -> Vec<Play> {
    let is_of_addon = |row: &&Row| row.comparison.work.starts_with("addon_");
    let (of_addon, others): (Vec<_>, Vec<_>) = rows.iter().partition(is_of_addon);
    let mut plays = Vec::new();
    for play in others.into_iter().flat_map(of_row) {
        if !plays.contains(&play) {
            plays.push(play);
        }
    }
    if !of_addon.is_empty() {
        let builds = [Build::Empty, Build::EmptyWithoutAddon].repeat(STARTS);
        plays.extend(builds.into_iter().map(|build| Play {
            build,
            args: Vec::new(),
        }));
    }
    plays
}

fn of_row(row: &Row) -> Vec<Play> {
    let comparison = row.comparison;
    let build = match comparison.work.contains("rust") {
        true => Build::Rust,
        false => Build::Addon,
    };
    let play = |side: Option<&str>| {
        let mut args = vec![
            format!("--count={}", row.count),
            format!("--count={}", row.peer_count),
            format!("--owners={}", row.owners()),
            format!("--work={}", comparison.work),
        ];
        args.dedup();
        args.extend(side.map(|side| format!("--side={side}")));
        Play { build, args }
    };
    match row.apart {
        true => vec![play(Some(comparison.ours)), play(Some(comparison.peer.0))],
        false => vec![play(None)],
    }
}

/// With `keep`, the games stay and their commands are printed.
pub fn run(plays: &[Play], freshness: Freshness, keep: bool) -> Result<Samples> {
    let (mut games, mut samples) = (BTreeMap::new(), Samples::default());
    for (index, play) in plays.iter().enumerate() {
        let (project, program) = match games.entry(play.build) {
            Entry::Occupied(game) => game.into_mut(),
            Entry::Vacant(place) => place.insert(play.build.export(freshness)?),
        };
        let program = program.clone();
        let mut game = Exported { project, program }.command();
        if !play.args.iter().any(|arg| arg.ends_with("_real_time")) {
            game.args(["--fixed-fps", "60"]);
        }
        game.args(["--headless", "--"]).args(&play.args);
        if keep {
            project.scratch.keep();
            let words = iter::once(game.get_program()).chain(game.get_args());
            let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
            println!("The game is kept: {}", words.join(" "));
        }
        let (number, count, args) = (index + 1, plays.len(), play.args.join(" "));
        println!("{number} of {count}: {:?} {args}", play.build);
        let output = process::capture(&mut game, TIMEOUT)?.succeeded("the benchmark game")?;
        log::require_clean(&output, "the benchmark game")?;
        samples.read(&output.log)?;
    }
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use super::super::targets;
    use super::*;

    fn plays(work: &str, count: u64) -> Vec<(Build, String)> {
        let mut rows = targets::rows();
        rows.retain(|row| (row.comparison.work, row.count, row.shared) == (work, count, false));
        let last = |mut play: Play| (play.build, play.args.pop().unwrap());
        of(&rows).into_iter().map(last).collect()
    }

    #[test]
    fn only_rust_rows_are_played_without_the_addon() {
        assert_eq!(
            plays("enemies", 200),
            [(Build::Addon, "--work=enemies".into())]
        );
        assert_eq!(
            plays("rust_step", 10_000),
            [(Build::Rust, "--work=rust_step".into())]
        );
    }

    #[test]
    fn among_thousands_each_side_is_played_once_and_alone() {
        let sides = ["wait", "plain", "taken"].map(|side| (Build::Addon, format!("--side={side}")));
        assert_eq!(plays("script_frames", 10_000), sides);
    }
}
