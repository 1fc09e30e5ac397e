//! Answers a view's queries and carries out its commands, in the game.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::protocol::{Command, Query, Snapshot};
use super::{failures, snapshot};
use crate::runner::{CoroutineRunner, Runner, state};

/// How many inspectors of all runners have profiling switched on.
static PROFILERS: AtomicU32 = AtomicU32::new(0);

/// Whether a runner that comes into use has to profile from its first coroutine on.
pub fn profiles_new_runners() -> bool {
    PROFILERS.load(Ordering::Relaxed) > 0
}

pub struct Inspector {
    /// The one runner that it watches, or `None` for all.
    only: Option<InstanceId>,
    counts_as_profiler: Cell<bool>,
}

impl Inspector {
    pub fn new(only: Option<InstanceId>) -> Self {
        Self {
            only,
            counts_as_profiler: Cell::new(false),
        }
    }

    fn watches(&self, runner: InstanceId) -> bool {
        self.only.is_none_or(|only| only == runner)
    }

    fn runners(&self) -> Vec<Rc<Runner>> {
        let mut runners = state::all();
        runners.retain(|runner| self.watches(runner.node) && node(runner.node).is_some());
        runners
    }

    fn coroutines(&self) -> Vec<Coroutine> {
        let runners = self.runners().into_iter();
        runners.flat_map(|r| r.scheduler.coroutines()).collect()
    }

    /// Without a command it runs no user code, so it may be called at a breakpoint.
    pub fn answer(&self, query: &Query, command: Option<Command>) -> Snapshot {
        command.into_iter().for_each(|command| self.run(command));
        let began = Instant::now();
        let coroutines = self.coroutines();
        let total = coroutines.len();
        let (rows, matching) = snapshot::rows(coroutines, query);
        let runners = self.runners();
        Snapshot {
            rows,
            failures: failures::recent(|runner| self.watches(runner)),
            total: total as u64,
            matching: matching as u64,
            profiling: self.counts_as_profiler.get()
                || (!runners.is_empty() && runners.iter().all(|runner| runner.profiling.get())),
            cost: began.elapsed(),
            no_game: false,
        }
    }

    /// Runs cleanups. A coroutine that has ended since it was listed is no error.
    pub fn run(&self, command: Command) {
        let with = |id, act: fn(&Coroutine)| {
            let found = self.coroutines().into_iter().find(|c| c.id() == id);
            found.iter().for_each(act);
        };
        match command {
            Command::Pause(id) => with(id, Coroutine::pause),
            Command::Resume(id) => with(id, Coroutine::resume),
            Command::Stop(id) => with(id, Coroutine::stop),
            Command::Profile(on) => self.profile(on),
            Command::ClearFailures => failures::clear(|runner| self.watches(runner)),
        }
    }

    fn profile(&self, on: bool) {
        self.count_as_profiler(on && self.only.is_none());
        for runner in self.runners().iter().filter_map(|r| node(r.node)) {
            runner.bind().set_profiling(on);
        }
    }

    fn count_as_profiler(&self, counts: bool) {
        match (self.counts_as_profiler.replace(counts), counts) {
            (false, true) => _ = PROFILERS.fetch_add(1, Ordering::Relaxed),
            (true, false) => _ = PROFILERS.fetch_sub(1, Ordering::Relaxed),
            _ => {}
        }
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.count_as_profiler(false);
    }
}

/// `None` for the library's own scheduler, which has no node.
fn node(runner: InstanceId) -> Option<Gd<CoroutineRunner>> {
    Gd::try_from_instance_id(runner).ok()
}
