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
use crate::scheduler::{self, Entry, Rank};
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
    /// Those that have yet to step in this round. As in a tick, the first round of a frame is of
    /// those that are due, and each further one of those that the previous has woken.
    round: RefCell<VecDeque<(Weak<Task>, Entry)>>,
    woken: RefCell<Vec<Weak<Task>>>,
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
        run.woken.borrow_mut().push(Rc::downgrade(task));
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
    /// The next task to step.
    fn next(&self) -> Option<Rc<Task>> {
        loop {
            let next = self.round.borrow_mut().pop_front();
            let Some((task, entry)) = next else {
                self.begin_round()?;
                continue;
            };
            // A step that it has taken meanwhile has made the entry stale.
            let is_owed = |task: &Rc<Task>| task.core.arena.is_valid(entry) && task.may_step();
            if let Some(task) = task.upgrade().filter(is_owed) {
                return Some(task);
            }
        }
    }

    fn begin_round(&self) -> Option<()> {
        let woken = self.woken.take().into_iter().filter_map(|it| it.upgrade());
        let mut tasks: Vec<_> = woken.filter(|task| task.has(Flag::WOKEN)).collect();
        if tasks.is_empty() {
            tasks = self.begin_frame()?;
        }
        tasks.retain(|task| !task.is_done());
        tasks.sort_unstable_by_key(|task| task.rank());
        let entries = tasks.iter().map(|it| (Rc::downgrade(it), it.touch()));
        self.round.borrow_mut().extend(entries);
        Some(())
    }

    /// Goes to the next frame in which something is due, and gives those tasks. All its timers fire
    /// before any step, so that races see their ties.
    fn begin_frame(&self) -> Option<Vec<Rc<Task>>> {
        let (frame, ..) = *self.agenda.borrow().first_key_value()?.0;
        let next = || {
            let mut agenda = self.agenda.borrow_mut();
            let first = agenda.first_entry().filter(|it| it.key().0 == frame);
            first.map(|it| it.remove_entry())
        };
        let mut tasks = Vec::new();
        while let Some(((.., due), task)) = next() {
            let Some(task) = task.upgrade().filter(|task| !task.is_done()) else {
                continue;
            };
            if let Due::Timer(index) = due
                && !skipping::fire_skipped(&task, index, frame)
            {
                continue;
            }
            self.frame.update(|now| now.max(frame));
            tasks.push(task);
        }
        Some(tasks)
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
    let others = (run.agenda.take().into_values())
        .chain(run.round.take().into_iter().map(|(task, _)| task))
        .chain(run.woken.take())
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
