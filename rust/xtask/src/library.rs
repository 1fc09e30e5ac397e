//! Building the workspace's extension libraries.
//!
//! gdext takes minutes to compile, once per profile and feature set. So one optimised library
//! serves both debug and release games, and only [`CHECKED_GAME`] is built in another way.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::platform::Platform;
use crate::{process, workspace};

/// A `cdylib` of the workspace that Godot can load.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Library {
    pub package: &'static str,
    pub name: &'static str,
    pub entry_symbol: &'static str,
    /// Whether it is built with `--release`, or with cargo's dev profile.
    pub optimised: bool,
}

/// What users copy into their projects.
pub const ADDON: Library = Library {
    package: "godot-coroutines-addon",
    name: "coroutines",
    entry_symbol: "coroutines_init",
    optimised: true,
};

/// A Rust game that links the crate, and so stands in for the addon.
pub const SAMPLE_GAME: Library = Library {
    package: "sample-game",
    name: "sample_game",
    entry_symbol: "gdext_rust_init",
    optimised: true,
};

/// The same game with debug assertions, overflow checks and gdext's strict safeguards.
pub const CHECKED_GAME: Library = Library {
    optimised: false,
    ..SAMPLE_GAME
};

/// The Rust side of the benchmarks.
pub const BENCH: Library = Library {
    package: "coroutines-bench",
    name: "coroutines_bench",
    entry_symbol: "gdext_rust_init",
    optimised: true,
};

/// Whether a library is brought up to date before it is used.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Freshness {
    /// Use the libraries that are already built
    #[arg(long)]
    pub no_build: bool,
}

impl Library {
    /// The library's file for this machine, built first if so wished.
    pub fn get(self, freshness: Freshness) -> Result<PathBuf> {
        if !freshness.no_build {
            return self.build(None);
        }
        let file = self.file(None)?;
        ensure!(
            file.is_file(),
            "{} is not built yet: leave out --no-build",
            file.display()
        );
        Ok(file)
    }

    /// Builds the library, for this machine unless `target` is given, and returns its file.
    pub fn build(self, target: Option<&Platform>) -> Result<PathBuf> {
        let mut cargo = self.cargo_build();
        if let Some(target) = target {
            cargo.args(["--target", target.triple]);
        }
        process::run(&mut cargo)?;
        self.file(target)
    }

    /// The command that builds it for this machine.
    pub fn cargo_build(self) -> Command {
        let mut cargo = workspace::cargo();
        cargo
            .args(["build", "--package", self.package])
            .args(self.optimised.then_some("--release"));
        cargo
    }

    fn file(self, target: Option<&Platform>) -> Result<PathBuf> {
        let dir = workspace::target_dir()?;
        let (dir, platform) = match target {
            Some(target) => (dir.join(target.triple), target),
            None => (dir.to_owned(), Platform::host()?),
        };
        let profile = if self.optimised { "release" } else { "debug" };
        Ok(dir.join(profile).join(platform.library_file(self.name)))
    }
}
