//! A runner's coroutines as text.

use std::fmt::Write;

use super::Runner;
use super::details::{self, one_line};
use super::folding::{self, Fold};
use crate::owner;

/// Deeper descendants are not indented further, or the text would grow with the depth's square.
const DEEPEST: usize = 16;

pub fn of(runner: &Runner) -> String {
    let coroutines = runner.scheduler.coroutines();
    let mut text = match coroutines.len() {
        1 => "1 coroutine\n".to_owned(),
        count => format!("{count} coroutines\n"),
    };
    let folds = folding::fold(coroutines);
    let (mut children, mut open) = (vec![Vec::new(); folds.len()], Vec::new());
    for (index, fold) in folds.iter().enumerate().rev() {
        match fold.parent {
            Some(parent) => children[parent].push(index),
            None => open.push((index, 0)),
        }
    }
    while let Some((index, depth)) = open.pop() {
        write(&mut text, &folds[index], depth.min(DEEPEST));
        open.extend(children[index].iter().map(|&child| (child, depth + 1)));
    }
    text
}

fn write(text: &mut String, fold: &Fold, depth: usize) {
    let (first, indent) = (&fold.members[0], "    ".repeat(depth));
    let mut title = details::title(first);
    if let Some(owner) = Some(owner::name_of(first)).filter(|it| !it.is_empty()) {
        title += &format!(" of {owner}");
    }
    if fold.members.len() > 1 {
        title += &format!(", and {} alike", fold.members.len() - 1);
    }
    let (title, state) = (one_line(&title), details::state(first));
    _ = writeln!(text, "{indent}- {title}: {state}");
    for line in details::of(first) {
        let (inner, words) = ("  ".repeat(line.depth), one_line(&line.text));
        _ = match line.place.is_empty() {
            true => writeln!(text, "{indent}  {inner}{words}"),
            false => writeln!(text, "{indent}  {inner}{words} ({})", line.place),
        };
    }
}
