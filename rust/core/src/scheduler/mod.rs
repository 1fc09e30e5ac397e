//! The scheduler: its settings, its queries and its frames.

pub(crate) mod arena;
mod batch;
mod budget;
mod index;
mod lane;
mod queue;
mod step;
mod tick;
mod waker;

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Deref;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use self::arena::Entry;
pub(crate) use self::batch::Batch;
pub(crate) use self::lane::{BeforeTick, Lane};
pub(crate) use self::queue::Rank;
pub(crate) use self::step::{Polled, step};
use crate::builder::Builder;
use crate::coroutine::skip::SkipClock;
use crate::coroutine::{self, Coroutine, Flag, SpawnPlace, Task};
use crate::embed::{GameSkip, Host, Standalone};
use crate::handle::Handle;
use crate::inspect::Place;
use crate::owner::Owner;
use crate::report;
use crate::state::{Callback, StopReason};

pub(crate) struct Core {
    pub host: Box<dyn Host>,
    pub arena: arena::Arena,
    pub index: index::Index,
    pub inbox: Arc<waker::Inbox>,
    lanes: [Lane; 3],
    sorter: RefCell<queue::Sorter>,
    /// This is an empty buffer, kept so that a frame allocates nothing.
    spare: Cell<Vec<Entry>>,
    latest_spawn: Cell<Option<Rc<SpawnPlace>>>,
    /// This is where real time counts from.
    pub epoch: Instant,

    pub callback: Cell<Callback>,
    /// These are the flags of new coroutines.
    pub flags: Cell<Flag>,
    pub speed_scale: Cell<f64>,
    pub limits: Cell<budget::Limits>,
    pub profiling: Cell<bool>,
    /// This says whether waits leave notes. Profiling implies it.
    pub tracing: Cell<bool>,
    /// This holds every coroutine, without exception.
    pub paused: Cell<bool>,
    /// This holds every coroutine but the manual ones.
    pub holds_all: Cell<bool>,
    /// This holds the coroutines whose owner has no say.
    pub holds_unowned: Cell<bool>,
    /// This says whether the game is paused, from the first time that a process mode asks.
    pub game_paused: Cell<Option<bool>>,
    pub closed: Cell<bool>,

    /// These skips go on at the end of the tick, or in the next flush.
    pub postponed_skips: RefCell<Vec<Rc<SkipClock>>>,

    pub live: Cell<usize>,
    pub steps: Cell<u64>,
    flood_reported: Cell<bool>,
}

impl Core {
    #[inline]
    pub fn lane(&self, callback: Callback) -> &Lane {
        &self.lanes[callback as usize]
    }

    /// Names the lane's present frame. Without a host, a frame lasts from one tick to the next.
    #[inline]
    pub fn stamp(&self, callback: Callback) -> u64 {
        let lane = self.lane(callback);
        let hosted = if lane.up_to_date.get() {
            None
        } else {
            self.host.frame(callback)
        };
        hosted.map_or(lane.stamp.get(), |frame| frame + 1)
    }

    /// Gives the present frame's stamp, if the lane has not had its tick in it yet.
    #[inline]
    pub fn stamp_before_tick(&self, callback: Callback) -> Option<u64> {
        Some(self.stamp(callback)).filter(|&stamp| stamp != self.lane(callback).stamp.get())
    }

    #[inline]
    pub fn spawn_place(&self, place: Place, type_name: fn() -> &'static str) -> Rc<SpawnPlace> {
        // Inlining makes copies of a place and of a function, so their addresses may differ.
        let is_same = |it: &Rc<SpawnPlace>| {
            (ptr::eq(it.place, place) || it.place == place)
                && (ptr::fn_addr_eq(it.type_name, type_name) || (it.type_name)() == type_name())
        };
        let latest = self.latest_spawn.take().filter(is_same);
        let spawn_place = latest.unwrap_or_else(|| Rc::new(SpawnPlace { place, type_name }));
        self.latest_spawn.set(Some(spawn_place.clone()));
        spawn_place
    }

    /// A coroutine that may be queued has changed its priority.
    pub fn doubt_order(&self) {
        for lane in &self.lanes {
            lane.incoming.doubt_order();
            lane.woken.doubt_order();
        }
    }

    pub fn update_tracing(&self) {
        let tracing = self.profiling.get() || self.host.always_traces() || GameSkip::is_on();
        if self.tracing.replace(tracing) && !tracing {
            for task in self.arena.tasks().iter().filter(|it| !it.is_traced()) {
                task.clear_notes();
            }
        }
    }

