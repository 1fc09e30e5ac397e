//! The body of a GDScript coroutine: its chain of nested calls.
//!
//! Each call is cut off from the signal that it awaits, so that only the driver resumes it. A return
//! is passed up in a loop, so that no depth overflows the stack.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Coroutine, Ended, StackFrame, embed};

use super::Wait;
use super::driver::{Body, Ran};
use super::lost::Loss;
use super::ports::{self, Claim, Found, Step};
use super::suspension::Suspension;
use crate::engine::{self, listeners::SetAside};
use crate::handle::{self, Record};
use crate::raw;
use crate::vm::{Call, Resumed, Suspended, errors};

pub struct Chain {
    /// The engine would resume a function that has freed its own object, which is this one.
    object: Option<InstanceId>,
    innermost: Option<Call>,
    /// These are the calls above the innermost, the outermost first.
    callers: Vec<Call>,
    /// Messages name this call, which has started the coroutine.
    origin: &'static str,
}

impl Body for Chain {
    #[inline]
    fn begin(&mut self, this: &Coroutine, record: &Rc<Record>) -> Ran {
        let callee = record.callee.get().expect("a driver has a Callable");
        let (step, mark) = (Step::enter(this), errors::mark());
        let value = match callee.call(&[]).map(Suspended::from_call) {
            Ok(Ok(function)) => {
                self.innermost = Some(Call::new(&function));
                return self.take_over(this, record, &step, function);
            }
            Ok(Err(value)) => value,
            Err(cause) => return Ran::failed(this, format!("{}: {cause}", self.origin)),
        };
        if let Some(error) = mark.aborting_error() {
            return Ran::failed(this, error);
        }
        if let Some(adopted) = handle::coroutine_in(&value).filter(|other| other != this) {
            return adopt(this, record, adopted);
        }
        let signal = (raw::type_of(&value) == VariantType::SIGNAL).then(|| value.to::<Signal>());
        match signal.filter(ports::is_port).as_ref().map(ports::claim) {
            Some(Found::Claim(claim)) => delegate(record, claim),
            Some(shared @ Found::Shared(_)) => {
                record.delegates.set(true);
                shared.suspend(this, record, None)
            }
            _ => Ran::Returned(value),
        }
    }

    /// Resumes the innermost call, and its callers for as long as they return.
    #[inline]
    fn resume(&mut self, this: &Coroutine, record: &Rc<Record>, mut value: Variant) -> Ran {
        // An emission drops its one-shot connections as it begins, so no connection tells of an
        // object that one of the emission's earlier handlers has freed.
        if self.innermost.is_some() && self.object_is_freed() {
            return Ran::lost(this, record, Loss::Object);
        }
        while let Some(call) = &mut self.innermost {
            record.stack.set(self.callers.len(), None);
            let (step, mark) = (Step::enter(this), errors::mark());
            let resumed = call.resume(&value);
            drop(value);
            if self.callers.last().is_some_and(Call::is_lost) {
                // The step has freed the caller's object, while no connection watched that.
                record.is_lost.set(true);
            }
            value = match resumed {
                Resumed::Suspended(next) => return self.take_over(this, record, &step, next),
                Resumed::Dead => return Ran::lost(this, record, Loss::Object),
                Resumed::Returned(result) => result,
            };
            self.pop();
            if let Some(error) = mark.aborting_error() {
                return Ran::failed(this, error);
            }
            drop(step);
            if this.is_ending() {
                return Ran::Over;
            }
            if record.is_lost.get() {
                return Ran::lost(this, record, Loss::Connection);
            }
        }
        Ran::Returned(value)
    }

    fn stack(record: &Record) -> Vec<StackFrame> {
        record.stack.calls().filter_map(|it| it.0.place()).collect()
    }

    fn end(&mut self, _: &Coroutine, record: &Record) {
        record.stack.set(0, None);
        while self.pop().is_some() {}
    }
}

