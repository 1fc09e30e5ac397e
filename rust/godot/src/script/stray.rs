//! Waits that no driver has claimed. A hidden coroutine runs each on the runner's clock, and emits
//! the signal of its port.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot_coroutines_core::embed;
use godot_coroutines_core::{Coroutine, Spawner, wait};

use super::child::StopOnDrop;
use super::ports::{Loan, follows_refusal, passes_await};
use super::receipts::Outcome;
use super::{STATE, Wait};
use crate::engine::frame::{self, Moment};
use crate::engine::{self, listeners, report};
use crate::warnings::{self, Function, mistakes};
use crate::{raw, runner, vm};

/// A stray that nobody awaits may have been kept for later, or its function may have been freed at
/// once. Nothing tells which, so this many of those that might never end are given time.
const UNAWAITED: usize = 1024;

/// The oldest first.
pub(super) type Unawaited = RefCell<VecDeque<Weak<Stray>>>;

/// Ends its loan however the hidden coroutine ends.
pub(super) struct Stray {
    loan: Loan,
    worthwhile_unawaited: bool,
    /// Who has made it, and has not awaited it.
    maker: Cell<Option<Function>>,
    /// Each is lost with one of those who await it.
    awaiters: Cell<Vec<raw::Connection>>,
}

impl Stray {
    fn is_awaited(&self) -> bool {
        raw::has_connections(&self.loan.port.signal)
    }

    fn host(&self) -> Option<Coroutine> {
        let port = &self.loan.port;
        (!self.loan.is_over()).then(|| port.host.borrow().clone())?
    }

    /// `None` if the wait was claimed, or if nobody is left to await it.
    async fn outcome(&self) -> Option<Outcome> {
        let (began, port) = (raw::process_frames(), &self.loan.port);
        poll_fn(|cx| {
            let Some(mut wait) = (!self.loan.is_over()).then(|| port.wait.take()).flatten() else {
                return Poll::Ready(None);
            };
            if !wait.worthwhile_unawaited && !self.is_awaited() && raw::process_frames() != began {
                self.warn_of_lapse();
                return Poll::Ready(None);
            }
            let poll = wait.poll_outcome(cx);
            if poll.is_pending() {
                port.wait.set(Some(wait));
            }
            poll.map(Some)
        })
        .await
    }

    fn warn_of_lapse(&self) {
        self.maker.take().iter().for_each(mistakes::unawaited_stray);
    }

    /// Comes once the script that made it has returned, and so has had its chance to await it.
    fn review(self: Rc<Self>, is_timed: bool) {
        if self.is_awaited() || follows_refusal() {
            self.maker.take();
        }
        if self.is_awaited() {
            return self.watch_awaiters();
        }
        if is_timed || self.worthwhile_unawaited {
            return;
        }
        let state = STATE.get();
        let mut unawaited = state.unawaited.borrow_mut();
        unawaited.push_back(Rc::downgrade(&self));
        let is_full = unawaited.len() > UNAWAITED;
        let oldest = unawaited.pop_front_if(|_| is_full);
        drop(unawaited);
        oldest
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(Self::end_unless_awaited);
    }

    fn watch_awaiters(self: &Rc<Self>) {
        let watch = |target| {
            let stray = Rc::downgrade(self);
            let lost = move |_| stray.upgrade().into_iter().for_each(Self::lose_awaiter);
            engine::watch(target, Some(Rc::new(lost)))
        };
        // A callback is only told of a wait that does something. A function is what does it.
        let counts = |target: &_| !self.worthwhile_unawaited || vm::is_function(*target);
        let connections = listeners::of(&self.loan.port.signal);
        let targets = connections.iter().filter_map(|it| it.target).filter(counts);
        self.awaiters.set(targets.map(watch).collect());
    }

    /// This is inside the engine's destructors, so it can only get out of other waiters' way.
    fn lose_awaiter(self: Rc<Self>) {
        let Some(host) = self.host() else { return };
        if !self.is_awaited() {
            host.pause();
        }
        let stray = Rc::downgrade(&self);
        frame::at(Moment::Deferred, move || {
            stray
                .upgrade()
                .into_iter()
                .for_each(Self::end_unless_awaited)
        });
    }

    fn end_unless_awaited(self: Rc<Self>) {
        let Some(host) = self.host() else { return };
        if self.is_awaited() {
            self.watch_awaiters();
            return host.resume();
        }
        self.warn_of_lapse();
        drop(self);
        host.stop();
    }
}

