//! One coroutine: its task, its life, and the untyped handle to it.

mod end;
mod flags;
mod hold;
mod inherit;
mod queue;
mod race;
pub(crate) mod skip;
mod start;
mod task;

use std::any::Any;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

pub(crate) use self::end::{Postponed, finalize_all, mark_all, stop_all};
pub(crate) use self::flags::Flag;
pub use self::hold::ProcessMode;
pub(crate) use self::inherit::refresh;
pub use self::inherit::{ChangeHook, check_speed};
pub(crate) use self::race::OpenRace;
pub(crate) use self::task::{Copier, Factory, Identity, Joiner, SpawnPlace, Task};
use crate::embed::Record;
use crate::handle::Join;
use crate::inspect::Labelled;
use crate::owner::Owner;
use crate::report;
use crate::scheduler::Spawner;
use crate::state::{Callback, Ended, State, StopReason};
use crate::{clock, context};

/// A handle to a coroutine, whatever its result's type.
///
/// Dropping the handle does not stop the coroutine, and it stays valid after the end. Every method
/// is safe at any time, repeated, and from inside the coroutine.
#[derive(Clone)]
pub struct Coroutine(pub(crate) Rc<Task>);

/// What a debugger wants to know beyond a coroutine's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// This is a short description of the coroutine's wait; empty before its start and after its
    /// end.
    pub waiting_on: String,
    /// These are the game seconds spent in that wait.
    pub wait_time: f64,
    /// This says whether the coroutine's owner, its scheduler or a paused ancestor keeps it from
    /// stepping.
    pub held: bool,
    /// This is the cause of `held` in words, or empty.
    pub held_by: String,
    /// This says how often the coroutine has been polled.
    pub steps: u32,
    /// This is the time spent in the coroutine's steps while profiling was on.
    pub cpu: Duration,
    /// This is the file and line of the coroutine's start, if profiling was on.
    pub started_at: Option<String>,
    /// This is the id of the coroutine's parent.
    pub parent_id: Option<u64>,
}

impl Coroutine {
    /// Gives a number that no other coroutine of this thread has or will have.
    pub fn id(&self) -> u64 {
        self.0.id()
    }

    /// Gives where the coroutine is in its life.
    pub fn state(&self) -> State {
        match self.0.state.get() {
            State::Running if self.0.has(Flag::OWN_PAUSE) => State::Paused,
            state => state,
        }
    }

