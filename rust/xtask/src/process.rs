//! Running other programs.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use anyhow::{Context, Result, ensure};

/// A game that logs an error every frame, at thousands of frames a second, would fill the memory
/// long before its time is up.
const MAX_LOG_BYTES: usize = 64 << 20;
const POLL: Duration = Duration::from_millis(20);
/// How long to go on reading after the exit, should a grandchild keep the pipe open.
const DRAIN: Duration = Duration::from_secs(2);

/// How a captured program ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Success,
    Failure(ExitStatus),
    TimedOut(Duration),
    Flooded,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => write!(f, "succeeded"),
            Self::Failure(status) => write!(f, "ended with {status}"),
            Self::TimedOut(limit) => write!(f, "was killed after {} s", limit.as_secs()),
            Self::Flooded => write!(f, "was killed after {} MiB of output", MAX_LOG_BYTES >> 20),
        }
    }
}

/// What a captured program wrote to both of its streams, in order, and how it ended.
#[derive(Debug)]
pub struct Output {
    pub log: String,
    pub ending: Ending,
}

impl Output {
    /// The last lines of the log, for an error message.
    pub fn tail(&self) -> String {
        let lines: Vec<&str> = self.log.lines().collect();
        lines[lines.len().saturating_sub(40)..].join("\n")
    }

    /// Fails, with the end of the log, unless the program exited with 0.
    pub fn succeeded(self, what: &str) -> Result<Self> {
        ensure!(
            self.ending == Ending::Success,
            "{what} {}:\n{}",
            self.ending,
            self.tail()
        );
        Ok(self)
    }
}

/// Looks a program up on `PATH`.
pub fn find(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|dir| dir.join(&file))
        .find(|path| path.is_file())
}

/// A command for a program on `PATH`, or an error that says how to get it.
pub fn tool(program: &str, how_to_install: &str) -> Result<Command> {
    let path =
        find(program).with_context(|| format!("`{program}` is not on PATH: {how_to_install}"))?;
    Ok(Command::new(path))
}

/// Runs a command on our own streams, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(
        status.success(),
        "`{}` ended with {status}",
        describe(command)
    );
    Ok(())
}

/// Runs a command and returns its standard output, or fails if it does.
pub fn stdout(command: &mut Command) -> Result<String> {
    command.stdin(Stdio::null()).stderr(Stdio::inherit());
    let output = command.output().with_context(|| cannot_start(command))?;
    ensure!(
        output.status.success(),
        "`{}` ended with {}",
        describe(command),
        output.status
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a command with both streams on one pipe, and kills it when the time is up.
pub fn capture(command: &mut Command, timeout: Duration) -> Result<Output> {
    watch(command, timeout, |_| {})
}

/// Like [`capture`], and passes each line to `on_line` as it arrives.
pub fn watch(
    command: &mut Command,
    timeout: Duration,
    mut on_line: impl FnMut(&str),
) -> Result<Output> {
    supervise(command, timeout, |line, _| on_line(line))
}

/// Like [`capture`], but gives up after `patience` unless a line has begun with `greeting` by then.
pub fn capture_once_greeted(
    command: &mut Command,
    greeting: &str,
    patience: Duration,
    timeout: Duration,
) -> Result<Output> {
    supervise(command, patience, |line, limit| {
        if line.starts_with(greeting) {
            *limit = timeout;
        }
    })
}

/// `on_line` gets each line, and the time limit to change.
fn supervise(
    command: &mut Command,
    mut timeout: Duration,
    mut on_line: impl FnMut(&str, &mut Duration),
) -> Result<Output> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let mut child = command.spawn().with_context(|| cannot_start(command))?;
    // The command still holds the writing ends, and the pipe only closes once they are gone.
    command.stdout(Stdio::null()).stderr(Stdio::null());

    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line)
                .trim_end_matches('\r')
                .to_owned();
            if sender.send(line).is_err() {
                break;
            }
        }
    });

    let started = Instant::now();
    let mut log = String::new();
    let mut keep = |line: String, log: &mut String, timeout: &mut Duration| {
        on_line(&line, timeout);
        log.push_str(&line);
        log.push('\n');
    };
    let ending = loop {
        match lines.recv_timeout(POLL) {
            Ok(line) => keep(line, &mut log, &mut timeout),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
        }
        let overrun = match child.try_wait()? {
            Some(status) if status.success() => break Ending::Success,
            Some(status) => break Ending::Failure(status),
            None if started.elapsed() > timeout => Ending::TimedOut(timeout),
            None if log.len() > MAX_LOG_BYTES => Ending::Flooded,
            None => continue,
        };
        child.kill()?;
        child.wait()?;
        break overrun;
    };
    let ended = Instant::now();
    while let Some(left) = DRAIN.checked_sub(ended.elapsed())
        && let Ok(line) = lines.recv_timeout(left)
    {
        keep(line, &mut log, &mut timeout);
    }
    Ok(Output { log, ending })
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// The program's name and its first arguments; the rest may be a long list of files.
fn describe(command: &Command) -> String {
    let program = PathBuf::from(command.get_program());
    let words = program.file_name().into_iter().chain(command.get_args());
    let mut words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    if words.len() > 6 {
        words.truncate(6);
        words.push("...".into());
    }
    words.join(" ")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, timeout: Duration) -> Output {
        capture(Command::new("sh").args(["-c", script]), timeout).unwrap()
    }

    #[test]
    fn both_streams_arrive_in_order() {
        let output = shell("echo a; echo b >&2; printf c", Duration::from_secs(60));
        assert_eq!(output.log, "a\nb\nc\n");
        assert_eq!(output.ending, Ending::Success);
    }

    #[test]
    fn a_failure_carries_the_log() {
        let output = shell("echo why; exit 3", Duration::from_secs(60));
        let error = output.succeeded("it").unwrap_err().to_string();
        assert!(error.contains('3') && error.contains("why"), "{error}");
    }

    #[test]
    fn a_program_that_hangs_is_killed() {
        let limit = Duration::from_millis(100);
        assert_eq!(
            shell("exec sleep 60", limit).ending,
            Ending::TimedOut(limit)
        );
    }

    #[test]
    fn only_a_greeting_earns_the_full_time() {
        let patience = Duration::from_secs(1);
        let ending = |script| {
            let mut shell = Command::new("sh");
            capture_once_greeted(shell.args(["-c", script]), "hello", patience, patience * 60)
                .unwrap()
                .ending
        };
        assert_eq!(ending("echo hello; sleep 1.5"), Ending::Success);
        assert_eq!(
            ending("echo other; exec sleep 30"),
            Ending::TimedOut(patience)
        );
    }

    #[test]
    fn a_missing_tool_says_how_to_install_it() {
        let error = tool("no-such-program", "ask for it").unwrap_err();
        assert_eq!(
            error.to_string(),
            "`no-such-program` is not on PATH: ask for it"
        );
    }
}
