//! Fast-forwarding a coroutine and its descendants.
//!
//! A wait that a skip ends still suspends, and is woken at once. So the members of a tree take
//! turns, and an endless loop among them meets the limit instead of freezing the game.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use super::{Flag, Task};
use crate::context::CONTEXT;
use crate::{scheduler, timer};

/// Steps that one `skip` takes.
const MAX_STEPS: u32 = 100_000;

/// What the coroutines that are skipped together share.
pub(crate) struct SkipRun {
    root: Weak<Task>,
    woken: RefCell<VecDeque<Weak<Task>>>,
    steps: Cell<u32>,
    draining: Cell<bool>,
}

pub(crate) fn skip(root: &Rc<Task>) {
    if root.is_done() || root.has(Flag::SKIPPING) {
        return;
    }
    let run = Rc::new(SkipRun {
        root: Rc::downgrade(root),
        woken: RefCell::default(),
        steps: Cell::new(0),
        draining: Cell::new(false),
    });
    enlist(root, &run);
    drain(&run);
}

fn tree(root: &Rc<Task>) -> Vec<Rc<Task>> {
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
        timer::skip_all(&task);
        task.set(Flag::WOKEN, false);
        task.wake();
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

pub(crate) fn drain(run: &SkipRun) {
    // While the root is on the call stack, it could not take its turns.
    let root = run.root.upgrade().filter(|root| !root.is_on_stack());
    let Some(root) = root.filter(|_| !run.draining.replace(true)) else {
        return;
    };
    let pop = || run.woken.borrow_mut().pop_front();
    while let Some(task) = pop() {
        let Some(task) = task.upgrade() else { continue };
        if !task.has(Flag::WOKEN) || !task.has(Flag::SKIPPING) || !task.may_step() {
            continue;
        }
        run.steps.update(|steps| steps + 1);
        // The last step is a normal one already, and begins a wait that takes its time.
        if run.steps.get() == MAX_STEPS {
            give_up(&root);
        }
        scheduler::step(&task);
    }
    run.draining.set(false);
}

fn give_up(root: &Rc<Task>) {
    for task in tree(root) {
        task.set(Flag::SKIPPING, false);
        task.extra_mut().skip = None;
    }
    let host = &root.core.host;
    host.report(&format!(
        "{}.skip: coroutine \"{}\" has not ended after {MAX_STEPS} steps, and runs on normally",
        host.class_names().1,
        root.name()
    ));
}
