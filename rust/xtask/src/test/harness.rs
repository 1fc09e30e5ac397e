//! Playing a game that speaks the protocol in [`super::judge`].

use std::time::Duration;

use anyhow::Result;

use super::judge::judge;
use super::{Run, Verdict};
use crate::project::Game;
use crate::{files, process};

/// One process of a game.
pub struct Session {
    /// Names the log file, and failures that belong to no test.
    pub name: String,
    /// Put before each test's name, when a stage runs the same tests twice.
    pub prefix: String,
    pub fps: u32,
    pub engine_args: Vec<String>,
    /// What the game gets after `--`.
    pub user_args: Vec<String>,
    /// Whether a filter may leave it with nothing to run.
    pub may_be_empty: bool,
    pub timeout: Duration,
}

impl Session {
    /// Headless at 60 frames a second, with no arguments.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            prefix: String::new(),
            fps: 60,
            engine_args: vec!["--headless".into()],
            user_args: Vec::new(),
            may_be_empty: false,
            timeout: Duration::from_secs(600),
        }
    }

    /// The harness's cases, as far as the filter wants them.
    pub fn cases(run: &Run) -> Self {
        Self {
            user_args: run
                .filter
                .iter()
                .map(|filter| format!("--filter={filter}"))
                .collect(),
            may_be_empty: run.filter.is_some(),
            ..Self::new("cases")
        }
    }

    /// A scene of `res://solo`, which needs a process to itself.
    pub fn solo(name: &str) -> Self {
        Self {
            fps: if name.ends_with("_144fps") { 144 } else { 60 },
            user_args: vec![format!("--solo={name}")],
            timeout: Duration::from_secs(180),
            ..Self::new(&format!("solo/{name}"))
        }
    }
}

/// Plays the cases, then each solo scene whose `solo/NAME` the filter wants.
pub fn play_suite(run: &mut Run, game: &dyn Game, prefix: &str) -> Result<()> {
    let mut sessions = vec![Session::cases(run)];
    for scene in files::list_with_extension(&game.project().dir, "tscn")? {
        if scene.parent().is_some_and(|folder| folder == "solo") {
            let solo = Session::solo(&scene.file_stem().unwrap_or_default().to_string_lossy());
            sessions.extend(run.wants(&solo.name).then_some(solo));
        }
    }
    for session in sessions {
        play(
            run,
            game,
            &Session {
                prefix: prefix.to_owned(),
                ..session
            },
        )?;
    }
    Ok(())
}

/// Plays one session and records its results. After a failure, the project and the log are kept.
pub fn play(run: &mut Run, game: &dyn Game, session: &Session) -> Result<()> {
    let mut command = game.command();
    command
        .args(["--fixed-fps", &session.fps.to_string()])
        .args(&session.engine_args);
    command.arg("--").args(&session.user_args);
    let output = process::capture(&mut command, session.timeout)?;

    let mut judgement = judge(&output, session.may_be_empty);
    if !judgement.faults.is_empty() {
        let name = format!("{} (outside any test)", session.name);
        judgement
            .tests
            .push((name, Verdict::Failed(judgement.faults.join("\n"))));
    }
    let failed = judgement
        .tests
        .iter()
        .any(|(_, verdict)| matches!(verdict, Verdict::Failed(_)));
    for (name, verdict) in judgement.tests {
        run.tally
            .record(&format!("{}{name}", session.prefix), verdict);
    }
    if failed {
        let scratch = &game.project().scratch;
        let log = scratch.path().join(format!("{}.log", session.name));
        files::write(&log, &output.log)?;
        scratch.keep();
        println!(
            "The whole log is {}; the project is kept beside it.",
            log.display()
        );
    }
    Ok(())
}
