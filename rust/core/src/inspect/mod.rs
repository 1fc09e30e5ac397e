//! Where a coroutine is suspended, what it waits for there, and whether that can ever come.

mod awaited;
mod deadlock;
mod label;
pub(crate) mod leaves;
mod note;

use std::fmt;

pub use self::awaited::Awaited;
pub use self::deadlock::{Search, find_deadlocks};
pub use self::label::Label;
pub use self::note::described;
pub(crate) use self::note::{Cause, Description, Labelled, Need, Note, Permits, Place};
use crate::coroutine::{Coroutine, Identity};

/// One place in a coroutine's [stack](Coroutine::stack).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StackFrame {
    /// This is the path of the file.
    pub source: String,
    /// In Rust, this is the coroutine's name.
    pub function: String,
    /// Lines are counted from 1.
    pub line: u32,
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}:{})", self.function, self.source, self.line)
    }
}

/// Makes a frame of a script's function.
pub fn stack_frame(source: String, function: String, line: u32) -> StackFrame {
    StackFrame {
        source,
        function,
        line,
    }
}

/// Gives lines to put below a message, one for each frame. A deep recursion is cut short.
pub fn stack_lines(stack: &[StackFrame]) -> Vec<String> {
    const SHOWN: usize = 20;
    let lines = stack.iter().take(SHOWN).map(|frame| format!("at {frame}"));
    let more = (stack.len() > SHOWN).then(|| format!("and {} more", stack.len() - SHOWN));
    lines.chain(more).collect()
}

/// Gives a message with [`stack_lines`] below it.
pub fn with_stack(message: String, stack: &[StackFrame]) -> String {
    let lines = stack_lines(stack).into_iter();
    lines.fold(message, |text, line| format!("{text}\n    waiting {line}"))
}

impl Coroutine {
    /// Tells where the coroutine is suspended, innermost first. The stack is empty after the end.
    ///
    /// A Rust coroutine has one frame: the place of its wait, or else of its spawn. Waits note their
    /// places while profiling is on, and in a debug build of Godot.
    ///
    /// A GDScript coroutine has a frame for each call that awaits, in debug builds only. It keeps
    /// those if it fails.
    pub fn stack(&self) -> Vec<StackFrame> {
        let spawned_at = match &self.0.identity {
            Identity::Recorded(record) => return record.stack(),
            Identity::Future(Some(spawn_place)) if !self.is_done() => spawn_place.place,
            Identity::Future(_) => return Vec::new(),
        };
        let place = self.0.notes().iter().rev().find_map(|note| note.place);
        let (place, name) = (place.unwrap_or(spawned_at), self.name().to_string());
        vec![stack_frame(place.file().to_owned(), name, place.line())]
    }
}
