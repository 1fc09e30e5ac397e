//! Godot's official releases, checked against their published SHA-512 sums.

#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha512};

use super::Version;
use crate::platform::{Os, Platform};
use crate::scratch::Scratch;
use crate::{archive, files, process};

const RELEASES: &str = "https://github.com/godotengine/godot-builds/releases/download";
const SUMS: &str = "SHA512-SUMS.txt";

/// The release that is installed when the user has no Godot.
pub fn pinned_version() -> Version {
    Version {
        major: 4,
        minor: 6,
        patch: 3,
        status: "stable".into(),
    }
}

/// The name of a platform's release template, in the archive and once installed. The web has no
/// editor to play the tests in, so there it is the debug template.
pub fn template_name(platform: &Platform) -> String {
    match platform.os {
        Os::Windows => format!("windows_release_{}.exe", platform.arch),
        Os::Mac => "macos.zip".to_owned(),
        Os::Linux => format!("linux_release.{}", platform.arch),
        Os::Android => "android_release.apk".to_owned(),
        Os::Ios => "ios.zip".to_owned(),
        Os::Web { threads: true } => "web_dlink_debug.zip".to_owned(),
        Os::Web { threads: false } => "web_dlink_nothreads_debug.zip".to_owned(),
    }
}

/// One release, for one platform. Only the desktops have an editor.
pub struct Release {
    server: String,
    version: Version,
    platform: &'static Platform,
}

impl Release {
    pub fn new(version: Version, platform: &'static Platform) -> Self {
        Self {
            server: RELEASES.to_owned(),
            version,
            platform,
        }
    }

    /// The editor below `cache`, downloaded first if it is not there.
    pub fn editor(&self, cache: &Path) -> Result<PathBuf> {
        self.install(cache, "editor", self.editor_names())
    }

    /// Like [`Self::editor`], with C#.
    pub fn dotnet_editor(&self, cache: &Path) -> Result<PathBuf> {
        self.install(cache, "dotnet-editor", self.dotnet_editor_names())
    }

    fn install(
        &self,
        cache: &Path,
        kind: &str,
        (asset, program): (String, String),
    ) -> Result<PathBuf> {
        let folder = self.folder(cache).join(kind);
        if !folder.exists() {
            let work = Scratch::inside(&self.folder(cache), "download")?;
            let unpacked = work.path().join("editor");
            archive::unpack(&self.download(&asset, work.path())?, &unpacked)?;
            ensure!(
                unpacked.join(&program).is_file(),
                "{asset} holds no {program}"
            );
            fs::rename(&unpacked, &folder)?;
        }
        Ok(folder.join(program))
    }

    /// The release template below `cache`, downloaded first if it is not there.
    pub fn template(&self, cache: &Path) -> Result<PathBuf> {
        let name = template_name(self.platform);
        let template = self.folder(cache).join(&name);
        if !template.exists() {
            let work = Scratch::inside(&self.folder(cache), "download")?;
            let asset = format!("Godot_v{}_export_templates.tpz", self.version.tag());
            let all_templates = self.download(&asset, work.path())?;
            archive::unpack_entry(&all_templates, &format!("templates/{name}"), &template)?;
        }
        Ok(template)
    }

    fn folder(&self, cache: &Path) -> PathBuf {
        cache.join("godot-official").join(self.version.tag())
    }

    /// The editor's archive, and the program in it.
    fn editor_names(&self) -> (String, String) {
        let stem = format!("Godot_v{}", self.version.tag());
        let program = match self.platform.os {
            Os::Mac => {
                return (
                    format!("{stem}_macos.universal.zip"),
                    "Godot.app/Contents/MacOS/Godot".into(),
                );
            }
            Os::Windows if self.platform.arch == "arm64" => format!("{stem}_windows_arm64.exe"),
            Os::Windows => format!("{stem}_win64.exe"),
            _ => format!("{stem}_linux.{}", self.platform.arch),
        };
        (format!("{program}.zip"), program)
    }

    /// That editor lies in a folder, beside its assemblies.
    fn dotnet_editor_names(&self) -> (String, String) {
        let tag = self.version.tag();
        let with_dotnet = |name: String| name.replace(&tag, &format!("{tag}_mono"));
        let (asset, program) = self.editor_names();
        if self.platform.os == Os::Mac {
            return (with_dotnet(asset), program.replace(".app", "_mono.app"));
        }
        let program = with_dotnet(program);
        let folder = program.trim_end_matches(".exe").replace("linux.", "linux_");
        (format!("{folder}.zip"), format!("{folder}/{program}"))
    }

    /// Fetches a file of the release into `folder`, and checks its sum.
    fn download(&self, asset: &str, folder: &Path) -> Result<PathBuf> {
        let sums = files::read(&self.fetch(SUMS, folder)?)?;
        let expected =
            listed_sum(&sums, asset).with_context(|| format!("{SUMS} does not list {asset}"))?;
        println!("Downloading {asset}");
        let file = self.fetch(asset, folder)?;
        let actual = sha512(&file)?;
        ensure!(
            actual.eq_ignore_ascii_case(expected),
            "{asset} is damaged: its SHA-512 sum is {actual}, but should be {expected}"
        );
        Ok(file)
    }

    /// curl comes with Windows and macOS, and knows the system's proxies and certificates.
    fn fetch(&self, asset: &str, folder: &Path) -> Result<PathBuf> {
        let url = format!("{}/{}/{asset}", self.server, self.version.tag());
        let file = folder.join(asset);
        let mut curl = process::tool("curl", "install it with your package manager")?;
        curl.args([
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--retry",
            "3",
        ]);
        curl.args(["--proto-redir", "=https", "--output"])
            .arg(&file)
            .arg(&url);
        process::run(&mut curl).with_context(|| format!("cannot download {url}"))?;
        Ok(file)
    }
}

fn listed_sum<'a>(sums: &'a str, asset: &str) -> Option<&'a str> {
    sums.lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(_, name)| name.trim().trim_start_matches('*') == asset)
        .map(|(sum, _)| sum)
}

fn sha512(file: &Path) -> Result<String> {
    let mut reader = BufReader::with_capacity(1 << 20, File::open(file)?);
    let mut hasher = Sha512::new();
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok(format!("{:x}", hasher.finalize()));
        }
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
}
