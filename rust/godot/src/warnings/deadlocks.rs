//! The warning about coroutines that wait for one another.

use std::fmt::Write;
use std::rc::Rc;

use godot_coroutines_core::{Coroutine, embed};

use crate::engine::report;
use crate::runner::Runner;

/// The members of a cycle beyond this many are only counted.
const NAMED: usize = 20;

/// Warns of each new cycle, and returns the cost of the search.
pub(super) fn search(runners: &[Rc<Runner>]) -> usize {
    let schedulers: Vec<_> = runners.iter().map(|it| it.scheduler.spawner()).collect();
    let search = embed::find_deadlocks(&schedulers);
    for cycle in search.new {
        // A coroutine that waits for its turn in a queue is at no line yet.
        let mut places = cycle.iter().filter_map(|it| it.stack().into_iter().next());
        report::warn_at(places.next().as_ref(), &describe(&cycle));
    }
    search.cost
}

fn describe(cycle: &[Coroutine]) -> String {
    let mut text = "Deadlock: each of these coroutines waits for the next, and the last for the \
                    first. Stop one, or give its wait a timeout."
        .to_owned();
    for member in cycle.iter().take(NAMED) {
        let (name, id, wait) = (member.name(), member.id(), member.info().waiting_on);
        _ = write!(text, "\n    \"{name}\" #{id} waits for {wait}");
        if let Some(frame) = member.stack().first() {
            _ = write!(text, " at {frame}");
        }
    }
    if cycle.len() > NAMED {
        _ = write!(text, "\n    and {} more", cycle.len() - NAMED);
    }
    text
}
