//! The frames of a skip.
//!
//! There are 60 frames to the second. Each is played like one of the engine's: first the coroutines
//! that are due step, and then the host moves the [sources](super::Sources). While no source moves,
//! the clock goes straight to the next frame in which something is due.
//!
//! While the skipped coroutine waits only for what no clock brings nearer, such as a signal, the
//! skip's coroutines go by their lanes, at the normal pace.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

use super::{Skip, Sources, change_skip, skip_of, tree};
use crate::context::{self, CONTEXT};
use crate::coroutine::{Coroutine, Flag, Task};
use crate::inspect::leaves::{self, Answer, Part};
use crate::inspect::{Cause, Need};
use crate::scheduler::{self, Core, Entry, Rank};
use crate::timer::skipping;
use crate::{failure, report};

/// One skip takes at most this many steps. A frame in which sources move counts as one.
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
pub(crate) struct SkipClock {
    pub(super) id: u64,
    /// The host of this scheduler plays the sources.
    core: Weak<Core>,
    /// The skip began with the first of these tasks. The others are members that were skipped
    /// themselves, or have left its tree.
    roots: RefCell<Vec<Weak<Task>>>,
    /// These tasks have yet to step in this round. As in a tick, the first round of a frame has the
    /// tasks that are due, and each further round has those that the previous round has woken.
    round: RefCell<VecDeque<(Weak<Task>, Entry)>>,
    woken: RefCell<Vec<Weak<Task>>>,
    frame: Cell<u64>,
    /// The order is by frame, and then that of the steps.
    agenda: RefCell<BTreeMap<(u64, Rank, Due), Weak<Task>>>,
    steps: Cell<u32>,
    is_playing: Cell<bool>,
    pub(super) uses_lanes: Cell<bool>,
    pub(super) waits_for_host: Cell<bool>,
    /// The sources have yet to move in the present frame.
    owes_move: Cell<bool>,
    /// The skip is in its scheduler's list of those to play later.
    is_postponed: Cell<bool>,
    is_dismissed: Cell<bool>,
}

impl Core {
    /// This is called at the end of a tick and in a flush.
    pub fn play_postponed_skips(&self) {
        for skip in self.postponed_skips.take() {
            skip.is_postponed.set(false);
            skip.play();
        }
    }
}

impl SkipClock {
    pub(super) fn new(root: &Rc<Task>) -> Rc<Self> {
        Rc::new(Self {
            id: context::next_id(),
            core: Rc::downgrade(&root.core),
            roots: vec![Rc::downgrade(root)].into(),
            ..Self::default()
        })
    }

    fn root(&self) -> Option<Rc<Task>> {
        self.roots.borrow()[0].upgrade()
    }

    /// Gives `false` if `task` was a root already.
    pub(super) fn add_root(&self, task: &Rc<Task>) -> bool {
        let mut roots = self.roots.borrow_mut();
        let first = roots[0].as_ptr();
        roots.retain(|it| it.as_ptr() == first || it.upgrade().is_some_and(|it| !it.is_done()));
        let is_new = !roots.iter().any(|it| it.as_ptr() == Rc::as_ptr(task));
        if is_new {
            roots.push(Rc::downgrade(task));
        }
        is_new
    }

    pub fn frame(&self) -> u64 {
        self.frame.get()
    }

    pub fn hurries(&self) -> bool {
        self.steps.get() >= HURRY
    }

