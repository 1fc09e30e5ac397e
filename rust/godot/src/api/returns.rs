//! How methods give waits and handles to scripts, and what they give for a refused call.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use crate::engine::report;
use crate::engine::table::{HANDLE, Plain, Returned, plain};
use crate::handle::{self, CoroutineHandle, refusal};
use crate::raw::{self, Type};
use crate::runner::Runner;
use crate::script::{Start, Wait, ports};

/// Something whose methods return waits.
pub trait OpensWaits {
    fn open(&self, wait: Wait) -> Variant {
        ports::open(None, wait)
    }
}

impl OpensWaits for Rc<Runner> {
    #[inline]
    fn open(&self, wait: Wait) -> Variant {
        ports::open(Some(&self.scheduler), wait)
    }
}

/// A wait gives a Signal to await, or its value if it has ended at once.
impl<This: OpensWaits> Returned<This> for Wait {
    const TYPE: Type = Type::Any;

    #[inline]
    fn give(wait: Result<Self, String>, this: &This, call: &'static str) -> Variant {
        this.open(wait.unwrap_or_else(|cause| Self::refused(call, &cause)))
    }
}

/// Something whose methods start coroutines.
trait Starts {
    /// Logs a refused start, and gives the failed coroutine that stands for it.
    fn refuse(&self, call: &'static str, cause: &str) -> Coroutine;
}

impl Starts for Rc<Runner> {
    fn refuse(&self, call: &'static str, cause: &str) -> Coroutine {
        Start::on(self, call).refuse(cause)
    }
}

impl Starts for Coroutine {
    fn refuse(&self, call: &'static str, cause: &str) -> Coroutine {
        let message = format!("{call}: {cause}");
        report::error(&message);
        refusal::failed(message)
    }
}

/// A refused start gives a handle that has failed, on any thread.
impl<This: Starts> Returned<This> for Coroutine {
    const TYPE: Type = HANDLE;

    #[inline]
    fn give(started: Result<Self, String>, this: &This, call: &'static str) -> Variant {
        handle::variant(&started.unwrap_or_else(|cause| this.refuse(call, &cause)))
    }

    fn off_thread(class: &str, method: &str) -> Variant {
        let message = report::off_thread_message(class, method);
        report::error(&message);
        refusal::prepared_for(&message).unwrap_or_else(raw::nil)
    }
}

plain! { Gd<CoroutineHandle>: HANDLE, |it| it.to_variant(); }

impl Plain for Vec<Coroutine> {
    const TYPE: Type = Type::ArrayOf("CoroutineHandle");

    fn into_variant(self) -> Variant {
        Array::from_iter(self.iter().map(handle::of)).to_variant()
    }

    fn after_error() -> Variant {
        Self::new().into_variant()
    }
}
