//! The future that runs a GDScript function as a task of the core scheduler.
//!
//! It keeps the function's chain of nested calls, each cut off from the signal that it awaits, and
//! resumes them itself. A return is passed up in a loop, so no depth overflows the stack.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt, GuardExt};
use godot_coroutines_core::{Coroutine, Ended, Guard};

use super::lost::{self, Loss};
use super::plain_signal::PlainSignal;
use super::ports::{self, Claim, Step};
use super::progress::Progress;
use super::suspension::Suspension;
use super::{Wait, What};
use crate::engine::{self, listeners::SetAside};
use crate::handle::{self, Record};
use crate::raw;
use crate::vm::{Call, Resumed, Suspended, errors};

pub struct Driver {
    record: Rc<Record>,
    progress: Rc<Progress>,
    /// The Callable's object. The engine would resume a function that has freed its own.
    object: Option<InstanceId>,
    suspension: Suspension,
    /// What its wait gave after a pause from inside, until the resume.
    kept: Option<Box<Variant>>,
    innermost: Option<Call>,
    /// The calls above it, outermost first.
    callers: Vec<Call>,
    /// Until the Callable has been called: the call that started it, for messages.
    origin: Option<&'static str>,
    /// That of `lock.run`. It becomes the coroutine's first cleanup, and so is given back last.
    permit: Option<Box<Guard>>,
}

/// How a run of GDScript code left things.
enum Ran {
    Suspended,
    Returned(Variant),
    /// The coroutine has been stopped or failed, and ends with this step.
    Over,
}

impl Driver {
    pub fn new(
        record: Rc<Record>,
        progress: Rc<Progress>,
        origin: &'static str,
        object: Option<InstanceId>,
        permit: Option<Box<Guard>>,
    ) -> Self {
        Self {
            record,
            progress,
            object,
            suspension: Suspension::Nothing,
            kept: None,
            innermost: None,
            callers: Vec::new(),
            origin: Some(origin),
            permit,
        }
    }

    #[inline]
    fn object_is_freed(&self) -> bool {
        self.object.is_some_and(|id| !raw::is_alive(id))
    }

    fn pop(&mut self) -> Option<Call> {
        std::mem::replace(&mut self.innermost, self.callers.pop())
    }

    /// Ends every call, the innermost first.
    fn abandon(&mut self) {
        self.suspension = Suspension::Nothing;
        while self.pop().is_some() {}
    }

    #[inline]
    fn suspend(&mut self, suspension: Suspension) -> Ran {
        self.suspension = suspension;
        Ran::Suspended
    }

    fn call(&mut self, this: &Coroutine, origin: &str) -> Ran {
        let record = self.record.clone();
        let callee = record.callee.get().expect("a driver has a Callable");
        self.progress.begin(this);
        self.permit.iter().for_each(|it| it.pass_to(Some(this)));
        let (step, mark) = (Step::enter(this), errors::mark());
        let value = match callee.call(&[]).map(Suspended::from_call) {
            Ok(Ok(function)) => {
                self.innermost = Some(Call::new(&function));
                return self.take_over(this, &step, function);
            }
            Ok(Err(value)) => value,
            Err(cause) => return fail(this, format!("{origin}: {cause}")),
        };
        if let Some(error) = mark.aborting_error() {
            return fail(this, error);
        }
        if let Some(adopted) = handle::coroutine_in(&value).filter(|other| other != this) {
            return self.adopt(this, adopted);
        }
        let signal = (raw::type_of(&value) == VariantType::SIGNAL).then(|| value.to::<Signal>());
        match signal.as_ref().map(ports::claim) {
            Some(Claim::Claimed(wait)) => self.delegate(wait),
            _ => Ran::Returned(value),
        }
    }

    fn delegate(&mut self, wait: Wait) -> Ran {
        self.progress.delegate();
        self.suspend(Suspension::on_wait(&self.progress, None, wait))
    }

    /// The Callable has returned a coroutine, which counts as the one that was started.
    #[cold]
    fn adopt(&mut self, this: &Coroutine, adopted: Coroutine) -> Ran {
        if !this.is_ending() && self.progress.hand_over(&adopted) {
            let parent = this.parent();
            if parent.is_some() || adopted.parent().as_ref() == Some(this) {
                adopted.set_parent(parent.as_ref());
            }
            return Ran::Returned(raw::nil());
        }
        // Our own handle is out already, so it stands in for the other.
        adopted.set_parent(Some(this));
        adopted.start();
        self.delegate(Wait::future(What::Join(adopted.id()), mirror(adopted)))
    }

    /// Resumes the innermost call, and its callers for as long as they return.
    #[inline]
    fn resume(&mut self, this: &Coroutine, mut value: Variant) -> Ran {
        // An emission drops its one-shot connections as it begins, so no link tells of an object
        // that one of its earlier listeners has freed.
        if self.innermost.is_some() && self.object_is_freed() {
            return self.source_lost(this, Loss::Object);
        }
        self.suspension = Suspension::Nothing;
        self.progress.count_step();
        while let Some(call) = &mut self.innermost {
            self.progress.calls().set(self.callers.len(), None);
            let (step, mark) = (Step::enter(this), errors::mark());
            let resumed = call.resume(&value);
            raw::discard(value);
            value = match resumed {
                Resumed::Suspended(function) => return self.take_over(this, &step, function),
                Resumed::Dead => return self.source_lost(this, Loss::Object),
                Resumed::Returned(result) => result,
            };
            self.pop();
            if let Some(error) = mark.aborting_error() {
                return fail(this, error);
            }
            drop(step);
            if this.is_ending() {
                return Ran::Over;
            }
            if self.progress.is_lost() {
                return self.source_lost(this, Loss::Link);
            }
        }
        Ran::Returned(value)
    }

