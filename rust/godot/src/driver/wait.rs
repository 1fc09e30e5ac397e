//! A wait as GDScript sees it: a future of a Variant, and a description for the debugger.

use std::pin::Pin;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt};
use godot_coroutines_core::wait::{self, NextFrame, Sleep};

use super::What;
use super::receipts::{self, Receipt, Taken};
use crate::engine::report;
use crate::raw;
use crate::vm::errors;

/// The commonest waits need no allocation.
enum Form {
    NextFrame(NextFrame),
    Sleep(Sleep),
    Future(Pin<Box<dyn Future<Output = (Variant, Receipt)>>>),
    /// A bad argument, which has been logged.
    Refused(String),
}

pub struct Wait {
    form: Form,
    pub what: What,
    /// It is polled in the call that makes it, and may end there.
    pub checked_now: bool,
    /// It does something, and so runs even if nobody awaits it.
    pub worthwhile_unawaited: bool,
    /// It has done its work by the end of its call, so not awaiting it is no mistake.
    pub acts_at_once: bool,
}

impl Wait {
    #[inline]
    fn new(form: Form, what: What) -> Self {
        Self {
            form,
            what,
            checked_now: false,
            worthwhile_unawaited: false,
            acts_at_once: false,
        }
    }

    #[inline]
    pub fn next_frame() -> Self {
        Self::new(Form::NextFrame(wait::next_frame()), What::Core)
    }

    #[inline]
    pub fn sleep(sleep: Sleep) -> Self {
        Self::new(Form::Sleep(sleep), What::Core)
    }

    pub fn future(what: What, future: impl Future<Output: ToGodot> + 'static) -> Self {
        Self::revocable(what, async { (future.await.to_variant(), Receipt::None) })
    }

    /// A wait that takes something, and leaves a receipt for that.
    pub fn revocable(
        what: What,
        future: impl Future<Output = (Variant, Receipt)> + 'static,
    ) -> Self {
        Self::new(Form::Future(Box::pin(future)), what)
    }

    /// Stands in for a wait that has just ended with this value.
    pub fn ended(value: Variant) -> Self {
        let taken = Taken::default();
        taken.add(0, &value);
        Self::revocable(What::Text("its turn"), async {
            embed::yield_point().await;
            (value, taken.keep(|_| true))
        })
        .acts_at_once()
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
        Self::new(Form::Refused(errors::with_call_site(message)), What::Core)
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
}

impl Future for Wait {
    type Output = Variant;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Variant> {
        match &mut self.form {
            Form::NextFrame(frame) => Pin::new(frame).poll(cx).map(raw::float),
            Form::Sleep(sleep) => Pin::new(sleep).poll(cx).map(|()| raw::nil()),
            Form::Future(future) => future.as_mut().poll(cx).map(|(value, receipt)| {
                receipts::note(&value, receipt);
                value
            }),
            Form::Refused(message) => {
                embed::polling().fail(message.clone(), true);
                Poll::Pending
            }
        }
    }
}
