//! `cargo xtask demo`: builds the addon and runs `godot_project`.

use std::env;
use std::time::Duration;

use anyhow::Result;

use crate::godot::{Godot, log};
use crate::{addon, process, project, workspace};

const TIMEOUT: Duration = Duration::from_secs(300);

pub fn run() -> Result<()> {
    // Before the long build, so that a problem with Godot shows at once.
    let godot = Godot::get()?;
    addon::build(&addon::Args::default())?;

    let demo = workspace::path("godot_project");
    project::register_extensions(&demo)?;
    process::capture(
        godot.command(&demo).args(["--headless", "--import"]),
        TIMEOUT,
    )?
    .succeeded("importing the demo")?;

    let mut game = godot.command(&demo);
    if has_display() {
        return process::run(&mut game);
    }
    println!("There is no display, so the demo runs headless with a scripted shake.");
    game.args(["--headless", "--fixed-fps", "60", "--", "--scripted"]);
    let output = process::watch(&mut game, TIMEOUT, |line| println!("{line}"))?;
    log::require_clean(&output, "the demo")
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
