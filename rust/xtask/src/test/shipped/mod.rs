//! `cargo xtask test --on`: the in-engine suite, with the very libraries that the zip holds.

mod wine;

use std::env;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use super::{Run, dropin, engine, harness};
use crate::library::{ADDON, SAMPLE_GAME};
use crate::platform::{Os, Platform};
use crate::project::{Game, Project};
use crate::{addon, archive, cross, package};

/// The name that `--on` takes, and the tags of its library.
pub const PLATFORMS: [(&str, &str); 8] = [
    ("linux", "linux.x86_64"),
    ("linux-arm64", "linux.arm64"),
    ("windows", "windows.x86_64"),
    ("windows-arm64", "windows.arm64"),
    ("macos", "macos"),
    ("web", "web.nothreads"),
    ("web-threads", "web.threads"),
    (WEB_GAME, "web.nothreads"),
];
/// Not the zip, but a Rust game that links the crate.
const WEB_GAME: &str = "web-game";

pub fn run(run: &mut Run, name: &str, tags: &str) -> Result<()> {
    let platform = Platform::from_tags(tags)?;
    let project = Project::copy_of(engine::SOURCE, name)?;
    if name == WEB_GAME {
        // The editor needs the classes too, to export the scripts.
        let for_editor = SAMPLE_GAME.get(run.freshness)?;
        let for_web = cross::build(SAMPLE_GAME, platform)?;
        let builds = [(Platform::host()?, &*for_editor), (platform, &for_web)];
        project.add_own_library(SAMPLE_GAME, &builds)?;
        project.import()?;
        let game = Guest::new(&project, platform)?;
        return harness::play_suite(run, &game, &engine::cases(run, SAMPLE_GAME));
    }

    let zip = package::zip()?;
    let remedy = "run `cargo xtask package --all`";
    ensure!(zip.is_file(), "there is no {}: {remedy}", zip.display());
    println!("Testing {}", zip.display());
    archive::unpack(&zip, &project.dir)?;
    for needed in [platform, Platform::host()?] {
        let library = project.dir.join(addon::FOLDER).join(needed.addon_library());
        let tags = needed.tags();
        ensure!(
            library.is_file(),
            "the zip has no library for {tags}: {remedy}"
        );
    }
    project.import()?;
    let cases = engine::cases(run, ADDON);
    if tags == Platform::host()?.tags() {
        harness::play_suite(run, &project, &cases)?;
        dropin::with_zips(run, &zip, &package::demo_zip()?)
    } else {
        harness::play_suite(run, &Guest::new(&project, platform)?, &cases)
    }
}

/// A project, played by another platform's engine.
struct Guest<'a> {
    project: &'a Project,
    /// To be copied for each session.
    launcher: Command,
    slowness: u32,
}

impl<'a> Guest<'a> {
    fn new(project: &'a Project, platform: &'static Platform) -> Result<Self> {
        let (godot, tags) = (project.godot, platform.tags());
        let mut launcher;
        let mut slowness = 10;
        match (Platform::host()?.os, platform.os, platform.arch) {
            (Os::Linux, Os::Windows, "x86_64") => {
                launcher = wine::command()?;
                launcher.arg(godot.for_windows(platform, project.scratch.path())?);
                launcher.args(["--path", &format!("Z:{}", project.dir.display())]);
            }
            (Os::Linux, Os::Linux, "arm64") => {
                launcher = godot.under_qemu(platform)?;
                launcher.arg("--path").arg(&project.dir);
                launcher.env("GODOT_SILENCE_ROOT_WARNING", "1");
                launcher.env("GODOT_COROUTINES_EMULATED", "1");
                project.isolate(&mut launcher);
                slowness = 60;
            }
            (Os::Linux, Os::Web { .. }, _) => {
                launcher = Command::new(env::current_exe()?);
                let folder = project.export_for_web(platform)?;
                launcher.arg("play-web").arg(folder).arg("--");
            }
            _ => bail!("this machine cannot run {tags}"),
        }
        // Nothing is drawn, and so an engine without fonts will do.
        launcher.args(["--text-driver", "Dummy"]);
        Ok(Self {
            project,
            launcher,
            slowness,
        })
    }
}

impl Game for Guest<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(self.launcher.get_program());
        let variables = self.launcher.get_envs();
        command
            .args(self.launcher.get_args())
            .envs(variables.filter_map(|(name, value)| Some((name, value?))));
        command
    }

    fn project(&self) -> &Project {
        self.project
    }

    fn slowness(&self) -> u32 {
        self.slowness
    }
}
