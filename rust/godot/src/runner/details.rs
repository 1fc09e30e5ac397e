//! Why a coroutine does not go on, as lines for the debugger and for a dump. Nothing here runs user
//! code.

use godot::prelude::*;
use godot_coroutines_core::embed::Awaited;
use godot_coroutines_core::{Coroutine, StackFrame, State};

use crate::handle::Record;

/// A wait stands out after this many game seconds.
const LONG_WAIT: f64 = 10.0;
/// A deep recursion is cut short after this many calls.
const FRAMES: usize = 20;

#[derive(Default)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    /// The place is a file and line, or empty.
    pub place: String,
    /// This is the id of the coroutine that the line names.
    pub leads_to: Option<u64>,
}

/// This says how much a coroutine needs looking at. The least trouble comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, GodotConvert)]
#[godot(via = i64)]
pub enum Trouble {
    #[default]
    None,
    LongWait,
    /// The coroutine is deadlocked, or has failed.
    Fatal,
}

impl Trouble {
    pub fn of(coroutine: &Coroutine) -> Self {
        match () {
            _ if coroutine.is_deadlocked() => Self::Fatal,
            _ if coroutine.brief_info().wait_time >= LONG_WAIT => Self::LongWait,
            _ => Self::None,
        }
    }
}

/// Names the function that a coroutine was started with, unless that is a lambda or the coroutine's
/// name already.
pub fn function(coroutine: &Coroutine) -> Option<String> {
    let function = Record::of(coroutine)?.callee.get()?.method().to_string();
    let is_named = !function.is_empty() && !function.starts_with('<');
    (is_named && *function != *coroutine.name()).then_some(function)
}

pub fn state(coroutine: &Coroutine) -> &'static str {
    match coroutine.state() {
        State::Paused => "Paused",
        _ if coroutine.is_deadlocked() => "Deadlocked",
        State::Ready => "Queued",
        _ if coroutine.brief_info().held => "Held",
        _ => "Running",
    }
}

pub fn title(coroutine: &Coroutine) -> String {
    format!("{} #{}", coroutine.name(), coroutine.id())
}

/// Gives the file and line at which a coroutine waits, or an empty text.
pub fn place(coroutine: &Coroutine) -> String {
    coroutine.stack().first().map(place_of).unwrap_or_default()
}

fn place_of(frame: &StackFrame) -> String {
    match frame.line {
        // C# knows only the lines of its waits.
        0 => frame.source.clone(),
        line => format!("{}:{line}", frame.source),
    }
}

pub fn of_stack(stack: &[StackFrame]) -> Vec<Line> {
    let frame = |frame: &StackFrame| Line {
        place: place_of(frame),
        ..Line::new(0, format!("in {}", frame.function))
    };
    let more = Line::more(0, stack.len().saturating_sub(FRAMES));
    stack.iter().take(FRAMES).map(frame).chain(more).collect()
}

pub fn of(coroutine: &Coroutine) -> Vec<Line> {
    let mut lines = Vec::new();
    let info = coroutine.info();
    if !info.held_by.is_empty() {
        lines.push(Line::new(0, format!("held because {}", info.held_by)));
    }
    lines.push(Line::new(0, format!("waits for {}", info.waiting_on)));
    add_parts(&mut lines, 1, coroutine.awaited());
    lines.extend(of_stack(&coroutine.stack()));
    lines
}

fn add_parts(lines: &mut Vec<Line>, depth: usize, awaited: Awaited) {
    let (role, coroutines) = awaited.coroutines;
    lines.extend(coroutines.iter().map(|it| Line::naming(depth, role, it)));
    for (index, item) in awaited.items {
        lines.push(Line::new(depth, format!("[{index}] {}", item.text)));
        add_parts(lines, depth + 1, item);
    }
    lines.extend(Line::more(depth, awaited.more));
}

impl Line {
    fn new(depth: usize, text: String) -> Self {
        Self {
            depth,
            text,
            ..Self::default()
        }
    }

    fn naming(depth: usize, role: &str, coroutine: &Coroutine) -> Self {
        Self {
            place: place(coroutine),
            leads_to: Some(coroutine.id()),
            ..Self::new(depth, format!("{role} {}", title(coroutine)))
        }
    }

    fn more(depth: usize, count: usize) -> Option<Self> {
        (count > 0).then(|| Self::new(depth, format!("and {count} more")))
    }
}

/// Puts a count before a noun, which gets its plural if need be.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Makes a user's text fit for one line of a list.
pub fn one_line(text: &str) -> String {
    /// A line has at most this many characters, which also bounds a message to the editor.
    const LONGEST: usize = 400;
    let printable = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let cut = text.chars().nth(LONGEST).map(|_| '…');
    printable.take(LONGEST).chain(cut).collect()
}
