//! The engines of other platforms, in the version of this machine's editor.

use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::official::Release;
use super::{Godot, debian, wanted_version};
use crate::cache::{self, with_cache};
use crate::cross::Tools;
use crate::platform::Platform;
use crate::process;

impl Godot {
    /// `GODOT_WINDOWS_BIN`, unpacked into `folder` if it is an `.xz`, else the official editor.
    pub fn for_windows(&self, platform: &'static Platform, folder: &Path) -> Result<PathBuf> {
        let Some(chosen) = file_in("GODOT_WINDOWS_BIN")? else {
            return self.official_editor(platform);
        };
        if chosen.extension().is_none_or(|it| it != "xz") {
            return Ok(chosen);
        }
        let program = folder.join("godot.exe");
        let mut xz = process::tool("xz", "install it with your package manager")?;
        xz.args(["--decompress", "--stdout"]).arg(chosen);
        process::run(xz.stdout(File::create(&program)?))?;
        Ok(program)
    }

    /// `GODOT_WEB_TEMPLATE`, else the official debug template that can load extensions.
    pub fn web_template(&self, platform: &'static Platform) -> Result<PathBuf> {
        file_in("GODOT_WEB_TEMPLATE")?.map_or_else(|| self.official_template(platform), Ok)
    }

    /// The arm64 editor under qemu: Debian's on Debian, and elsewhere the official one.
    pub fn under_qemu(&self, platform: &'static Platform) -> Result<Command> {
        let mut qemu = process::tool("qemu-aarch64", "run `apt-get install qemu-user`")?;
        let (root, editor) = if debian::is_host() && wanted_version()?.is_none() {
            let root = with_cache(debian::arm64_root)?;
            let sound = root.join("usr/lib/aarch64-linux-gnu/pulseaudio");
            qemu.args(["-E", &format!("LD_LIBRARY_PATH={}", sound.display())]);
            (root.clone(), root.join("usr/bin/godot"))
        } else {
            let root = Tools::get()?.path("aarch64-conda-linux-gnu/sysroot");
            (root, self.official_editor(platform)?)
        };
        qemu.arg("-L").arg(root).arg(editor);
        Ok(qemu)
    }

    fn official_editor(&self, platform: &'static Platform) -> Result<PathBuf> {
        with_cache(|cache| Release::new(self.version.clone(), platform).editor(cache))
    }
}

fn file_in(variable: &str) -> Result<Option<PathBuf>> {
    let Some(file) = cache::setting(variable) else {
        return Ok(None);
    };
    ensure!(file.is_file(), "{variable} is no file: {}", file.display());
    Ok(Some(path::absolute(file)?))
}
