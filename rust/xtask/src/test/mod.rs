//! `cargo xtask test`: the stages, and what they share.
//!
//! A stage is a module with a function that takes the [`Run`], and a line in [`STAGES`].

mod checked;
mod consumer;
mod demo;
mod docs;
mod dotnet;
mod dropin;
mod editor;
mod engine;
mod harness;
mod judge;
mod reference;
mod reload;
mod rust;
mod screen;
mod shipped;
mod tally;
mod window;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use self::tally::{Tally, Verdict};
use crate::library::Freshness;

const STAGES: &[Stage] = &[
    Stage::new("rust", rust::run),
    Stage::new("engine", engine::with_addon),
    Stage::new("game", engine::with_sample_game),
    Stage::new("checked", checked::run),
    Stage::new("export", engine::exported),
    Stage::new("window", window::run),
    Stage::new("reload", reload::run),
    Stage::new("demo", demo::run),
    Stage::new("docs", docs::run),
    Stage::new("reference", reference::run),
    Stage::new("editor", editor::run),
    Stage::new("dropin", dropin::run),
    Stage::new("consumer", consumer::run).on_request(),
];

struct Stage {
    name: &'static str,
    /// An error counts as one failed test, and the other stages still run.
    run: fn(&mut Run) -> Result<()>,
    by_default: bool,
}

impl Stage {
    const fn new(name: &'static str, run: fn(&mut Run) -> Result<()>) -> Self {
        Self {
            name,
            run,
            by_default: true,
        }
    }

    /// Runs only when `--only` names it.
    const fn on_request(self) -> Self {
        Self {
            by_default: false,
            ..self
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// Run only this stage; may be repeated. `consumer` is slow, and runs only when named
    #[arg(long, value_name = "STAGE", value_parser = PossibleValuesParser::new(STAGES.iter().map(|stage| stage.name)))]
    only: Vec<String>,
    /// Instead of the stages, play the in-engine suite on this platform, or the C# tests on `dotnet`, with the zip that `package` wrote; may be repeated
    #[arg(long, value_name = "PLATFORM", value_parser = PossibleValuesParser::new(shipped::PLATFORMS.map(|it| it.0).into_iter().chain([dotnet::NAME])))]
    on: Vec<String>,
    #[command(flatten)]
    freshness: Freshness,
}

/// What the user asked for, and the results so far.
struct Run {
    filter: Option<String>,
    freshness: Freshness,
    tally: Tally,
}

impl Run {
    /// Whether the filter lets a test of this name run.
    fn wants(&self, name: &str) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| name.contains(filter))
    }

    fn stage(&mut self, name: &'static str, stage: impl FnOnce(&mut Self) -> Result<()>) {
        println!("== {name}");
        let started = Instant::now();
        self.tally.begin_stage(name);
        if let Err(error) = stage(self) {
            self.tally
                .record("(the stage itself)", Verdict::Failed(format!("{error:#}")));
        }
        self.tally.end_stage(started.elapsed());
    }

    /// Runs one test that is written here in Rust, if the filter wants it.
    fn check(&mut self, name: &str, test: impl FnOnce() -> Result<()>) {
        if self.wants(name) {
            let verdict = test().map_or_else(
                |error| Verdict::Failed(format!("{error:#}")),
                |()| Verdict::Passed,
            );
            self.tally.record(name, verdict);
        }
    }
}

pub fn run(args: &Args) -> ExitCode {
    let mut run = Run {
        filter: args.filter.clone(),
        freshness: args.freshness,
        tally: Tally::default(),
    };
    let is_default = args.only.is_empty() && args.on.is_empty();
    for stage in STAGES {
        if args.only.iter().any(|only| only == stage.name) || (is_default && stage.by_default) {
            run.stage(stage.name, stage.run);
        }
    }
    for (name, tags) in shipped::PLATFORMS {
        if args.on.iter().any(|on| on == name) {
            run.stage(name, |run| shipped::run(run, name, tags));
        }
    }
    if args.on.iter().any(|on| on == dotnet::NAME) {
        run.stage(dotnet::NAME, dotnet::run);
    }
    println!("{}", run.tally.summary());
    if run.tally.is_success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
