//! The `demo` stage: the demo's scenes, driven by the cases in `tests/demo`.

use anyhow::Result;

use super::Run;
use super::harness::{self, Session};
use crate::library::ADDON;
use crate::project::Project;

pub fn run(run: &mut Run) -> Result<()> {
    let project = Project::copy_of("godot_project", "demo")?;
    project.add_library(ADDON, run.freshness)?;
    project.add_folder("tests/project/harness", "harness")?;
    project.add_folder("tests/demo", "demo_tests")?;
    project.import()?;

    let mut session = Session::cases(run);
    session.engine_args.push("res://harness/main.tscn".into());
    session.user_args.push("--cases=res://demo_tests".into());
    harness::play(run, &project, &session)
}
