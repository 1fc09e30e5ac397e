//! `cargo xtask package`: the zip that users unpack into their projects.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::library::{ADDON, Freshness};
use crate::platform::{PLATFORMS, Platform};
use crate::{addon, archive, files, licenses, workspace};

pub fn run(freshness: Freshness) -> Result<()> {
    if !freshness.no_build {
        addon::install(&ADDON.build(None)?, Platform::host()?)?;
    }
    println!("Wrote {}", write()?.display());
    let missing = PLATFORMS
        .iter()
        .filter(|it| !addon::installed(it).is_file());
    let missing = Vec::from_iter(missing.map(Platform::tags).collect::<BTreeSet<_>>());
    if !missing.is_empty() {
        println!(
            "It has no library for {}; `cargo xtask build --target` adds one.",
            missing.join(", ")
        );
    }
    Ok(())
}

/// Zips `addons/coroutines` as it stands, with the licences of what its libraries contain.
pub fn write() -> Result<PathBuf> {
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

    let name = format!("godot-coroutines-{}.zip", env!("CARGO_PKG_VERSION"));
    let zip = workspace::target_dir()?.join("package").join(name);
    archive::write(&zip, &entries)?;
    Ok(zip)
}