    /// Tells whether the coroutine has completed, been stopped or failed.
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// Tells why the coroutine was stopped, if it was.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.0.reason.get().filter(|_| self.is_done())
    }

    /// Tells why the coroutine failed, if it did.
    pub fn error(&self) -> Option<String> {
        self.0.extra()?.error.clone().filter(|_| self.is_done())
    }

    /// Tells how the coroutine ended, if it has.
    pub fn outcome(&self) -> Option<Result<(), Ended>> {
        self.is_done()
            .then(|| match (self.stop_reason(), self.error()) {
                (Some(reason), _) => Err(Ended::Stopped(reason)),
                (None, Some(message)) => Err(Ended::Failed(message)),
                (None, None) => Ok(()),
            })
    }

    /// Gives the game seconds since the coroutine's start.
    pub fn elapsed(&self) -> f64 {
        clock::to_seconds(self.0.now())
    }

    /// Gives the scheduler that runs the coroutine.
    pub fn spawner(&self) -> Spawner {
        Spawner(self.0.core.clone())
    }

    /// Starts a coroutine made by [`Builder::create`](crate::Builder::create). It does nothing to
    /// any other.
    pub fn start(&self) {
        if self.state() == State::Ready && !self.0.is_queued() {
            let id = self.id();
            self.0.extra_mut().id = Some(id);
            self.0.order.set(context::next_id());
            self.0.launch();
        }
    }

    /// Freezes the coroutine and its descendants: no steps, and no game time.
    pub fn pause(&self) {
        self.set_flag(Flag::OWN_PAUSE, true);
    }

    /// Undoes [`Self::pause`]. What the coroutine has missed is delivered in the next frame.
    pub fn resume(&self) {
        self.set_flag(Flag::OWN_PAUSE, false);
    }

    fn set_flag(&self, flag: Flag, on: bool) {
        self.0.set(flag, on);
        self.refresh();
    }

    fn refresh(&self) {
        if self.0.state.get() == State::Running {
            refresh(vec![self.0.clone()]);
        }
    }

    /// Ends the coroutine and its descendants, and cleans up. From inside, it runs on to its next
    /// wait.
    pub fn stop(&self) {
        self.0.stop_because(StopReason::Requested);
    }

    /// Stops several coroutines, so that no cleanup of one can resume another. Returns how many
    /// were not already ending.
    pub fn stop_together(coroutines: Vec<Self>) -> usize {
        let mut tasks: Vec<_> = coroutines
            .into_iter()
            .map(|coroutine| coroutine.0)
            .collect();
        tasks.retain(|task| !task.is_done() && !task.has(Flag::ENDING));
        let count = tasks.len();
        stop_all(tasks, StopReason::Requested);
        count
    }

    /// Stops the coroutine and starts it anew with the same settings. Gives `None`, and does
    /// nothing, unless it was made by
    /// [`Builder::spawn_restartable`](crate::Builder::spawn_restartable).
    pub fn restart(&self) -> Option<Self> {
        let factory = self.0.extra()?.factory.clone()?;
        Some(factory(self.successor()))
    }

    /// Skips the coroutine and its descendants to its end: frame and time waits end at once, and
    /// the code between them runs. After 100,000 steps it runs on normally, with an error.
    pub fn skip(&self) {
        skip::skip(&self.0);
    }

    /// Ends the skip that the coroutine is part of, from inside or outside. The rest plays at its
    /// normal pace, and each wait keeps the time that it has left.
    pub fn end_skip(&self) {
        skip::end(&self.0);
    }

    /// Tells whether the coroutine is being skipped, or the whole game is, by a fast-forward at
    /// an infinite speed. It can then leave out a sound, or a wait for the player.
    pub fn is_skipping(&self) -> bool {
        (self.0.has(Flag::SKIPPING) || skip::GameSkip::is_on()) && !self.is_done()
    }

    /// Waits until the coroutine has ended and been cleaned up. A coroutine that waits for itself
    /// fails.
    #[track_caller]
    pub fn ended(&self) -> Join<()> {
        Join::untyped(self.clone())
    }

    /// Gives the coroutine's name; by default, that of the function that made its future.
    pub fn name(&self) -> Rc<str> {
        self.0.name()
    }

    /// Renames the coroutine.
    pub fn set_name(&self, name: impl Into<Rc<str>>) {
        let name = name.into();
        let change = || self.0.extra_mut().name = Some(name);
        match self.0.owner().filter(|_| !self.0.has(Flag::FINISHED)) {
            Some(owner) => owner.rename(&self.0, change),
            None => change(),
        }
    }

    /// Gives the coroutine's owner.
    pub fn owner(&self) -> Option<Owner> {
        self.0.owner()
    }

    /// Gives the coroutine another owner, or none.
    pub fn set_owner(&self, owner: Option<Owner>) {
        let task = &self.0;
        let old = task.owner.replace(owner.clone());
        if task.has(Flag::FINISHED) || old == owner {
            return;
        }
        let _kept_alive = old.and_then(|old| old.remove(task));
        if let Some(owner) = &owner {
            owner.add(task);
        }
        self.refresh();
        if owner.is_some_and(|owner| owner.has_been_freed()) {
            task.stop_because(StopReason::OwnerFreed);
        }
    }

    /// Gives the coroutine's tags.
    pub fn tags(&self) -> Vec<String> {
        self.0
            .extra()
            .map(|extra| extra.tags.clone())
            .unwrap_or_default()
    }

    /// Replaces the coroutine's tags.
    pub fn set_tags(&self, tags: Vec<String>) {
        self.0.set_listed(false);
        self.0.extra_mut().tags = tags;
        self.0.set_listed(true);
    }

    /// Gives the coroutine's priority; higher ones step earlier in a frame.
    pub fn priority(&self) -> i32 {
        self.0.priority.get()
    }

    /// Sets the coroutine's priority, from the next frame on.
    pub fn set_priority(&self, priority: i32) {
        // During a tick, the coroutine may have its place in the order ahead of its first step.
        let placed = self.0.has(Flag::STEPPED) || self.0.lane().ticking.get();
        if self.0.priority.replace(priority) != priority {
            self.0.core.doubt_order();
            self.0.lane().reorder.update(|reorder| reorder || placed);
        }
    }

    /// Gives the coroutine's own factor on game time.
    pub fn speed_scale(&self) -> f64 {
        self.0
            .extra()
            .and_then(|extra| extra.speed_scale)
            .unwrap_or(1.0)
    }

    /// Sets the coroutine's factor on game time. One that is negative or not finite is logged and
    /// ignored.
    pub fn set_speed_scale(&self, speed_scale: f64) {
        let host = &self.0.core.host;
        if let Err(cause) = check_speed(speed_scale) {
            return report::error(&format!("{}.speed_scale: {cause}", host.names().handle));
        }
        self.0.extra_mut().speed_scale = Some(speed_scale);
        self.refresh();
    }

    /// Tells whether the coroutine's game time leaves out the engine's time scale.
    pub fn ignores_time_scale(&self) -> bool {
        self.0.has(Flag::IGNORES_TIME_SCALE)
    }

    /// Makes the coroutine's game time, and its descendants', leave out the engine's time scale.
    pub fn set_ignore_time_scale(&self, ignore: bool) {
        self.set_flag(Flag::IGNORES_TIME_SCALE, ignore);
    }

    /// Gives the kind of frame that moves the coroutine.
    pub fn callback(&self) -> Callback {
        self.0.callback.get()
    }

    /// Moves the coroutine, with its current wait, to another kind of frame.
    pub fn set_callback(&self, callback: Callback) {
        self.0.set_callback(callback);
    }

    /// Gives a snapshot for debugging.
    pub fn info(&self) -> Info {
        self.0.core.follow_pause();
        let mut info = self.brief_info();
        if self.0.state.get() == State::Running || self.0.is_queued() {
            info.waiting_on = self.label().to_string();
            info.held_by = self.held_by();
        }
        info
    }

    /// Gives [`Self::info`] without `waiting_on` and `held_by`, which are the slow parts.
    #[doc(hidden)]
    pub fn brief_info(&self) -> Info {
        let task = &self.0;
        let running = task.state.get() == State::Running;
        let lasts = task.has(Flag::SAME_WAIT) || task.labelled.get() != Labelled::NextFrame;
        let timed = running && lasts;
        let since = f64::from(task.waiting_since.get());
        let extra = task.extra();
        Info {
            waiting_on: String::new(),
            wait_time: if timed {
                (self.elapsed() - since).max(0.0)
            } else {
                0.0
            },
            held: running && task.has(Flag::HELD | Flag::PAUSED) && !task.has(Flag::OWN_PAUSE),
            held_by: String::new(),
            steps: if task.has(Flag::FINISHED) {
                task.index_or_steps.get()
            } else {
                task.core
                    .arena
                    .with_body(task.slot, |body| body.steps.get())
            },
            cpu: extra.as_ref().map(|extra| extra.cpu).unwrap_or_default(),
            started_at: extra
                .as_ref()
                .and_then(|e| e.started_at.as_deref().map(str::to_owned)),
            parent_id: extra.map(|extra| extra.parent_id).filter(|&id| id != 0),
        }
    }
}

