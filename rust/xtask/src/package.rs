//! `cargo xtask package`: the zip that users unpack into their projects, and one of the demo.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::archive::Entry;
use crate::library::{ADDON, Freshness};
use crate::platform::{PLATFORMS, Platform};
use crate::{addon, archive, cross, files, licenses, workspace};

/// The one top folder of the demo's zip.
pub const DEMO_FOLDER: &str = "godot-coroutines-demo";
/// The variable with the address of the repository's files. The class reference reads it too.
const SOURCE_URL: &str = "COROUTINES_SOURCE_URL";

#[derive(clap::Args)]
pub struct Args {
    /// Build for every platform that Linux can link for, with tools that go into your cache folder
    #[arg(long, conflicts_with = "no_build")]
    all: bool,
    #[command(flatten)]
    freshness: Freshness,
}

pub fn run(args: &Args) -> Result<()> {
    if args.all {
        let possible = PLATFORMS.iter().filter(|it| cross::obstacle(it).is_none());
        addon::build_for(&Vec::from_iter(possible), true)?;
    } else if !args.freshness.no_build {
        addon::install(&ADDON.build(None)?, Platform::host()?)?;
    }
    let (zip, demo_zip) = (zip()?, demo_zip()?);
    write(&zip)?;
    write_demo(&demo_zip)?;
    for zip in [zip, demo_zip] {
        write_checksum(&zip)?;
        println!("Wrote {}", zip.display());
    }

    let missing = PLATFORMS
        .iter()
        .filter(|it| !addon::installed(it).is_file());
    for (tags, platform) in BTreeMap::from_iter(missing.map(|it| (it.tags(), it))) {
        let remedy = cross::obstacle(platform);
        let remedy = remedy.as_deref().unwrap_or("add `--all`, on Linux");
        println!("It has no library for {tags}: {remedy}");
    }
    Ok(())
}

/// Where [`run`] writes the addon's zip.
pub fn zip() -> Result<PathBuf> {
    output("godot-coroutines")
}

/// Where [`run`] writes the demo's zip.
pub fn demo_zip() -> Result<PathBuf> {
    output(DEMO_FOLDER)
}

fn output(stem: &str) -> Result<PathBuf> {
    let name = format!("{stem}-{}.zip", env!("CARGO_PKG_VERSION"));
    Ok(workspace::target_dir()?.join("package").join(name))
}

/// In the form that `sha256sum --check` reads.
fn write_checksum(zip: &Path) -> Result<()> {
    let sum = Sha256::digest(fs::read(zip)?);
    let name = zip.file_name().unwrap_or_default().display();
    files::write(
        &zip.with_extension("zip.sha256"),
        format!("{sum:x}  {name}\n"),
    )
}

/// Zips `addons/coroutines` as it stands, with the licences of what its libraries contain.
pub fn write(zip: &Path) -> Result<()> {
    archive::write(zip, &addon_entries()?)
}

/// Zips the demo with the addon in it, as a project that Godot's project manager can import.
pub fn write_demo(zip: &Path) -> Result<()> {
    // The checkout's demo may have an older copy of the addon, and a developer's own export settings.
    let is_local = |file: &Path| file.starts_with("addons") || file.ends_with("export_presets.cfg");
    let mut entries = entries_of("godot_project", DEMO_FOLDER, |file| !is_local(file))?;
    let addon = addon_entries()?.into_iter();
    entries.extend(addon.map(|(name, contents)| (format!("{DEMO_FOLDER}/{name}"), contents)));
    archive::write(zip, &entries)
}

