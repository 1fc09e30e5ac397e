//! Skipping a coroutine and its descendants.
//!
//! A wait that a skip ends still suspends. The skip has a [clock](clock) of its own, whose frames
//! it plays one after the other. So things happen in the order in which they would have, and an
//! endless loop meets the limit instead of freezing the game.

mod clock;
mod follower;
mod forward;
mod game;

use std::rc::{Rc, Weak};

pub(crate) use self::clock::{Due, SkipRun};
pub use self::follower::{Follower, Motion, Phase, SkipFrame, SkipPause};
pub use self::forward::Forwarded;
pub use self::game::GameSkip;
use super::{Coroutine, Flag, Task};
use crate::clock::{SKIP_DELTA, to_nanos};
use crate::context::CONTEXT;

pub(crate) fn skip(root: &Rc<Task>) {
    if root.is_done() || root.has(Flag::SKIPPING) {
        return;
    }
    let run = SkipRun::new(root);
    enlist(root, &run);
    run.play();
}

/// Ends every skip that a task or one of its descendants takes part in.
pub(crate) fn end(task: &Rc<Task>) {
    for run in tree(task).iter().filter_map(|task| run_of(task)) {
        run.dismiss();
    }
    forward::end(task);
    GameSkip::end_all();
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
    for task in tree(root) {
        change_run(&task, Some(run));
        task.set(Flag::WOKEN, false);
        task.wake();
        task.announce_change();
    }
}

/// Its timers go along, with what they have left.
fn change_run(task: &Task, run: Option<&Rc<SkipRun>>) {
    // The running step may be this task's, and its frame waits have to notice.
    CONTEXT.with(|context| context.close_shortcuts());
    task.retime(|now| {
        set_run(task, run);
        now
    });
    task.touch();
}

fn set_run(task: &Task, run: Option<&Rc<SkipRun>>) {
    task.set(Flag::SKIPPING, run.is_some());
    let mut extra = task.extra_mut();
    extra.skip = run.cloned();
    extra.skipped_until = run.map_or(0, |run| run.frame());
}

pub(crate) fn run_of(task: &Task) -> Option<Rc<SkipRun>> {
    if task.has(Flag::SKIPPING) {
        task.extra()?.skip.clone()
    } else {
        None
    }
}

/// A child that is about to start joins its parent's skip.
pub(crate) fn inherit(child: &Task, parent: &Task) {
    if let Some(run) = run_of(parent) {
        set_run(child, Some(&run));
    }
}

/// A running coroutine joins its new parent's skip.
pub(crate) fn adopt(child: &Rc<Task>, parent: &Task) {
    if let Some(run) = run_of(parent) {
        enlist(child, &run);
    }
}

impl Task {
    /// The game seconds of one frame of a skip. A coroutine at speed 0 is skipped as at speed 1.
    pub fn skip_delta(&self) -> f64 {
        let delta = SKIP_DELTA * self.speed();
        if delta > 0.0 { delta } else { SKIP_DELTA }
    }

    /// Moves its game time over the frames that its skip has played since the previous call.
    #[cold]
    pub fn catch_up_with_skip(&self) {
        let frames = self.forget_skipped_frames();
        if frames > 0 && !self.has(Flag::FROZEN) {
            let passed = to_nanos(frames as f64 * self.skip_delta());
            self.set_now(self.now().saturating_add(passed));
        }
    }

    /// Gives their number.
    pub fn forget_skipped_frames(&self) -> u64 {
        run_of(self).map_or(0, |run| {
            run.frame() - std::mem::replace(&mut self.extra_mut().skipped_until, run.frame())
        })
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Tells whether the coroutine goes by the clock of a skip. A fast-forward is no skip.
    pub fn plays_skip(&self) -> bool {
        self.0.has(Flag::SKIPPING) && !self.is_done()
    }

    /// Has the coroutine's present skip play `follower`. Lower numbers move first.
    pub fn follow_skip(&self, number: u64, follower: Weak<dyn Follower>) {
        if let Some(run) = run_of(&self.0) {
            run.add_follower(number, follower);
        }
    }
}
