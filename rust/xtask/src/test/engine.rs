//! The stages that play `tests/project`: `engine`, `game` and `export`.

use anyhow::Result;

use super::{Run, harness};
use crate::library::{ADDON, SAMPLE_GAME};
use crate::project::Project;

const SOURCE: &str = "tests/project";

pub fn with_addon(run: &mut Run) -> Result<()> {
    let project = Project::stage(SOURCE, ADDON, run.freshness)?;
    harness::play_suite(run, &project, "")
}

/// The sample game's library replaces the addon, and brings the Rust tests with it.
pub fn with_sample_game(run: &mut Run) -> Result<()> {
    let project = Project::stage(SOURCE, SAMPLE_GAME, run.freshness)?;
    harness::play_suite(run, &project, "")
}

pub fn exported(run: &mut Run) -> Result<()> {
    for (library, prefix) in [(ADDON, "[addon] "), (SAMPLE_GAME, "[game] ")] {
        let project = Project::stage(SOURCE, library, run.freshness)?;
        harness::play_suite(run, &project.export()?, prefix)?;
    }
    Ok(())
}
