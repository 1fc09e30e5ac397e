//! A wait as scripts see it: a future of a Variant, and the rules for when nobody awaits it.

use std::cmp::Ordering;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Label};
use godot_coroutines_core::wait::{self, NextFrame, Sleep};

use super::receipts::Outcome;
use crate::engine::report;
use crate::raw;
use crate::vm::errors;

/// This many groups may lie within one another. Polling and dropping them recurses.
const MAX_DEPTH: u16 = 256;

/// The commonest waits need no allocation.
enum Form {
    NextFrame(NextFrame),
    Sleep(Sleep),
    Future(Pin<Box<dyn Future<Output = Outcome>>>),
    Ended(Option<Box<Outcome>>),
    /// The wait had a bad argument, which has been logged.
    Refused(String),
}

/// This happens to a wait that no script awaits or keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfNotAwaited {
    /// The wait is dropped, and a debug build warns of the forgotten `await`.
    Warns,
    IsDropped,
    Runs,
}

pub struct Wait {
    form: Form,
    if_not_awaited: IfNotAwaited,
    /// The wait is polled in the call that makes it, and may end there.
    pub(super) may_end_in_call: bool,
    /// The wait takes nothing and does nothing. So it can outlive a stop or a lost race, for as long
    /// as a script keeps it.
    pub(super) only_watches: bool,
    pub(super) has_timeout: bool,
    /// The wait nests this many groups, itself included. Above [`MAX_DEPTH`], it has been refused.
    pub(super) depth: u16,
}

impl Wait {
    #[inline]
    fn new(form: Form) -> Self {
        Self {
            may_end_in_call: matches!(form, Form::Future(_)),
            only_watches: matches!(form, Form::NextFrame(_) | Form::Sleep(_) | Form::Future(_)),
            form,
            if_not_awaited: IfNotAwaited::Warns,
            has_timeout: false,
            depth: 0,
        }
    }

    #[inline]
    pub fn next_frame() -> Self {
        Self::new(Form::NextFrame(wait::next_frame()))
    }

    #[inline]
    pub fn sleep(sleep: Sleep) -> Self {
        Self::new(Form::Sleep(sleep))
    }

    pub fn future(label: impl Into<Label>, future: impl Future<Output: ToGodot> + 'static) -> Self {
        let wait = Self::taking(label, async { Outcome::from(future.await.to_variant()) });
        wait.watching(true)
    }

    /// Makes a wait that takes something, and leaves a receipt for that.
    pub fn taking(
        label: impl Into<Label>,
        future: impl Future<Output = Outcome> + 'static,
    ) -> Self {
        let future = embed::described::<Label, _>(label.into(), future);
        Self::new(Form::Future(Box::pin(future))).watching(false)
    }

    /// Stands in for a wait that has ended.
    pub(super) fn ended(outcome: Outcome) -> Self {
        Self::new(Form::Ended(Some(Box::new(outcome))))
    }

    /// Logs a bad argument now, where the engine can show the caller's line. The wait fails the
    /// coroutine that suspends on it.
    pub fn refused(call: &str, cause: &str) -> Self {
        let message = format!("{call}: {cause}");
        report::error(&match godot_coroutines_core::current() {
            Some(coroutine) => {
                let message = format!("{message} (in coroutine \"{}\")", coroutine.name());
                embed::with_stack(message, &coroutine.stack())
            }
            None => message.clone(),
        });
        Self::new(Form::Refused(errors::with_call_site(message)))
    }

    /// Makes the wait a group around others, the deepest of which has the depth `inner`.
    pub(super) fn around(self, inner: u16, call: &str) -> Self {
        let cause = || {
            format!(
                "waits are nested in one another more than {MAX_DEPTH} deep; pass one Array of them to a single group"
            )
        };
        let mut wait = match inner.cmp(&MAX_DEPTH) {
            Ordering::Less => self,
            Ordering::Equal => Self::refused(call, &cause()),
            // That item's refusal has been logged.
            Ordering::Greater => Self::new(Form::Refused(format!("{call}: {}", cause()))),
        };
        wait.depth = inner.min(MAX_DEPTH) + 1;
        wait
    }

    /// With `false`, the wait has an effect that has to end with its awaiter.
    pub fn watching(mut self, only_watches: bool) -> Self {
        self.only_watches = only_watches;
        self
    }

    /// The wait does something, and so runs even if nobody awaits it.
    pub fn running_unawaited(mut self) -> Self {
        self.if_not_awaited = IfNotAwaited::Runs;
        self.watching(false)
    }

    /// The wait has set its work going by the end of its call, so it is no mistake not to await it.
    pub fn acting_at_once(mut self) -> Self {
        self.if_not_awaited = IfNotAwaited::IsDropped;
        self
    }

    /// The wait is not polled in the call that makes it.
    pub fn ending_later(mut self) -> Self {
        self.may_end_in_call = false;
        self
    }

    pub fn with_timeout(mut self, seconds: f64) -> Self {
        self.has_timeout = seconds.is_finite();
        self
    }

    #[inline]
    pub(super) fn warns_if_not_awaited(&self) -> bool {
        self.if_not_awaited == IfNotAwaited::Warns && !self.is_refused()
    }

    pub(super) fn runs_if_not_awaited(&self) -> bool {
        self.if_not_awaited == IfNotAwaited::Runs
    }

    #[inline]
    pub(super) fn ends_by_next_frame(&self) -> bool {
        matches!(self.form, Form::NextFrame(_) | Form::Ended(_))
    }

    #[inline]
    pub(super) fn is_refused(&self) -> bool {
        matches!(self.form, Form::Refused(_))
    }

    /// Gives the outcome of a wait that [had ended](Self::ended) before it was claimed.
    pub(super) fn take_outcome(&mut self) -> Option<Outcome> {
        match &mut self.form {
            Form::Ended(outcome) => outcome.take().map(|it| *it),
            _ => None,
        }
    }

    /// Awaits the wait for good: what it takes cannot be given back.
    pub async fn value(mut self) -> Variant {
        poll_fn(|cx| self.poll(cx)).await.deliver()
    }

    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        match &mut self.form {
            Form::NextFrame(frame) => Pin::new(frame).poll(cx).map(|it| it.to_variant().into()),
            Form::Sleep(sleep) => Pin::new(sleep).poll(cx).map(|()| raw::nil().into()),
            Form::Future(future) => future.as_mut().poll(cx),
            Form::Ended(_) if embed::polling().must_yield() => {
                embed::polling().suspend_on("its turn".into(), None);
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            Form::Ended(outcome) => Poll::Ready(*outcome.take().expect("a wait ends once")),
            Form::Refused(message) => {
                embed::polling().fail(message.clone(), true);
                Poll::Pending
            }
        }
    }
}
