//! Where things are in the checkout, and how to call cargo on it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("xtask lies in rust/xtask")
}

/// A path in the checkout, written with forward slashes.
pub fn path(relative: &str) -> PathBuf {
    let mut path = root().to_owned();
    path.extend(relative.split('/'));
    path
}

/// The cargo that started us, about to run at the top of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    command
}

/// The output of `cargo metadata` with these extra arguments.
pub fn metadata(args: &[&str]) -> Result<Value> {
    let json = process::stdout(cargo().args(["metadata", "--format-version=1"]).args(args))?;
    serde_json::from_str(&json).context("cannot read the output of `cargo metadata`")
}

/// Where [`cargo`] builds. Cargo is asked, because its environment and its settings can move it.
pub fn target_dir() -> Result<&'static Path> {
    static DIR: OnceLock<PathBuf> = OnceLock::new();
    if let Some(dir) = DIR.get() {
        return Ok(dir);
    }
    let metadata = metadata(&["--no-deps"])?;
    let dir = metadata["target_directory"]
        .as_str()
        .context("`cargo metadata` names no target directory")?;
    Ok(DIR.get_or_init(|| dir.into()))
}