impl PartialEq for Coroutine {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Coroutine {}

impl fmt::Debug for Coroutine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Coroutine(#{} {:?}, {:?})",
            self.id(),
            self.name(),
            self.state()
        )
    }
}

#[doc(hidden)]
impl Coroutine {
    pub fn record(&self) -> Option<Rc<dyn Record>> {
        self.0.record()
    }

    /// This is for a coroutine that has no record yet.
    pub fn set_record(&self, record: Rc<dyn Record>) {
        self.0.extra_mut().record = Some(record);
    }

    /// Says that the coroutine's record has gained a key since the start.
    pub fn list_key(&self) {
        self.0.set_listed(true);
    }

    /// Lends out the result. `read` must not touch this coroutine.
    pub fn with_result<R>(&self, read: impl FnOnce(&dyn Any) -> R) -> Option<R> {
        self.0.extra()?.result.as_deref().map(read)
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.parent().map(Self)
    }

    /// Tells whether the coroutine's scheduler has been closed.
    pub fn is_orphaned(&self) -> bool {
        self.0.core.closed.get()
    }

    /// After the start, this number is as unique as the id, and cheaper to read.
    #[inline]
    pub fn start_order(&self) -> u64 {
        self.0.order.get()
    }

    /// Gives the [key](crate::embed::Host::key) of the scheduler's host.
    pub fn host_key(&self) -> u64 {
        self.0.core.host.key()
    }
}
