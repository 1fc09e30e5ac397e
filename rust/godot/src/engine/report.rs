//! Errors and warnings, from any thread. They go to the `log` crate's logger if there is one, and
//! else to Godot.

use std::rc::Rc;
use std::sync::LazyLock;

use godot::classes::{Engine, Os};
use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};
use godot::prelude::*;
use godot_coroutines_core::StackFrame;

/// Tells whether the engine, not this library, is a debug build.
#[inline]
pub fn is_debug_build() -> bool {
    static IS_DEBUG: LazyLock<bool> = LazyLock::new(|| Os::singleton().is_debug_build());
    *IS_DEBUG
}

pub fn error(message: &str) {
    print(log::Level::Error, None, message);
}

/// The editor links the warning to the script that is calling us, if one is.
pub fn warn(message: &str) {
    warn_at(None, message);
}

/// The editor links the warning to `place`, which a logger gets as the record's file and line.
pub fn warn_at(place: Option<&StackFrame>, message: &str) {
    print(log::Level::Warn, place, message);
}

fn print(level: log::Level, place: Option<&StackFrame>, message: &str) {
    let (function, file, line) = match place.filter(|it| it.line > 0) {
        Some(at) => (at.function.as_str(), at.source.as_str(), at.line),
        None => ("godot-coroutines", "addons/coroutines", 0),
    };
    if log::log_enabled!(level) {
        let mut record = log::Record::builder();
        record.level(level).target(module_path!());
        record
            .module_path(Some(function))
            .file(Some(file))
            .line(Some(line));
        return log::logger().log(&record.args(format_args!("{message}")).build());
    }
    print_custom(PrintRecord {
        level: match level {
            log::Level::Error => PrintLevel::Error,
            _ => PrintLevel::Warn,
        },
        // The engine would cut the text off at a NUL.
        message: &message.replace('\0', " "),
        rationale: None,
        source: Some(PrintSource {
            function,
            file,
            line,
        }),
        editor_notify: false,
    });
}

pub fn warn_in_debug(message: &str) {
    if is_debug_build() {
        warn(message);
    }
}

/// Warns in debug builds, the first time for each key.
pub fn warn_once(key: &str, place: Option<&StackFrame>, message: impl FnOnce() -> String) {
    let is_new = |state: Rc<super::State>| state.warned.borrow_mut().insert(key.to_owned());
    if is_debug_build() && super::STATE.if_open().is_some_and(is_new) {
        warn_at(place, &message());
    }
}

/// Mutes the engine, for calls that can only be tried and that complain when they fail. No user code
/// may run before the silence is dropped, or the errors of that code would be lost.
pub struct Silence(bool);

impl Silence {
    pub fn begin() -> Self {
        let engine = &mut super::STATE.get().engine.clone();
        let printing = engine.is_printing_error_messages();
        engine.set_print_error_messages(false);
        Self(printing)
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        Engine::singleton().set_print_error_messages(self.0);
    }
}

/// Calls `attempt` in a [`Silence`].
pub fn quietly<R>(attempt: impl FnOnce() -> R) -> R {
    let _silence = Silence::begin();
    attempt()
}

pub fn off_thread_message(class: &str, method: &str) -> String {
    format!("{class}.{method}: it was called from another thread; use call_deferred")
}
