//! The pinned compilers, linkers and system libraries with which one Linux machine builds for all.

use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cache::with_cache;
use crate::platform::Platform;
use crate::{files, process, workspace};

/// The builds use unstable flags of cargo and rustc, so the version is exact.
const RUST: &str = "1.94.0";
const RUST_PACKAGES: [&str; 5] = [
    "rust",
    "rust-src",
    "rust-std-aarch64-apple-darwin",
    "rust-std-x86_64-apple-darwin",
    "rust-std-aarch64-unknown-linux-gnu",
];
const OTHER_PACKAGES: [&str; 7] = [
    "emscripten=4.0.9",
    // The C library that Godot's own builds need.
    "sysroot_linux-64=2.28",
    "sysroot_linux-aarch64=2.28",
    "gcc_impl_linux-64=15",
    "gcc_impl_linux-aarch64=15",
    "gcc_impl_win-64=15",
    // For its list of the symbols in macOS's system library.
    "zig=0.15.2",
];

/// An installation in the cache folder.
pub struct Tools {
    prefix: PathBuf,
}

impl Tools {
    /// Installs them first if they are not there.
    pub fn get() -> Result<Self> {
        ensure!(
            Platform::host()?.tags() == "linux.x86_64",
            "the cross tools run on Linux x86_64 only"
        );
        let rust = RUST_PACKAGES.map(|name| format!("{name}={RUST}"));
        let packages = [&rust[..], &OTHER_PACKAGES.map(String::from)].concat();
        let prefix = with_cache(|cache| {
            let prefix = cache.join(format!("godot-coroutines-cross/rust-{RUST}"));
            // Written last, so that an interrupted or outdated installation is made again.
            let (ready, list) = (prefix.join("ready"), packages.join("\n"));
            if files::read(&ready).ok().as_ref() != Some(&list) {
                let how = "it installs the cross tools; get it with `brew install micromamba`, or from mamba.readthedocs.io";
                let mut micromamba = process::tool("micromamba", how)?;
                println!("Installing the cross tools into {}", prefix.display());
                if prefix.exists() {
                    fs::remove_dir_all(&prefix)?;
                }
                micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge"]);
                process::run(micromamba.arg("--prefix").arg(&prefix).args(&packages))?;
                files::write(&ready, list)?;
            }
            Ok(prefix)
        })?;
        Ok(Self { prefix })
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.prefix.join(relative)
    }

    /// One of the programs, about to run at the top of the checkout with the others on `PATH`.
    pub fn command(&self, program: &str) -> Result<Command> {
        let bin = self.path("bin");
        let mut command = Command::new(bin.join(program));
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([bin].into_iter().chain(env::split_paths(&inherited)))?;
        command.env("PATH", path).current_dir(workspace::root());
        Ok(command)
    }
}
