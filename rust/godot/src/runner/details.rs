//! Says why an entry does not go on, in lines for the debugger and for a dump. Nothing here runs user
//! code.

use godot_coroutines_core::StackFrame;
use godot_coroutines_core::embed::Awaited;

use super::entry::Entry;
use super::holds;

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

/// Gives the file and line at which an entry waits, or an empty text.
pub fn place(entry: &Entry) -> String {
    entry.stack().first().map(place_of).unwrap_or_default()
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

pub fn of(entry: &Entry) -> Vec<Line> {
    let held_by = match entry {
        Entry::Coroutine(it) => it.held_by(),
        Entry::Unstarted(it) if it.is_held => holds::describe("node", entry.owner()),
        Entry::Unstarted(_) => String::new(),
    };
    let mut lines = Vec::new();
    if !held_by.is_empty() {
        lines.push(Line::new(0, format!("held because {held_by}")));
    }
    lines.push(Line::new(0, format!("waits for {}", entry.label())));
    if let Some(coroutine) = entry.coroutine() {
        add_parts(&mut lines, 1, coroutine.awaited());
    }
    lines.extend(of_stack(&entry.stack()));
    lines
}

fn add_parts(lines: &mut Vec<Line>, depth: usize, awaited: Awaited) {
    let (role, coroutines) = awaited.coroutines;
    let others = coroutines.into_iter().map(Entry::Coroutine);
    lines.extend(others.map(|it| Line::naming(depth, role, &it)));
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

    fn naming(depth: usize, role: &str, other: &Entry) -> Self {
        Self {
            place: place(other),
            leads_to: Some(other.id()),
            ..Self::new(depth, format!("{role} {}", other.title()))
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
