//! `cargo xtask build`: fills `addons/coroutines` and gives the demo a copy.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::library::ADDON;
use crate::platform::{Os, Platform};
use crate::{files, process, workspace};

/// The addon's folder, in the checkout and in every project.
pub const FOLDER: &str = "addons/coroutines";

#[derive(Default, clap::Args)]
pub struct Args {
    /// Build for this Rust target instead of this machine; may be repeated
    #[arg(long = "target", value_name = "TRIPLE", value_parser = Platform::from_triple)]
    targets: Vec<&'static Platform>,
}

pub fn build(args: &Args) -> Result<()> {
    if args.targets.is_empty() {
        install(&ADDON.build(None)?, Platform::host()?)?;
    }
    let (mac, others): (Vec<&Platform>, _) = args.targets.iter().partition(|it| it.os == Os::Mac);
    for target in others {
        install(&ADDON.build(Some(target))?, target)?;
    }
    match mac[..] {
        [] => {}
        [target] => install(&ADDON.build(Some(target))?, target)?,
        _ => install_universal(&mac)?,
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

/// Puts a built library where the `.gdextension` looks for it.
pub fn install(library: &Path, platform: &Platform) -> Result<()> {
    files::copy(library, &installed(platform))
}

/// Where [`install`] puts that platform's library.
pub fn installed(platform: &Platform) -> PathBuf {
    workspace::path(&format!("{FOLDER}/{}", platform.addon_library()))
}

fn install_universal(targets: &[&Platform]) -> Result<()> {
    let mut lipo = process::tool("lipo", "run `xcode-select --install`")?;
    for target in targets {
        lipo.arg(ADDON.build(Some(target))?);
    }
    files::replace(&installed(targets[0]), |draft| {
        process::run(lipo.args(["-create", "-output"]).arg(draft))
    })
}
