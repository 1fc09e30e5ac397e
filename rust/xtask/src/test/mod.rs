//! `cargo xtask test`: the stages, and what they share.
//!
//! A stage is a module with a function that takes the [`Run`], and a line in [`STAGES`].

mod checked;
mod consumer;
mod demo;
mod docs;
mod dropin;
mod editor;
mod engine;
mod harness;
mod judge;
mod reference;
mod reload;
mod rust;
mod tally;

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
    for stage in STAGES {
        if args.only.iter().any(|only| only == stage.name)
            || (args.only.is_empty() && stage.by_default)
        {
            println!("== {}", stage.name);
            let started = Instant::now();
            run.tally.begin_stage(stage.name);
            if let Err(error) = (stage.run)(&mut run) {
                run.tally
                    .record("(the stage itself)", Verdict::Failed(format!("{error:#}")));
            }
            run.tally.end_stage(started.elapsed());
        }
    }
    println!("{}", run.tally.summary());
    if run.tally.is_success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