    pub(super) fn has(self: &Rc<Self>, task: &Task) -> bool {
        !task.is_done() && skip_of(task).is_some_and(|skip| Rc::ptr_eq(&skip, self))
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

    /// This follows each step of one of the skip's tasks.
    ///
    /// The engine forbids much during some of its signals, so the skip never goes on inside an
    /// emission. A skip at the normal pace looks at its tasks once a tick, and not once a step.
    pub fn go_on(self: &Rc<Self>, core: &Core) {
        if !self.uses_lanes.get() && CONTEXT.with(|context| context.signal_depth.get()) == 0 {
            self.play();
        } else if !self.is_playing.get() && !self.is_postponed.replace(true) {
            core.postponed_skips.borrow_mut().push(self.clone());
            core.host.request_flush();
        }
    }

    /// Plays for as long as there is something that a skip can bring nearer to its end.
    pub(super) fn play(self: &Rc<Self>) {
        // While the root is on the call stack, it could not take its turns.
        let cannot = self.waits_for_host.get() || self.root().is_some_and(|it| it.is_on_stack());
        let Some(core) = self.core.upgrade().filter(|_| !cannot) else {
            return;
        };
        if self.is_playing.replace(true) {
            return;
        }
        let skip = Skip(self.clone());
        loop {
            if let Some(task) = self.next_task() {
                // The last step is a normal one already, and begins a wait that takes its time.
                self.count_step(Some(&task));
                scheduler::step(&task);
            } else if self.is_dismissed.get() {
                break;
            } else if self.owes_move.take() {
                if let Err(message) = failure::catch_panic(|| core.host.move_sources(&skip)) {
                    report::error(&message);
                }
            } else if !self.begin_frame(core.host.plan_sources(&skip)) {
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
            // A step that the task has taken meanwhile has made the entry stale.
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

    /// Gives the first entry of the agenda that has not lapsed, and leaves it there.
    fn first_due(self: &Rc<Self>) -> Option<(u64, Due, Rc<Task>)> {
        let mut agenda = self.agenda.borrow_mut();
        loop {
            let first = agenda.first_entry()?;
            let (frame, _, due) = *first.key();
            let is_valid = |task: &Rc<Task>| match due {
                Due::Timer(index) => skipping::is_due(task, index, frame),
                Due::NextFrame => true,
            };
            match first
                .get()
                .upgrade()
                .filter(|it| self.has(it) && is_valid(it))
            {
                Some(task) => return Some((frame, due, task)),
                None => _ = first.remove(),
            }
        }
    }

    /// Tells whether time can bring a root nearer to its end. Children that only run beside a root do
    /// not count, since one that loops would use up all the steps.
    fn needs_clock(self: &Rc<Self>, ending: &[Coroutine]) -> bool {
        let ask = |part: Part<'_>| match part {
            Part::Task(task) if task.is_queued() => Answer::LookInside,
            Part::Task(task) if !self.has(task) || task.has(Flag::FROZEN) => Answer::PassOver,
            Part::Task(task) if ending.iter().any(|it| Rc::ptr_eq(&it.0, task)) => Answer::Found,
            Part::Task(task) if task.is_on_stack() => Answer::PassOver,
            Part::Task(_) => Answer::LookInside,
            Part::Wait(note, _) => match note.need {
                Need::Event(Cause::Time | Cause::Unknown) | Need::Release(_) => Answer::Found,
                _ => Answer::LookInside,
            },
        };
        let roots = self.roots.borrow();
        let mut roots = roots.iter().filter_map(Weak::upgrade);
        roots.any(|root| leaves::search(&root, ask))
    }

    /// Moves the tasks' timers between the agenda and their lanes.
    fn switch_clocks(self: &Rc<Self>, uses_lanes: bool) {
        let tasks = self.tasks();
        self.uses_lanes.set(uses_lanes);
        let agenda = self.agenda.take().into_iter();
        let frame_waits = agenda.filter(|((.., due), _)| *due == Due::NextFrame);
        for task in &tasks {
            change_skip(task, Some(self));
        }
        // Each frame wait has to begin anew, on the other clock.
        let waiting = if uses_lanes {
            frame_waits.filter_map(|(_, task)| task.upgrade()).collect()
        } else {
            tasks
        };
        for task in waiting.iter().filter(|task| self.has(task)) {
            task.wake();
            self.enqueue(task);
        }
    }

    /// Gives `false` if there is nothing to play a frame for. All the frame's timers fire before any
    /// step, so that races see their ties.
    fn begin_frame(self: &Rc<Self>, sources: Sources) -> bool {
        let ending = match sources {
            Sources::Still => None,
            Sources::Moving { ending } => Some(ending),
            Sources::Wait => {
                self.waits_for_host.set(true);
                return false;
            }
        };
        let uses_lanes = !self.needs_clock(ending.as_deref().unwrap_or_default());
        if uses_lanes {
            self.note_strangers();
        }
        if uses_lanes != self.uses_lanes.get() {
            self.switch_clocks(uses_lanes);
            return true;
        }
        let frame = match (ending, self.first_due()) {
            _ if uses_lanes => return false,
            (None, Some((frame, ..))) => frame,
            (Some(ending), due) if due.is_some() || !ending.is_empty() => {
                self.count_step(None);
                self.frame() + 1
            }
            _ => {
                self.note_strangers();
                return false;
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
        self.owes_move.set(true);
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
            if let Some(root) = self.root().or(stepping.cloned()) {
                let (host, name) = (&root.core.host, root.name());
                report::error(&format!(
                    "{}.skip: coroutine \"{name}\" has not ended after {MAX_STEPS} steps, and runs \
                     on normally",
                    host.names().handle,
                ));
            }
        }
    }

    fn tasks(self: &Rc<Self>) -> Vec<Rc<Task>> {
        let roots = self.roots.borrow();
        let roots = roots.iter().filter_map(Weak::upgrade);
        let mut tasks: Vec<_> = roots.flat_map(|root| tree(&root)).collect();
        tasks.retain(|task| self.has(task));
        tasks.sort_unstable_by_key(|task| task.rank());
        tasks.dedup_by_key(|task| task.rank());
        tasks
    }

    /// Lets the skip's coroutines go on at their normal pace.
    pub(super) fn dismiss(self: &Rc<Self>) {
        let tasks = self.tasks();
        self.is_dismissed.set(true);
        drop((self.agenda.take(), self.round.take(), self.woken.take()));
        for task in tasks {
            change_skip(&task, None);
            task.announce_change();
            // The task's frame waits have to begin anew.
            if !task.is_on_stack() {
                task.wake();
            }
        }
    }

    /// Tells the host of the joined coroutines that the skip has to wait for.
    fn note_strangers(self: &Rc<Self>) {
        let Some(root) = self.root().filter(|root| root.core.host.always_traces()) else {
            return;
        };
        let is_skipped = |task: &Rc<Task>| task.has(Flag::SKIPPING);
        let is_stranger = |it: &Rc<Task>| {
            !it.is_done()
                && !it.has(Flag::HIDDEN)
                && !is_skipped(it)
                && !it.parent().iter().any(is_skipped)
        };
        for task in tree(&root).into_iter().filter(|task| self.has(task)) {
            for other in task.root_note().joined().into_iter().filter(is_stranger) {
                let host = &root.core.host;
                host.skip_waits_for(&Coroutine(task.clone()), &Coroutine(other));
            }
        }
    }
}
