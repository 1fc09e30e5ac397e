//! What an engine binding needs beyond the public API. It is for `godot-coroutines` alone, and may
//! change in any release.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};

use crate::builder::Builder;
pub use crate::coordination::embed::*;
pub use crate::coroutine::sources::speed;
use crate::coroutine::{self, Coroutine, Flag};
pub use crate::coroutine::{Waiting, check_speed};
pub use crate::failure::record_panic_locations;
pub use crate::inspect::{
    Awaited, Search, described, find_deadlocks, labelled, placed, stack_frame, stack_lines,
    with_stack,
};
use crate::inspect::{Label, Note, StackFrame};
pub use crate::owner::KeepAlive;
use crate::owner::Owner;
use crate::scheduler::{Core, Scheduler, Spawner};
use crate::state::{Callback, StopReason};
use crate::{context, wait};

/// The engine, as a scheduler sees it.
pub trait Host {
    /// The number of the engine's present frame of this kind. It tells whether a wait was begun
    /// before or after that frame's tick.
    fn frame(&self, _callback: Callback) -> Option<u64> {
        None
    }

    /// Asks for a call of [`SchedulerExt::flush`] at the end of this frame. Runs no user code.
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

    /// A coroutine would go on after these seconds, but for a hold that it has made itself, or
    /// whose owner has never released it. Runs no user code.
    fn stalled(&self, _coroutine: &Coroutine, _seconds: f64) {}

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
    fn describe_wait(&self) -> Option<String>;

    /// The game time at which that wait began, if it is one that is polled in every frame.
    fn wait_began(&self) -> Option<f64>;

    /// [`Coroutine::stack`], for a coroutine that was started with this attachment.
    fn stack(&self) -> Vec<StackFrame>;

    /// What [`SchedulerExt::keyed`] finds it by. Once it has one, that stays the same.
    fn key(&self) -> Option<u64>;

    /// [`Coroutine::drives_sources`] has been switched while it waits. Runs no user code.
    fn drives_sources_changed(&self) {}

    /// It has ended and been cleaned up.
    fn ended(&self, coroutine: &Coroutine);
}

/// The embedder's side of a [`Scheduler`].
pub trait SchedulerExt {
    fn with_host(host: Box<dyn Host>) -> Self;
    /// One tick, with its length with and without the engine's time scale.
    fn run_tick(&self, callback: Callback, delta: f64, unscaled: f64);
    fn needs_flush(&self) -> bool;
    /// Serves late wake-ups and ends the frame. May be called several times in one.
    fn flush(&self);
    /// Holds all but manual coroutines, or just those whose owner has no say.
    fn set_holds(&self, all: bool, unowned: bool);
    /// The [`Coroutine::drives_sources`] of new coroutines.
    fn set_drives_sources(&self, on: bool);
    /// Stops everything, now and from now on.
    fn close(&self);
    fn is_closed(&self) -> bool;
    fn total_steps(&self) -> u64;
    /// The live coroutines that have this [`Attachment::key`], in start order.
    fn keyed(&self, key: u64) -> Vec<Coroutine>;
}

impl SchedulerExt for Scheduler {
    fn with_host(host: Box<dyn Host>) -> Self {
        Self::hosted(host)
    }

    fn run_tick(&self, callback: Callback, delta: f64, unscaled: f64) {
        self.0.0.tick(callback, delta, unscaled);
    }

    fn needs_flush(&self) -> bool {
        self.0.0.needs_flush()
    }

    fn flush(&self) {
        self.0.0.flush();
    }

    fn set_holds(&self, all: bool, unowned: bool) {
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

    fn set_drives_sources(&self, on: bool) {
        self.0
            .0
            .flags
            .set(if on { Flag::DRIVES_SOURCES } else { 0 });
    }

    fn close(&self) {
        self.0.0.close();
    }

    fn is_closed(&self) -> bool {
        self.0.0.closed.get()
    }

    fn total_steps(&self) -> u64 {
        self.0.0.steps.get()
    }

    fn keyed(&self, key: u64) -> Vec<Coroutine> {
        self.live_in(self.0.0.index.keyed(key))
    }
}

/// The embedder's side of an [`Owner`].
pub trait OwnerExt {
    /// `keep_alive` is called when it gains its first coroutine; the value goes with its last.
    fn keyed(key: u64, keep_alive: Option<KeepAlive>) -> Self;
    fn object_key(&self) -> u64;
    fn owns_nothing(&self) -> bool;
    fn has_been_freed(&self) -> bool;
    fn never_released(&self) -> bool;
    /// Ends its coroutines without running user code; the closure runs their cleanups.
    fn free_later(&self) -> Box<dyn FnOnce()>;
}

impl OwnerExt for Owner {
    fn keyed(key: u64, keep_alive: Option<KeepAlive>) -> Self {
        Self::with_key(key, keep_alive)
    }

    fn object_key(&self) -> u64 {
        self.key()
    }

    fn owns_nothing(&self) -> bool {
        self.is_empty()
    }

    fn has_been_freed(&self) -> bool {
        self.is_freed()
    }

