//! Fast-forwarding a coroutine and its descendants.
//!
//! A wait that a skip ends still suspends. The skip plays frames of its own, at 60 a second, and
//! goes straight from one in which something is due to the next. So things happen in the order in
//! which they would have, and an endless loop meets the limit instead of freezing the game.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

use super::{Flag, Task};
use crate::context::CONTEXT;
use crate::scheduler::{self, Rank};
use crate::timer::skipping;

/// Steps that one `skip` takes.
const MAX_STEPS: u32 = 100_000;

/// From this step on every wait takes one frame, so that a child which steps in every frame cannot
/// use up the limit during its parent's long wait.
const HURRY: u32 = MAX_STEPS / 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Due {
    Timer(u32),
    NextFrame,
}

/// What the coroutines that are skipped together share.
#[derive(Default)]
pub(crate) struct SkipRun {
    root: Weak<Task>,
    woken: RefCell<VecDeque<Weak<Task>>>,
    frame: Cell<u64>,
    /// By frame, and then in the order of steps.
    agenda: RefCell<BTreeMap<(u64, Rank, Due), Weak<Task>>>,
    steps: Cell<u32>,
    draining: Cell<bool>,
}

pub(crate) fn skip(root: &Rc<Task>) {
    if root.is_done() || root.has(Flag::SKIPPING) {
        return;
    }
    let run = Rc::new(SkipRun {
        root: Rc::downgrade(root),
        ..SkipRun::default()
    });
    enlist(root, &run);
    drain(&run);
}

/// A task and its descendants, as far as they have not ended, in the order of their steps.
pub(super) fn tree(root: &Rc<Task>) -> Vec<Rc<Task>> {
    let mut tasks = vec![root.clone()];
    let mut next = 0;
    while let Some(task) = tasks.get(next).cloned() {
        next += 1;
        task.with_extra(|extra| tasks.extend(extra.children.iter().cloned()));
    }
    tasks.retain(|task| !task.is_done());
    tasks.sort_unstable_by_key(|task| task.rank());
    tasks
}

fn enlist(root: &Rc<Task>, run: &Rc<SkipRun>) {
    // The running step may be one of these, and its frame waits have to notice.
    CONTEXT.with(|context| context.close_shortcuts());
    for task in tree(root) {
        task.set(Flag::SKIPPING, true);
        task.extra_mut().skip = Some(run.clone());
        task.touch();
        skipping::hand_over_all(&task);
        task.set(Flag::WOKEN, false);
        task.wake();
        task.call_freeze_hooks();
    }
}

fn run_of(task: &Task) -> Option<Rc<SkipRun>> {
    if task.has(Flag::SKIPPING) {
        task.extra()?.skip.clone()
    } else {
        None
    }
}

/// A child that is about to start joins its parent's skip.
pub(crate) fn inherit(child: &Task, parent: &Task) {
    if let Some(run) = run_of(parent) {
        child.set(Flag::SKIPPING, true);
        child.extra_mut().skip = Some(run);
    }
}

/// A running coroutine joins its new parent's skip.
pub(crate) fn adopt(child: &Rc<Task>, parent: &Task) {
    if let Some(run) = run_of(parent) {
        enlist(child, &run);
    }
}

pub(crate) fn enqueue(task: &Rc<Task>) {
    if let Some(run) = run_of(task) {
        run.woken.borrow_mut().push_back(Rc::downgrade(task));
    }
}

/// Puts something of a skipping task on the agenda, and returns the frame in which it is due.
pub(crate) fn schedule(task: &Rc<Task>, frames: u64, due: Due) -> u64 {
    let run = run_of(task).expect("a skipping task has its run");
    let frames = if run.steps.get() < HURRY {
        frames.clamp(1, u32::MAX.into())
    } else {
        1
    };
    let frame = run.frame.get() + frames;
    run.agenda
        .borrow_mut()
        .insert((frame, task.rank(), due), Rc::downgrade(task));
    frame
}

/// The frame that a skipping task's skip has reached.
pub(crate) fn frame(task: &Task) -> u64 {
    run_of(task).map_or(0, |run| run.frame.get())
}

impl SkipRun {
    /// The next task to step: one that is woken, or else whichever is due first.
    fn next(&self) -> Option<Rc<Task>> {
        loop {
            let woken = self.woken.borrow_mut().pop_front();
            if let Some(task) = woken {
                match task
                    .upgrade()
                    .filter(|task| task.has(Flag::WOKEN) && task.may_step())
                {
                    Some(task) => return Some(task),
                    None => continue,
                }
            }
            let ((frame, _, due), task) = self.agenda.borrow_mut().pop_first()?;
            let Some(task) = task.upgrade().filter(|task| !task.is_done()) else {
                continue;
            };
            if let Due::Timer(index) = due
                && !skipping::fire_skipped(&task, index, frame)
            {
                continue;
            }
            self.frame.update(|now| now.max(frame));
            task.set(Flag::WOKEN, false);
            task.wake();
        }
    }
}

pub(crate) fn drain(run: &SkipRun) {
    // While the root is on the call stack, it could not take its turns.
    let root = run.root.upgrade();
    if root.as_ref().is_some_and(|root| root.is_on_stack()) || run.draining.replace(true) {
        return;
    }
    while run.steps.get() < MAX_STEPS
        && let Some(task) = run.next()
    {
        run.steps.update(|steps| steps + 1);
        if run.steps.get() == HURRY {
            let last = run
                .agenda
                .borrow()
                .last_key_value()
                .map(|((frame, ..), _)| *frame);
            run.frame.update(|now| now.max(last.unwrap_or(0)));
        }
        // The last step is a normal one already, and begins a wait that takes its time.
        if run.steps.get() == MAX_STEPS {
            give_up(run, root.as_ref().unwrap_or(&task), &task);
        }
        scheduler::step(&task);
    }
    run.draining.set(false);
}

fn give_up(run: &SkipRun, root: &Rc<Task>, stepping: &Rc<Task>) {
    // Some of the waiting may have left the tree.
    let waiting = run.agenda.take().into_values().chain(run.woken.take());
    let others = waiting
        .filter_map(|task| task.upgrade())
        .chain([stepping.clone()]);
    for task in tree(root)
        .into_iter()
        .chain(others)
        .filter(|task| !task.is_done())
    {
        task.set(Flag::SKIPPING, false);
        task.extra_mut().skip = None;
        skipping::take_back_all(&task);
        // Its frame waits have to begin anew.
        if !Rc::ptr_eq(&task, stepping) {
            task.wake();
        }
    }
    let host = &root.core.host;
    host.report(&format!(
        "{}.skip: coroutine \"{}\" has not ended after {MAX_STEPS} steps, and runs on normally",
        host.class_names().1,
        root.name()
    ));
}
