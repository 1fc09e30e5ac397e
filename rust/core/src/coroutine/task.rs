//! What the core keeps of one coroutine. A task outlives its coroutine for as long as a handle
//! points to it.

use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::task::Waker;
use std::time::Duration;

use slab::Slab;

use super::hold::Holding;
use super::skip::SkipClock;
use super::{Coroutine, Flag};
use crate::builder::Builder;
use crate::cleanup::Cleanup;
use crate::clock::{self, Nanos};
use crate::embed::Record;
use crate::inspect::{Labelled, Note, Place};
use crate::owner::Owner;
use crate::scheduler::{Core, Lane};
use crate::state::{Callback, State, StopReason};
use crate::timer::{ExtraTimer, Timer};
use crate::wait::AtOnceCount;

/// Makes the next run of a coroutine from a builder that holds its settings.
pub(crate) type Factory = Rc<dyn Fn(Builder) -> Coroutine>;

/// Clones a result whose type has been erased.
pub(crate) type Copier = fn(&dyn Any) -> Box<dyn Any>;

/// Where a future was spawned, and the name of its type. Tasks that are spawned in a row share one.
pub(crate) struct SpawnPlace {
    pub place: Place,
    pub type_name: fn() -> &'static str,
}

/// What a task is from its start. Either kind gives its default name.
pub(crate) enum Identity {
    /// A vacant task has `None`.
    Future(Option<Rc<SpawnPlace>>),
    /// A record that lies here spares the task an [`Extra`].
    Recorded(Rc<dyn Record>),
}

pub(crate) struct Task {
    pub core: Rc<Core>,
    /// This is the task's place in start order. It is also its id, unless [`Extra::id`] says
    /// otherwise.
    pub order: Cell<u64>,
    pub owner: Cell<Option<Owner>>,
    /// While the task is frozen, this is its game time. Otherwise it is the reading of the lane's
    /// clock at game time 0, or at [`Extra::scaled_since`] if the task is scaled.
    pub origin: Cell<Nanos>,
    /// This is the first timer. Most coroutines never need a second one at the same time.
    pub timer: Cell<Timer>,
    pub identity: Identity,
    pub extra: OnceCell<Box<RefCell<Extra>>>,
    pub slot: u32,
    pub flags: Cell<Flag>,
    pub priority: Cell<i32>,
    /// This is the task's index among its owner's members. Once the task has finished, it is the
    /// number of steps that the arena had counted.
    pub index_or_steps: Cell<u32>,
    /// This is the task's game time in seconds when its current wait began.
    pub waiting_since: Cell<f32>,
    pub state: Cell<State>,
    pub reason: Cell<Option<StopReason>>,
    pub callback: Cell<Callback>,
    pub labelled: Cell<Labelled>,
}

/// Someone who waits for a task's end.
pub(crate) struct Joiner {
    pub waker: Waker,
    /// This is the waiting task, if the awaited task is an item of its race.
    pub racer: Weak<Task>,
    /// This is set once the awaited task has ended.
    pub _pending_win: Option<Rc<super::race::PendingWin>>,
}

/// What a plain coroutine does without. An `Extra` is never borrowed while user code runs.
#[derive(Default)]
pub(crate) struct Extra {
    pub id: Option<u64>,
    pub name: Option<Rc<str>>,
    pub tags: Vec<String>,
    pub speed_scale: Option<f64>,
    /// This is the product of the task's and its ancestors' speeds. It is valid only with
    /// [`Flag::SCALED`].
    pub scale: f64,
    pub scaled_since: Nanos,
    /// This is the game time of the previous interval's deadline.
    pub interval: Option<Nanos>,
    pub at_once_count: AtOnceCount,
    pub holding: Holding,
    pub timers: Slab<ExtraTimer>,
    /// These wakers are not the task's own, and wait for its next step.
    pub step_wakers: Vec<Waker>,
    pub change_hooks: Slab<Rc<dyn Fn(bool)>>,

    pub parent: Option<Rc<Task>>,
    pub parent_id: u64,
    pub parent_index: u32,
    pub children: Vec<Rc<Task>>,
    pub successors: Vec<Rc<Task>>,
    pub predecessors: u32,
    pub queue: Option<Box<super::queue::Neighbors>>,
    pub joiners: Slab<Joiner>,
    /// These descendants wait until the task has taken its next step.
    pub blocked: Vec<Weak<Task>>,
    pub pending_win: Weak<super::race::PendingWin>,
    /// This says how many [`OpenRace`](super::OpenRace)s the task has.
    pub open_races: u32,
    pub cleanups: Vec<Cleanup>,
    pub skip: Option<Rc<SkipClock>>,
    /// The task's game time has been counted up to this frame of its skip.
    pub skipped_until: u64,

    pub result: Option<Box<dyn Any>>,
    /// The copier is present once several parties may want the result.
    pub copier: Option<Copier>,
    pub error: Option<String>,
    /// The task's failure has been logged.
    pub is_reported: bool,
    pub factory: Option<Factory>,
    /// This record was given after the start.
    pub record: Option<Rc<dyn Record>>,
    pub cpu: Duration,
    pub started_at: Option<Box<str>>,
    pub notes: Vec<Note>,
    /// The latest search has found the task in a cycle.
    pub deadlocked: bool,
}

