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
    /// `None` plays in real time.
    pub fps: Option<u32>,
    pub engine_args: Vec<String>,
    /// What the game gets after `--`.
    pub user_args: Vec<String>,
    /// Whether a filter may leave it with nothing to run.
    pub may_be_empty: bool,
    /// The start of a name that some test must have, unless there is a filter.
    pub must_include: Option<&'static str>,
    /// A problem outside any test that is the machine's, not ours.
    pub tolerated: Option<&'static str>,
    /// How long the first `@test` line may take. A game whose main script is broken idles for ever.
    pub startup: Duration,
    pub timeout: Duration,
}

impl Session {
    /// Headless at 60 frames a second, with no arguments.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            prefix: String::new(),
            fps: Some(60),
            engine_args: vec!["--headless".into()],
            user_args: Vec::new(),
            may_be_empty: false,
            must_include: None,
            tolerated: None,
            startup: Duration::from_secs(30),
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
    pub fn solo(run: &Run, name: &str) -> Self {
        let mut session = Self {
            name: format!("solo/{name}"),
            fps: match name {
                _ if name.ends_with("_real_time") => None,
                _ if name.ends_with("_144fps") => Some(144),
                _ => Some(60),
            },
            timeout: Duration::from_secs(180),
            ..Self::cases(run)
        };
        session.user_args.push(format!("--solo={name}"));
        session
    }
}

/// Plays the cases, then each solo scene.
pub fn play_suite(run: &mut Run, game: &dyn Game, cases: &Session) -> Result<()> {
    play(run, game, cases)?;
    for scene in files::list_with_extension(&game.project().dir, "tscn")? {
        if scene.parent().is_some_and(|folder| folder == "solo") {
            let mut solo = Session::solo(
                run,
                &scene.file_stem().unwrap_or_default().to_string_lossy(),
            );
            solo.prefix.clone_from(&cases.prefix);
            play(run, game, &solo)?;
        }
    }
    Ok(())
}

/// Plays one session and records its results. After a failure, the project and the log are kept.
pub fn play(run: &mut Run, game: &dyn Game, session: &Session) -> Result<()> {
    play_for_log(run, game, session).map(drop)
}

/// [`play`], which also gives what the game has printed.
pub fn play_for_log(run: &mut Run, game: &dyn Game, session: &Session) -> Result<String> {
    let mut command = game.command();
    if let Some(fps) = session.fps {
        command.args(["--fixed-fps", &fps.to_string()]);
    }
    command.args(&session.engine_args);
    command.arg("--").args(&session.user_args);
    let [startup, timeout] = [session.startup, session.timeout].map(|it| it * game.slowness());
    let output = process::capture_once_greeted(&mut command, "@test ", startup, timeout)?;

    let mut judgement = judge(&output, session.may_be_empty);
    if let Some(tolerated) = session.tolerated {
        judgement
            .faults
            .retain(|fault| !fault.starts_with(tolerated));
    }
    if let Some(group) = session.must_include
        && !session.may_be_empty
        && !judgement
            .tests
            .iter()
            .any(|(name, _)| name.starts_with(group))
    {
        judgement
            .faults
            .push(format!("the game ran no test in {group}"));
    }
    if !judgement.faults.is_empty() {
        let name = format!("{} (outside any test)", session.name);
        judgement
            .tests
            .push((name, Verdict::Failed(judgement.faults.join("\n"))));
    }
    let failed = judgement.has_failed_test();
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
    Ok(output.log)
}
