//! What an engine binding needs beyond the public API. It is for `godot-coroutines` alone, and may
//! change in any release.

mod coroutine;
mod old;

use std::any::Any;
use std::rc::{Rc, Weak};

pub use self::coroutine::FreezeHook;
pub use self::old::*;
use crate::builder::Builder;
pub use crate::coordination::embed::*;
pub use crate::coroutine::skip::{Follower, Forwarded, Motion, Phase, SkipFrame, SkipPause};
use crate::coroutine::{Coroutine, Flag, ProcessMode, refresh, skip};
pub use crate::coroutine::{check_speed, speed};
pub use crate::failure::record_panic_locations;
use crate::inspect::StackFrame;
pub use crate::inspect::{
    Awaited, Label, Search, described, find_deadlocks, stack_frame, stack_lines, with_stack,
};
pub use crate::owner::KeepAlive;
use crate::owner::Owner;
use crate::scheduler::{Core, Scheduler, Spawner};
use crate::state::Callback;
use crate::{context, wait};

/// The engine, as a scheduler sees it.
pub trait Host {
    /// What [`Coroutine::host_key`] gives for the scheduler's coroutines.
    fn key(&self) -> u64 {
        0
    }

    /// The number of the engine's present frame of this kind. It tells whether a wait was begun
    /// before or after that frame's tick.
    fn frame(&self, _callback: Callback) -> Option<u64> {
        None
    }

    /// Asks for a call of [`Scheduler::flush`] at the end of this frame. Runs no user code.
    fn request_flush(&self) {}

    /// Logs an error.
    fn report(&self, message: &str) {
        log::error!("{message}");
    }

    /// Logs a warning.
    fn warn(&self, message: &str) {
        log::warn!("{message}");
    }

    /// Whether the game is paused. Runs no user code.
    fn is_paused(&self) -> bool {
        false
    }

    /// Why an owner holds its coroutines, or without one, why the scheduler does.
    fn describe_hold(&self, owner: Option<&Owner>) -> String {
        let holder = owner.map_or("scheduler", |_| "owner");
        format!("the {holder} holds it")
    }

    /// Why a process mode holds its coroutine.
    fn describe_mode(&self, mode: ProcessMode) -> String {
        format!("the process mode is {mode:?}")
    }

    /// A coroutine would go on after these seconds, but for a hold that it has made itself, or
    /// whose owner has never released it. Runs no user code.
    fn stalled(&self, _coroutine: &Coroutine, _seconds: f64) {}

    /// A skip has come to a stand, with a coroutine joining one that is no part of it. Only a
    /// scheduler that is tracing tells. Runs no user code.
    fn skip_waits_for(&self, _coroutine: &Coroutine, _joined: &Coroutine) {}

    /// A coroutine has failed and been cleaned up.
    fn failed(&self, _coroutine: &Coroutine) {}

    /// Whether waits note their places and needs even without profiling.
    fn always_traces(&self) -> bool {
        false
    }

    /// A search for deadlocks may have another result now. Runs no user code.
    fn needs_changed(&self) {}

    /// What users call the scheduler and the handle, for messages.
    fn class_names(&self) -> (&'static str, &'static str) {
        ("Scheduler", "Coroutine")
    }

    /// What they call a lock.
    fn lock_name(&self) -> &'static str {
        "Lock"
    }
}

pub(crate) struct Standalone;

impl Host for Standalone {}

/// The embedder's data for one coroutine.
pub trait Attachment: Any {
    /// Its name if it was given none. Runs no user code.
    fn default_name(&self) -> Option<String>;

    /// Its wait, where the embedder knows better.
    fn describe_wait(&self) -> Option<String> {
        None
    }

    /// The game time at which that wait began, if it is one that is polled in every frame.
    fn wait_began(&self) -> Option<f64> {
        None
    }

    /// [`Coroutine::stack`], for a coroutine that was started with this attachment.
    fn stack(&self) -> Vec<StackFrame>;

    /// What [`Scheduler::keyed`] finds it by. Once it has one, that stays the same.
    fn key(&self) -> Option<u64>;

    /// The option that children inherit has been switched while it waits. Runs no user code.
    fn option_changed(&self) {}

    /// It has ended and been cleaned up.
    fn ended(&self, coroutine: &Coroutine);
}

#[doc(hidden)]
impl Scheduler {
    pub fn with_host(host: Box<dyn Host>) -> Self {
        Self::hosted(host)
    }

    /// One tick, with its length with and without the engine's time scale.
    pub fn run_tick(&self, callback: Callback, delta: f64, unscaled: f64) {
        self.0.0.tick(callback, delta, unscaled);
    }

