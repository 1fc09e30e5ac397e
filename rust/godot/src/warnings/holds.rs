//! The warnings about holds that may never end.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::SceneTreeTimer;
use godot::prelude::*;
use godot_coroutines_core::{self as core, Callback, Coroutine, ProcessMode};
use rustc_hash::FxHashMap;

use super::{Function, STATE};
use crate::engine::{self, listeners, report};
use crate::handle::Record;
use crate::runner::{self, Runner};
use crate::{owner, raw};

#[derive(Default)]
pub(super) struct Holds {
    /// A mistake was holding the coroutines with these ids at the previous sweep.
    seen: RefCell<FxHashMap<u64, Seen>>,
    /// This many seconds have passed while `seen` was not empty.
    now: Cell<f64>,
    waits: RefCell<Vec<HeldWait>>,
}

struct Seen {
    steps: u32,
    /// The coroutine would have gone on at this time, which is `None` once the warning has been
    /// given.
    due_at: Option<f64>,
}

/// A wait outside any coroutine that was held from its start.
struct HeldWait {
    hidden: Coroutine,
    signal: Signal,
    needs_awaiter: bool,
    maker: Option<Function>,
}

#[derive(Clone, Copy)]
enum Mistake {
    RunnerNeverInTree,
    OwnerNeverInTree,
    HoldsItself,
}

impl Holds {
    pub fn count_frame(&self) {
        if !self.seen.borrow().is_empty()
            && let Some(root) = engine::root()
        {
            self.now.update(|now| now + root.get_process_delta_time());
        }
    }

    /// Returns how many coroutines it has looked at. A warning needs two sweeps with no step between
    /// them, because the game may be about to add the node or to end its pause.
    pub fn search(&self, runners: &[Rc<Runner>]) -> usize {
        self.waits.take().into_iter().for_each(HeldWait::check);
        let (before, now) = (self.seen.take(), self.now.get());
        for runner in runners {
            for coroutine in runner.scheduler.held() {
                let Some((mistake, due_in)) = Mistake::of(runner, &coroutine) else {
                    continue;
                };
                let (id, steps) = (coroutine.id(), coroutine.brief_info().steps);
                let earlier = before.get(&id).filter(|seen| seen.steps == steps);
                let due_at = match earlier.map(|seen| seen.due_at) {
                    None => Some(now + due_in),
                    Some(None) => None,
                    Some(Some(due_at)) if due_at > now => Some(due_at.min(now + due_in)),
                    Some(Some(_)) => {
                        mistake.warn(&coroutine);
                        None
                    }
                };
                self.seen.borrow_mut().insert(id, Seen { steps, due_at });
            }
        }
        runners.iter().map(|it| it.scheduler.count()).sum()
    }
}

impl Mistake {
    /// Gives the mistake that holds a coroutine, and the seconds after which it would go on
    /// otherwise.
    fn of(runner: &Runner, coroutine: &Coroutine) -> Option<(Self, f64)> {
        let node = |id| Gd::<Node>::try_from_instance_id(id).ok();
        let inherits = coroutine.effective_mode() == ProcessMode::Inherit;
        if !runner.in_tree.get() {
            let needs_tree = inherits && coroutine.callback() != Callback::Manual;
            let is_new = !runner.has_processed() && !node(runner.node)?.is_node_ready();
            return (needs_tree && is_new).then_some((Self::RunnerNeverInTree, 0.0));
        }
        let due_in = coroutine.due_in().or_else(|| timer_left(coroutine))?;
        let owner = owner::id_of(coroutine).and_then(node);
        if let Some(owner) = owner.filter(|it| inherits && !it.is_inside_tree()) {
            let is_new = !owner.is_node_ready() && coroutine.owner()?.never_released();
            return is_new.then_some((Self::OwnerNeverInTree, due_in));
        }
        (coroutine.held_itself()).then_some((Self::HoldsItself, due_in))
    }

    fn warn(self, coroutine: &Coroutine) {
        let held_by = coroutine.held_by();
        let (key, text) = match self {
            Self::RunnerNeverInTree => (
                "runner never in tree",
                ", because its runner has never been in the tree. Add the runner with add_child, or \
                 use CoroutineRunner.get_global()."
                    .to_owned(),
            ),
            Self::OwnerNeverInTree => (
                "owner never in tree",
                format!(
                    " because of an owner that has never been in the tree: {held_by}. Add the owner \
                     to the tree, or set the handle's process_mode to PROCESS_MODE_PAUSABLE."
                ),
            ),
            Self::HoldsItself => (
                "holds itself",
                format!(
                    " because of a hold that it made itself: {held_by}. Before the await, set \
                     runner.get_current().process_mode to PROCESS_MODE_ALWAYS."
                ),
            ),
        };
        let function = Function::innermost(coroutine);
        function.warn_once(key, || format!("{function} cannot go on{text}"));
    }
}

/// Gives the seconds left of a SceneTreeTimer that the coroutine awaits. Such a timer may stand still
/// with the coroutine, which is then never owed a step.
fn timer_left(coroutine: &Coroutine) -> Option<f64> {
    let signal = Record::of(coroutine)?.signal()?;
    let timer = Gd::<SceneTreeTimer>::try_from_instance_id(raw::emitter(&signal)?).ok()?;
    (!coroutine.spawner().is_paused()).then(|| timer.get_time_left())
}

/// Tells the next sweep of a wait outside coroutines that has just begun. The sweep cannot find out
/// later who has made the wait, or whether the wait was held from its start.
#[inline]
pub fn note_wait(hidden: &Coroutine, signal: &Signal, in_call: bool, needs_awaiter: bool) {
    if !report::is_debug_build() || !hidden.brief_info().held {
        return;
    }
    let maker = if in_call {
        Function::caller()
    } else {
        core::current().map(|it| Function::outermost(&it))
    };
    STATE.get().holds.waits.borrow_mut().push(HeldWait {
        hidden: hidden.clone(),
        signal: signal.clone(),
        needs_awaiter,
        maker,
    });
}

impl HeldWait {
    fn check(self) {
        let hidden = &self.hidden;
        // A game that sets `runner.paused` means the runner's waits to stand still.
        let is_held = hidden.brief_info().held && !hidden.spawner().is_paused();
        if !is_held || (self.needs_awaiter && !raw::has_connections(&self.signal)) {
            return;
        }
        let connections = listeners::of(&self.signal);
        let awaiter =
            (connections.iter()).find_map(|it| raw::FunctionState::of(it.target?)?.place());
        let Some(function) = awaiter.map(Function::at).or(self.maker) else {
            return;
        };
        let cure = if runner::of(hidden).is_some_and(|runner| runner.in_tree.get()) {
            "Set the process_mode of the function's node to PROCESS_MODE_ALWAYS, or use a runner \
             that can process."
        } else {
            "Add the runner to the tree, or use CoroutineRunner.get_global()."
        };
        function.warn_once("held wait", || {
            let cause = hidden.held_by();
            format!(
                "{function} began a wait outside a coroutine, which stands still because {cause}. \
                 {cure}"
            )
        });
    }
}
