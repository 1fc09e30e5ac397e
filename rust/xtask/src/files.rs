//! Reading, writing and copying files, with errors that name the path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |draft| Ok(fs::write(draft, contents)?))
}

/// Copies a file, and makes the folders above the copy.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    replace(to, |draft| {
        fs::copy(from, draft).with_context(|| format!("cannot copy {}", from.display()))?;
        Ok(())
    })
}

/// Has `fill` write a draft beside `path`, then renames it into place.
///
/// Writing into a library that a running game has mapped would crash that game; after a rename it
/// keeps the old file.
pub fn replace(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = path.parent().context("it is in no folder")?;
        let name = path.file_name().context("it has no name")?;
        fs::create_dir_all(folder)?;
        let draft = folder.join(format!(".{}.{}", name.display(), std::process::id()));
        let outcome = fill(&draft).and_then(|()| Ok(fs::rename(&draft, path)?));
        if outcome.is_err() {
            let _ = fs::remove_file(&draft);
        }
        outcome
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Every file below `folder`, relative to it and sorted.
///
/// Hidden folders (`.godot`), `target` and hidden files are left out, except `.gdignore`.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(relative) = pending.pop() {
        let dir = folder.join(&relative);
        for entry in fs::read_dir(&dir).with_context(|| format!("cannot list {}", dir.display()))? {
            let entry = entry?;
            let name = entry.file_name();
            if name == "target" || (name.to_string_lossy().starts_with('.') && name != ".gdignore")
            {
                continue;
            }
            let into = if entry.file_type()?.is_dir() {
                &mut pending
            } else {
                &mut found
            };
            into.push(relative.join(name));
        }
    }
    found.sort();
    Ok(found)
}

/// The files of [`list`] that have this extension.
pub fn list_with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = list(folder)?;
    found.retain(|file| file.extension().is_some_and(|it| it == extension));
    Ok(found)
}

/// Copies the files of [`list`], except those below the relative paths in `leave_out`.
pub fn copy_tree(from: &Path, to: &Path, leave_out: &[&str]) -> Result<()> {
    list(from)?
        .iter()
        .filter(|file| !leave_out.iter().any(|prefix| file.starts_with(prefix)))
        .try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

/// A path with forward slashes, as Godot and zip archives want it on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch::Scratch;

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_stays_intact_for_whoever_has_it_open() {
        let scratch = Scratch::outside_checkout("files").unwrap();
        let (old, new) = (scratch.path().join("old"), scratch.path().join("new"));
        write(&old, "old").unwrap();
        write(&new, "new").unwrap();
        let open = fs::File::open(&old).unwrap();
        copy(&new, &old).unwrap();
        assert_eq!(std::io::read_to_string(open).unwrap(), "old");
        assert_eq!(read(&old).unwrap(), "new");
    }

    #[test]
    fn a_tree_is_copied_without_caches_and_what_is_left_out() {
        let scratch = Scratch::outside_checkout("files").unwrap();
        let (from, to) = (scratch.path().join("from"), scratch.path().join("to"));
        for file in [
            "a/b.gd",
            "a/.gdignore",
            ".godot/cache",
            "bin/lib.so",
            "binary",
        ] {
            write(&from.join(file), "").unwrap();
        }
        copy_tree(&from, &to, &["bin"]).unwrap();
        assert!(!to.join(".godot").exists());
        assert_eq!(
            list(&to).unwrap(),
            ["a/.gdignore", "a/b.gd", "binary"].map(PathBuf::from)
        );
    }
}
