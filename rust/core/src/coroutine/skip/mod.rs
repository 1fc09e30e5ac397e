//! Skipping a coroutine and its descendants.
//!
//! A wait that a skip ends still suspends. The skip has a [clock](clock) of its own, whose frames
//! it plays one after the other. So things happen in the order in which they would have, and an
//! endless loop meets the limit instead of freezing the game.

mod clock;
mod game;
mod sources;

use std::rc::Rc;

pub(crate) use self::clock::{Due, SkipClock};
pub use self::game::GameSkip;
pub use self::sources::{Skip, Sources};
use super::{Coroutine, Flag, Task};
use crate::clock::{SKIP_DELTA, to_nanos};
use crate::context::CONTEXT;

pub(crate) fn skip(root: &Rc<Task>) {
    if root.is_done() {
        return;
    }
    let Some(skip) = skip_of(root) else {
        let skip = SkipClock::new(root);
        enlist(root, &skip);
        return skip.play();
    };
    // The skip may be keeping the normal pace for an ancestor that waits for a signal.
    if skip.add_root(root) {
        skip.play();
    }
}

/// Ends every skip that a task or one of its descendants takes part in.
pub(crate) fn end(task: &Rc<Task>) {
    for skip in tree(task).iter().filter_map(|task| skip_of(task)) {
        skip.dismiss();
    }
    GameSkip::end_all();
}

/// Gives a task and its descendants, as far as they have not ended, in the order of their steps.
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

fn enlist(root: &Rc<Task>, skip: &Rc<SkipClock>) {
    for task in tree(root) {
        change_skip(&task, Some(skip));
        task.set(Flag::WOKEN, false);
        task.wake();
        task.announce_change();
    }
}

/// The task's timers go along, with what they have left.
fn change_skip(task: &Task, skip: Option<&Rc<SkipClock>>) {
    // The running step may be this task's, and its frame waits have to notice.
    CONTEXT.with(|context| context.close_shortcuts());
    task.retime(|now| {
        set_skip(task, skip);
        now
    });
    task.touch();
}

fn set_skip(task: &Task, skip: Option<&Rc<SkipClock>>) {
    task.set(Flag::SKIPPING, skip.is_some());
    let mut extra = task.extra_mut();
    extra.skip = skip.cloned();
    extra.skipped_until = skip.map_or(0, |skip| skip.frame());
    drop(extra);
    if !task.is_traced() {
        task.clear_notes();
    }
}

pub(crate) fn skip_of(task: &Task) -> Option<Rc<SkipClock>> {
    if task.has(Flag::SKIPPING) {
        task.extra()?.skip.clone()
    } else {
        None
    }
}

/// Gives the task's skip, unless the task goes by its lane for now.
pub(crate) fn clock_of(task: &Task) -> Option<Rc<SkipClock>> {
    skip_of(task).filter(|skip| !skip.uses_lanes.get())
}

/// A child that is about to start joins its parent's skip.
pub(crate) fn inherit(child: &Task, parent: &Task) {
    if let Some(skip) = skip_of(parent) {
        set_skip(child, Some(&skip));
    }
}

/// A running coroutine joins its new parent's skip. If there is none, it stays in its own.
pub(crate) fn adopt(child: &Rc<Task>, parent: Option<&Rc<Task>>) {
    if let Some(skip) = parent.and_then(|parent| skip_of(parent)) {
        enlist(child, &skip);
    } else if let Some(skip) = skip_of(child) {
        skip.add_root(child);
    }
}

impl Task {
    /// Gives the game seconds of one frame of a skip. A coroutine at speed 0 is skipped as at speed 1.
    pub fn skip_delta(&self) -> f64 {
        let delta = SKIP_DELTA * self.speed();
        if delta > 0.0 { delta } else { SKIP_DELTA }
    }

    /// Moves the task's game time over the frames that its skip has played since the previous call.
    #[cold]
    pub fn catch_up_with_skip(&self) {
        let frames = self.forget_skipped_frames();
        if frames > 0 && !self.has(Flag::FROZEN) {
            let passed = to_nanos(frames as f64 * self.skip_delta());
            self.set_now(self.now().saturating_add(passed));
        }
    }

    /// Leaves those frames out of the task's game time, and gives their number.
    pub fn forget_skipped_frames(&self) -> u64 {
        skip_of(self).map_or(0, |skip| {
            skip.frame() - std::mem::replace(&mut self.extra_mut().skipped_until, skip.frame())
        })
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives the [`Skip::id`] of the coroutine's skip. A fast-forward is no skip.
    pub fn skip_id(&self) -> Option<u64> {
        skip_of(&self.0)
            .filter(|_| !self.is_done())
            .map(|skip| skip.id)
    }

    /// Gives the game seconds of one frame of a skip.
    pub fn skip_delta(&self) -> f64 {
        self.0.skip_delta()
    }
}
