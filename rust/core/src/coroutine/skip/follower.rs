//! What the embedder plays on a skip's clock beside the coroutines, such as a tween.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::{Rc, Weak};

use super::SkipRun;
use crate::coroutine::{Coroutine, Flag};

/// What a frame would do to a follower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    /// Nothing.
    Still,
    /// It moves with the clock, but is no reason for the clock to go on.
    Endless,
    /// It is on its way to an end.
    Finite,
}

/// When in a frame a follower moves. All come after the coroutines that are due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Only if it was moving as the frame began.
    Early,
    /// Also if the early ones have set it going.
    Middle,
    /// Also if either of the others has.
    Late,
}

/// Something that takes its time on the clock of a skip.
pub trait Follower {
    /// It moves while this one is being skipped, and is neither paused nor held.
    fn coroutine(&self) -> Option<Coroutine>;

    /// Of the followers that stand for one thing, only the first moves in a frame.
    fn subject(&self) -> u64;

    /// It is always the same.
    fn phase(&self) -> Phase;

    /// Runs no user code.
    fn motion(&self) -> Motion;

    /// Moves it by one frame.
    fn play(&self, frame: &SkipFrame);
}

/// One frame of a skip, for one follower.
pub struct SkipFrame {
    /// Its length in the game time of the follower's coroutine.
    pub seconds: f64,
    /// The skip is near its limit, so a follower goes to its end if it can.
    pub hurries: bool,
    run: Weak<SkipRun>,
}

impl SkipFrame {
    /// Makes the skip stand from the end of this phase on.
    pub fn pause(&self) -> SkipPause {
        if let Some(run) = self.run.upgrade() {
            run.pauses.update(|it| it + 1);
        }
        SkipPause(self.run.clone())
    }
}

/// Keeps a skip from its next phase.
#[must_use = "the skip stands until this is resumed"]
pub struct SkipPause(Weak<SkipRun>);

impl SkipPause {
    /// Plays the skip on, inside this call.
    pub fn resume(self) {
        if let Some(run) = self.0.upgrade() {
            run.pauses.update(|it| it - 1);
            run.play();
        }
    }
}

#[derive(Default)]
pub(crate) struct Followers {
    /// By the embedder's numbers, which give their order.
    all: RefCell<BTreeMap<u64, Weak<dyn Follower>>>,
    /// `None` between frames.
    phase: Cell<Option<Phase>>,
    /// Those that have yet to move in this phase.
    due: RefCell<VecDeque<Weak<dyn Follower>>>,
}

fn moving_with(follower: &dyn Follower, run: &Rc<SkipRun>) -> Option<Coroutine> {
    (follower.coroutine()).filter(|it| run.has(&it.0) && !it.0.has(Flag::FROZEN | Flag::ENDING))
}

impl SkipRun {
    pub fn add_follower(&self, number: u64, follower: Weak<dyn Follower>) {
        self.followers.all.borrow_mut().insert(number, follower);
    }
}

impl Followers {
    fn of(&self, run: &Rc<SkipRun>) -> Vec<Rc<dyn Follower>> {
        let mut all = self.all.borrow_mut();
        all.retain(|_, follower| follower.strong_count() > 0);
        let living = all.values().filter_map(Weak::upgrade);
        living
            .filter(|it| moving_with(&**it, run).is_some())
            .collect()
    }

    pub fn clear(&self) {
        drop((self.all.take(), self.due.take()));
    }

    /// The greatest.
    pub fn motion(&self, run: &Rc<SkipRun>) -> Motion {
        let motions = self.of(run).into_iter().map(|it| it.motion());
        motions.max().unwrap_or(Motion::Still)
    }

    pub fn begin_frame(&self, run: &Rc<SkipRun>) {
        self.begin(Phase::Early, run);
    }

    /// False if the frame is over.
    pub fn begin_next_phase(&self, run: &Rc<SkipRun>) -> bool {
        match self.phase.take() {
            Some(Phase::Early) => self.begin(Phase::Middle, run),
            Some(Phase::Middle) => self.begin(Phase::Late, run),
            Some(Phase::Late) | None => return false,
        }
        true
    }

    fn begin(&self, phase: Phase, run: &Rc<SkipRun>) {
        self.phase.set(Some(phase));
        let (mut due, mut subjects) = (self.of(run), BTreeSet::new());
        due.retain(|it| {
            it.phase() == phase && it.motion() != Motion::Still && subjects.insert(it.subject())
        });
        self.due.borrow_mut().extend(due.iter().map(Rc::downgrade));
    }

    /// False if the phase is over.
    pub fn play_next(&self, run: &Rc<SkipRun>) -> bool {
        let Some(next) = self.due.borrow_mut().pop_front() else {
            return false;
        };
        if let Some(follower) = next.upgrade()
            && let Some(Coroutine(task)) = moving_with(&*follower, run)
        {
            task.guard_cleanup(|| {
                follower.play(&SkipFrame {
                    seconds: task.skip_delta(),
                    hurries: run.hurries(),
                    run: Rc::downgrade(run),
                });
            });
        }
        true
    }
}
