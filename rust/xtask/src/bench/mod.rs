//! `cargo xtask bench`: plays `tests/bench` as an exported release game, and judges the medians.

mod chart;
mod samples;
mod targets;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::samples::Samples;
use crate::godot::log;
use crate::library::{BENCH, Freshness};
use crate::project::{Game, Project};
use crate::{files, process, workspace};

const TIMEOUT: Duration = Duration::from_secs(60 * 60);

#[derive(clap::Args)]
pub struct Args {
    /// Run only the benchmarks whose name contains this, such as `rust_step`, `script` or `growth`
    filter: Option<String>,
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    freshness: Freshness,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let project = Project::stage("tests/bench/project", BENCH, args.freshness)?;
    let mut game = project.export()?.command();
    game.args(["--headless", "--fixed-fps", "60", "--"])
        .args(&args.filter);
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

    let rows = targets::evaluate(&samples);
    ensure!(!rows.is_empty(), "no benchmark matches the filter");
    ensure!(
        args.filter.is_some() || rows.len() == targets::count(),
        "the game left some benchmarks out"
    );
    let table = targets::table(&rows);
    let folder = workspace::target_dir()?.join("bench");
    files::write(&folder.join("results.md"), &table)?;
    files::write(&folder.join("chart.svg"), chart::draw(&rows))?;
    println!(
        "\n{table}\nThe table and a chart are in {}",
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
