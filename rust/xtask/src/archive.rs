//! Zip archives.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::files;

/// Writes an archive of names and contents. The same entries give the same bytes.
pub fn write(path: &Path, entries: &[(String, Vec<u8>)]) -> Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default());
    files::replace(path, |draft| {
        let mut zip = ZipWriter::new(File::create(draft)?);
        for (name, contents) in entries {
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
