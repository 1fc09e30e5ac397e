//! Building, on Linux, the libraries that run on other people's machines.

mod link;
mod tools;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub use self::tools::Tools;
use crate::library::Library;
use crate::platform::{Os, Platform};
use crate::{process, workspace};

/// On top of the release profile.
const PROFILE: [&str; 3] = [
    // No path of the builder's machine goes into a library.
    "trim-paths=\"object\"",
    // These two save much of the time that gdext takes. Only the engine methods that are used get compiled,
    // and the tables that it fills once, as it loads, are built for size.
    "package.godot-core.hint-mostly-unused=true",
    "package.godot-ffi.opt-level=\"s\"",
];

/// Why this platform cannot be built here, if it cannot.
pub fn obstacle(platform: &Platform) -> Option<String> {
    if platform.needs_its_own_system() {
        let system = if platform.os == Os::Ios {
            "a Mac"
        } else {
            "Windows"
        };
        let triple = platform.triple;
        Some(format!(
            "run `cargo xtask build --target {triple}` on {system}"
        ))
    } else if platform.os == Os::Android && link::ndk().is_none() {
        Some("set ANDROID_NDK_HOME to an Android NDK".into())
    } else {
        None
    }
}

/// Builds an optimised library, and returns its file.
pub fn build(library: Library, platform: &Platform) -> Result<PathBuf> {
    if let Some(obstacle) = obstacle(platform) {
        bail!(
            "the cross tools cannot build {}: {obstacle}",
            platform.tags()
        );
    }
    println!("Building {} for {}", library.name, platform.tags());
    let tools = Tools::get()?;
    // Apart from the other builds, which another version of Rust would keep invalidating.
    let folder = workspace::target_dir()?.join("cross");
    let mut cargo = tools.command("cargo")?;
    cargo
        .args(["rustc", "--lib", "--release", "--locked"])
        .args(["--package", library.package, "--target", platform.triple])
        .args(["-Zprofile-hint-mostly-unused", "-Ztrim-paths"])
        .args(PROFILE.map(|setting| format!("--config=profile.release.{setting}")))
        .arg("--target-dir")
        .arg(&folder)
        .env("RUSTC", tools.path("bin/rustc"))
        .env("RUSTC_BOOTSTRAP", "1");
    if !tools.path("lib/rustlib").join(platform.triple).is_dir() {
        cargo.arg("-Zbuild-std=std,panic_unwind");
    }
    let mut flags = Vec::new();
    match platform.os {
        Os::Web { threads } => {
            cargo.arg("--config=profile.release.opt-level=\"s\"");
            // Hidden symbols cannot clash with those of a second gdext extension.
            flags.extend(["-Zdefault-visibility=hidden", "-Zlink-native-libraries=no"]);
            flags.extend(threads.then_some("-Ctarget-feature=+atomics"));
        }
        Os::Mac => {
            cargo.env("SDKROOT", link::mac_sdk(&folder));
            // Rust's own minimums then apply: 11.0 on arm64, and 10.12 on x86_64.
            cargo.env_remove("MACOSX_DEPLOYMENT_TARGET");
        }
        _ => {}
    }
    // Set even if empty, so that no flag of the user's, such as `target-cpu`, gets in.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    process::run(
        cargo
            .arg("--")
            .args(link::flags(&tools, library, platform, &folder)?),
    )?;

    let file = platform.library_file(library.name);
    Ok(folder.join(platform.triple).join("release").join(file))
}
