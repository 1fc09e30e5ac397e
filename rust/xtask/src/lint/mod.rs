//! `cargo xtask lint`: every check runs, and any warning fails it.

mod layers;
mod paths;
mod scripts;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::library::Freshness;
use crate::{files, process, workspace};

const GET_GDTOOLKIT: &str = "run `pip install \"gdtoolkit==4.*\"`";

type Check = fn(Freshness) -> Result<()>;

/// The quick ones come first.
const CHECKS: &[(&str, Check)] = &[
    ("layers", |_| layers::check()),
    ("rustfmt", |_| rustfmt()),
    ("gdformat", |_| gdtoolkit("gdformat", &["--check"])),
    ("gdlint", |_| gdtoolkit("gdlint", &[])),
    ("actionlint", |_| actionlint()),
    ("dotnet-format", |_| dotnet_format()),
    ("godot", scripts::check),
    ("clippy", |_| clippy()),
    ("rustdoc", |_| rustdoc()),
];

#[derive(clap::Args)]
pub struct Args {
    /// Run only this check; may be repeated
    #[arg(long, value_name = "CHECK", value_parser = PossibleValuesParser::new(CHECKS.iter().map(|check| check.0)))]
    only: Vec<String>,
    #[command(flatten)]
    freshness: Freshness,
}

pub fn run(args: &Args) -> Result<()> {
    let mut failed = Vec::new();
    for &(name, check) in CHECKS {
        if args.only.is_empty() || args.only.iter().any(|only| only == name) {
            println!("== {name}");
            if let Err(error) = check(args.freshness) {
                println!("FAILED {name}: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "lint failed: {}", failed.join(", "));
    println!("No lint found");
    Ok(())
}

fn rustfmt() -> Result<()> {
    process::run(cargo_component("fmt", "rustfmt")?.args(["--all", "--check"]))
}

fn clippy() -> Result<()> {
    let args = ["--workspace", "--all-targets", "--", "--deny", "warnings"];
    process::run(cargo_component("clippy", "clippy")?.args(args))
}

fn rustdoc() -> Result<()> {
    let mut cargo = workspace::cargo();
    cargo
        .args(["doc", "--workspace", "--no-deps"])
        .env("RUSTDOCFLAGS", "--deny warnings");
    process::run(&mut cargo)
}

fn cargo_component(subcommand: &str, component: &str) -> Result<Command> {
    process::stdout(workspace::cargo().args([subcommand, "--version"])).with_context(|| {
        format!("{component} is missing: run `rustup component add {component}`")
    })?;
    let mut cargo = workspace::cargo();
    cargo.arg(subcommand);
    Ok(cargo)
}

fn gdtoolkit(program: &str, args: &[&str]) -> Result<()> {
    let mut scripts = files::list_with_extension(workspace::root(), "gd")?;
    scripts.retain(|script| !script.starts_with("godot_project/addons"));
    let mut tool = process::tool(program, GET_GDTOOLKIT)?;
    process::run(tool.current_dir(workspace::root()).args(args).args(scripts))
}

/// Only the layout, which needs no project, package or engine. `test --on dotnet` checks the rest.
fn dotnet_format() -> Result<()> {
    let mut dotnet = process::tool("dotnet", "install the .NET SDK, 8 or later")?;
    dotnet.current_dir(workspace::root());
    dotnet.args(["format", "whitespace", "--folder", "--verify-no-changes"]);
    process::run(dotnet.args(["--include", "addons/coroutines/csharp/", "tests/dotnet/"]))
}

fn actionlint() -> Result<()> {
    let how = "install it with `brew`, `winget`, `micromamba` or `go install`";
    let folder = workspace::path(".github/workflows");
    let workflows: Vec<PathBuf> = files::list(&folder)?
        .iter()
        .map(|file| folder.join(file))
        .collect();
    process::run(
        process::tool("actionlint", how)?
            .current_dir(workspace::root())
            .args(workflows),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workflow_and_the_script_pin_one_actionlint() {
        let version_in = |file, before| {
            let text = files::read(&workspace::path(file)).unwrap();
            let (_, rest) = text.split_once(before).unwrap();
            rest.split_whitespace().next().unwrap().to_owned()
        };
        assert_eq!(
            version_in(".github/workflows/ci.yml", "actionlint@v"),
            version_in(".ci/run", "actionlint=")
        );
    }
}
