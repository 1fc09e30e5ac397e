//! Zip archives.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::files;

/// A file's name and contents.
pub type Entry = (String, Vec<u8>);

/// Writes an archive. The same entries give the same bytes.
///
/// Each folder has an entry too, since Godot's project manager makes only the folders that have one.
pub fn write(path: &Path, entries: &[Entry]) -> Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default());
    files::replace(path, |draft| {
        let mut zip = ZipWriter::new(File::create(draft)?);
        let mut folders = HashSet::new();
        for (name, contents) in entries {
            for (end, _) in name.match_indices('/') {
                if folders.insert(&name[..end]) {
                    zip.add_directory(&name[..end], options)?;
                }
            }
            zip.start_file(name, options)?;
            zip.write_all(contents)?;
        }
        zip.finish()?;
        Ok(())
    })
}

/// Unpacks everything, with its permissions.
pub fn unpack(archive: &Path, into: &Path) -> Result<()> {
    open(archive)?
        .extract(into)
        .with_context(|| format!("cannot unpack {}", archive.display()))
}

/// Unpacks one entry to the file `to`.
pub fn unpack_entry(archive: &Path, name: &str, to: &Path) -> Result<()> {
    let mut zip = open(archive)?;
    let mut entry = zip
        .by_name(name)
        .with_context(|| format!("{} holds no {name}", archive.display()))?;
    files::replace(to, |draft| {
        std::io::copy(&mut entry, &mut File::create(draft)?)?;
        Ok(())
    })
}

fn open(archive: &Path) -> Result<ZipArchive<File>> {
    let failed = || format!("cannot open {}", archive.display());
    ZipArchive::new(File::open(archive).with_context(failed)?).with_context(failed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch::Scratch;

    #[test]
    fn each_folder_comes_once_and_before_its_files() {
        let scratch = Scratch::outside_checkout("archive").unwrap();
        let path = scratch.path().join("a.zip");
        let entries = ["a/b/c", "a/d", "a/b/e"].map(|name| (name.to_owned(), Vec::new()));
        write(&path, &entries).unwrap();
        assert_eq!(
            Vec::from_iter(open(&path).unwrap().file_names()),
            ["a/", "a/b/", "a/b/c", "a/d", "a/b/e"]
        );
    }
}
