//! Messages of locks, promises and channels, which belong to no scheduler and so have no host.

use std::sync::OnceLock;

use log::Level;

static REPORTER: OnceLock<fn(Level, &str)> = OnceLock::new();

/// Sends them to a function in place of the `log` crate. It is called on any thread.
pub fn report_through(reporter: fn(Level, &str)) {
    REPORTER.get_or_init(|| reporter);
}

pub(super) fn report(level: Level, message: &str) {
    match REPORTER.get() {
        Some(reporter) => reporter(level, message),
        None => log::log!(level, "{message}"),
    }
}
