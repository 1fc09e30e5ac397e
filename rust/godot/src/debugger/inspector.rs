//! Answers a view's queries and carries out its commands, in the game.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::protocol::{Command, Query, Snapshot};
use super::{failures, snapshot};
use crate::api::CoroutineRunner;
use crate::runner::{self, Profiler, Runner};

pub struct Inspector {
    /// The one runner that it watches, or `None` for all.
    only: Option<InstanceId>,
    profiler: RefCell<Option<Profiler>>,
}

impl Inspector {
    pub fn new(only: Option<InstanceId>) -> Self {
        Self {
            only,
            profiler: RefCell::default(),
        }
    }

    fn watches(&self, runner: InstanceId) -> bool {
        self.only.is_none_or(|only| only == runner)
    }

    fn runners(&self) -> Vec<Rc<Runner>> {
        let mut runners = runner::all();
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
        let listed = snapshot::of(self.coroutines(), query);
        let runners = self.runners();
        Snapshot {
            failures: failures::rows(|runner| self.watches(runner)),
            profiling: self.profiler.borrow().is_some()
                || (!runners.is_empty() && runners.iter().all(|runner| runner.profiling.get())),
            cost: began.elapsed(),
            ..listed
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
            Command::ClearFailures => runner::failures::clear(|runner| self.watches(runner)),
        }
    }

    fn profile(&self, on: bool) {
        self.profiler
            .replace((on && self.only.is_none()).then(Profiler::begin));
        for runner in self.runners().iter().filter_map(|r| node(r.node)) {
            runner.bind().set_profiling(on);
        }
    }
}

/// `None` for the library's own scheduler, which has no node.
fn node(runner: InstanceId) -> Option<Gd<CoroutineRunner>> {
    Gd::try_from_instance_id(runner).ok()
}