    /// Cuts the innermost call off from what it has just suspended on.
    #[inline]
    fn take_over(&mut self, this: &Coroutine, step: &Step, function: Suspended) -> Ran {
        let ran = self.descend(this, step, function);
        if self.object_is_freed() {
            // The engine has listed the new state in the freed object. Dropping it at once touches
            // that memory before anything else can be put there.
            self.abandon();
            return self.source_lost(this, Loss::Object);
        }
        ran
    }

    #[inline]
    fn descend(&mut self, this: &Coroutine, step: &Step, mut function: Suspended) -> Ran {
        let mut known = None;
        loop {
            let call = self.innermost.as_mut().expect("a call has suspended");
            let id = function.id();
            self.progress.calls().set(self.callers.len(), Some(id));
            if let Some(claim) = step.claim_last(|signal| call.capture(&function, signal)) {
                return self.suspend_on_claim(this, id, claim);
            }
            let mut later = None;
            let capture = |signal: &Signal| {
                // Our connection has to take the place of the engine's, among the signal's others.
                later = (!function.is_latest()).then(|| SetAside::after(signal, id));
                call.capture(&function, signal)
            };
            let signal = match known.take() {
                None => function.awaited_where(capture),
                known => known.filter(capture),
            };
            let Some((emitter, signal)) = signal.and_then(|it| Some((raw::emitter(&it)?, it)))
            else {
                return self.unconnected(this);
            };
            let Some(callee) = function.callee(&signal, emitter) else {
                if emitter != engine::anchor() {
                    let source = PlainSignal::new(signal, emitter);
                    return self.suspend(Suspension::on_signal(&self.progress, id, &source));
                }
                drop(later);
                return self.suspend_on_claim(this, id, ports::claim(&signal));
            };
            drop(later);
            // Only as its sole awaiter may we take an inner call over.
            known = callee.awaited().filter(|_| !raw::has_connections(&signal));
            if known.is_none() {
                return self.suspend_on_claim(this, id, Claim::Shared(signal));
            }
            let inner = Call::nested(&callee, id, self.progress.clone());
            self.callers.extend(self.innermost.replace(inner));
            function = callee;
        }
    }

    #[cold]
    fn source_lost(&self, this: &Coroutine, loss: Loss) -> Ran {
        lost::stop(this, &self.progress, loss);
        Ran::Over
    }

    #[cold]
    fn unconnected(&self, this: &Coroutine) -> Ran {
        self.progress.begin_wait(What::Core, false);
        self.source_lost(this, Loss::Unconnected)
    }

    #[inline]
    fn suspend_on_claim(&mut self, this: &Coroutine, function: InstanceId, claim: Claim) -> Ran {
        let progress = &self.progress;
        match claim {
            Claim::Claimed(wait) => {
                self.suspend(Suspension::on_wait(progress, Some(function), wait))
            }
            Claim::Shared(signal) => {
                self.suspend(Suspension::on_shared(progress, function, signal))
            }
            Claim::NoPort | Claim::Lapsed => fail(this, format!("await: {}", ports::TOO_LATE)),
        }
    }
}

impl Future for Driver {
    /// The function's result goes into the record.
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let driver = &mut *self;
        let this = driver.progress.coroutine();
        let this = this.unwrap_or_else(embed::polling);
        let mut ran = match driver.origin.take() {
            Some(origin) => driver.call(&this, origin),
            None => Ran::Suspended,
        };
        loop {
            ran = match ran {
                Ran::Returned(value) => {
                    let value = raw::Value::new(value);
                    if raw::type_of(&value) != VariantType::NIL && !this.is_ending() {
                        driver.record.keep_returned(&this, value);
                    }
                    return Poll::Ready(());
                }
                Ran::Over => return Poll::Pending,
                // Even if it is ending: a refused wait has to fail it, and a tween to learn of it.
                Ran::Suspended => {
                    let polled = match driver.kept.take() {
                        Some(value) => Poll::Ready(Some(*value)),
                        None => driver.suspension.poll(&this, &driver.progress, cx),
                    };
                    match polled {
                        Poll::Pending => return Poll::Pending,
                        Poll::Ready(_) if this.is_ending() => Ran::Over,
                        Poll::Ready(Some(value)) if this.must_yield() => {
                            driver.kept = Some(Box::new(value));
                            cx.waker().wake_by_ref();
                            return Poll::Pending;
                        }
                        // A predicate may have freed a callee.
                        Poll::Ready(Some(value)) if !driver.progress.is_lost() => {
                            driver.resume(&this, value)
                        }
                        Poll::Ready(_) => driver.source_lost(&this, Loss::Link),
                    }
                }
            };
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.progress.end();
        self.abandon();
    }
}

/// Ends the polling coroutine the way that `other` ends.
async fn mirror(other: Coroutine) -> Variant {
    match handle::join(other).await {
        Ok(result) => return result,
        Err(Ended::Stopped(reason)) => embed::polling().stop_because(reason),
        Err(Ended::Failed(message)) => embed::polling().fail(message, true),
        Err(other) => embed::polling().fail(other.to_string(), true),
    }
    std::future::pending().await
}

#[cold]
fn fail(this: &Coroutine, message: String) -> Ran {
    this.fail(message, false);
    Ran::Over
}
