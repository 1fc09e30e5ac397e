//! Finding Godot and its export template, and installing them if need be.

mod debian;
pub mod log;
mod official;
mod version;

use std::env;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::official::Release;
use self::version::Version;
use crate::platform::{Os, Platform};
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
        let host = Platform::host()?;
        let packaged = self.editor.with_file_name(debian::RELEASE_TEMPLATE);
        let installed = editor_data_dir(host)?
            .join("export_templates")
            .join(self.version.to_string())
            .join(official::template_name(host));
        if let Some(template) = [packaged, installed].into_iter().find(|it| it.is_file()) {
            return Ok(template);
        }
        with_cache(|cache| Release::new(self.version.clone(), host).template(cache)).with_context(|| {
            format!(
                "install the export templates of Godot {} (Editor > Manage Export Templates); fetching them failed",
                self.version
            )
        })
    }

    fn find() -> Result<Self> {
        if let Some(chosen) = env::var_os("GODOT4_BIN").filter(|it| !it.is_empty()) {
            let editor = chosen
                .to_str()
                .filter(|it| !it.contains(path::is_separator))
                .and_then(process::find);
            return Self::at(&editor.unwrap_or_else(|| chosen.into()))
                .with_context(|| format!("GODOT4_BIN is of no use; {WHAT_TO_INSTALL}"));
        }
        for editor in ["godot4", "godot"].into_iter().filter_map(process::find) {
            match Self::at(&editor) {
                Ok(godot) => return Ok(godot),
                Err(error) => println!("Passing over a Godot on PATH: {error:#}"),
            }
        }
        let installed = with_cache(|cache| {
            if debian::is_host() {
                debian::editor(cache)
            } else {
                Release::new(official::pinned_version(), Platform::host()?).editor(cache)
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

/// Calls `install` with the user's cache folder, while no other xtask installs into it.
fn with_cache(install: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
    let cache = match Platform::host()?.os {
        Os::Windows => folder_in("LOCALAPPDATA")?,
        Os::Mac => folder_in("HOME")?.join("Library/Caches"),
        _ => xdg_folder("XDG_CACHE_HOME", ".cache")?,
    };
    let lock = fs::create_dir_all(&cache)
        .and_then(|()| File::create(cache.join("godot-install.lock")))
        .with_context(|| format!("cannot write to {}", cache.display()))?;
    lock.lock()?;
    install(&cache)
}

/// Where the editor keeps the templates that a user installs through it.
fn editor_data_dir(host: &Platform) -> Result<PathBuf> {
    Ok(match host.os {
        Os::Windows => folder_in("APPDATA")?.join("Godot"),
        Os::Mac => folder_in("HOME")?.join("Library/Application Support/Godot"),
        _ => xdg_folder("XDG_DATA_HOME", ".local/share")?.join("godot"),
    })
}

fn xdg_folder(variable: &str, default_in_home: &str) -> Result<PathBuf> {
    folder_in(variable).or_else(|_| Ok(folder_in("HOME")?.join(default_in_home)))
}

fn folder_in(variable: &str) -> Result<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .with_context(|| format!("{variable} is not set to an absolute path"))
}
