//! Running a Windows program on Linux.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::cache::with_cache;
use crate::cross::Tools;
use crate::{files, process};

/// Rust's standard library imports `ProcessPrng`, which Windows 10 has and Wine 8 does not.
const RANDOM_NUMBERS: &str = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n";

/// Wine, with a Windows folder of its own in the cache.
pub fn command() -> Result<Command> {
    let prefix = with_cache(prepare)?;
    add_random_numbers(&prefix)?;
    wine(&prefix)
}

fn wine(prefix: &Path) -> Result<Command> {
    let mut wine = process::tool("wine", "run `apt-get install wine wine64`")?;
    wine.env("WINEPREFIX", prefix)
        .env("WINEDEBUG", "-all")
        // Otherwise it offers to download .NET and a browser, and a crash waits in a debugger.
        .env("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=");
    Ok(wine)
}

fn prepare(cache: &Path) -> Result<PathBuf> {
    let prefix = cache.join("godot-coroutines-wine");
    if !prefix.join("system.reg").exists() {
        let mut boot = wine(&prefix)?;
        process::capture(boot.args(["wineboot", "--init"]), Duration::from_secs(600))?
            .succeeded("setting up Wine")?;
    }
    Ok(prefix)
}

fn add_random_numbers(prefix: &Path) -> Result<()> {
    let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if library.exists() {
        return Ok(());
    }
    let exports = prefix.join("bcryptprimitives.def");
    files::write(&exports, RANDOM_NUMBERS)?;
    let mut gcc = Tools::get()?.command("x86_64-w64-mingw32-gcc")?;
    process::run(gcc.arg("-shared").arg(exports).arg("-o").arg(library))
}
