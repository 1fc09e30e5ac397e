//! Answers a view's queries and carries out its commands, in the game.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::protocol::{Command, Query, Snapshot};
use super::{details, snapshot};
use crate::api::CoroutineRunner;
use crate::awaits;
use crate::runner::entry::Entry;
use crate::runner::{self, Profiler, Runner};

pub struct Inspector {
    /// The inspector watches this one runner, or all runners if this is `None`.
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

    /// A query without a command runs no user code, so it may be answered at a breakpoint.
    pub fn answer(&self, query: &Query) -> Snapshot {
        self.run(query);
        let began = Instant::now();
        // Unstarted functions belong to no runner, so a list of one runner leaves them out.
        let unstarted = self.only.is_none().then(awaits::chains).unwrap_or_default();
        let listed = snapshot::of(Entry::all(self.coroutines(), unstarted), query);
        let runners = self.runners();
        Snapshot {
            failures: details::of_failures(|runner| self.watches(runner)),
            profiling: self.profiler.borrow().is_some()
                || (!runners.is_empty() && runners.iter().all(|runner| runner.profiling.get())),
            cost: began.elapsed().as_secs_f64(),
            ..listed
        }
    }

    /// A command may run cleanups. A coroutine that has ended since it was listed is no error.
    fn run(&self, query: &Query) {
        let act = match query.command {
            Command::None => return,
            Command::BeginProfiling => return self.profile(true),
            Command::EndProfiling => return self.profile(false),
            Command::ClearFailures => return runner::failures::clear(|it| self.watches(it)),
            Command::Pause => Coroutine::pause,
            Command::Resume => Coroutine::resume,
            Command::Stop => Coroutine::stop,
        };
        if let Some(selected) = self
            .coroutines()
            .iter()
            .find(|it| it.id() == query.selected)
        {
            act(selected);
        }
    }

    pub fn profile(&self, on: bool) {
        self.profiler
            .replace((on && self.only.is_none()).then(Profiler::begin));
        for runner in self.runners().iter().filter_map(|r| node(r.node)) {
            runner.bind().set_profiling(on);
        }
    }
}

/// The library's own runner has no node.
fn node(runner: InstanceId) -> Option<Gd<CoroutineRunner>> {
    Gd::try_from_instance_id(runner).ok()
}
