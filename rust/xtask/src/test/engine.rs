//! The stages that play `tests/project`: `engine`, `game` and `export`.

use anyhow::Result;

use super::Run;
use super::harness::{self, Session};
use crate::library::{ADDON, Library, SAMPLE_GAME};
use crate::project::Project;

pub const SOURCE: &str = "tests/project";

pub fn with_addon(run: &mut Run) -> Result<()> {
    in_editor_binary(run, ADDON)
}

pub fn with_sample_game(run: &mut Run) -> Result<()> {
    in_editor_binary(run, SAMPLE_GAME)
}

pub fn exported(run: &mut Run) -> Result<()> {
    for (library, prefix) in [(ADDON, "[addon] "), (SAMPLE_GAME, "[game] ")] {
        let project = Project::stage(SOURCE, library, run.freshness)?;
        let cases = Session {
            prefix: prefix.into(),
            ..cases(run, library)
        };
        harness::play_suite(run, &project.export()?, &cases)?;
    }
    Ok(())
}

fn in_editor_binary(run: &mut Run, library: Library) -> Result<()> {
    let project = Project::stage(SOURCE, library, run.freshness)?;
    harness::play_suite(run, &project, &cases(run, library))
}

/// The harness leaves the Rust tests out when it misses the sample game's classes, which must not
/// go unnoticed where they belong.
pub fn cases(run: &Run, library: Library) -> Session {
    Session {
        must_include: (library.package == SAMPLE_GAME.package).then_some("rust/"),
        ..Session::cases(run)
    }
}
