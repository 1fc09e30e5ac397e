//! A wait as GDScript sees it: a future of a Variant, and a description for the debugger.

use std::cmp::Ordering;
use std::pin::Pin;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Label};
use godot_coroutines_core::wait::{self, NextFrame, Sleep};

use super::receipts::{Outcome, Receipt};
use crate::engine::report;
use crate::raw;
use crate::vm::errors;

/// How many groups may lie within one another. Polling and dropping them recurses.
const MAX_DEPTH: u16 = 256;

/// The commonest waits need no allocation.
enum Form {
    NextFrame(NextFrame),
    Sleep(Sleep),
    Future(Pin<Box<dyn Future<Output = Outcome>>>),
    Ended(Box<Undelivered>),
    /// A bad argument, which has been logged.
    Refused(String),
}

/// Revoked if it is dropped, as far as that needs an awaiter.
struct Undelivered(Option<Outcome>);

impl Undelivered {
    fn take(&mut self) -> Outcome {
        self.0.take().expect("a wait ends once")
    }
}

impl Drop for Undelivered {
    fn drop(&mut self) {
        if let Some((_value, receipt)) = self.0.take_if(|it| it.1.needs_awaiter()) {
            receipt.revoke();
        }
    }
}

pub struct Wait {
    form: Form,
    /// It is polled in the call that makes it, and may end there.
    pub checked_now: bool,
    /// It does something, and so runs even if nobody awaits it.
    pub worthwhile_unawaited: bool,
    /// It has done its work by the end of its call, so not awaiting it is no mistake.
    pub acts_at_once: bool,
    /// How many groups it nests, itself included. Above [`MAX_DEPTH`], it has been refused.
    pub(super) depth: u16,
}

impl Wait {
    #[inline]
    fn new(form: Form) -> Self {
        Self {
            form,
            checked_now: false,
            worthwhile_unawaited: false,
            acts_at_once: false,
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
        Self::revocable(label, async { (future.await.to_variant(), Receipt::None) })
    }

    /// A wait that takes something, and leaves a receipt for that.
    pub fn revocable(
        label: impl Into<Label>,
        future: impl Future<Output = Outcome> + 'static,
    ) -> Self {
        Self::new(Form::Future(Box::pin(embed::described::<Label, _>(
            label.into(),
            future,
        ))))
    }

    /// Stands in for a wait that has just ended.
    pub(super) fn ended(outcome: Outcome) -> Self {
        let form = Form::Ended(Box::new(Undelivered(Some(outcome))));
        Self::new(form).acts_at_once()
    }

    /// Makes it a group around waits, the deepest of which has this depth.
    pub fn around(self, inner: u16, call: &str) -> Self {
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

    /// Logs a bad argument now, where the engine can show the caller's line. The wait fails the
    /// coroutine that suspends on it.
    pub fn refused(call: &str, cause: &str) -> Self {
        let message = format!("{call}: {cause}");
        super::ports::note_refusal();
        report::error(&match godot_coroutines_core::current() {
            Some(coroutine) => {
                let message = format!("{message} (in coroutine \"{}\")", coroutine.name());
                embed::with_stack(message, &coroutine.stack())
            }
            None => message.clone(),
        });
        Self::new(Form::Refused(errors::with_call_site(message)))
    }

    pub fn checked_now(self) -> Self {
        Self {
            checked_now: true,
            ..self
        }
    }

    pub fn worthwhile_unawaited(self) -> Self {
        Self {
            worthwhile_unawaited: true,
            ..self
        }
    }

    pub fn acts_at_once(self) -> Self {
        Self {
            acts_at_once: true,
            ..self
        }
    }

    pub fn is_next_frame(&self) -> bool {
        matches!(self.form, Form::NextFrame(_))
    }

    /// Whether the clock alone ends it.
    pub(super) fn is_timed(&self) -> bool {
        matches!(self.form, Form::NextFrame(_) | Form::Sleep(_))
    }

    pub(super) fn is_refused(&self) -> bool {
        matches!(self.form, Form::Refused(_))
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.form, Form::Ended(_))
    }

    /// Whether it is a send that has been made.
    pub(super) fn has_sent(&self) -> bool {
        matches!(&self.form, Form::Ended(it) if matches!(it.0, Some((_, Receipt::Sent(_)))))
    }

    /// Gives the wait back unless it [has ended](Self::has_ended).
    pub(super) fn into_outcome(mut self) -> Result<Outcome, Self> {
        match &mut self.form {
            Form::Ended(ended) => Ok(ended.take()),
            _ => Err(self),
        }
    }

    /// A poll for those who may have to take the wait back.
    pub(super) fn poll_outcome(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        match &mut self.form {
            Form::Future(future) => future.as_mut().poll(cx),
            Form::Ended(_) if embed::polling().must_yield() => {
                embed::polling().suspend_on("its turn".into(), None);
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            Form::Ended(ended) => Poll::Ready(ended.take()),
            _ => Pin::new(self).poll(cx).map(|value| (value, Receipt::None)),
        }
    }
}

impl Future for Wait {
    type Output = Variant;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Variant> {
        match &mut self.form {
            Form::NextFrame(frame) => Pin::new(frame).poll(cx).map(|delta| delta.to_variant()),
            Form::Sleep(sleep) => Pin::new(sleep).poll(cx).map(|()| raw::nil()),
            Form::Future(_) | Form::Ended(_) => self.poll_outcome(cx).map(|(value, _)| value),
            Form::Refused(message) => {
                embed::polling().fail(message.clone(), true);
                Poll::Pending
            }
        }
    }
}
