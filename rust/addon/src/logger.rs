//! A `log` backend that prints to Godot's output.

use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};
use log::{Level, LevelFilter, Log, Metadata, Record};

struct GodotOutput;

impl Log for GodotOutput {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= Level::Info
    }

    fn log(&self, record: &Record<'_>) {
        let level = match record.level() {
            Level::Error => PrintLevel::Error,
            Level::Warn => PrintLevel::Warn,
            _ => PrintLevel::Info,
        };
        // A line of our Rust, which is what the macros give as static text, would mean nothing to the
        // reader. The engine adds the script that is running.
        let is_script = record.file_static().is_none();
        let source = match (record.module_path(), record.file(), record.line()) {
            (Some(function), Some(file), Some(line)) if is_script => PrintSource {
                function,
                file,
                line,
            },
            _ => PrintSource {
                function: "godot-coroutines",
                file: "addons/coroutines",
                line: 0,
            },
        };
        print_custom(PrintRecord {
            level,
            message: &record.args().to_string(),
            rationale: None,
            source: Some(source).filter(|_| record.level() <= Level::Warn),
            editor_notify: false,
        });
    }

    fn flush(&self) {}
}

pub fn install() {
    if log::set_logger(&GodotOutput).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}
