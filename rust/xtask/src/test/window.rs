//! The `window` stage: the cases of `tests/project/window`, which need frames that are really drawn.

use anyhow::Result;

use super::harness::{self, Session};
use super::screen::{self, OnScreen};
use super::{Run, engine};
use crate::library::ADDON;
use crate::project::Project;

/// Each folder of cases has a process of its own, with this fixed rate of frames or in real time.
const FOLDERS: [(&str, Option<u32>); 2] = [("fixed_fps", Some(60)), ("real_time", None)];

pub fn run(run: &mut Run) -> Result<()> {
    if !screen::is_available(run, "window") {
        return Ok(());
    }
    let game = OnScreen::new(Project::stage(engine::SOURCE, ADDON, run.freshness)?)?;
    for (folder, fps) in FOLDERS {
        // The screen is drawn in software, so a small window saves time.
        let args = "--audio-driver Dummy --resolution 320x180";
        let mut session = Session {
            name: folder.into(),
            prefix: format!("window/{folder}/"),
            fps,
            engine_args: args.split(' ').map(String::from).collect(),
            tolerated: Some(screen::NO_VSYNC),
            ..Session::cases(run)
        };
        (session.user_args).push(format!("--cases=res://window/{folder}"));
        harness::play(run, &game, &session)?;
    }
    Ok(())
}
