//! The embedder's side of a coroutine.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};

use super::Attachment;
use crate::builder::Builder;
use crate::coroutine::skip::{self, Follower};
use crate::coroutine::{Coroutine, Flag, Waiting};
use crate::inspect::{Awaited, Label, Note};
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
    /// Stops it, so that none of its descendants takes another step either.
    fn stop_as_loser(&self);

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
    /// Whether the latest [search](super::find_deadlocks) found it in a cycle.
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
    /// The [key](super::Host::key) of its scheduler's host.
    fn host_key(&self) -> u64;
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
    /// Whether it goes by the clock of a skip. A fast-forward is none.
    fn plays_skip(&self) -> bool;

    /// Has its present skip play this, if it has one. Lower numbers move first.
    fn follow_skip(&self, number: u64, follower: Weak<dyn Follower>);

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

    fn stop_as_loser(&self) {
        self.0.stop_as_loser();
    }

    fn fail(&self, message: String, logged: bool) {
        if logged && !self.is_done() {
            self.0.extra_mut().is_reported = true;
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

    fn host_key(&self) -> u64 {
        self.0.core.host.key()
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

    fn plays_skip(&self) -> bool {
        self.0.has(Flag::SKIPPING) && !self.is_done()
    }

    fn follow_skip(&self, number: u64, follower: Weak<dyn Follower>) {
        if let Some(run) = skip::run_of(&self.0) {
            run.add_follower(number, follower);
        }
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
