//! Throwaway Godot projects, put together from parts of the checkout.

mod export;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

pub use self::export::Exported;
use crate::godot::Godot;
use crate::library::{ADDON, Freshness, Library};
use crate::platform::Platform;
use crate::process::{self, Output};
use crate::scratch::Scratch;
use crate::{addon, files, workspace};

const EDITOR_TIMEOUT: Duration = Duration::from_secs(600);
/// Where the editor notes the extensions that a game is to load.
pub const EXTENSION_LIST: &str = ".godot/extension_list.cfg";

/// A project in a folder of its own, which is deleted on drop.
pub struct Project {
    pub godot: &'static Godot,
    /// Holds the project, and beside it the exported game and Godot's user data.
    pub scratch: Scratch,
    /// The folder that is `res://`.
    pub dir: PathBuf,
}

/// Something that can be played: a project in the editor binary, or its exported game.
pub trait Game {
    /// A command that plays it; callers add `--headless` and the like.
    fn command(&self) -> Command;
    /// The project that it comes from.
    fn project(&self) -> &Project;
    /// By how much its time limits are stretched.
    fn slowness(&self) -> u32 {
        1
    }
}

impl Project {
    /// A copy of a project of the checkout, such as `tests/project`, with no extension yet.
    pub fn copy_of(source: &str, label: &str) -> Result<Self> {
        let scratch = Scratch::new(label)?;
        let dir = scratch.path().join("project");
        files::copy_tree(&workspace::path(source), &dir, &[addon::FOLDER])?;
        let project = Self::at(dir, scratch)?;
        // Release builds buffer their output, which would tear errors from the lines around them.
        project.set("application/run/flush_stdout_on_print", "true")?;
        Ok(project)
    }

    /// A copy of a project with a library, imported and ready to play.
    pub fn stage(source: &str, library: Library, freshness: Freshness) -> Result<Self> {
        let project = Self::copy_of(source, library.name)?;
        project.add_library(library, freshness)?;
        project.import()?;
        Ok(project)
    }

    /// The project that is already in `dir`, somewhere below `scratch`.
    pub fn at(dir: PathBuf, scratch: Scratch) -> Result<Self> {
        Ok(Self {
            godot: Godot::get()?,
            scratch,
            dir,
        })
    }

    /// Copies a folder of the checkout to `res://<to>`.
    pub fn add_folder(&self, source: &str, to: &str) -> Result<()> {
        files::copy_tree(&workspace::path(source), &self.dir.join(to), &[])
    }

    /// Adds the whole addon, or a game's own library with a `.gdextension` for it.
    pub fn add_library(&self, library: Library, freshness: Freshness) -> Result<()> {
        let built = library.get(freshness)?;
        let host = Platform::host()?;
        if library == ADDON {
            let folder = self.dir.join(addon::FOLDER);
            files::copy_tree(&workspace::path(addon::FOLDER), &folder, &["bin"])?;
            return files::copy(&built, &folder.join(host.addon_library()));
        }
        self.add_own_library(library, &[(host, &built)])
    }

    /// Adds a game's own library, as it was built for each platform, and a `.gdextension` for it.
    pub fn add_own_library(&self, library: Library, builds: &[(&Platform, &Path)]) -> Result<()> {
        let mut description = format!(
            "[configuration]\nentry_symbol = \"{}\"\ncompatibility_minimum = \"4.5\"\nreloadable = true\n\n\
             [libraries]\n",
            library.entry_symbol,
        );
        for (platform, built) in builds {
            let file = format!("bin/{}", platform.library_file(library.name));
            description += &format!("{} = \"{file}\"\n", platform.tags());
            files::copy(built, &self.dir.join(file))?;
        }
        let name = format!("{}.gdextension", library.name);
        files::write(&self.dir.join(name), description)
    }

    /// Overrides a project setting; `value` is in the syntax of `project.godot`.
    pub fn set(&self, setting: &str, value: &str) -> Result<()> {
        let (section, key) = setting.split_once('/').unwrap_or(("", setting));
        let file = self.dir.join("project.godot");
        files::write(
            &file,
            format!("{}\n[{section}]\n{key}={value}\n", files::read(&file)?),
        )
    }

    /// Has the editor scan the project, which games need for resources and global class names.
    pub fn import(&self) -> Result<Output> {
        register_extensions(&self.dir)?;
        self.run_headless(&["--import"])?
            .succeeded("importing the project")
    }

    /// Runs the editor binary on the project, with no window.
    pub fn run_headless(&self, args: &[&str]) -> Result<Output> {
        process::capture(self.command().arg("--headless").args(args), EDITOR_TIMEOUT)
    }

    /// Keeps `user://` and the editor's settings apart from the user's own, and from other runs.
    pub fn isolate(&self, command: &mut Command) {
        let variables: &[&str] = if cfg!(windows) {
            &["APPDATA"]
        } else if cfg!(target_os = "macos") {
            &["HOME"]
        } else {
            &["XDG_CONFIG_HOME", "XDG_DATA_HOME"]
        };
        command.envs(variables.iter().map(|name| (name, self.scratch.path())));
    }
}

impl Game for Project {
    fn command(&self) -> Command {
        let mut command = self.godot.command(&self.dir);
        self.isolate(&mut command);
        command
    }

    fn project(&self) -> &Project {
        self
    }
}

/// Lists a project's extensions as the editor would.
///
/// An editor that has to discover an extension loads its documentation twice, which takes longer.
pub fn register_extensions(project: &Path) -> Result<()> {
    let list: String = files::list_with_extension(project, "gdextension")?
        .iter()
        .map(|file| format!("res://{}\n", files::with_slashes(file)))
        .collect();
    files::write(&project.join(EXTENSION_LIST), list)
}