impl Task {
    /// Tells whether the task holds nothing of the user's or the Godot crate's, and nobody waits
    /// for its end.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.has_extra() && matches!(self.identity, Identity::Future(..))
    }

    #[inline]
    pub fn has_extra(&self) -> bool {
        self.extra.get().is_some()
    }

    #[inline]
    pub fn extra(&self) -> Option<Ref<'_, Extra>> {
        self.extra.get().map(|extra| extra.borrow())
    }

    pub fn extra_mut(&self) -> RefMut<'_, Extra> {
        self.extra.get_or_init(Box::default).borrow_mut()
    }

    /// Changes the extra part only if there is one.
    #[inline]
    pub fn with_extra<R>(&self, change: impl FnOnce(&mut Extra) -> R) -> Option<R> {
        self.extra
            .get()
            .map(|extra| change(&mut extra.borrow_mut()))
    }

    pub fn id(&self) -> u64 {
        self.extra()
            .and_then(|extra| extra.id)
            .unwrap_or(self.order.get())
    }

    pub fn is_done(&self) -> bool {
        self.state.get().is_done()
    }

    pub fn owner(&self) -> Option<Owner> {
        self.with_owner(Owner::clone)
    }

    /// `read` must not ask for the owner again.
    #[inline]
    pub fn with_owner<R>(&self, read: impl FnOnce(&Owner) -> R) -> Option<R> {
        let owner = self.owner.take()?;
        let result = read(&owner);
        // What comes back is the `None` just left there, which needs no drop.
        std::mem::forget(self.owner.replace(Some(owner)));
        Some(result)
    }

    #[inline]
    pub fn parent(&self) -> Option<Rc<Task>> {
        self.extra()?.parent.clone()
    }

    #[inline]
    pub fn has_children(&self) -> bool {
        self.extra().is_some_and(|extra| !extra.children.is_empty())
    }

    pub fn record(&self) -> Option<Rc<dyn Record>> {
        match &self.identity {
            Identity::Recorded(record) => Some(record.clone()),
            Identity::Future(..) => self.extra()?.record.clone(),
        }
    }

    pub fn name(&self) -> Rc<str> {
        let given = self.extra().and_then(|extra| extra.name.clone());
        given
            .or_else(|| self.record()?.default_name().map(Rc::from))
            .unwrap_or_else(|| {
                // `game::Enemy::blink::{{closure}}` is called `blink`.
                let path = match &self.identity {
                    Identity::Future(Some(spawn_place)) => (spawn_place.type_name)(),
                    _ => "",
                };
                let path = path
                    .split('<')
                    .next()
                    .filter(|head| !head.is_empty())
                    .unwrap_or(path);
                path.rsplit("::")
                    .find(|part| !part.starts_with('{'))
                    .unwrap_or(path)
                    .into()
            })
    }

    #[inline]
    pub fn lane(&self) -> &Lane {
        self.core.lane(self.callback.get())
    }

    #[inline]
    pub fn scale(&self) -> f64 {
        if self.has(Flag::SCALED) {
            self.extra().map_or(1.0, |extra| extra.scale)
        } else {
            1.0
        }
    }

    /// Gives the task's speed, with its scheduler's.
    pub fn speed(&self) -> f64 {
        self.scale() * self.core.speed_scale.get()
    }

    /// Gives the length of the task's latest frame, in its game seconds.
    #[inline]
    pub fn delta(&self) -> f64 {
        self.lane().clock(self.has(Flag::UNSCALED)).delta() * self.scale()
    }

    /// Gives the task's game time.
    #[inline]
    pub fn now(&self) -> Nanos {
        if self.has(Flag::FROZEN) {
            return self.origin.get();
        }
        let lane_now = self.lane().clock(self.has(Flag::UNSCALED)).now();
        let passed = lane_now.saturating_sub(self.origin.get());
        match self.has(Flag::SCALED).then(|| self.extra()).flatten() {
            Some(extra) => extra
                .scaled_since
                .saturating_add(clock::scale(passed, extra.scale)),
            None => passed,
        }
    }

    /// Gives the task's game time, as [`Self::waiting_since`] keeps it.
    #[inline]
    pub fn seconds(&self) -> f32 {
        self.now() as f32 * 1e-9
    }

    #[inline]
    pub fn set_now(&self, now: Nanos) {
        let lane_now = self.lane().clock(self.has(Flag::UNSCALED)).now();
        self.origin.set(if self.has(Flag::FROZEN) {
            now
        } else if self.has(Flag::SCALED) {
            self.extra_mut().scaled_since = now;
            lane_now
        } else {
            lane_now - now
        });
    }

    pub fn is_on_stack(&self) -> bool {
        !self.has(Flag::FINISHED)
            && self
                .core
                .arena
                .with_body(self.slot, |body| body.future.try_borrow_mut().is_err())
    }

    /// Tells whether a wait that could end at once has to suspend all the same.
    pub fn must_yield(&self) -> bool {
        self.has(Flag::ENDING | Flag::PAUSED)
    }
}