    fn never_released(&self) -> bool {
        self.has_always_held()
    }

    fn free_later(&self) -> Box<dyn FnOnce()> {
        Box::new(self.doom())
    }
}

/// The embedder's side of a [`Builder`].
pub trait BuilderExt {
    fn attach(self, attachment: Rc<dyn Attachment>) -> Self;
    /// Keeps it out of lists, counts and [`crate::current`].
    fn hidden(self) -> Self;
    fn child_of(self, parent: &Coroutine) -> Self;
    fn drives_sources(self, on: bool) -> Self;
    fn started_at(self, place: String) -> Self;
    /// Fails it instead of starting it.
    fn failing(self, message: String) -> Self;
    /// Its owner's first coroutine of this name that is live, and not ending.
    fn live_namesake(&self, name: &str) -> Option<Coroutine>;
}

impl BuilderExt for Builder {
    #[inline]
    fn attach(mut self, attachment: Rc<dyn Attachment>) -> Self {
        self.attachment = Some(attachment);
        self
    }

    fn hidden(self) -> Self {
        self.flag(Flag::HIDDEN)
    }

    fn child_of(mut self, parent: &Coroutine) -> Self {
        self.rare().parent = Some(parent.0.clone());
        self
    }

    fn drives_sources(mut self, on: bool) -> Self {
        self.rare().drives_sources = Some(on);
        self
    }

    fn started_at(mut self, place: String) -> Self {
        self.rare().started_at = Some(place.into());
        self
    }

    fn failing(mut self, message: String) -> Self {
        self.rare().error = Some(message);
        self
    }

