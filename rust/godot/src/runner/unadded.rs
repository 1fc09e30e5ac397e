//! The warning of debug builds about a runner that nobody has added to the tree.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use godot_coroutines_core::{Callback, Coroutine, ProcessMode};

use super::{Runner, STATE};
use crate::engine::report;
use crate::handle::Culprit;

/// A look at a runner's coroutines is followed by a frame of rest for each this many.
const COST_PER_FRAME: usize = 200;

/// The runners that have not been seen in the tree yet.
pub(super) type Unadded = RefCell<Vec<Watch>>;

pub(super) struct Watch {
    runner: Weak<Runner>,
    /// It was held at the previous look. A runner may be added a frame after its first use.
    suspect: Option<u64>,
    /// In frames.
    rest: usize,
}

pub(super) fn watch(runner: &Rc<Runner>) {
    if report::is_debug_build() {
        STATE.get().unadded.borrow_mut().push(Watch {
            runner: Rc::downgrade(runner),
            suspect: None,
            rest: 0,
        });
    }
}

/// Once a frame.
pub(super) fn check() {
    let unadded = &STATE.get().unadded;
    // A logger may take another runner into use.
    let mut watches = unadded.take();
    watches.retain_mut(|watch| watch.look().is_some());
    unadded.borrow_mut().append(&mut watches);
}

impl Watch {
    /// `None` when there is no more to see.
    fn look(&mut self) -> Option<()> {
        let runner = self.runner.upgrade().filter(|it| !it.in_tree.get())?;
        let node = Gd::<Node>::try_from_instance_id(runner.node).ok();
        node.filter(|node| !node.is_node_ready())?;
        if self.rest > 0 {
            self.rest -= 1;
            return Some(());
        }
        let coroutines = runner.scheduler.coroutines();
        self.rest = coroutines.len() / COST_PER_FRAME;
        let held = coroutines.into_iter().find(is_held_by_runner);
        let before = std::mem::replace(&mut self.suspect, held.as_ref().map(Coroutine::id));
        let Some(coroutine) = held.filter(|it| Some(it.id()) == before) else {
            return Some(());
        };
        let culprit = Culprit::innermost(&coroutine);
        culprit.warn_once("unadded runner", || {
            format!(
                "{culprit} cannot go on, because its runner has never been in the tree. Add the \
                 runner with add_child, or use CoroutineRunner.get_global()."
            )
        });
        None
    }
}

/// For a runner outside the tree.
fn is_held_by_runner(coroutine: &Coroutine) -> bool {
    coroutine.brief_info().held
        && coroutine.effective_mode() == ProcessMode::Inherit
        && coroutine.callback() != Callback::Manual
}
