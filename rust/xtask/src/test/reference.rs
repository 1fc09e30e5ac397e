//! The `reference` stage: the class reference against `ClassDB`, and its examples.

use anyhow::Result;

use super::Run;
use super::harness::{self, Session};
use crate::library::ADDON;
use crate::project::Project;

pub fn run(run: &mut Run) -> Result<()> {
    let project = Project::copy_of("tests/project", "reference")?;
    project.add_library(ADDON, run.freshness)?;
    project.add_folder("tests/reference", "reference")?;
    project.add_folder("rust/godot/doc_classes", "doc_classes")?;
    project.import()?;

    let mut session = Session::cases(run);
    session.user_args.push("--cases=res://reference".into());
    harness::play(run, &project, &session)
}
