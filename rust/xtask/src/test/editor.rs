//! The `editor` stage: the real editor on a virtual screen, playing `tests/editor`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::harness::{self, Session};
use super::{Run, Verdict};
use crate::library::{ADDON, Library, SAMPLE_GAME};
use crate::project::{Game, Project};
use crate::{files, process, workspace};

/// Its tests depend on one another, so a filter takes all or none.
const NAME: &str = "editor";

pub fn run(run: &mut Run) -> Result<()> {
    if !run.wants(NAME) {
        return Ok(());
    }
    if !cfg!(target_os = "linux") || process::find("Xvfb").is_none() {
        let why = "it needs Linux with Xvfb (Debian's `xvfb` and `libgl1-mesa-dri`)";
        run.tally.record(NAME, Verdict::Skipped(why.into()));
        return Ok(());
    }
    play(run, ADDON, "[addon] ")?;
    play(run, SAMPLE_GAME, "[game] ")
}

fn play(run: &mut Run, library: Library, prefix: &str) -> Result<()> {
    let project = Project::copy_of("tests/editor", NAME)?;
    project.add_library(library, run.freshness)?;
    files::copy(
        &workspace::path("tests/project/cases/debugger/view_user.gd"),
        &project.dir.join("view_user.gd"),
    )?;
    project.import()?;
    // Only now, or the import would run the tests.
    let plugins = r#"PackedStringArray("res://addons/driver/plugin.cfg")"#;
    project.set("editor_plugins/enabled", plugins)?;
    project.set("editor/run/main_run_args", r#""--headless""#)?;

    let args = "--editor --audio-driver Dummy res://game/village.tscn";
    let session = Session {
        engine_args: args.split(' ').map(String::from).collect(),
        tolerated: Some("WARNING: Could not set V-Sync mode"),
        prefix: prefix.into(),
        startup: Duration::from_secs(180),
        ..Session::new(NAME)
    };
    let screen = Screen::open()?;
    harness::play(run, &Editor { project, screen }, &session)
}

struct Editor {
    project: Project,
    screen: Screen,
}

impl Game for Editor {
    fn command(&self) -> Command {
        let mut command = self.project.command();
        command
            .args(["--display-driver", "x11"])
            .env("DISPLAY", &self.screen.display);
        command
    }

    fn project(&self) -> &Project {
        &self.project
    }
}

/// An X server of our own. Under `xvfb-run`, a timeout would end the script and not the editor.
struct Screen {
    server: Child,
    display: String,
}

impl Screen {
    fn open() -> Result<Self> {
        // Without `unix` it has only its abstract socket, so killing it leaves no file behind.
        let args = "-displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -nolisten unix -noreset";
        let mut server = Command::new("Xvfb")
            .args(args.split(' '))
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start Xvfb")?;
        let output = server.stdout.take().context("Xvfb has no output")?;
        let mut screen = Self {
            server,
            display: ":".into(),
        };
        let read = BufReader::new(output).read_line(&mut screen.display)?;
        ensure!(read > 0, "Xvfb ended before it opened a display");
        screen.display.truncate(screen.display.trim_end().len());
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
