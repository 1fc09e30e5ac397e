//! The scheduler: its settings, its queries and its frames.

mod arena;
mod batch;
mod budget;
mod index;
mod lane;
mod queue;
mod routine;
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
pub(crate) use self::lane::{Early, Lane};
pub(crate) use self::queue::Rank;
pub(crate) use self::routine::{BoxedRoutine, pack};
pub(crate) use self::step::step;
use crate::builder::Builder;
use crate::coroutine::{self, Coroutine, Flag, Site, Task};
use crate::embed::{Host, Standalone};
use crate::handle::Handle;
use crate::inspect::Place;
use crate::owner::Owner;
use crate::state::{Callback, StopReason};

pub(crate) struct Core {
    pub host: Box<dyn Host>,
    pub arena: arena::Arena,
    pub index: index::Index,
    pub inbox: Arc<waker::Inbox>,
    lanes: [Lane; 3],
    sorter: RefCell<queue::Sorter>,
    /// An empty buffer, kept so that a frame allocates nothing.
    spare: Cell<Vec<Entry>>,
    latest_site: Cell<Option<Rc<Site>>>,
    /// Where real time counts from.
    pub epoch: Instant,

    pub callback: Cell<Callback>,
    /// The flags of new coroutines.
    pub flags: Cell<Flag>,
    pub speed_scale: Cell<f64>,
    pub limits: Cell<budget::Limits>,
    pub profiling: Cell<bool>,
    /// Whether waits leave notes. Profiling implies it.
    pub tracing: Cell<bool>,
    /// Holds every coroutine, without exception.
    pub stands: Cell<bool>,
    /// Holds every coroutine but the manual ones.
    pub holds_all: Cell<bool>,
    /// Holds the coroutines whose owner has no say.
    pub holds_unowned: Cell<bool>,
    /// Whether the game is paused, from the first time that a process mode asks.
    pub paused: Cell<Option<bool>>,
    pub closed: Cell<bool>,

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

    /// The present frame's stamp, if the lane has not had its tick in it yet.
    #[inline]
    pub fn early_stamp(&self, callback: Callback) -> Option<u64> {
        Some(self.stamp(callback)).filter(|&stamp| stamp != self.lane(callback).stamp.get())
    }

    #[inline]
    pub fn site(&self, place: Place, type_name: fn() -> &'static str) -> Rc<Site> {
        // Inlining makes copies of both.
        let is_same = |it: &Rc<Site>| {
            (ptr::eq(it.place, place) || it.place == place)
                && (ptr::fn_addr_eq(it.type_name, type_name) || (it.type_name)() == type_name())
        };
        let latest = self.latest_site.take().filter(is_same);
        let site = latest.unwrap_or_else(|| Rc::new(Site { place, type_name }));
        self.latest_site.set(Some(site.clone()));
        site
    }

    /// A coroutine that may be queued has changed its priority.
    pub fn doubt_order(&self) {
        for lane in &self.lanes {
            lane.incoming.doubt_order();
            lane.woken.doubt_order();
        }
    }

    fn wake_slot(&self, slot: u32) {
        if let Some(task) = self.arena.task(slot) {
            task.wake();
        }
    }

    pub fn misuse(&self, call: &str, cause: &str) {
        self.host
            .report(&format!("{}.{call}: {cause}", self.host.class_names().0));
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
/// Dropping it stops them all, with [`StopReason::RunnerFreed`]. Everything but the frames
/// themselves is in [`Spawner`], which it dereferences to.
pub struct Scheduler(pub(crate) Spawner);

impl Scheduler {
    /// A scheduler that reports errors through the `log` crate.
    pub fn new() -> Self {
        Self::hosted(Box::new(Standalone))
    }

    pub(crate) fn hosted(host: Box<dyn Host>) -> Self {
        Self(Spawner(Rc::new_cyclic(|weak| Core {
            tracing: Cell::new(host.always_traces()),
            host,
            arena: arena::Arena::default(),
            index: index::Index::default(),
            inbox: waker::Inbox::open(weak.clone()),
            lanes: Default::default(),
            sorter: RefCell::default(),
            spare: Cell::default(),
            latest_site: Cell::default(),
            epoch: Instant::now(),
            callback: Cell::default(),
            flags: Cell::new(Flag::empty()),
            speed_scale: Cell::new(1.0),
            limits: Cell::default(),
            profiling: Cell::new(false),
            stands: Cell::new(false),
            holds_all: Cell::new(false),
            holds_unowned: Cell::new(false),
            paused: Cell::new(None),
            closed: Cell::new(false),
            live: Cell::new(0),
            steps: Cell::new(0),
            flood_reported: Cell::new(false),
        })))
    }

    /// One frame of `delta` seconds for [`Callback::Idle`] coroutines, its end included.
    pub fn tick(&self, delta: f64) {
        if self.0.0.tick(Callback::Idle, delta, delta) {
            self.0.0.flush();
        }
    }

    /// One tick of `delta` seconds for [`Callback::Physics`] coroutines.
    pub fn physics_tick(&self, delta: f64) {
        self.0.0.tick(Callback::Physics, delta, delta);
    }

    /// One frame of `delta` seconds for [`Callback::Manual`] coroutines.
    pub fn advance(&self, delta: f64) {
        self.0.0.tick(Callback::Manual, delta, delta);
    }

    /// A reference for coroutines to keep. It does not keep the scheduler running.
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

    /// Like [`Self::spawn`], but an `Err` fails the coroutine.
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

    /// How many coroutines have started and not ended.
    pub fn count(&self) -> usize {
        self.0.live.get()
    }

    /// The live coroutines, in start order.
    pub fn coroutines(&self) -> Vec<Coroutine> {
        self.live_among(self.0.arena.tasks())
    }

    /// The live coroutines of one owner, in start order.
    pub fn owned_by(&self, owner: &Owner) -> Vec<Coroutine> {
        self.live_among(owner.members())
    }

    /// The live coroutines of one owner that have this name, in start order.
    pub fn named(&self, owner: &Owner, name: &str) -> Vec<Coroutine> {
        self.live_among(owner.named(name))
    }

    /// The live coroutines that have this tag, in start order.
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

    /// The callback of new coroutines.
    pub fn callback(&self) -> Callback {
        self.0.callback.get()
    }

    /// Sets the callback of new coroutines.
    pub fn set_callback(&self, callback: Callback) {
        self.0.callback.set(callback);
    }

    /// The factor on game time for all its coroutines.
    pub fn speed_scale(&self) -> f64 {
        self.0.speed_scale.get()
    }

    /// Sets the factor on game time. One that is negative or not finite is logged and ignored.
    pub fn set_speed_scale(&self, speed_scale: f64) {
        match coroutine::check_speed(speed_scale) {
            Ok(()) => self.0.speed_scale.set(speed_scale),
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

    /// Whether to record [`Info::cpu`](crate::Info::cpu) and where coroutines start and wait.
    pub fn set_profiling(&self, profiling: bool) {
        let tracing = profiling || self.0.host.always_traces();
        self.0.profiling.set(profiling);
        if self.0.tracing.replace(tracing) && !tracing {
            self.0.arena.tasks().iter().for_each(|it| it.clear_notes());
        }
    }
}
