//! A runner's coroutines, and the game's unstarted functions, as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use godot_coroutines_core::{Coroutine, StackFrame};

use super::Runner;
use super::details::{self, counted, one_line};
use super::entry::{Entry, Unstarted};
use super::folding::{self, Fold};

/// Deeper descendants are not indented further, or the text would grow with the depth's square.
const DEEPEST: usize = 16;

/// This is a wait that no coroutine has claimed.
pub struct Unclaimed {
    /// This coroutine runs the wait.
    pub hidden: Coroutine,
    pub awaiter: Option<StackFrame>,
}

/// The text has only those of the `waits` that the runner runs.
pub fn of(runner: &Runner, mut waits: Vec<Unclaimed>, functions: Vec<Unstarted>) -> String {
    let coroutines = runner.scheduler.coroutines();
    let mut text = counted(coroutines.len(), "coroutine") + "\n";
    write_folded(&mut text, Entry::all(coroutines, Vec::new()));
    waits.retain(|it| it.hidden.host_key() == runner.node.to_i64().cast_unsigned());
    write_unclaimed(&mut text, &waits);
    if !functions.is_empty() {
        _ = writeln!(text, "{}", counted(functions.len(), "unstarted function"));
        write_folded(&mut text, Entry::all(Vec::new(), functions));
    }
    text
}

fn write_folded(text: &mut String, entries: Vec<Entry>) {
    let folds = folding::fold(entries);
    let (mut children, mut open) = (vec![Vec::new(); folds.len()], Vec::new());
    for (index, fold) in folds.iter().enumerate().rev() {
        match fold.parent {
            Some(parent) => children[parent].push(index),
            None => open.push((index, 0)),
        }
    }
    while let Some((index, depth)) = open.pop() {
        write(text, &folds[index], depth.min(DEEPEST));
        open.extend(children[index].iter().map(|&child| (child, depth + 1)));
    }
}

fn write_unclaimed(text: &mut String, waits: &[Unclaimed]) {
    if !waits.is_empty() {
        _ = writeln!(text, "{} outside coroutines", counted(waits.len(), "wait"));
    }
    let mut folds = BTreeMap::new();
    for wait in waits {
        let place = wait.awaiter.as_ref().map(|it| format!("in {it}"));
        let label = wait.hidden.label();
        let likeness = (place, label.kind(), wait.hidden.held_by());
        folds.entry(likeness).or_insert((label, 0)).1 += 1;
    }
    for ((place, _, held_by), (label, count)) in folds {
        let alike = (count > 1).then(|| format!(", and {} alike", count - 1));
        let state = if held_by.is_empty() {
            "Running"
        } else {
            "Held"
        };
        let (what, alike) = (one_line(&label.to_string()), alike.unwrap_or_default());
        _ = writeln!(text, "- a wait for {what}{alike}: {state}");
        let cause = (!held_by.is_empty()).then(|| format!("held because {held_by}"));
        for line in cause.into_iter().chain(place) {
            _ = writeln!(text, "  {}", one_line(&line));
        }
    }
}

fn write(text: &mut String, fold: &Fold, depth: usize) {
    let (first, indent) = (&fold.members[0], "    ".repeat(depth));
    let mut title = first.title();
    if let Some(owner) = Some(first.owner_name()).filter(|it| !it.is_empty()) {
        title += &format!(" of {owner}");
    }
    if fold.members.len() > 1 {
        title += &format!(", and {} alike", fold.members.len() - 1);
    }
    let (title, state) = (one_line(&title), first.state());
    _ = writeln!(text, "{indent}- {title}: {state}");
    for line in details::of(first) {
        let (inner, words) = ("  ".repeat(line.depth), one_line(&line.text));
        _ = write!(text, "{indent}  {inner}{words}");
        if !line.place.is_empty() {
            _ = write!(text, " ({})", line.place);
        }
        text.push('\n');
    }
}
