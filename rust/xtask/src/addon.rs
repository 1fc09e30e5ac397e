//! `cargo xtask build`: fills `addons/coroutines` and gives the demo a copy.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::ADDON;
use crate::platform::{Os, PLATFORMS, Platform};
use crate::{cross, files, process, workspace};

/// The addon's folder, in the checkout and in every project.
pub const FOLDER: &str = "addons/coroutines";

#[derive(Default, clap::Args)]
pub struct Args {
    /// Build for this Rust target instead of this machine; may be repeated
    #[arg(long = "target", value_name = "TRIPLE", value_parser = Platform::from_triple)]
    targets: Vec<&'static Platform>,
    /// Build with the pinned cross tools, as `package --all` does. The web always does
    #[arg(long)]
    cross: bool,
}

pub fn build(args: &Args) -> Result<()> {
    if args.targets.is_empty() && !args.cross {
        install(&ADDON.build(None)?, Platform::host()?)?;
    } else if args.targets.is_empty() {
        build_for(&[Platform::host()?], true)?;
    } else {
        // The web's target stands for both of its libraries.
        let is_named = |it: &&Platform| args.targets.iter().any(|named| named.triple == it.triple);
        build_for(
            &Vec::from_iter(PLATFORMS.iter().filter(is_named)),
            args.cross,
        )?;
    }
    files::copy_tree(
        &workspace::path(FOLDER),
        &workspace::path("godot_project").join(FOLDER),
        &[],
    )?;
    println!(
        "The addon is ready in {}",
        workspace::path(FOLDER).display()
    );
    Ok(())
}

/// Builds and installs each library. The two of macOS are joined into one.
pub fn build_for(targets: &[&Platform], with_cross_tools: bool) -> Result<()> {
    let build = |target: &Platform| {
        if with_cross_tools || matches!(target.os, Os::Web { .. }) {
            cross::build(ADDON, target)
        } else {
            ADDON.build(Some(target))
        }
    };
    let (mac, others): (Vec<&Platform>, _) = targets.iter().partition(|it| it.os == Os::Mac);
    for target in others {
        install(&build(target)?, target)?;
    }
    let mut lipo = match mac[..] {
        [] => return Ok(()),
        [target] => return install(&build(target)?, target),
        _ if with_cross_tools => cross::Tools::get()?.command("llvm-lipo")?,
        _ => process::tool("lipo", "run `xcode-select --install`")?,
    };
    for target in &mac {
        lipo.arg(build(target)?);
    }
    files::replace(&installed(mac[0]), |draft| {
        process::run(lipo.args(["-create", "-output"]).arg(draft))
    })
}

/// Puts a built library where the `.gdextension` looks for it.
pub fn install(library: &Path, platform: &Platform) -> Result<()> {
    files::copy(library, &installed(platform))
}

/// Where [`install`] puts that platform's library.
pub fn installed(platform: &Platform) -> PathBuf {
    workspace::path(&format!("{FOLDER}/{}", platform.addon_library()))
}
