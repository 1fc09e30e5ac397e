//! The warning of debug builds about coroutines that wait for one another.

use std::cell::Cell;
use std::fmt::Write;

use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed;

use super::STATE;
use crate::engine::report;

/// A search looks at every coroutine. It is followed by a frame of rest for each this many.
const COST_PER_FRAME: usize = 200;
/// More members of a cycle are only counted.
const NAMED: usize = 20;

#[derive(Default)]
pub(super) struct Schedule {
    /// Whether some coroutine has begun or ceased to wait for another.
    due: Cell<bool>,
    /// In frames.
    rest: Cell<usize>,
}

impl Schedule {
    pub fn doubt(&self) {
        self.due.set(true);
    }
}

/// Once a frame.
pub fn check() {
    let schedule = &STATE.get().deadlocks;
    let rest = schedule.rest.replace(schedule.rest.get().saturating_sub(1));
    if rest == 0 && schedule.due.take() && report::is_debug_build() {
        let runners = super::all();
        let schedulers: Vec<_> = runners.iter().map(|it| it.scheduler.spawner()).collect();
        let search = embed::find_deadlocks(&schedulers);
        schedule.rest.set(search.cost / COST_PER_FRAME);
        for cycle in search.new {
            // One that waits for its turn in a queue is at no line yet.
            let mut places = cycle.iter().filter_map(|it| it.stack().into_iter().next());
            report::warn_at(places.next().as_ref(), &describe(&cycle));
        }
    }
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
