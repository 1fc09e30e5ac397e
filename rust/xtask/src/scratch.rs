//! Folders that belong to one run, so that several runs can go on at once.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::workspace;

/// Kept folders hold whole exported games, so they must not pile up.
const KEEP_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// A new, empty folder that is deleted on drop.
pub struct Scratch {
    path: PathBuf,
    kept: Cell<bool>,
}

impl Scratch {
    /// A folder in `target/staged`.
    pub fn new(label: &str) -> Result<Self> {
        let parent = workspace::target_dir()?.join("staged");
        for entry in fs::read_dir(&parent).into_iter().flatten().flatten() {
            let modified = entry.metadata().and_then(|metadata| metadata.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_FOR)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Self::inside(&parent, label)
    }

    /// A folder where neither the workspace nor its cargo settings apply.
    pub fn outside_checkout(label: &str) -> Result<Self> {
        Self::inside(&env::temp_dir(), &format!("godot-coroutines-{label}"))
    }

    /// A folder in `parent`, from which files can be renamed into their final place.
    pub fn inside(parent: &Path, label: &str) -> Result<Self> {
        let failed = || format!("cannot make a folder in {}", parent.display());
        fs::create_dir_all(parent).with_context(failed)?;
        let mut attempt = 0;
        loop {
            let path = parent.join(format!("{label}-{}-{attempt}", std::process::id()));
            match fs::create_dir(&path) {
                Ok(()) => {
                    return Ok(Self {
                        path,
                        kept: Cell::new(false),
                    });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                Err(error) => return Err(error).with_context(failed),
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves the folder behind, so that a failure can be looked into.
    pub fn keep(&self) {
        self.kept.set(true);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.kept.get() {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}
