//! The platforms that the addon has a library for.

use std::env::consts;

use anyhow::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
    Mac,
    Android,
}

/// One Rust target, as Godot names it.
#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    pub triple: &'static str,
    pub os: Os,
    pub arch: &'static str,
}

const fn platform(triple: &'static str, os: Os, arch: &'static str) -> Platform {
    Platform { triple, os, arch }
}

pub static PLATFORMS: [Platform; 8] = [
    platform("x86_64-unknown-linux-gnu", Os::Linux, "x86_64"),
    platform("aarch64-unknown-linux-gnu", Os::Linux, "arm64"),
    platform("x86_64-pc-windows-msvc", Os::Windows, "x86_64"),
    platform("aarch64-apple-darwin", Os::Mac, "arm64"),
    platform("x86_64-apple-darwin", Os::Mac, "x86_64"),
    platform("aarch64-linux-android", Os::Android, "arm64"),
    platform("armv7-linux-androideabi", Os::Android, "arm32"),
    platform("x86_64-linux-android", Os::Android, "x86_64"),
];

impl Platform {
    pub fn host() -> Result<&'static Self> {
        let arch = consts::ARCH.replace("aarch64", "arm64");
        PLATFORMS
            .iter()
            .find(|platform| platform.os_name() == consts::OS && platform.arch == arch)
            .with_context(|| format!("the addon does not support {} on {arch}", consts::OS))
    }

    pub fn from_triple(triple: &str) -> Result<&'static Self> {
        PLATFORMS
            .iter()
            .find(|platform| platform.triple == triple)
            .with_context(|| {
                let known: Vec<_> = PLATFORMS.iter().map(|platform| platform.triple).collect();
                format!(
                    "the addon has no library for {triple}; use one of {}",
                    known.join(", ")
                )
            })
    }

    /// The feature tags that select this platform in a `.gdextension` file.
    ///
    /// Godot's macOS templates are universal, so one library holds both architectures there.
    pub fn tags(&self) -> String {
        match self.os {
            Os::Mac => self.os_name().to_owned(),
            _ => format!("{}.{}", self.os_name(), self.arch),
        }
    }

    /// The file that cargo makes of a `cdylib` with this name.
    pub fn library_file(&self, name: &str) -> String {
        match self.os {
            Os::Linux | Os::Android => format!("lib{name}.so"),
            Os::Windows => format!("{name}.dll"),
            Os::Mac => format!("lib{name}.dylib"),
        }
    }

    /// This platform's library, relative to the addon's folder.
    pub fn addon_library(&self) -> String {
        format!(
            "bin/{}",
            self.library_file(&format!("coroutines.{}", self.tags()))
        )
    }

    fn os_name(&self) -> &'static str {
        match self.os {
            Os::Linux => "linux",
            Os::Windows => "windows",
            Os::Mac => "macos",
            Os::Android => "android",
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{files, workspace};

    #[test]
    fn the_gdextension_names_exactly_the_libraries_that_are_built() {
        let text =
            files::read(&workspace::path("addons/coroutines/coroutines.gdextension")).unwrap();
        let listed: BTreeSet<_> = text
            .lines()
            .filter(|line| line.contains("\"bin/"))
            .map(String::from)
            .collect();
        let built = PLATFORMS
            .iter()
            .map(|it| format!("{} = \"{}\"", it.tags(), it.addon_library()));
        assert_eq!(listed, built.collect());
    }

    #[test]
    fn the_workflow_builds_every_platform() {
        let workflow = files::read(&workspace::path(".github/workflows/ci.yml")).unwrap();
        for platform in &PLATFORMS {
            assert!(workflow.contains(platform.triple), "{}", platform.triple);
        }
    }

    #[test]
    fn an_unknown_target_lists_the_known_ones() {
        let error = Platform::from_triple("aarch64-apple-ios")
            .unwrap_err()
            .to_string();
        assert!(error.contains("aarch64-apple-ios") && error.contains("aarch64-apple-darwin"));
    }
}
