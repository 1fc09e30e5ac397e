//! The `consumer` stage: the crates as a Rust game gets them.
//!
//! The game depends on the checkout through git, so it sees what is committed. `cargo package`
//! compiles gdext once more, in the dev profile, which is why this stage runs on request.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Run;
use crate::godot::log;
use crate::project::Project;
use crate::scratch::Scratch;
use crate::{files, process, workspace};

const PAGE: &str = "docs/rust.md";
const SECTION: &str = "## Set up";
const URL_PLACEHOLDER: &str = "<URL of this repository>";
const PROOF: &str = "coroutine finished";

pub fn run(run: &mut Run) -> Result<()> {
    run.check(
        "consumer/the_rust_page_makes_a_working_game",
        follow_the_page,
    );
    run.check("consumer/cargo_package_succeeds", || {
        let packages = [
            "--package",
            "godot-coroutines-core",
            "--package",
            "godot-coroutines",
        ];
        process::run(
            workspace::cargo()
                .args(["package", "--allow-dirty"])
                .args(packages),
        )
    });
    Ok(())
}

/// Whether a block of a page is one of the files that this stage builds.
pub fn builds(path: &str, page: &str, block: &str) -> bool {
    path == PAGE && listed_files(page).is_ok_and(|all| all.iter().any(|(_, text)| text == block))
}

fn follow_the_page() -> Result<()> {
    let page = files::read(&workspace::path(PAGE))?;
    let listed = listed_files(&page)?;
    ensure!(
        listed
            .iter()
            .any(|(_, text)| text.contains(URL_PLACEHOLDER)),
        "{PAGE} shows no dependency on {URL_PLACEHOLDER}"
    );
    let scratch = Scratch::outside_checkout("consumer")?;
    let url = format!(
        "file:///{}",
        files::with_slashes(workspace::root()).trim_start_matches('/')
    );
    for (path, text) in &listed {
        files::write(
            &scratch.path().join(path),
            text.replace(URL_PLACEHOLDER, &url),
        )?;
    }
    let folder_of = |name: &str| -> Result<PathBuf> {
        let (path, _) = listed
            .iter()
            .find(|(path, _)| path.ends_with(name))
            .with_context(|| format!("{PAGE} shows no {name}"))?;
        Ok(scratch.path().join(path).with_file_name(""))
    };
    build(&folder_of("Cargo.toml")?)?;

    let project = Project::at(folder_of("project.godot")?, scratch)?;
    log::require_clean(&project.import()?, "importing the game")?;
    let output = project.run_headless(&["--fixed-fps", "60", "--quit-after", "1200"])?;
    log::require_clean(&output, "the game")?;
    ensure!(
        output.log.contains(PROOF),
        "the game never printed `{PROOF}`:\n{}",
        output.tail()
    );
    Ok(())
}

/// Builds the crate, and leaves its library where `cargo build` would, with or without `--release`.
///
/// With the workspace's versions, profile and target folder, gdext is not compiled again.
fn build(folder: &Path) -> Result<()> {
    files::copy(&workspace::path("Cargo.lock"), &folder.join("Cargo.lock"))?;
    let profiles = folder.join("profiles.toml");
    files::write(
        &profiles,
        release_profile(&files::read(&workspace::path("Cargo.toml"))?),
    )?;

    let mut cargo = workspace::cargo();
    cargo.current_dir(folder).args([
        "build",
        "--release",
        "--message-format=json-render-diagnostics",
    ]);
    cargo
        .arg("--config")
        .arg(profiles)
        .arg("--target-dir")
        .arg(workspace::target_dir()?);
    let library = process::stdout(&mut cargo)?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| {
            message["target"]["kind"]
                .as_array()
                .is_some_and(|kinds| kinds.contains(&"cdylib".into()))
        })
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default())
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .find(|file| {
            file.extension()
                .is_some_and(|it| it == std::env::consts::DLL_EXTENSION)
        })
        .with_context(|| format!("the crate in {PAGE} is no cdylib"))?;
    for profile in ["debug", "release"] {
        let name = library.file_name().unwrap_or_default();
        files::copy(&library, &folder.join("target").join(profile).join(name))?;
    }
    Ok(())
}

/// The `[profile.release]` tables of a manifest, which are also valid as cargo settings.
fn release_profile(manifest: &str) -> String {
    let mut inside = false;
    let lines = manifest.lines().filter(|line| {
        if line.starts_with('[') {
            inside = line.starts_with("[profile.release");
        }
        inside
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The section's files: each fenced block that follows a line like `` `src/lib.rs`: ``.
fn listed_files(page: &str) -> Result<Vec<(&Path, String)>> {
    let mut lines = page.lines().skip_while(|line| line.trim_end() != SECTION);
    ensure!(lines.next().is_some(), "{PAGE} has no section `{SECTION}`");
    let mut listed = Vec::new();
    let mut label = None;
    while let Some(line) = lines.next().filter(|line| !line.starts_with("## ")) {
        if line.starts_with("```") {
            let block = lines.by_ref().take_while(|line| !line.starts_with("```"));
            let text: String = block.flat_map(|line| [line, "\n"]).collect();
            listed.extend(label.take().map(|path| (path, text)));
        } else if !line.trim().is_empty() {
            let path = line
                .trim_end()
                .strip_prefix('`')
                .and_then(|it| it.strip_suffix("`:"));
            label = path.filter(|path| !path.contains('`')).map(Path::new);
        }
    }
    for (path, _) in &listed {
        let stays_inside = path
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        ensure!(
            stays_inside,
            "{PAGE} names a file outside the game: {}",
            path.display()
        );
    }
    Ok(listed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_labelled_blocks_of_the_section_are_files() {
        let page = "`a`:\n```\nno\n```\n## Set up\n`rust/b.rs`:\n\n```rust\n## one\ntwo\n```\n\
                    Then run:\n```sh\nno\n```\n## Next\n`c`:\n```\nno\n```\n";
        assert_eq!(
            listed_files(page).unwrap(),
            [(Path::new("rust/b.rs"), "## one\ntwo\n".to_owned())]
        );
    }

    #[test]
    fn a_missing_section_and_a_path_outside_the_game_are_errors() {
        assert!(listed_files("## Other\n").is_err());
        assert!(listed_files("## Set up\n`../a`:\n```\n```\n").is_err());
    }

    #[test]
    fn the_release_profile_is_cut_from_a_manifest() {
        let manifest = "[workspace]\na = 1\n[profile.release]\nb = 2\n[profile.dev]\nc = 3\n";
        assert_eq!(release_profile(manifest), "[profile.release]\nb = 2\n");
    }
}
