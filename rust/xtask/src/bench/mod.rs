//! `cargo xtask bench`: plays `tests/bench` as an exported release game, and judges the medians.

mod chart;
mod choice;
mod details;
mod figures;
mod samples;
mod summary;
mod targets;

use std::ffi::OsStr;
use std::iter;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};

use self::choice::Choice;
use self::samples::Samples;
use self::targets::Row;
use crate::godot::log;
use crate::library::{BENCH, Freshness};
use crate::project::{Game, Project};
use crate::{files, process, workspace};

const TIMEOUT: Duration = Duration::from_secs(60 * 60);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Keep the exported game and print the command that plays it, for a profiler
    #[arg(long)]
    keep: bool,
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    freshness: Freshness,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let chosen = args.choice.rows()?;
    let project = Project::stage("tests/bench/project", BENCH, args.freshness)?;
    let mut game = project.export()?.command();
    game.args(["--headless", "--fixed-fps", "60", "--"])
        .args(choice::game_args(&chosen));
    if args.keep {
        project.scratch.keep();
        let words = iter::once(game.get_program()).chain(game.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        println!("The game is kept: {}", words.join(" "));
    }
    let mut samples = Samples::default();
    let output = process::watch(&mut game, TIMEOUT, |line| {
        if let Some(work) = samples::new_work(line, &mut samples.works) {
            println!("measuring {work}");
        }
    })?;
    let output = output.succeeded("the benchmark game")?;
    log::require_clean(&output, "the benchmark game")?;
    samples.read(&output.log)?;
    samples.check_steps()?;

    let mut rows = targets::evaluate(&samples);
    rows.retain(|row| args.choice.wants(row));
    let measured = |row: &Row| rows.iter().any(|it| it.title() == row.title());
    if let Some(row) = chosen.iter().find(|row| !measured(row)) {
        bail!("the game left out {}", row.title());
    }
    let (summary, details) = (summary::table(&rows), details::table(&rows));
    let folder = workspace::target_dir()?.join("bench");
    files::write(&folder.join("results.md"), &summary)?;
    files::write(&folder.join("details.md"), &details)?;
    files::write(&folder.join("chart.svg"), chart::draw(&rows))?;
    let whole = rows.len() == targets::rows().len();
    println!(
        "\n{}\nresults.md, details.md and chart.svg are in {}",
        if whole { summary } else { details },
        folder.display()
    );

    let missed: Vec<_> = rows
        .iter()
        .filter(|row| row.met() == Some(false))
        .map(|row| row.title())
        .collect();
    if missed.is_empty() {
        println!("Every target that was measured is met.");
        return Ok(ExitCode::SUCCESS);
    }
    println!("Missed: {}", missed.join("; "));
    Ok(if args.check {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
