//! The one way in which this crate logs. Locks and promises belong to no scheduler, so that way
//! cannot lead through a host.

use std::sync::OnceLock;

/// How grave a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// A call was refused, or a coroutine has failed.
    Error,
    /// The scheduler has had to step in.
    Warning,
    /// The game may have a mistake, which a release build need not tell.
    DebugWarning,
}

static LOG: OnceLock<fn(Severity, &str)> = OnceLock::new();

/// Sends all messages to a function in place of the `log` crate. It is called on any thread.
pub fn log_through(log: fn(Severity, &str)) {
    LOG.get_or_init(|| log);
}

pub(crate) fn log(severity: Severity, message: &str) {
    match LOG.get() {
        Some(log) => log(severity, message),
        None if severity == Severity::Error => log::error!("{message}"),
        None => log::warn!("{message}"),
    }
}

pub(crate) fn error(message: &str) {
    log(Severity::Error, message);
}