fn addon_entries() -> Result<Vec<Entry>> {
    let built = PLATFORMS.iter().filter(|it| addon::installed(it).is_file());
    let libraries: Vec<String> = built.map(Platform::addon_library).collect();
    ensure!(
        !libraries.is_empty(),
        "{} has no library yet: run `cargo xtask build`",
        addon::FOLDER
    );

    let mut entries = entries_of(addon::FOLDER, addon::FOLDER, |file| {
        !file.starts_with("bin") || libraries.contains(&files::with_slashes(file))
    })?;
    for (name, contents) in &mut entries {
        if name.ends_with(".gdextension") {
            *contents = listing_only(&libraries, str::from_utf8(contents)?).into_bytes();
        }
    }
    let changelog = fs::read(workspace::path("CHANGELOG.md"))?;
    entries.push((format!("{}/CHANGELOG.md", addon::FOLDER), changelog));
    if let Ok(url) = env::var(SOURCE_URL) {
        for (_, page) in entries.iter_mut().filter(|it| it.0.ends_with(".md")) {
            *page = with_links(str::from_utf8(page)?, &url).into_bytes();
        }
    }
    let licenses = licenses::of_dependencies(ADDON.package)?;
    entries.push((
        format!("{}/THIRD_PARTY_LICENSES.txt", addon::FOLDER),
        licenses.into_bytes(),
    ));
    Ok(entries)
}

/// Makes a link of each page of the manual that `text` names in backticks, as in `docs/waits.md`.
fn with_links(text: &str, source_url: &str) -> String {
    let mut parts = text.split("`docs/");
    let mut linked = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (page, rest) = part.split_once('`').unwrap_or((part, ""));
        linked += &format!("[docs/{page}]({source_url}/docs/{page}){rest}");
    }
    linked
}

/// The wanted files of a folder of the checkout, as entries below `to`.
fn entries_of(source: &str, to: &str, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<Entry>> {
    let folder = workspace::path(source);
    let read = |file: &PathBuf| {
        let path = folder.join(file);
        let contents =
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((format!("{to}/{}", files::with_slashes(file)), contents))
    };
    let all = files::list(&folder)?;
    all.iter().filter(|it| is_wanted(it)).map(read).collect()
}

/// A `.gdextension` without the lines of other libraries. For one that is listed but missing, Godot
/// would pack an empty file into an Android game.
fn listing_only(libraries: &[String], description: &str) -> String {
    let is_there = |library| libraries.iter().any(|it| it == library);
    let lines = description.lines();
    lines
        .filter(|line| library_in(line).is_none_or(is_there))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// The library that a line of the addon's `.gdextension` names.
pub fn library_in(line: &str) -> Option<&str> {
    line.split('"').nth(1).filter(|it| it.starts_with("bin/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_of_missing_libraries_are_left_out() {
        let description =
            "[libraries]\na = \"bin/a.so\"\nb = \"bin/b.so\"\n\nC = \"icons/c.svg\"\n";
        assert_eq!(
            listing_only(&["bin/b.so".into()], description),
            "[libraries]\nb = \"bin/b.so\"\n\nC = \"icons/c.svg\"\n"
        );
    }

    #[test]
    fn pages_of_the_manual_become_links() {
        assert_eq!(
            with_links("See `docs/a.md`, `b` and `docs/c.md#d`.", "url"),
            "See [docs/a.md](url/docs/a.md), `b` and [docs/c.md#d](url/docs/c.md#d)."
        );
    }

    #[test]
    fn the_workflow_gives_the_address_of_the_repository() {
        let workflow = files::read(&workspace::path(".github/workflows/ci.yml")).unwrap();
        assert!(workflow.contains(&format!("\n  {SOURCE_URL}: ")));
    }

    #[test]
    fn the_workflow_publishes_both_zips() {
        let workflow = files::read(&workspace::path(".github/workflows/ci.yml")).unwrap();
        for zip in [zip().unwrap(), demo_zip().unwrap()] {
            let name = zip.file_name().unwrap().to_string_lossy();
            let name = name.replace(env!("CARGO_PKG_VERSION"), "${GITHUB_REF_NAME#v}");
            assert!(workflow.contains(&name), "{name}");
        }
    }
}