impl Drop for Stray {
    fn drop(&mut self) {
        if self.loan.is_over() {
            return;
        }
        let port = self.loan.port.clone();
        let (host, wait) = (port.host.take(), port.wait.take());
        if host
            .or_else(embed::running)
            .is_some_and(|it| it.error().is_some())
        {
            // A plain function cannot be failed, and must not hang. It goes on with null, a frame
            // later so that a loop around it does not freeze the game. Until then a group may take
            // a refusal over, which spares it an error of its own.
            port.wait.set(wait.filter(Wait::is_refused));
            let loan = self.loan.clone();
            return frame::at(Moment::NextFrame, move || {
                if !loan.is_over() {
                    port.wait.take();
                    port.emit(raw::nil());
                }
            });
        }
        vm::cut_off(&port.signal);
        port.give_back(true);
    }
}

/// With `in_call`, this is the call that makes the wait, and is given its outcome if it has ended.
pub(super) fn run(spawner: Option<Spawner>, loan: Loan, in_call: bool) -> Option<Outcome> {
    let wait = loan.port.wait.take()?;
    let (is_timed, is_next_frame) = (wait.is_timed(), wait.is_next_frame());
    let only_waits = !wait.worthwhile_unawaited && !wait.acts_at_once;
    let immediate = Rc::new((Cell::new(in_call && wait.checked_now), Cell::new(None)));
    let stray = Rc::new(Stray {
        loan: loan.clone(),
        worthwhile_unawaited: wait.worthwhile_unawaited,
        maker: Cell::new(None),
        awaiters: Cell::default(),
    });
    loan.port.wait.set(Some(wait));
    let (caller, weak) = (immediate.clone(), Rc::downgrade(&stray));
    let spawner = spawner.unwrap_or_else(|| runner::detached().scheduler.spawner());
    let body = async move {
        let (Some(mut outcome), port) = (stray.outcome().await, stray.loan.port.clone()) else {
            return;
        };
        if caller.0.get() && passes_await(&outcome.0) {
            caller.1.set(Some(outcome));
            return port.give_back(false);
        }
        if !stray.is_awaited() {
            if outcome.1.needs_awaiter() {
                return outcome.1.revoke();
            }
            // It has ended before the `await`, which may yet come.
            port.wait.set(Some(Wait::ended(outcome)));
            wait::next_frame().await;
            let Some(kept) = stray.outcome().await else {
                return;
            };
            outcome = kept;
        }
        port.host.take();
        port.emit(outcome.0);
    };
    let builder = spawner.build().hidden().at_once();
    let host = builder.name("a wait outside a coroutine").spawn(body);
    immediate.0.set(false);
    if let Some(stray) = weak
        .upgrade()
        .filter(|_| !loan.is_over() && !host.is_done())
    {
        let host = host.untyped();
        warnings::note_wait(
            &host,
            &loan.port.signal,
            in_call,
            !stray.worthwhile_unawaited,
        );
        loan.port.host.replace(Some(host));
        let may_warn = in_call && only_waits && report::is_debug_build() && !follows_refusal();
        stray.maker.set(may_warn.then(Function::caller).flatten());
        if may_warn || !is_next_frame {
            frame::at(Moment::Deferred, move || {
                let stray = weak.upgrade().filter(|it| !it.loan.is_over());
                stray.into_iter().for_each(|stray| stray.review(is_timed));
            });
        }
    }
    immediate.1.take()
}

/// For a wait that has ended in its call, and needs nobody to run it. Whoever has come to await it
/// goes on among the deferred calls, or else as the next frame begins.
pub(super) fn linger(loan: Loan) {
    fn serve(loan: &Loan) -> bool {
        let port = &loan.port;
        if !loan.is_over()
            && raw::has_connections(&port.signal)
            && let Some(Ok((value, _))) = port.wait.take().map(Wait::into_outcome)
        {
            port.clone().emit(value);
        }
        loan.is_over()
    }
    frame::at(Moment::Deferred, move || {
        if !serve(&loan) {
            frame::at(Moment::NextFrame, move || {
                if !serve(&loan) {
                    let _wait = loan.port.wait.take();
                    loan.port.give_back(true);
                }
            });
        }
    });
}

/// Stops a stray's hidden coroutine, but only after the first poll has moved its children over.
#[cold]
pub(super) fn take_from(host: Coroutine, mut wait: Wait) -> Wait {
    let mut host = Some(StopOnDrop(host));
    if wait.has_ended() {
        return wait;
    }
    let depth = wait.depth;
    let future = poll_fn(move |cx| {
        let poll = wait.poll_outcome(cx);
        host.take();
        poll
    });
    let mut wait = Wait::revocable(embed::Label::INNER, future);
    wait.depth = depth;
    wait
}
