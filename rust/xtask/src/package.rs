//! `cargo xtask package`: the zip that users unpack into their projects.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::library::{ADDON, Freshness};
use crate::platform::{PLATFORMS, Platform};
use crate::{addon, archive, cross, files, licenses, workspace};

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
    let zip = zip()?;
    write(&zip)?;
    write_checksum(&zip)?;
    println!("Wrote {}", zip.display());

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

/// Where [`run`] writes the zip.
pub fn zip() -> Result<PathBuf> {
    let name = format!("godot-coroutines-{}.zip", env!("CARGO_PKG_VERSION"));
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
    let libraries: Vec<_> = PLATFORMS.iter().map(addon::installed).collect();
    ensure!(
        libraries.iter().any(|library| library.is_file()),
        "{} has no library yet: run `cargo xtask build`",
        addon::FOLDER
    );

    let folder = workspace::path(addon::FOLDER);
    let mut entries = Vec::new();
    for file in files::list(&folder)? {
        let path = folder.join(&file);
        if file.starts_with("bin") && !libraries.contains(&path) {
            continue;
        }
        let contents =
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        entries.push((
            format!("{}/{}", addon::FOLDER, files::with_slashes(&file)),
            contents,
        ));
    }
    let licenses = licenses::of_dependencies(ADDON.package)?;
    entries.push((
        format!("{}/THIRD_PARTY_LICENSES.txt", addon::FOLDER),
        licenses.into_bytes(),
    ));

    archive::write(zip, &entries)
}