    fn wake_slot(&self, slot: u32) {
        if let Some(task) = self.arena.task(slot) {
            task.wake();
        }
    }

    pub fn misuse(&self, call: &str, cause: &str) {
        report::error(&format!("{}.{call}: {cause}", self.host.names().scheduler));
    }

    /// Stops everything, now and from now on.
    pub fn close(&self) {
        if !self.closed.replace(true) {
            coroutine::stop_all(self.arena.tasks(), StopReason::RunnerFreed);
            self.arena.drop_vacant();
        }
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.inbox.close();
    }
}

/// Runs coroutines, one frame at a time.
///
/// Dropping the scheduler stops them all, with [`StopReason::RunnerFreed`]. Everything but the
/// frames themselves is in [`Spawner`], which it dereferences to.
pub struct Scheduler(pub(crate) Spawner);

impl Scheduler {
    /// Makes a scheduler that reports errors through the `log` crate.
    pub fn new() -> Self {
        Self::with_host(Box::new(Standalone))
    }

    #[doc(hidden)]
    pub fn with_host(host: Box<dyn Host>) -> Self {
        Self(Spawner(Rc::new_cyclic(|weak| Core {
            tracing: Cell::new(host.always_traces() || GameSkip::is_on()),
            host,
            arena: arena::Arena::default(),
            index: index::Index::default(),
            inbox: waker::Inbox::open(weak.clone()),
            lanes: Default::default(),
            sorter: RefCell::default(),
            spare: Cell::default(),
            latest_spawn: Cell::default(),
            epoch: Instant::now(),
            callback: Cell::default(),
            flags: Cell::new(Flag::DRIVES_SOURCES),
            speed_scale: Cell::new(1.0),
            limits: Cell::default(),
            profiling: Cell::new(false),
            paused: Cell::new(false),
            holds_all: Cell::new(false),
            holds_unowned: Cell::new(false),
            game_paused: Cell::new(None),
            closed: Cell::new(false),
            postponed_skips: RefCell::default(),
            live: Cell::new(0),
            steps: Cell::new(0),
            flood_reported: Cell::new(false),
        })))
    }

    /// Runs one frame of `delta` seconds for [`Callback::Idle`] coroutines, its end included.
    pub fn tick(&self, delta: f64) {
        if self.0.0.tick(Callback::Idle, delta, delta) {
            self.0.0.flush();
        }
    }

    /// Runs one tick of `delta` seconds for [`Callback::Physics`] coroutines.
    pub fn physics_tick(&self, delta: f64) {
        self.0.0.tick(Callback::Physics, delta, delta);
    }

    /// Runs one frame of `delta` seconds for [`Callback::Manual`] coroutines.
    pub fn advance(&self, delta: f64) {
        self.0.0.tick(Callback::Manual, delta, delta);
    }

    /// Gives a reference for coroutines to keep. It does not keep the scheduler running.
    pub fn spawner(&self) -> Spawner {
        self.0.clone()
    }
}

impl Default for Scheduler {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Scheduler {
    type Target = Spawner;

    fn deref(&self) -> &Spawner {
        &self.0
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.0.0.close();
    }
}

/// Starts, finds and configures the coroutines of one [`Scheduler`].
#[derive(Clone)]
pub struct Spawner(pub(crate) Rc<Core>);

impl Spawner {
    /// Starts a coroutine. Its first step comes later in this frame; between frames, in the next.
    #[track_caller]
    pub fn spawn<F: Future<Output: 'static> + 'static>(&self, future: F) -> Handle<F::Output> {
        self.build().spawn(future)
    }

    /// Does what [`Self::spawn`] does, but an `Err` fails the coroutine.
    #[track_caller]
    pub fn try_spawn<T: 'static, E: Display>(
        &self,
        future: impl Future<Output = Result<T, E>> + 'static,
    ) -> Handle<T> {
        self.build().try_spawn(future)
    }

    /// Sets options for a coroutine before it starts.
    #[inline]
    pub fn build(&self) -> Builder {
        Builder::new(self.0.clone())
    }

    /// Gives how many coroutines have started and not ended.
    pub fn count(&self) -> usize {
        self.0.live.get()
    }

    /// Gives the live coroutines, in start order.
    pub fn coroutines(&self) -> Vec<Coroutine> {
        self.live_among(self.0.arena.tasks())
    }

    /// Gives the live coroutines of one owner, in start order.
    pub fn owned_by(&self, owner: &Owner) -> Vec<Coroutine> {
        self.live_among(owner.members())
    }

