//! The frames of a skip.
//!
//! There are 60 to the second. Each is played like one of the engine's: first the coroutines that
//! are due, then the [followers](super::Follower), phase by phase. While no follower moves, the
//! clock goes straight to the next frame in which something is due.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

use super::follower::Followers;
use super::{Motion, change_run, run_of, tree};
use crate::coroutine::{Coroutine, Flag, Task};
use crate::report;
use crate::scheduler::{self, Entry, Rank};
use crate::timer::skipping;

/// Steps that one `skip` takes. A frame in which followers move counts as one.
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
    pub(super) followers: Followers,
    /// How many [`SkipPause`](super::SkipPause)s there are.
    pub(super) pauses: Cell<u32>,
    steps: Cell<u32>,
    is_playing: Cell<bool>,
}

impl SkipRun {
    pub(super) fn new(root: &Rc<Task>) -> Rc<Self> {
        Rc::new(Self {
            root: Rc::downgrade(root),
            ..Self::default()
        })
    }

    pub fn frame(&self) -> u64 {
        self.frame.get()
    }

    pub fn hurries(&self) -> bool {
        self.steps.get() >= HURRY
    }

    pub(super) fn has(self: &Rc<Self>, task: &Task) -> bool {
        !task.is_done() && run_of(task).is_some_and(|run| Rc::ptr_eq(&run, self))
    }

    pub fn enqueue(&self, task: &Rc<Task>) {
        self.woken.borrow_mut().push(Rc::downgrade(task));
    }

    /// Puts something on the agenda, and returns the frame in which it is due.
    pub fn schedule(&self, task: &Rc<Task>, frames: u64, due: Due) -> u64 {
        let most = if self.hurries() { 1 } else { i32::MAX as u64 };
        let frame = self.frame() + frames.clamp(1, most);
        let mut agenda = self.agenda.borrow_mut();
        agenda.insert((frame, task.rank(), due), Rc::downgrade(task));
        frame
    }

    /// Plays for as long as there is something that a skip can bring nearer to its end.
    pub fn play(self: &Rc<Self>) {
        // While the root is on the call stack, it could not take its turns.
        let root = self.root.upgrade();
        if root.as_ref().is_some_and(|root| root.is_on_stack()) || self.is_playing.replace(true) {
            return;
        }
        loop {
            if let Some(task) = self.next_task() {
                // The last step is a normal one already, and begins a wait that takes its time.
                self.count_step(Some(&task));
                scheduler::step(&task);
            } else if self.followers.play_next(self) {
            } else if self.pauses.get() > 0 {
                break;
            } else if !self.followers.begin_next_phase(self) && !self.begin_frame() {
                if let Some(root) = &root {
                    self.note_strangers(root);
                }
                break;
            }
        }
        self.is_playing.set(false);
    }

    fn next_task(&self) -> Option<Rc<Task>> {
        loop {
            let next = self.round.borrow_mut().pop_front();
            let Some((task, entry)) = next else {
                let woken = self.woken.take().into_iter().filter_map(|it| it.upgrade());
                let woken: Vec<_> = woken.filter(|task| task.has(Flag::WOKEN)).collect();
                if woken.is_empty() {
                    return None;
                }
                self.begin_round(woken);
                continue;
            };
            // A step that it has taken meanwhile has made the entry stale.
            let is_owed = |task: &Rc<Task>| task.core.arena.is_valid(entry) && task.may_step();
            if let Some(task) = task.upgrade().filter(is_owed) {
                return Some(task);
            }
        }
    }

    fn begin_round(&self, mut tasks: Vec<Rc<Task>>) {
        tasks.retain(|task| !task.is_done());
        tasks.sort_unstable_by_key(|task| task.rank());
        let entries = tasks.iter().map(|it| (Rc::downgrade(it), it.touch()));
        self.round.borrow_mut().extend(entries);
    }

    /// The first entry of the agenda that has not lapsed. It stays there.
    fn first_due(self: &Rc<Self>) -> Option<(u64, Due, Rc<Task>)> {
        let mut agenda = self.agenda.borrow_mut();
        loop {
            let first = agenda.first_entry()?;
            let (frame, _, due) = *first.key();
            let stands = |task: &Rc<Task>| match due {
                Due::Timer(index) => skipping::is_due(task, index, frame),
                Due::NextFrame => true,
            };
            match first
                .get()
                .upgrade()
                .filter(|it| self.has(it) && stands(it))
            {
                Some(task) => return Some((frame, due, task)),
                None => _ = first.remove(),
            }
        }
    }

    /// False if there is nothing to play one for. All its timers fire before any step, so that races
    /// see their ties.
    fn begin_frame(self: &Rc<Self>) -> bool {
        let frame = match (self.followers.motion(self), self.first_due()) {
            (Motion::Still | Motion::Endless, None) => return false,
            (Motion::Still, Some((frame, ..))) => frame,
            _ => {
                self.count_step(None);
                self.frame() + 1
            }
        };
        self.frame.update(|now| now.max(frame));
        let mut tasks = Vec::new();
        while let Some((_, due, task)) = self.first_due().filter(|it| it.0 <= frame) {
            self.agenda.borrow_mut().pop_first();
            if let Due::Timer(index) = due {
                skipping::fire_skipped(&task, index, self.hurries());
            }
            tasks.push(task);
        }
        self.begin_round(tasks);
        self.followers.begin_frame(self);
        true
    }

    fn count_step(self: &Rc<Self>, stepping: Option<&Rc<Task>>) {
        self.steps.update(|steps| steps + 1);
        if self.steps.get() == HURRY {
            let agenda = self.agenda.borrow();
            let last = agenda.last_key_value().map(|((frame, ..), _)| *frame);
            self.frame.update(|now| now.max(last.unwrap_or(0)));
        } else if self.steps.get() == MAX_STEPS {
            self.woken.borrow_mut().extend(stepping.map(Rc::downgrade));
            self.dismiss();
            if let Some(root) = self.root.upgrade().or(stepping.cloned()) {
                let (host, name) = (&root.core.host, root.name());
                report::error(&format!(
                    "{}.skip: coroutine \"{name}\" has not ended after {MAX_STEPS} steps, and runs \
                     on normally",
                    host.names().handle,
                ));
            }
        }
    }

    /// Lets its coroutines go on at their normal pace.
    pub(super) fn dismiss(self: &Rc<Self>) {
        // Some of the waiting may have left the tree.
        let others = (self.agenda.take().into_values())
            .chain(self.round.take().into_iter().map(|(task, _)| task))
            .chain(self.woken.take())
            .filter_map(|task| task.upgrade());
        let tasks = self
            .root
            .upgrade()
            .iter()
            .flat_map(tree)
            .collect::<Vec<_>>();
        self.followers.clear();
        for task in tasks.into_iter().chain(others).filter(|it| self.has(it)) {
            change_run(&task, None);
            task.announce_change();
            // Its frame waits have to begin anew.
            if !task.is_on_stack() {
                task.wake();
            }
        }
    }

    /// Tells the host of the joined coroutines that the skip has to wait for.
    fn note_strangers(self: &Rc<Self>, root: &Rc<Task>) {
        if !root.core.tracing.get() {
            return;
        }
        let is_skipped = |task: &Rc<Task>| task.has(Flag::SKIPPING);
        for task in tree(root).into_iter().filter(|task| self.has(task)) {
            for other in task.root_note().joined() {
                if !other.is_done() && !is_skipped(&other) && !other.parent().iter().any(is_skipped)
                {
                    let host = &root.core.host;
                    host.skip_waits_for(&Coroutine(task.clone()), &Coroutine(other));
                }
            }
        }
    }
}
