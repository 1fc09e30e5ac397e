//! Finding Godot and its export template, and installing them if need be.

mod debian;
pub mod log;
mod official;
mod other;
mod version;

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::official::Release;
pub use self::version::Version;
use crate::cache::{self, editor_data_dir, with_cache};
use crate::platform::Platform;
use crate::process;

const WHAT_TO_INSTALL: &str =
    "install Godot 4.5 or later, and put it on PATH as `godot` or set GODOT4_BIN to its executable";

/// An editor binary that is known to run, and to be new enough.
#[derive(Debug)]
pub struct Godot {
    pub editor: PathBuf,
    pub version: Version,
}

impl Godot {
    /// The one in `GODOT4_BIN`, else on `PATH`, else in the cache folder, where it is installed.
    pub fn get() -> Result<&'static Self> {
        // A failure is remembered too: each stage of the tests would repeat a failed download.
        static GODOT: OnceLock<Result<Godot>> = OnceLock::new();
        let found = GODOT.get_or_init(|| {
            Self::find()
                .inspect(|it| println!("Using Godot {} at {}", it.version, it.editor.display()))
        });
        found.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))
    }

    /// An engine with C#, which need not be an editor: `GODOT_DOTNET_BIN`, else the official one.
    pub fn with_dotnet() -> Result<&'static Self> {
        let program = match cache::setting("GODOT_DOTNET_BIN") {
            Some(chosen) => chosen,
            None => {
                let version = wanted_version()?.unwrap_or_else(official::pinned_version);
                let release = Release::new(version, Platform::host()?);
                with_cache(|cache| release.dotnet_editor(cache))
                    .context("set GODOT_DOTNET_BIN to a Godot with C#; fetching one failed")?
            }
        };
        let godot = Self::at(&program)?;
        println!("Using Godot {} at {}", godot.version, program.display());
        Ok(Box::leak(Box::new(godot)))
    }

    /// A command that opens the project in this folder.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.editor);
        command.arg("--path").arg(project);
        // Otherwise every run as root, as in most containers, begins with a warning.
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }

    /// The release template for this machine, which must be of the editor's own version.
    pub fn release_template(&self) -> Result<PathBuf> {
        let packaged = self.editor.with_file_name(debian::RELEASE_TEMPLATE);
        if packaged.is_file() {
            return Ok(packaged);
        }
        self.official_template(Platform::host()?)
    }

    /// The one that the user has installed through the editor, else a download.
    fn official_template(&self, platform: &'static Platform) -> Result<PathBuf> {
        let installed = editor_data_dir(Platform::host()?)?
            .join("export_templates")
            .join(self.version.to_string())
            .join(official::template_name(platform));
        if installed.is_file() {
            return Ok(installed);
        }
        with_cache(|cache| Release::new(self.version.clone(), platform).template(cache)).with_context(|| {
            format!(
                "install the export templates of Godot {} (Editor > Manage Export Templates); fetching them failed",
                self.version
            )
        })
    }

    fn find() -> Result<Self> {
        if let Some(chosen) = cache::setting("GODOT4_BIN") {
            let editor = chosen
                .to_str()
                .filter(|it| !it.contains(path::is_separator))
                .and_then(process::find);
            return Self::at(&editor.unwrap_or(chosen))
                .with_context(|| format!("GODOT4_BIN is of no use; {WHAT_TO_INSTALL}"));
        }
        let wanted = wanted_version()?;
        for editor in ["godot4", "godot"].into_iter().filter_map(process::find) {
            match Self::at(&editor) {
                Ok(godot) if wanted.as_ref().is_none_or(|it| *it == godot.version) => {
                    return Ok(godot);
                }
                Ok(godot) => println!("Passing over Godot {} on PATH", godot.version),
                Err(error) => println!("Passing over a Godot on PATH: {error:#}"),
            }
        }
        let installed = with_cache(|cache| {
            if wanted.is_none() && debian::is_host() {
                debian::editor(cache)
            } else {
                let version = wanted.unwrap_or_else(official::pinned_version);
                Release::new(version, Platform::host()?).editor(cache)
            }
        });
        installed
            .and_then(|editor| Self::at(&editor))
            .with_context(|| format!("{WHAT_TO_INSTALL}; fetching it failed"))
    }

    fn at(editor: &Path) -> Result<Self> {
        let editor = path::absolute(editor)?;
        let mut command = Command::new(&editor);
        let output = process::capture(
            command.args(["--headless", "--version"]),
            Duration::from_secs(120),
        )?;
        let version = output
            .log
            .lines()
            .find_map(Version::parse)
            .with_context(|| {
                format!(
                    "{} printed no Godot version:\n{}",
                    editor.display(),
                    output.tail()
                )
            })?;
        ensure!(
            version.is_supported(),
            "{} is Godot {version}",
            editor.display()
        );
        Ok(Self { editor, version })
    }
}

/// The version in `GODOT_VERSION`, if that is set.
fn wanted_version() -> Result<Option<Version>> {
    let parse = |text: PathBuf| {
        let text = text.to_string_lossy();
        let version = Version::from_tag(&text).filter(Version::is_supported);
        version.with_context(|| {
            format!(
                "GODOT_VERSION is \"{text}\", not a version from 4.5 on such as 4.6.3 or 4.8-beta1"
            )
        })
    };
    cache::setting("GODOT_VERSION").map(parse).transpose()
}
