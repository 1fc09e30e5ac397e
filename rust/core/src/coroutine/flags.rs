//! A task's flags, and the combinations that cannot occur.

use super::{Coroutine, Task};
use crate::state::State;

bitflags::bitflags! {
    /// [`Task::check_flags`] says which flags imply or exclude each other.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flag: u32 {
        // These flags say how the task's clock runs.

        /// The task's own `pause` has been called.
        const OWN_PAUSE = 1;
        /// The task or an ancestor is paused.
        const PAUSED = 1 << 1;
        /// The task's owner or its scheduler cannot process.
        const HELD = 1 << 2;
        /// The task's clock stands: before its first step, while it is paused or held, and after
        /// its end.
        const FROZEN = 1 << 3;
        /// The task's speed, with its ancestors', is not 1.
        const SCALED = 1 << 4;
        /// The task's own `ignore_time_scale` is on.
        const IGNORES_TIME_SCALE = 1 << 5;
        /// The task or an ancestor ignores the time scale.
        const UNSCALED = 1 << 6;
        /// The task goes by the clock of a skip.
        const SKIPPING = 1 << 7;

        // These flags say where the task is in its life.

        /// The task's first step is taken on the spot rather than queued.
        const AT_ONCE = 1 << 8;
        /// The task's first step waits for the coroutines that it replaces.
        const REPLACING = 1 << 9;
        /// The task has taken a step.
        const STEPPED = 1 << 10;
        /// The task counts as live.
        const COUNTED = 1 << 11;
        /// The task works for the Godot crate, and appears in no list.
        const HIDDEN = 1 << 12;
        /// The task was stopped or failed from inside, and ends with this step.
        const ENDING = 1 << 13;
        /// There was [news](Self::NEWS) as the task's latest step began.
        const HAD_NEWS = 1 << 14;
        /// The task's cleanup has begun.
        const FINALIZING = 1 << 15;
        /// The task's cleanup is over, and its slot belongs to someone else.
        const FINISHED = 1 << 16;

        // These flags say what has happened since the task's latest step.

        /// The task is queued for a step in this frame.
        const WOKEN = 1 << 17;
        /// A wake-up came when the task could not step, and is still owed.
        const KEPT = 1 << 18;
        /// One of the task's timers has fired.
        const TIMER_FIRED = 1 << 19;
        /// The task is owed a step once it thaws, though nothing has woken it: it has missed a
        /// frame, or was polled only to check a race.
        const DEFERRED = 1 << 20;
        /// The task's wait may be polled many times, and has set [`Task::waiting_since`] itself.
        const SAME_WAIT = 1 << 21;
        /// `Extra::step_wakers` is not empty. A plain step thus never has to look there.
        const STEP_WAKERS = 1 << 22;

        // These flags give the task's part in races and groups.

        /// The task is polling the items of a race.
        const RACING = 1 << 23;
        /// The task is polling the two futures of a `both`.
        const PAIRING = 1 << 24;
        /// The task is dropping the losers of a race.
        const RACE_OVER = 1 << 25;
        /// `Extra::blocked` is not empty.
        const BLOCKS_ITEMS = 1 << 26;
        /// The task is an item of its parent's race.
        const ITEM = 1 << 27;
        /// The task or an ancestor is such an item.
        const IN_RACE = 1 << 28;
        /// Some race has joined the task.
        const RACED = 1 << 29;

        /// This is [`Coroutine::drives_sources`].
        const DRIVES_SOURCES = 1 << 30;
    }
}

impl Flag {
    /// Any of these means that a wait of the task may have ended.
    pub const NEWS: Self = Self::WOKEN.union(Self::KEPT).union(Self::TIMER_FIRED);
}

impl Task {
    /// Tells whether any of these flags is set.
    #[inline]
    pub fn has(&self, flags: Flag) -> bool {
        self.flags.get().intersects(flags)
    }

    #[inline]
    pub fn set(&self, flags: Flag, on: bool) {
        self.flags
            .update(|old| if on { old | flags } else { old - flags });
    }

    /// In debug builds, asserts what holds before and after each step, and around the cleanup.
    #[inline]
    pub fn check_flags(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        let (state, has) = (self.state.get(), |flags| self.has(flags));
        let check = |holds: bool, rule: &str| {
            assert!(holds, "{rule}: {state:?}, {:?}", self.flags.get());
        };
        let implies = |flag, other, rule| check(!has(flag) || has(other), rule);
        let excludes = |flag, other, rule| check(!(has(flag) && has(other)), rule);

        excludes(Flag::COUNTED, Flag::HIDDEN, "no hidden task counts");
        excludes(Flag::REPLACING, Flag::STEPPED, "a replacement waits");
        implies(Flag::FINISHED, Flag::FINALIZING, "the cleanup comes first");
        let polling = Flag::RACING | Flag::PAIRING | Flag::RACE_OVER;
        check(!has(polling), "these last only for a part of a step");
        if state.is_done() {
            check(has(Flag::FROZEN), "the clock stands after the end");
            check(!has(Flag::COUNTED), "an ended task does not count");
            return;
        }
        check(!has(Flag::FINALIZING), "the end comes before the cleanup");
        check(state != State::Paused, "a pause is a flag");
        if state == State::Running {
            let stands = has(Flag::PAUSED | Flag::HELD) || !has(Flag::STEPPED);
            check(has(Flag::FROZEN) == stands, "the clock stands for a cause");
            implies(Flag::OWN_PAUSE, Flag::PAUSED, "a pause passes down");
            implies(Flag::IGNORES_TIME_SCALE, Flag::UNSCALED, "it is unscaled");
            implies(Flag::ITEM, Flag::IN_RACE, "an item is in a race");
        }
    }
}

#[doc(hidden)]
impl Coroutine {
    pub fn is_hidden(&self) -> bool {
        self.0.has(Flag::HIDDEN)
    }

    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.0.has(Flag::FROZEN)
    }

    /// Tells whether the coroutine is taking a step, perhaps further up the call stack.
    pub fn is_on_stack(&self) -> bool {
        self.0.is_on_stack()
    }

    /// Unlike [`Self::is_frozen`], this is false for a coroutine that only has yet to step.
    pub fn is_paused_or_held(&self) -> bool {
        self.0.has(Flag::PAUSED | Flag::HELD)
    }

    pub fn is_finished(&self) -> bool {
        self.0.has(Flag::FINISHED)
    }

    /// Tells whether the coroutine has been stopped or failed from inside.
    #[inline]
    pub fn is_ending(&self) -> bool {
        self.0.has(Flag::ENDING)
    }

    /// Tells whether a wait that could end at once has to suspend all the same.
    #[inline]
    pub fn must_yield(&self) -> bool {
        self.0.must_yield()
    }
}
