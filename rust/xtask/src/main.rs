//! The project's commands: `cargo xtask --help` lists them.

mod addon;
mod archive;
mod bench;
mod cache;
mod cross;
mod demo;
mod files;
mod godot;
mod library;
mod licenses;
mod lint;
mod package;
mod platform;
mod process;
mod project;
mod scratch;
mod site;
mod test;
mod web;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Builds, tests and packages godot-coroutines.
///
/// Godot is taken from GODOT4_BIN, else from PATH, else installed into your cache folder.
/// GODOT_VERSION chooses the version to install.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the optimised addon into addons/coroutines
    Build(addon::Args),
    /// Build the addon and run the demo
    Demo,
    /// Run the Rust tests and the tests in Godot
    Test(test::Args),
    /// Check the Rust code, the GDScript and the workflow
    Lint(lint::Args),
    /// Measure speed and size against the peers, in an exported release game
    Bench(bench::Args),
    /// Build the manual as a site, in target/site
    Docs(site::Args),
    /// Zip the addon into target/package
    Package(package::Args),
    /// Play a web export in headless Chromium, as `test --on web` does
    #[command(hide = true)]
    PlayWeb(web::Args),
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Build(args) => addon::build(&args)?,
        Task::Demo => demo::run()?,
        // Its count must be the last line, so a failed test is not reported as an error.
        Task::Test(args) => return Ok(test::run(&args)),
        Task::Docs(args) => site::run(&args)?,
        Task::Lint(args) => lint::run(&args)?,
        Task::Bench(args) => return bench::run(&args),
        Task::Package(args) => package::run(&args)?,
        Task::PlayWeb(args) => return web::play(&args),
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