    pub fn needs_flush(&self) -> bool {
        self.0.0.needs_flush()
    }

    /// Serves late wake-ups and ends the frame. May be called several times in one.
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
            refresh(core.arena.tasks());
        }
    }

    /// For new coroutines, the option that children inherit.
    pub fn set_drives_sources(&self, on: bool) {
        let flags = if on { Flag::OPTION } else { Flag::empty() };
        self.0.0.flags.set(flags);
    }

    /// Stops everything, now and from now on.
    pub fn close(&self) {
        self.0.0.close();
    }

    pub fn total_steps(&self) -> u64 {
        self.0.0.steps.get()
    }

    /// The live coroutines that have this [`Attachment::key`], in start order.
    pub fn keyed(&self, key: u64) -> Vec<Coroutine> {
        self.live_in(self.0.0.index.keyed(key))
    }
}

#[doc(hidden)]
impl Owner {
    /// `keep_alive` is called when it gains its first coroutine; the value goes with its last.
    pub fn keyed(key: u64, keep_alive: Option<KeepAlive>) -> Self {
        Self::with_key(key, keep_alive)
    }

    pub fn object_key(&self) -> u64 {
        self.key()
    }

    pub fn owns_nothing(&self) -> bool {
        self.is_empty()
    }

    pub fn has_been_freed(&self) -> bool {
        self.is_freed()
    }

    pub fn never_released(&self) -> bool {
        self.has_always_held()
    }

    /// Ends its coroutines without running user code; the closure runs their cleanups.
    pub fn free_later(&self) -> Box<dyn FnOnce()> {
        Box::new(self.doom())
    }
}

#[doc(hidden)]
impl Builder {
    #[inline]
    pub fn attach(mut self, attachment: Rc<dyn Attachment>) -> Self {
        self.attachment = Some(attachment);
        self
    }

    /// Keeps it out of lists, counts and [`crate::current`].
    pub fn hidden(self) -> Self {
        self.flag(Flag::HIDDEN)
    }

    pub fn child_of(mut self, parent: &Coroutine) -> Self {
        self.rare().parent = Some(parent.0.clone());
        self
    }

    /// The option that children inherit.
    pub fn drives_sources(mut self, on: bool) -> Self {
        self.rare().option = Some(on);
        self
    }

    pub fn started_at(mut self, place: String) -> Self {
        self.rare().started_at = Some(place.into());
        self
    }

    /// Its failure has been logged already.
    pub fn logged(mut self) -> Self {
        self.rare().is_reported = true;
        self
    }

    /// Fails it instead of starting it.
    pub fn failing(mut self, message: String) -> Self {
        self.rare().error = Some(message);
        self
    }

    /// Its owner's first coroutine of this name that is live, and not ending.
    pub fn live_namesake(&self, name: &str) -> Option<Coroutine> {
        let named = Spawner(self.core.clone()).named(self.owner.as_ref()?, name);
        named.into_iter().find(|it| !it.is_ending())
    }
}

/// The scheduler and the owner of a builder, for making further ones.
pub struct Template(Weak<Core>, Owner);

impl Template {
    pub fn of(builder: &Builder) -> Option<Self> {
        Some(Self(Rc::downgrade(&builder.core), builder.owner.clone()?))
    }

    /// `None` once either is gone.
    #[inline]
    pub fn parts(&self) -> Option<(Spawner, Owner)> {
        let core = self
            .0
            .upgrade()
            .filter(|core| !core.closed.get() && !self.1.is_freed())?;
        Some((Spawner(core), self.1.clone()))
    }
}

/// The innermost coroutine on the call stack, hidden ones included.
#[inline]
pub fn running() -> Option<Coroutine> {
    context::running().map(Coroutine)
}

/// The coroutine that polls a wait.
pub fn polling() -> Coroutine {
    Coroutine(context::polling())
}

/// Whether the running coroutine's skip is near its limit, so that a wait which takes a step in
/// each frame has to go to its end.
pub fn skip_hurries() -> bool {
    context::running()
        .and_then(|task| skip::run_of(&task))
        .is_some_and(|run| run.hurries())
}

/// The next real frame, even in a skip.
pub async fn poll_frame() {
    wait::poll_frame().await;
}

/// Suspends only if the coroutine was stopped or paused from inside.
pub async fn yield_point() {
    wait::yield_point().await;
}

/// Runs code on any thread. A panic comes back as the message that a coroutine would fail with.
pub fn catch_panic<R>(code: impl FnOnce() -> R) -> Result<R, String> {
    crate::failure::guard(code)
}
