//! Godot's own analysis of the scripts that reach users: the demo's, the addon's, and those that
//! the library embeds.

use anyhow::{Context, Result, ensure};

use crate::godot::log;
use crate::library::{ADDON, Freshness};
use crate::project::Project;
use crate::{files, workspace};

/// The parser reads its settings as the engine starts, so changing them takes a run of its own.
const STEPS: [(&str, &str); 2] = [
    ("deny_warnings.gd", include_str!("deny_warnings.gd")),
    ("load_scripts.gd", include_str!("load_scripts.gd")),
];

pub fn check(freshness: Freshness) -> Result<()> {
    let project = Project::copy_of("godot_project", "lint")?;
    project.add_library(ADDON, freshness)?;
    let library = workspace::path("rust/godot");
    for script in files::list_with_extension(&library, "gd")? {
        files::copy(
            &library.join(&script),
            &project.dir.join("embedded").join(&script),
        )?;
    }
    let scripts: Vec<String> = files::list_with_extension(&project.dir, "gd")?
        .iter()
        .map(|script| format!("res://{}", files::with_slashes(script)))
        .collect();
    log::require_clean(&project.import()?, "importing the scripts")?;

    let mut last_log = String::new();
    for (name, source) in STEPS {
        files::write(&project.dir.join(name), source)?;
        let mut args = vec!["--script", name, "--"];
        args.extend(scripts.iter().map(String::as_str));
        let output = project.run_headless(&args)?;
        log::require_clean(&output, "Godot").with_context(|| format!("in {name}"))?;
        last_log = output.log;
    }
    let summary = format!("{} scripts loaded", scripts.len());
    ensure!(
        last_log.lines().any(|line| line == summary),
        "Godot did not load every script:\n{last_log}"
    );
    println!("{summary}");
    Ok(())
}