    fn live_namesake(&self, name: &str) -> Option<Coroutine> {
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

/// Calls a closure whenever a coroutine freezes (`true`) or thaws, until it is dropped. It is also
/// called, with no change, when a skip begins and when `drives_sources` is switched.
pub struct FreezeHook(Coroutine, usize);

impl FreezeHook {
    pub fn coroutine(&self) -> &Coroutine {
        &self.0
    }
}

impl Drop for FreezeHook {
    fn drop(&mut self) {
        let _hook = self.0.0.extra_mut().freeze_hooks.remove(self.1);
    }
}

/// The embedder's side of a [`Coroutine`].
pub trait CoroutineExt {
    fn attachment(&self) -> Option<Rc<dyn Attachment>>;
    /// For a coroutine that has none.
    fn set_attachment(&self, attachment: Rc<dyn Attachment>);
    /// Its attachment has gained a key since the start.
    fn list_key(&self);
    /// Lends out the result. `read` must not touch this coroutine.
    fn with_result<R>(&self, read: impl FnOnce(&dyn Any) -> R) -> Option<R>;
    fn parent(&self) -> Option<Coroutine>;
    fn set_parent(&self, parent: Option<&Coroutine>);
    /// A builder with its settings, set to replace it.
    fn successor(&self) -> Builder;
    fn stop_because(&self, reason: StopReason);
    /// With `logged`, the message is not logged again.
    fn fail(&self, message: String, logged: bool);
    /// Steps it on the spot, as a signal does; queued if it cannot be.
    fn resume_now(&self);
    /// Drops this handle. If it is the last, the memory is kept for a later coroutine.
    fn recycle(self);
    /// Queues a step in this frame.
    fn wake(&self);
    /// [`Info::held_by`](crate::Info::held_by) alone.
    fn held_by(&self) -> String;
    /// Whether its hold began in its own step.
    fn held_itself(&self) -> bool;
    /// Its own process mode, or else the one that it inherits.
    fn effective_mode(&self) -> crate::ProcessMode;
    /// What it awaits has happened, and it is frozen.
    fn note_stall(&self);
    /// Its info without `waiting_on` and `held_by`, which are the slow parts.
    fn brief_info(&self) -> crate::Info;
    /// Its present wait in detail. Only a scheduler that is tracing knows any.
    fn awaited(&self) -> Awaited;
    /// Whether the latest [`find_deadlocks`] found it in a cycle.
    fn is_deadlocked(&self) -> bool;
    /// Within its step: the waits that it has polled so far are not the one that it suspends on.
    fn forget_waits(&self);
    /// Within its step: it suspends until an event. The words are made only if they are needed.
    fn note_event(&self, what: impl FnOnce() -> String);
    /// Within its step: it suspends until `other` ends, by other means than a join.
    fn note_end_of(&self, other: &Coroutine);
    /// As unique as its id once it has started, and cheaper to read.
    fn start_order(&self) -> u64;
    fn is_hidden(&self) -> bool;
    /// The coroutine just ahead of it, while it waits for its turn in a queue.
    fn queued_behind(&self) -> Option<Coroutine>;
    /// Whether it was enqueued, or has others queued behind it.
    fn takes_turns(&self) -> bool;
    /// Whether its scheduler has been closed.
    fn is_orphaned(&self) -> bool;
    fn is_frozen(&self) -> bool;
    fn is_finished(&self) -> bool;
    /// Whether it has been stopped or failed from inside.
    fn is_ending(&self) -> bool;
    /// Whether a wait that could end at once has to suspend all the same.
    fn must_yield(&self) -> bool;
    fn set_waiting(&self, waiting: Waiting);
    /// The hook must run no user code.
    fn on_freeze(&self, hook: Rc<dyn Fn(bool)>) -> FreezeHook;
    /// A clone of `waker`, unless it is the coroutine's own.
    fn foreign_waker(&self, waker: &Waker) -> Option<Waker>;
    /// Polls something on its behalf, from within its step.
    fn poll_inside<T>(&self, poll: impl FnOnce(&mut Context<'_>) -> Poll<T>) -> Poll<T>;
}

impl CoroutineExt for Coroutine {
    fn attachment(&self) -> Option<Rc<dyn Attachment>> {
        self.0.attachment()
    }

    fn set_attachment(&self, attachment: Rc<dyn Attachment>) {
        self.0.extra_mut().attachment = Some(attachment);
    }

    fn list_key(&self) {
        self.0.set_listed(true);
    }

    fn with_result<R>(&self, read: impl FnOnce(&dyn Any) -> R) -> Option<R> {
        self.0.extra()?.result.as_deref().map(read)
    }

    fn parent(&self) -> Option<Coroutine> {
        self.0.parent().map(Coroutine)
    }

    fn set_parent(&self, parent: Option<&Coroutine>) {
        self.0.set_parent(parent.map(|parent| &parent.0));
    }

    fn successor(&self) -> Builder {
        Builder::succeeding(self)
    }

    fn stop_because(&self, reason: StopReason) {
        self.0.stop(reason);
    }

    fn fail(&self, message: String, logged: bool) {
        if logged && !self.is_done() {
            self.0.set(Flag::REPORTED, true);
        }
        self.0.fail(message);
    }

    #[inline]
    fn resume_now(&self) {
        self.0.resume_now();
    }

    #[inline]
    fn recycle(self) {
        self.0.recycle();
    }

    fn wake(&self) {
        self.0.wake();
    }

    fn held_by(&self) -> String {
        self.0.held_by()
    }

    fn held_itself(&self) -> bool {
        self.0.holding().self_made
    }

    fn effective_mode(&self) -> crate::ProcessMode {
        self.0.holding().mode
    }

    fn note_stall(&self) {
        self.0.note_stall(0.0);
    }

    fn brief_info(&self) -> crate::Info {
        self.undescribed_info()
    }

    fn awaited(&self) -> Awaited {
        Awaited::of(&self.0.root_note())
    }

    fn is_deadlocked(&self) -> bool {
        self.0.extra().is_some_and(|extra| extra.deadlocked)
    }

    #[inline]
    fn forget_waits(&self) {
        if self.0.core.tracing.get() {
            self.0.clear_notes();
        }
    }

    #[inline]
    fn note_event(&self, what: impl FnOnce() -> String) {
        self.0
            .note(|| Note::event(Label::Text(what().into()), None));
    }

    fn note_end_of(&self, other: &Coroutine) {
        self.0.note(|| Note::end_of(&other.0, None));
    }

    fn is_orphaned(&self) -> bool {
        self.0.core.closed.get()
    }

    #[inline]
    fn start_order(&self) -> u64 {
        self.0.order.get()
    }

    fn queued_behind(&self) -> Option<Coroutine> {
        self.0.ahead().map(Coroutine)
    }

    fn takes_turns(&self) -> bool {
        self.0.takes_turns()
    }

    fn is_hidden(&self) -> bool {
        self.0.has(Flag::HIDDEN)
    }

    #[inline]
    fn is_frozen(&self) -> bool {
        self.0.has(Flag::FROZEN)
    }

    fn is_finished(&self) -> bool {
        self.0.has(Flag::FINISHED)
    }

    #[inline]
    fn is_ending(&self) -> bool {
        self.0.has(Flag::ENDING)
    }

    #[inline]
    fn must_yield(&self) -> bool {
        self.0.must_yield()
    }

    fn set_waiting(&self, waiting: Waiting) {
        self.0.waiting.set(waiting);
    }

    fn on_freeze(&self, hook: Rc<dyn Fn(bool)>) -> FreezeHook {
        FreezeHook(self.clone(), self.0.extra_mut().freeze_hooks.insert(hook))
    }

    fn foreign_waker(&self, waker: &Waker) -> Option<Waker> {
        self.0.foreign(waker).cloned()
    }

    fn poll_inside<T>(&self, poll: impl FnOnce(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
        self.0
            .with_waker(|waker| poll(&mut Context::from_waker(waker)))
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

/// The next real frame; with `or_skip`, also the beginning of a skip.
pub async fn poll_frame(or_skip: bool) {
    wait::poll_frame(or_skip).await;
}

/// Suspends only if the coroutine was stopped or paused from inside.
pub async fn yield_point() {
    wait::yield_point().await;
}

/// Runs code on any thread. A panic comes back as the message that a coroutine would fail with.
pub fn catch_panic<R>(code: impl FnOnce() -> R) -> Result<R, String> {
    crate::failure::guard(code)
}
