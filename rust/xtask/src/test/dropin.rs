//! The `dropin` stage: the zip, unpacked into a project that knows nothing of it.

use anyhow::{Result, ensure};

use super::Run;
use super::harness::{self, Session};
use crate::godot::log;
use crate::library::ADDON;
use crate::platform::Platform;
use crate::project::{EXTENSION_LIST, Project};
use crate::{addon, archive, files, package};

/// Its tests depend on one another, so a filter takes all or none.
const NAME: &str = "dropin";

pub fn run(run: &mut Run) -> Result<()> {
    if !run.wants(NAME) {
        return Ok(());
    }
    addon::install(&ADDON.get(run.freshness)?, Platform::host()?)?;
    let project = Project::copy_of("tests/dropin", NAME)?;
    archive::unpack(&package::write()?, &project.dir)?;

    run.check("dropin/the_zip_has_its_papers", || has_its_papers(&project));
    run.check("dropin/the_editor_finds_the_addon_by_itself", || {
        is_discovered(&project)
    });
    harness::play(
        run,
        &project,
        &Session {
            prefix: "[editor] ".into(),
            ..Session::new("editor")
        },
    )?;
    harness::play(
        run,
        &project.export()?,
        &Session {
            prefix: "[release] ".into(),
            ..Session::new("release")
        },
    )
}

fn has_its_papers(project: &Project) -> Result<()> {
    for (file, must_mention) in [
        ("LICENSE", "MIT License"),
        ("README.md", "CoroutineRunner"),
        ("THIRD_PARTY_NOTICES.md", "MPL-2.0"),
        ("THIRD_PARTY_LICENSES.txt", "godot-core"),
    ] {
        let text = files::read(&project.dir.join(addon::FOLDER).join(file))?;
        ensure!(
            text.contains(must_mention),
            "{file} does not mention {must_mention}"
        );
    }
    Ok(())
}

fn is_discovered(project: &Project) -> Result<()> {
    // Not `import`, which would register the extension. A headless editor that has discovered one
    // aborts as it exits, so this run is judged by the list that it leaves.
    let first = project.run_headless(&["--import"])?;
    let list = files::read(&project.dir.join(EXTENSION_LIST)).unwrap_or_default();
    ensure!(
        list.contains(addon::FOLDER),
        "the editor found no extension:\n{}",
        first.tail()
    );
    log::require_clean(
        &project.run_headless(&["--import"])?,
        "opening the project again",
    )
}