    /// Gives the live coroutines of one owner that have this name, in start order.
    pub fn named(&self, owner: &Owner, name: &str) -> Vec<Coroutine> {
        self.live_among(owner.named(name))
    }

    /// Gives the live coroutines that have this tag, in start order.
    pub fn tagged(&self, tag: &str) -> Vec<Coroutine> {
        self.live_in(self.0.index.tagged(tag))
    }

    pub(crate) fn live_in(&self, slots: Vec<u32>) -> Vec<Coroutine> {
        let tasks = slots.into_iter().filter_map(|slot| self.0.arena.task(slot));
        self.live_among(tasks.collect())
    }

    pub(crate) fn live_among(&self, mut tasks: Vec<Rc<Task>>) -> Vec<Coroutine> {
        tasks.retain(|task| task.has(Flag::COUNTED) && Rc::ptr_eq(&task.core, &self.0));
        tasks.sort_unstable_by_key(|task| task.order.get());
        tasks.into_iter().map(Coroutine).collect()
    }

    /// Stops every live coroutine, and returns how many.
    pub fn stop_all(&self) -> usize {
        Coroutine::stop_together(self.coroutines())
    }

    /// Gives the callback of new coroutines.
    pub fn callback(&self) -> Callback {
        self.0.callback.get()
    }

    /// Gives the [`Coroutine::drives_sources`] of new coroutines that have no parent.
    pub fn drives_sources(&self) -> bool {
        self.0.flags.get().contains(Flag::DRIVES_SOURCES)
    }

    /// Sets the callback of new coroutines.
    pub fn set_callback(&self, callback: Callback) {
        self.0.callback.set(callback);
    }

    /// Gives the factor on game time for all the scheduler's coroutines.
    pub fn speed_scale(&self) -> f64 {
        self.0.speed_scale.get()
    }

    /// Sets the factor on game time. One that is negative or not finite is logged and ignored.
    pub fn set_speed_scale(&self, speed_scale: f64) {
        match coroutine::check_speed(speed_scale) {
            Ok(()) if self.0.speed_scale.replace(speed_scale) == speed_scale => {}
            Ok(()) => self.0.arena.tasks().iter().for_each(Task::announce_change),
            Err(cause) => self.0.misuse("speed_scale", &cause),
        }
    }

    /// Limits the time that each callback's steps take in a frame; the rest go first in the next.
    pub fn set_frame_budget(&self, budget: Option<Duration>) {
        self.0.limits.update(|limits| budget::Limits {
            time: budget,
            ..limits
        });
    }

    /// Limits the number of each callback's steps in a frame; 0 is unlimited.
    pub fn set_max_steps_per_frame(&self, steps: u32) {
        self.0
            .limits
            .update(|limits| budget::Limits { steps, ..limits });
    }

    /// Sets whether to record [`Info::cpu`](crate::Info::cpu) and where coroutines start and wait.
    pub fn set_profiling(&self, profiling: bool) {
        self.0.profiling.set(profiling);
        self.0.update_tracing();
    }
}

#[doc(hidden)]
impl Scheduler {
    /// Runs one tick, whose length is given with and without the engine's time scale.
    pub fn run_tick(&self, callback: Callback, delta: f64, unscaled: f64) {
        self.0.0.tick(callback, delta, unscaled);
    }

    pub fn needs_flush(&self) -> bool {
        self.0.0.needs_flush()
    }

    /// Serves late wake-ups and ends the frame. It may be called several times in one frame.
    pub fn flush(&self) {
        self.0.0.flush();
    }

    /// Holds all but manual coroutines, or just those whose owner has no say.
    pub fn set_holds(&self, all: bool, unowned: bool) {
        let core = &self.0.0;
        core.follow_pause();
        if (
            core.holds_all.replace(all),
            core.holds_unowned.replace(unowned),
        ) != (all, unowned)
        {
            coroutine::refresh(core.arena.tasks());
        }
    }

    /// Sets [`Coroutine::drives_sources`] for new coroutines.
    pub fn set_drives_sources(&self, on: bool) {
        let flags = if on {
            Flag::DRIVES_SOURCES
        } else {
            Flag::empty()
        };
        self.0.0.flags.set(flags);
    }

    /// Stops everything, now and from now on.
    pub fn close(&self) {
        self.0.0.close();
    }

    pub fn total_steps(&self) -> u64 {
        self.0.0.steps.get()
    }

    /// Gives the live coroutines that have this [`Record::key`], in start order.
    pub fn keyed(&self, key: u64) -> Vec<Coroutine> {
        self.live_in(self.0.0.index.keyed(key))
    }
}
