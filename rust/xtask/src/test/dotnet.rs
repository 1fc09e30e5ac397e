//! `cargo xtask test --on dotnet`: builds `tests/dotnet` with the zip's files, and plays it in a
//! Godot with C#.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::harness::{self, Session};
use super::{Run, docs};
use crate::godot::{Godot, Version};
use crate::library::SAMPLE_GAME;
use crate::project::{Game, Project, register_extensions};
use crate::scratch::Scratch;
use crate::{addon, archive, files, package, process, workspace};

pub const NAME: &str = "dotnet";
pub const SOURCE: &str = "tests/dotnet";
const TIMEOUT: Duration = Duration::from_secs(900);

pub fn run(run: &mut Run) -> Result<()> {
    let project = stage()?;
    run.check("csharp/the_addon_builds_alone_without_a_warning", || {
        dotnet(&project, &["build", "-p:AddonAlone=true"])
    });
    dotnet(&project, &["build"])?;
    run.check("csharp/dotnet_format_has_nothing_to_change", || {
        dotnet(&project, &["format", "--no-restore", "--verify-no-changes"])
    });
    harness::play(run, &project, &Session::cases(run))?;
    quit(run, &project)?;
    rebuild(run, &project)?;

    // The compiler then makes each state machine a struct, as in an exported game.
    dotnet(&project, &["build", "--no-incremental", "-p:Optimize=true"])?;
    let optimised = Session {
        name: "optimised".into(),
        prefix: "[optimised] ".into(),
        ..Session::cases(run)
    };
    harness::play(run, &project, &optimised)?;
    let log = harness::play_for_log(run, &project, &group(run, "Bench"))?;
    for figure in log.lines().filter_map(|it| it.strip_prefix("@figure ")) {
        println!("A frame step: {figure}");
    }
    with_rust(run, &project)
}

/// It is never imported, since an engine with C# need not be an editor.
fn stage() -> Result<Project> {
    let zip = package::zip()?;
    let remedy = "run `cargo xtask package`";
    ensure!(zip.is_file(), "there is no {}: {remedy}", zip.display());
    println!("Testing {}", zip.display());
    let (godot, scratch) = (Godot::with_dotnet()?, Scratch::new(NAME)?);
    let dir = scratch.path().join("project");
    files::copy_tree(&workspace::path(SOURCE), &dir, &[])?;
    files::copy(
        &workspace::path(".editorconfig"),
        &dir.join(".editorconfig"),
    )?;
    archive::unpack(&zip, &dir)?;
    docs::write_csharp_examples(&dir.join("Examples"))?;
    register_extensions(&dir)?;
    files::write(&dir.join(".godot/global_script_class_cache.cfg"), "list=[]")?;
    let sdk =
        serde_json::json!({ "msbuild-sdks": { "Godot.NET.Sdk": sdk_version(&godot.version) } });
    files::write(&dir.join("global.json"), sdk.to_string())?;
    Ok(Project {
        godot,
        scratch,
        dir,
    })
}

/// As NuGet has it: `4.6.0`, or `4.8.0-beta.1`.
fn sdk_version(version: &Version) -> String {
    let number = format!("{}.{}.{}", version.major, version.minor, version.patch);
    match version.status.find(|it: char| it.is_ascii_digit()) {
        Some(at) => format!(
            "{number}-{}.{}",
            &version.status[..at],
            &version.status[at..]
        ),
        None => number,
    }
}

fn dotnet(project: &Project, args: &[&str]) -> Result<()> {
    let mut dotnet = process::tool("dotnet", "install the .NET SDK, 8 or later")?;
    let output = process::capture(dotnet.current_dir(&project.dir).args(args), TIMEOUT)?;
    output.succeeded(&format!("`dotnet {}`", args.join(" ")))?;
    Ok(())
}

/// The tests of a namespace that need a process to themselves.
fn group(run: &Run, name: &str) -> Session {
    let mut session = Session {
        name: name.to_lowercase(),
        ..Session::cases(run)
    };
    session.user_args.push(format!("--group={name}"));
    session
}

fn quit(run: &mut Run, project: &Project) -> Result<()> {
    let log = harness::play_for_log(run, project, &group(run, "Quit"))?;
    if log.contains("@test begin ") {
        run.check("csharp/quit/runs_the_finally_blocks", || {
            let count = log.matches("cleaned up at the quit").count();
            ensure!(count == 3, "{count} of 3 have run");
            Ok(())
        });
    }
    Ok(())
}

fn rebuild(run: &mut Run, project: &Project) -> Result<()> {
    if !run.wants("csharp/rebuild/stops_the_coroutines_and_unloads") {
        return Ok(());
    }
    let mut session = Session::new("rebuild");
    (session.engine_args).extend(["--script", "res://scripts/rebuild.gd"].map(String::from));
    harness::play(run, &Reloading(project), &session)
}

/// Official engines reload an assembly only in the editor, and so the test skips itself there. An
/// engine can be built to do the same in a game when this variable is set.
struct Reloading<'a>(&'a Project);

impl Game for Reloading<'_> {
    fn command(&self) -> Command {
        let mut command = self.0.command();
        command.env("GODOT_MONO_RELOAD", "1");
        command
    }

    fn project(&self) -> &Project {
        self.0
    }
}

/// The sample game's library takes the place of the addon's.
fn with_rust(run: &mut Run, project: &Project) -> Result<()> {
    fs::remove_file(
        project
            .dir
            .join(addon::FOLDER)
            .join("coroutines.gdextension"),
    )?;
    project.add_library(SAMPLE_GAME, run.freshness)?;
    register_extensions(&project.dir)?;
    harness::play(run, project, &group(run, "Rust"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sdk_has_the_engines_version() {
        let of = |tag| sdk_version(&Version::from_tag(tag).unwrap());
        assert_eq!([of("4.6"), of("4.8-beta1")], ["4.6.0", "4.8.0-beta.1"]);
    }
}
