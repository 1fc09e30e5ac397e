//! The `editor` stage: the real editor on a virtual screen, playing `tests/editor`.

use std::time::Duration;

use anyhow::Result;

use super::Run;
use super::harness::{self, Session};
use super::screen::{self, OnScreen};
use crate::library::{ADDON, Library, SAMPLE_GAME};
use crate::project::Project;
use crate::{files, workspace};

/// The stage's tests depend on one another, so a filter takes all or none.
const NAME: &str = "editor";

pub fn run(run: &mut Run) -> Result<()> {
    if !run.wants(NAME) || !screen::is_available(run, NAME) {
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
        tolerated: Some(screen::NO_VSYNC),
        prefix: prefix.into(),
        startup: Duration::from_secs(180),
        ..Session::new(NAME)
    };
    harness::play(run, &OnScreen::new(project)?, &session)
}
