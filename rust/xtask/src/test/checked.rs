//! The `checked` stage: `tests/project` with every check that Rust, gdext and the allocator have.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::harness::{self, Session};
use super::{Run, engine};
use crate::library::{CHECKED_GAME, Freshness};
use crate::process;
use crate::project::{Game, Project};

const CRATES: [&str; 3] = [
    "godot_coroutines_core",
    "godot_coroutines",
    CHECKED_GAME.name,
];

pub fn run(run: &mut Run) -> Result<()> {
    if !run.freshness.no_build {
        let mut cargo = CHECKED_GAME.cargo_build();
        cargo.arg("--message-format=json-render-diagnostics");
        require_checks(&process::stdout(&mut cargo)?)?;
    }
    let project = Project::copy_of(engine::SOURCE, "checked")?;
    project.add_library(CHECKED_GAME, Freshness { no_build: true })?;
    require_strict_safeguards(&project.import()?.log)?;
    let cases = engine::cases(run, CHECKED_GAME);
    harness::play_suite(run, &Perturbed(&project), &cases)?;

    // A debug engine notes every wait, which keeps coroutines out of the scheduler's hot loop.
    let cases = Session {
        prefix: "[release] ".into(),
        ..cases
    };
    harness::play(run, &Perturbed(&project.export()?), &cases)
}

/// Reads cargo's messages, since its settings and its environment can change the dev profile.
fn require_checks(messages: &str) -> Result<()> {
    let artifacts: Vec<Value> = messages
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .filter(|message: &Value| message["reason"] == "compiler-artifact")
        .collect();
    for name in CRATES {
        let artifact = artifacts
            .iter()
            .find(|artifact| artifact["target"]["name"] == name)
            .with_context(|| format!("cargo did not build {name}"))?;
        for check in ["debug_assertions", "overflow_checks"] {
            ensure!(
                artifact["profile"][check] == true,
                "{name} was built without {check}"
            );
        }
    }
    Ok(())
}

fn require_strict_safeguards(log: &str) -> Result<()> {
    let line = log
        .lines()
        .find(|line| line.contains("Initialize godot-rust"))
        .context("gdext printed no start-up line")?;
    ensure!(
        line.contains("safeguards strict"),
        "gdext's strict safeguards are off: {line}"
    );
    Ok(())
}

/// A game in which glibc overwrites fresh and freed memory, so that reading either shows.
struct Perturbed<'a>(&'a dyn Game);

impl Game for Perturbed<'_> {
    fn command(&self) -> Command {
        let mut command = self.0.command();
        // Small blocks would go through the per-thread cache, which leaves them as they are.
        command
            .env("MALLOC_PERTURB_", "165")
            .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
        // With backtraces on, the strict safeguards capture one at each call of a runner.
        command.env("RUST_LIB_BACKTRACE", "0");
        command
    }

    fn project(&self) -> &Project {
        self.0.project()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_of_our_crates_needs_both_checks() {
        let artifact = |name: &str, assertions: bool, overflow: bool| {
            let profile = json!({"debug_assertions": assertions, "overflow_checks": overflow});
            json!({"reason": "compiler-artifact", "target": {"name": name}, "profile": profile})
                .to_string()
        };
        let others = [CRATES[1], CRATES[2]].map(|name| artifact(name, true, true));
        let with = |core: String| require_checks(&format!("{core}\n{}", others.join("\n")));
        assert!(with(artifact(CRATES[0], true, true)).is_ok());
        assert!(with(artifact(CRATES[0], false, true)).is_err());
        assert!(with(artifact(CRATES[0], true, false)).is_err());
        assert!(with(String::new()).is_err());
    }

    #[test]
    fn only_strict_safeguards_will_do() {
        let log = |level| format!("Initialize godot-rust (API v4.5, safeguards {level})\n");
        assert!(require_strict_safeguards(&log("strict")).is_ok());
        assert!(require_strict_safeguards(&log("balanced")).is_err());
        assert!(require_strict_safeguards("Godot Engine\n").is_err());
    }
}
