//! The `reload` stage: `tests/reload`, in the real editor, which alone can reload an extension.

use std::time::Duration;

use anyhow::Result;

use super::Run;
use super::harness::{self, Session};
use crate::files;
use crate::godot::log;
use crate::library::{ADDON, SAMPLE_GAME};
use crate::project::Project;

pub fn run(run: &mut Run) -> Result<()> {
    for (library, prefix) in [(ADDON, "[addon] "), (SAMPLE_GAME, "[game] ")] {
        let project = Project::copy_of("tests/reload", "reload")?;
        project.add_library(library, run.freshness)?;
        add_harness(&project)?;

        let import = project.import()?;
        run.check(&format!("{prefix}editor/an_import_is_clean"), || {
            log::require_clean(&import, "importing")
        });
        run.check(
            &format!("{prefix}editor/starting_and_quitting_is_clean"),
            || {
                let output = project.run_headless(&["--editor", "--quit-after", "100"])?;
                log::require_clean(&output, "the editor")
            },
        );

        let mut session = Session {
            prefix: prefix.into(),
            startup: Duration::from_secs(120),
            ..Session::cases(run)
        };
        session.engine_args.push("--editor".into());
        session.user_args.push("--cases=res://cases".into());
        harness::play(run, &project, &session)?;
    }
    Ok(())
}

/// The editor runs only tool scripts. The originals are none, or opening their scene would run it.
fn add_harness(project: &Project) -> Result<()> {
    project.add_folder("tests/project/harness", "harness")?;
    let folder = project.dir.join("harness");
    for script in files::list_with_extension(&folder, "gd")? {
        let script = folder.join(script);
        files::write(&script, format!("@tool\n{}", files::read(&script)?))?;
    }
    Ok(())
}
