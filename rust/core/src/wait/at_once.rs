//! Keeps a loop on waits that end at once from freezing the game.

use crate::context::CONTEXT;
use crate::coroutine::{Flag, Task};
use crate::report::{self, Severity};

/// This many waits may end at once in one step.
const LIMIT: u32 = 100_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct AtOnceCount {
    step: u64,
    count: u32,
    warned: bool,
}

impl AtOnceCount {
    pub const NONE: Self = Self {
        step: 0,
        count: 0,
        warned: false,
    };

    /// Tells whether this wait is within the limit, and whether it is the first ever that is not.
    fn extend(&mut self, step: u64) -> (bool, bool) {
        if std::mem::replace(&mut self.step, step) != step {
            self.count = 0;
        }
        self.count = self.count.saturating_add(1);
        let within = self.count <= LIMIT;
        (
            within,
            !within && !std::mem::replace(&mut self.warned, true),
        )
    }
}

/// Counts a wait that could end at once. Gives `false` if the wait has to take a frame instead.
pub(super) fn goes_on(task: &Task, wait: &str) -> bool {
    let hidden = task.has(Flag::HIDDEN);
    let (within, warns) = if hidden {
        // A function that is no coroutine gets a new task for each wait, so those count together.
        CONTEXT
            .with(|context| (context.at_once_count.borrow_mut()).extend(context.last_serial.get()))
    } else {
        let step = (task.core.arena).with_body(task.slot, |body| body.steps.get());
        task.extra_mut().at_once_count.extend(step.into())
    };
    if warns {
        let who = if hidden {
            "A function outside any coroutine".to_owned()
        } else {
            format!("Coroutine \"{}\"", task.name())
        };
        report::log(
            Severity::Warning,
            &format!(
                "{who} has waited {LIMIT} times in one step, without suspending, for {wait}. The next \
             such wait takes a frame. Does its loop lack a wait that takes time?"
            ),
        );
    }
    within
}
