//! The platforms that the addon has a library for.

use std::env::consts;

use anyhow::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
    Mac,
    Android,
    Ios,
    /// Godot has one engine with threads and one without, and each needs a library of its own.
    Web {
        threads: bool,
    },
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

const WASM: &str = "wasm32-unknown-emscripten";

/// Of two targets with the same tags, the first is the one that such a machine builds by itself.
pub static PLATFORMS: [Platform; 13] = [
    platform("x86_64-unknown-linux-gnu", Os::Linux, "x86_64"),
    platform("aarch64-unknown-linux-gnu", Os::Linux, "arm64"),
    platform("x86_64-pc-windows-msvc", Os::Windows, "x86_64"),
    platform("x86_64-pc-windows-gnu", Os::Windows, "x86_64"),
    platform("aarch64-pc-windows-msvc", Os::Windows, "arm64"),
    platform("aarch64-apple-darwin", Os::Mac, "arm64"),
    platform("x86_64-apple-darwin", Os::Mac, "x86_64"),
    platform("aarch64-linux-android", Os::Android, "arm64"),
    platform("armv7-linux-androideabi", Os::Android, "arm32"),
    platform("x86_64-linux-android", Os::Android, "x86_64"),
    platform("aarch64-apple-ios", Os::Ios, "arm64"),
    platform(WASM, Os::Web { threads: false }, "wasm32"),
    platform(WASM, Os::Web { threads: true }, "wasm32"),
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
                let mut known: Vec<_> = PLATFORMS.iter().map(|platform| platform.triple).collect();
                known.dedup();
                format!(
                    "the addon has no library for {triple}; use one of {}",
                    known.join(", ")
                )
            })
    }

    pub fn from_tags(tags: &str) -> Result<&'static Self> {
        PLATFORMS
            .iter()
            .find(|platform| platform.tags() == tags)
            .with_context(|| format!("the addon has no library for {tags}"))
    }

    /// The feature tags that select this platform in a `.gdextension` file.
    ///
    /// Godot's macOS templates are universal, so one library holds both architectures there.
    pub fn tags(&self) -> String {
        match self.os {
            Os::Mac => self.os_name().to_owned(),
            Os::Web { threads: true } => "web.threads".to_owned(),
            Os::Web { threads: false } => "web.nothreads".to_owned(),
            _ => format!("{}.{}", self.os_name(), self.arch),
        }
    }

    /// The file that cargo makes of a `cdylib` with this name.
    pub fn library_file(&self, name: &str) -> String {
        match self.os {
            Os::Linux | Os::Android => format!("lib{name}.so"),
            Os::Windows => format!("{name}.dll"),
            Os::Mac | Os::Ios => format!("lib{name}.dylib"),
            Os::Web { .. } => format!("{name}.wasm"),
        }
    }

    /// This platform's library, relative to the addon's folder.
    pub fn addon_library(&self) -> String {
        format!(
            "bin/{}",
            self.library_file(&format!("coroutines.{}", self.tags()))
        )
    }

    /// Whether only Apple's or Microsoft's own tools can link it.
    pub fn needs_its_own_system(&self) -> bool {
        self.os == Os::Ios || self.triple.ends_with("-msvc")
    }

    fn os_name(&self) -> &'static str {
        match self.os {
            Os::Linux => "linux",
            Os::Windows => "windows",
            Os::Mac => "macos",
            Os::Android => "android",
            Os::Ios => "ios",
            Os::Web { .. } => "web",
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
            .map(|it| format!("{}.single = \"{}\"", it.tags(), it.addon_library()));
        assert_eq!(listed, built.collect());
    }

    #[test]
    fn the_workflow_builds_every_platform() {
        let workflow = files::read(&workspace::path(".github/workflows/ci.yml")).unwrap();
        assert!(workflow.contains("cargo xtask package --all"));
        let by_all = Vec::from_iter(PLATFORMS.iter().filter(|it| !it.needs_its_own_system()));
        for platform in &PLATFORMS {
            let is_in_all = by_all.iter().any(|it| it.tags() == platform.tags());
            let triple = platform.triple;
            assert!(is_in_all || workflow.contains(triple), "{triple}");
        }
    }

    #[test]
    fn an_unknown_target_lists_the_known_ones() {
        let error = Platform::from_triple("aarch64-apple-tvos")
            .unwrap_err()
            .to_string();
        assert!(error.contains("aarch64-apple-tvos") && error.contains("aarch64-apple-darwin"));
    }
}
