//! The user's folders, and the cache into which engines and tools are installed.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::platform::{Os, Platform};

/// Calls `install` with the user's cache folder, while no other xtask installs into it.
pub fn with_cache(install: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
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
pub fn editor_data_dir(host: &Platform) -> Result<PathBuf> {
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

/// The value of a variable, unless it is unset or empty.
pub fn setting(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}
