//! Waits that no driver has claimed. A hidden coroutine runs each on the runner's clock, and emits
//! the signal of its port.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, BuilderExt};
use godot_coroutines_core::{Coroutine, Spawner, wait};

use super::items::StopOnDrop;
use super::ports::{Loan, passes_await};
use super::{Wait, mistakes, receipts};
use crate::{engine, host, raw, vm};

/// Ends its loan however the hidden coroutine ends.
struct Stray(Loan);

impl Stray {
    /// `None` if the wait was claimed, or if nobody is left to await it.
    async fn value(&self) -> Option<Variant> {
        let (began, port) = (raw::process_frames(), &self.0.port);
        poll_fn(|cx| {
            let Some(mut wait) = (!self.0.is_over()).then(|| port.wait.take()).flatten() else {
                return Poll::Ready(None);
            };
            let unwanted = !wait.worthwhile_unawaited && !raw::has_connections(&port.signal);
            if unwanted && raw::process_frames() != began {
                (port.unheeded.take().iter()).for_each(|maker| mistakes::unawaited_stray(maker));
                return Poll::Ready(None);
            }
            let poll = Pin::new(&mut wait).poll(cx);
            if poll.is_pending() {
                port.wait.set(Some(wait));
            }
            poll.map(Some)
        })
        .await
    }
}

impl Drop for Stray {
    fn drop(&mut self) {
        if self.0.is_over() {
            return;
        }
        let port = self.0.port.clone();
        let (host, _wait) = (port.host.take(), port.wait.take());
        if host
            .or_else(embed::running)
            .is_some_and(|it| it.error().is_some())
        {
            // A plain function cannot be failed, and must not hang. It goes on with null, a frame
            // later so that a loop around it does not freeze the game.
            return engine::next_frame(move || port.emit(raw::nil()));
        }
        vm::cut_off(&port.signal);
        port.give_back(true);
    }
}

/// With `may_end_now`, returns the value of a wait that ended in this call.
pub(super) fn run(spawner: Option<Spawner>, loan: Loan, may_end_now: bool) -> Option<Variant> {
    loan.port.unheeded.take();
    let stray = Stray(loan.clone());
    let immediate = Rc::new((Cell::new(may_end_now), Cell::new(None)));
    let caller = immediate.clone();
    let spawner = spawner.unwrap_or_else(|| host::detached().scheduler.spawner());
    let body = async move {
        let (Some(mut value), port) = (stray.value().await, stray.0.port.clone()) else {
            return;
        };
        if caller.0.get() && passes_await(&value) {
            caller.1.set(Some(value));
            return port.give_back(false);
        }
        if !raw::has_connections(&port.signal) {
            if receipts::abandon(&value) {
                return;
            }
            // It has ended before the `await`, which may yet come.
            port.wait.set(Some(Wait::ended(value)));
            wait::next_frame().await;
            let Some(kept) = stray.value().await else {
                return;
            };
            value = kept;
        }
        port.host.take();
        port.emit(value);
    };
    let builder = spawner.build().hidden().at_once();
    let host = builder.name("a wait outside a coroutine").spawn(body);
    immediate.0.set(false);
    if !loan.is_over() && !host.is_done() {
        loan.port.host.set(Some(host.untyped()));
    }
    immediate.1.take()
}

/// Stops a stray's hidden coroutine, but only after the first poll has moved its children over.
#[cold]
pub(super) fn take_from(host: Coroutine, mut wait: Wait) -> Wait {
    let (mut host, what) = (Some(StopOnDrop(host)), std::mem::take(&mut wait.what));
    let future = poll_fn(move |cx| {
        let poll = Pin::new(&mut wait).poll(cx);
        host.take();
        poll.map(|value| (raw::copy(&value), receipts::claim(&value)))
    });
    Wait::revocable(what, future)
}
