//! A skip of the whole game, which the engine plays by hurrying its own frames.

use std::rc::{Rc, Weak};

use crate::context::CONTEXT;

/// Until this is dropped, every coroutine of the thread
/// [is skipping](crate::Coroutine::is_skipping), though its waits take their time. Neither making
/// nor dropping one runs user code.
pub struct GameSkip(usize);

impl GameSkip {
    /// Any coroutine's [`end_skip`](crate::Coroutine::end_skip) calls `end`, which is to drop this.
    pub fn new(end: Rc<dyn Fn()>) -> Self {
        let key = CONTEXT.with(|context| context.game_skips.borrow_mut().insert(end));
        tell_schedulers();
        Self(key)
    }

    pub(crate) fn is_on() -> bool {
        CONTEXT.with(|context| !context.game_skips.borrow().is_empty())
    }

    pub(super) fn end_all() {
        let ends = CONTEXT.with(|context| context.game_skips.borrow().clone());
        for (_, end) in ends {
            end();
        }
    }
}

impl Drop for GameSkip {
    fn drop(&mut self) {
        let _end = CONTEXT.with(|context| context.game_skips.borrow_mut().remove(self.0));
        tell_schedulers();
    }
}

/// Schedulers trace during a game's skip, so that `waits_only_for` can look into groups.
fn tell_schedulers() {
    let schedulers = CONTEXT.with(|context| context.schedulers.borrow().clone());
    for core in schedulers.values().filter_map(Weak::upgrade) {
        let traced = core.tracing.get();
        core.update_tracing();
        for task in core.arena.tasks() {
            if !traced && task.is_suspended() {
                // The task leaves its notes in the next poll.
                task.wake();
            }
            task.call_change_hooks();
        }
    }
}