impl Chain {
    pub fn new(origin: &'static str, object: Option<InstanceId>) -> Self {
        Self {
            object,
            innermost: None,
            callers: Vec::new(),
            origin,
        }
    }

    #[inline]
    fn object_is_freed(&self) -> bool {
        self.object.is_some_and(|id| !raw::is_alive(id))
    }

    fn pop(&mut self) -> Option<Call> {
        std::mem::replace(&mut self.innermost, self.callers.pop())
    }

    /// Cuts the innermost call off from what it has just suspended on.
    #[inline]
    fn take_over(
        &mut self,
        this: &Coroutine,
        record: &Rc<Record>,
        step: &Step,
        function: Suspended,
    ) -> Ran {
        let ran = self.descend(this, record, step, function);
        if self.object_is_freed() {
            // The engine has listed the new state in the freed object. Dropping the state at once
            // touches that memory before anything else can be put there.
            drop(ran);
            while self.pop().is_some() {}
            return Ran::lost(this, record, Loss::ObjectInStep);
        }
        ran
    }

    #[inline]
    fn descend(
        &mut self,
        this: &Coroutine,
        record: &Rc<Record>,
        step: &Step,
        mut function: Suspended,
    ) -> Ran {
        let mut known = None;
        loop {
            let call = self.innermost.as_mut().expect("a call has suspended");
            let state = Some(function.id());
            record.stack.set(self.callers.len(), state);
            if let Some(claim) = step.claim_last(this, |signal| call.capture(&function, signal)) {
                return claim.suspend(this, record, state);
            }
            let mut later = None;
            let capture = |signal: &Signal| {
                // Our connection has to take the place of the engine's, among the signal's others.
                later = (!function.is_latest()).then(|| SetAside::after(signal, function.id()));
                call.capture(&function, signal)
            };
            let signal = match known.take() {
                None => function.awaited_where(capture),
                known => known.filter(capture),
            };
            let Some((emitter, signal)) = signal.and_then(|it| Some((raw::emitter(&it)?, it)))
            else {
                return Ran::lost(this, record, Loss::Unconnected);
            };
            let Some(callee) = function.callee(&signal, emitter) else {
                if emitter != engine::anchor() && !handle::has_ended(&signal, emitter) {
                    return Ran::Suspended(Suspension::on_signal(record, state, signal, emitter));
                }
                drop(later);
                return ports::claim(&signal).suspend(this, record, state);
            };
            drop(later);
            // Only as its sole awaiter may we take an inner call over.
            let present = callee.present();
            known = present.awaited().filter(|_| !raw::has_connections(&signal));
            if known.is_none() {
                return Ran::Suspended(Suspension::on_shared(record, state, signal));
            }
            let inner = Call::nested(&callee, &function, record.clone());
            self.callers.extend(self.innermost.replace(inner));
            function = present;
        }
    }
}

/// The Callable has returned a wait or a coroutine, which is all that there is to run.
fn delegate(record: &Rc<Record>, claim: Claim) -> Ran {
    record.delegates.set(true);
    Ran::Suspended(Suspension::on_wait(record, None, claim))
}

/// The Callable has returned a coroutine, which counts as the one that was started.
#[cold]
fn adopt(this: &Coroutine, record: &Rc<Record>, adopted: Coroutine) -> Ran {
    if !this.is_ending() && record.may_adopt.get() {
        let parent = this.parent();
        if parent.is_some() || adopted.parent().as_ref() == Some(this) {
            adopted.set_parent(parent.as_ref());
        }
        record.adopted.set(Some(adopted));
        return Ran::Returned(raw::nil());
    }
    // Our own handle is out already, so this coroutine stands in for the other.
    adopted.set_parent(Some(this));
    adopted.start();
    delegate(
        record,
        Wait::future(Label::coroutine(adopted.id()), mirror(adopted)).into(),
    )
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
