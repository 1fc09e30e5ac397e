//! Playing a project on a virtual screen.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Run, Verdict};
use crate::process;
use crate::project::{Game, Project};

/// A virtual screen has no V-Sync, and the engine warns of that.
pub const NO_VSYNC: &str = "WARNING: Could not set V-Sync mode";

/// Records the stage as skipped if this machine has no virtual screen.
pub fn is_available(run: &mut Run, stage: &str) -> bool {
    let is_available = cfg!(target_os = "linux") && process::find("Xvfb").is_some();
    if !is_available {
        let why = "it needs Linux with Xvfb (Debian's `xvfb` and `libgl1-mesa-dri`)";
        run.tally.record(stage, Verdict::Skipped(why.into()));
    }
    is_available
}

pub struct OnScreen {
    project: Project,
    screen: Screen,
}

impl OnScreen {
    pub fn new(project: Project) -> Result<Self> {
        let screen = Screen::open()?;
        Ok(Self { project, screen })
    }
}

impl Game for OnScreen {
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
