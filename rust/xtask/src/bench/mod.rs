//! `cargo xtask bench`: plays `tests/bench` as exported release games, and judges the medians.

mod chart;
mod choice;
mod details;
mod figures;
mod plays;
mod samples;
mod summary;
mod targets;

use std::process::ExitCode;

use anyhow::{Result, bail};

use self::choice::Choice;
use self::targets::Row;
use crate::library::Freshness;
use crate::{files, workspace};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Keep the exported games and print the commands that play them, for a profiler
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
    let samples = plays::run(&plays::of(&chosen), args.freshness, args.keep)?;
    samples.check_steps()?;

    let mut rows = targets::evaluate(&samples);
    rows.retain(|row| args.choice.wants(row));
    let measured = |row: &Row| rows.iter().any(|it| it.title() == row.title());
    if let Some(row) = chosen.iter().find(|row| !measured(row)) {
        bail!("the game left out {}", row.title());
    }
    let (summary, details) = (summary::page(&rows), details::table(&rows));
    let folder = workspace::target_dir()?.join("bench");
    files::write(&folder.join("results.md"), &summary)?;
    files::write(&folder.join("targets.md"), summary::targets(&rows))?;
    files::write(&folder.join("details.md"), &details)?;
    files::write(&folder.join("chart.svg"), chart::draw(&rows))?;
    let whole = rows.len() == targets::rows().len();
    if let Some(list) = summary::readme(&rows).filter(|_| whole) {
        files::write(&folder.join("readme.md"), list)?;
    }
    println!(
        "\n{}\nThe tables and the chart are in {}",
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
