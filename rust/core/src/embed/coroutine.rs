//! The embedder's side of a coroutine.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};

use super::Attachment;
use crate::builder::Builder;
use crate::coroutine::skip::{self, Follower};
use crate::coroutine::{Coroutine, Flag};
use crate::inspect::Awaited;
use crate::state::StopReason;

/// Calls a closure whenever a coroutine freezes (`true`) or thaws, until it is dropped. It is also
/// called, with no change, when a skip begins or ends and when the option that children inherit is switched.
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

#[doc(hidden)]
impl Coroutine {
    pub fn attachment(&self) -> Option<Rc<dyn Attachment>> {
        self.0.attachment()
    }

    /// For a coroutine that has none.
    pub fn set_attachment(&self, attachment: Rc<dyn Attachment>) {
        self.0.extra_mut().attachment = Some(attachment);
    }

    /// Its attachment has gained a key since the start.
    pub fn list_key(&self) {
        self.0.set_listed(true);
    }

    /// Lends out the result. `read` must not touch this coroutine.
    pub fn with_result<R>(&self, read: impl FnOnce(&dyn Any) -> R) -> Option<R> {
        self.0.extra()?.result.as_deref().map(read)
    }

    pub fn parent(&self) -> Option<Coroutine> {
        self.0.parent().map(Coroutine)
    }

    pub fn set_parent(&self, parent: Option<&Coroutine>) {
        self.0.set_parent(parent.map(|parent| &parent.0));
    }

    /// A builder with its settings, set to replace it.
    pub fn successor(&self) -> Builder {
        Builder::succeeding(self)
    }

    pub fn stop_because(&self, reason: StopReason) {
        self.0.stop(reason);
    }

    /// Stops it, so that none of its descendants takes another step either.
    pub fn stop_as_loser(&self) {
        self.0.stop_as_loser();
    }

    /// With `logged`, the message is not logged again.
    pub fn fail(&self, message: String, logged: bool) {
        if logged && !self.is_done() {
            self.0.extra_mut().is_reported = true;
        }
        self.0.fail(message);
    }

    /// Steps it on the spot, as a signal does; queued if it cannot be.
    #[inline]
    pub fn resume_now(&self) {
        self.0.resume_now();
    }

    /// Drops this handle. If it is the last, the memory is kept for a later coroutine.
    #[inline]
    pub fn recycle(self) {
        self.0.recycle();
    }

    /// Queues a step in this frame.
    pub fn wake(&self) {
        self.0.wake();
    }

    /// [`Info::held_by`](crate::Info::held_by) alone.
    pub fn held_by(&self) -> String {
        self.0.held_by()
    }

    /// Whether its hold began in its own step.
    pub fn held_itself(&self) -> bool {
        self.0.holding().self_made
    }

    /// Its own process mode, or else the one that it inherits.
    pub fn effective_mode(&self) -> crate::ProcessMode {
        self.0.holding().mode
    }

    /// What it awaits has happened, and it is frozen.
    pub fn note_stall(&self) {
        self.0.note_stall(0.0);
    }

    /// Its info without `waiting_on` and `held_by`, which are the slow parts.
    pub fn brief_info(&self) -> crate::Info {
        self.undescribed_info()
    }

    /// Its present wait in detail. Only a scheduler that is tracing knows any.
    pub fn awaited(&self) -> Awaited {
        Awaited::of(&self.0.root_note())
    }

    /// Whether the latest [search](super::find_deadlocks) found it in a cycle.
    pub fn is_deadlocked(&self) -> bool {
        self.0.extra().is_some_and(|extra| extra.deadlocked)
    }

    /// Whether its scheduler has been closed.
    pub fn is_orphaned(&self) -> bool {
        self.0.core.closed.get()
    }

    /// As unique as its id once it has started, and cheaper to read.
    #[inline]
    pub fn start_order(&self) -> u64 {
        self.0.order.get()
    }

    /// The coroutine just ahead of it, while it waits for its turn in a queue.
    pub fn queued_behind(&self) -> Option<Coroutine> {
        self.0.ahead().map(Coroutine)
    }

    /// Whether it was enqueued, or has others queued behind it.
    pub fn takes_turns(&self) -> bool {
        self.0.takes_turns()
    }

    /// The [key](super::Host::key) of its scheduler's host.
    pub fn host_key(&self) -> u64 {
        self.0.core.host.key()
    }

    pub fn is_hidden(&self) -> bool {
        self.0.has(Flag::HIDDEN)
    }

    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.0.has(Flag::FROZEN)
    }

    pub fn is_finished(&self) -> bool {
        self.0.has(Flag::FINISHED)
    }

    /// Whether it has been stopped or failed from inside.
    #[inline]
    pub fn is_ending(&self) -> bool {
        self.0.has(Flag::ENDING)
    }

    /// Whether a wait that could end at once has to suspend all the same.
    #[inline]
    pub fn must_yield(&self) -> bool {
        self.0.must_yield()
    }

    /// Whether it goes by the clock of a skip. A fast-forward is none.
    pub fn plays_skip(&self) -> bool {
        self.0.has(Flag::SKIPPING) && !self.is_done()
    }

    /// Has its present skip play this, if it has one. Lower numbers move first.
    pub fn follow_skip(&self, number: u64, follower: Weak<dyn Follower>) {
        if let Some(run) = skip::run_of(&self.0) {
            run.add_follower(number, follower);
        }
    }

    /// The hook must run no user code.
    pub fn on_freeze(&self, hook: Rc<dyn Fn(bool)>) -> FreezeHook {
        FreezeHook(self.clone(), self.0.extra_mut().freeze_hooks.insert(hook))
    }

    /// A clone of `waker`, unless it is the coroutine's own.
    pub fn foreign_waker(&self, waker: &Waker) -> Option<Waker> {
        self.0.foreign(waker).cloned()
    }

    /// Polls something on its behalf, from within its step.
    pub fn poll_inside<T>(&self, poll: impl FnOnce(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
        self.0
            .with_waker(|waker| poll(&mut Context::from_waker(waker)))
    }
}
