//! The future that runs a GDScript function as a task of the core scheduler.
//!
//! It keeps the function's chain of nested calls, each cut off from the signal that it awaits, and
//! resumes them itself. A return is passed up in a loop, so no depth overflows the stack.

use std::pin::Pin;
use std::ptr;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, CoroutineExt};

use super::function_state::State;
use super::ports::{self, Claim, Step};
use super::progress::stop_for_lost_source;
use super::source::Source;
use super::suspension::{Awaiter, Suspension};
use super::{Wait, What, errors, graveyard, start, trail};
use crate::handle::{self, Record};
use crate::link::{self, Event, Link};
use crate::{owner, raw};

/// One suspended call.
struct Call {
    state: State,
    /// Fires when it returns. It is linked to the caller's state, and so is lost with that. The
    /// outermost call gets one only when it is to be resumed unguarded.
    returned: Option<Link>,
    /// The emitter of `returned`, which newer engines no longer keep alive. `None` while that is
    /// still `state`.
    first: Option<State>,
}

impl Call {
    fn new(state: State, returned: Option<Link>) -> Self {
        Self {
            first: None,
            state,
            returned,
        }
    }

    fn completed(&self) -> Signal {
        self.first.as_ref().unwrap_or(&self.state).completed()
    }
}

pub struct Driver {
    record: Rc<Record>,
    /// The Callable's object. The engine would resume a function that has freed its own.
    object: Option<InstanceId>,
    suspension: Suspension,
    innermost: Option<Call>,
    /// The calls above it, outermost first.
    callers: Vec<Call>,
    /// Until the Callable has been called: the call that started it, for messages.
    origin: Option<&'static str>,
}

/// How a run of GDScript code left things.
enum Ran {
    Suspended,
    Returned(Variant),
    /// The coroutine has been stopped or failed, and ends with this step.
    Over,
}

impl Driver {
    pub fn new(record: Rc<Record>, origin: &'static str, object: Option<InstanceId>) -> Self {
        let (suspension, callers) = (Suspension::Nothing, Vec::new());
        Self {
            record,
            object,
            suspension,
            innermost: None,
            callers,
            origin: Some(origin),
        }
    }

    #[inline]
    fn object_is_freed(&self) -> bool {
        self.object.is_some_and(|id| !raw::is_alive(id))
    }

    fn pop(&mut self) -> Option<Call> {
        std::mem::replace(&mut self.innermost, self.callers.pop())
    }

    #[inline]
    fn suspend(&mut self, suspension: Suspension) -> Ran {
        self.suspension = suspension;
        Ran::Suspended
    }

    #[inline]
    fn suspend_unless_lost(&mut self, this: &Coroutine, suspension: Option<Suspension>) -> Ran {
        suspension.map_or_else(|| source_lost(this), |suspension| self.suspend(suspension))
    }

    fn call(&mut self, this: &Coroutine, origin: &str) -> Ran {
        let record = self.record.clone();
        let callee = record
            .callee
            .get()
            .expect("a driver's record has a Callable");
        record.progress.coroutine.replace(Some(this.clone()));
        record.progress.resumed.set(1);
        let (step, mark) = (Step::enter(this), errors::mark());
        let value = match callee.call().map(State::from_call) {
            Ok(Ok(state)) => {
                self.innermost = Some(Call::new(state, None));
                return self.take_over(this, &step);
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
        self.record.progress.delegated.set(true);
        self.suspend(Suspension::on_wait(&self.record, None, wait))
    }

    /// The Callable has returned a coroutine, which counts as the one that was started.
    #[cold]
    fn adopt(&mut self, this: &Coroutine, adopted: Coroutine) -> Ran {
        if self.record.progress.hands_over.get() && !this.is_ending() {
            let parent = this.parent();
            if parent.is_some() || adopted.parent().as_ref() == Some(this) {
                adopted.set_parent(parent.as_ref());
            }
            self.record.adopted.replace(Some(adopted));
            return Ran::Returned(raw::nil());
        }
        // Our own handle is out already, so it stands in for the other.
        adopted.set_parent(Some(this));
        adopted.start();
        self.delegate(Wait::future(
            What::Join(adopted.id()),
            start::mirror(adopted),
        ))
    }

    /// Resumes the innermost call, and its callers for as long as they return.
    #[inline]
    fn resume(&mut self, this: &Coroutine, mut value: Variant) -> Ran {
        // An emission drops its one-shot connections as it begins, so no link tells of an object
        // that one of its earlier listeners has freed.
        if self.innermost.is_some() && self.object_is_freed() {
            return source_lost(this);
        }
        let guarded = std::mem::take(&mut self.suspension).is_guarded();
        if let Some(call) = self
            .innermost
            .as_mut()
            .filter(|c| !guarded && c.returned.is_none())
        {
            call.returned = Some(Link::listen(call.completed(), None));
        }
        self.record
            .progress
            .resumed
            .update(|count| count.wrapping_add(1));
        while let Some(call) = &mut self.innermost {
            call.first.get_or_insert_with(|| call.state.clone());
            let (step, mark) = (Step::enter(this), errors::mark());
            let heard = || {
                call.returned
                    .as_ref()
                    .map(|link| link.event() == Some(Event::Fired))
            };
            let result = call.state.resume(&value, heard);
            raw::discard(value);
            let Some(result) = result else {
                return self.take_over(this, &step);
            };
            // Without the link it was guarded, and so was alive.
            let ran = heard() != Some(false);
            self.pop();
            if let Some(error) = mark.aborting_error().filter(|_| ran) {
                return fail(this, error);
            }
            drop(step);
            if this.is_ending() {
                return Ran::Over;
            }
            if !ran || self.record.progress.lost.get() {
                return source_lost(this);
            }
            value = result;
        }
        Ran::Returned(value)
    }

    /// Cuts the innermost call off from what it has just suspended on.
    #[inline]
    fn take_over(&mut self, this: &Coroutine, step: &Step) -> Ran {
        let ran = self.descend(this, step);
        if self.object_is_freed() {
            // The engine has listed the new state in the freed object. Dropping it at once touches
            // that memory before anything else can be put there.
            self.suspension = Suspension::Nothing;
            while self.pop().is_some() {}
            return source_lost(this);
        }
        ran
    }

    #[inline]
    fn descend(&mut self, this: &Coroutine, step: &Step) -> Ran {
        let mut known = None;
        loop {
            let call = self.innermost.as_ref().expect("a call has suspended");
            let (state, record) = (&call.state, &self.record);
            let (id, callback) = (state.id(), state.callback());
            let mut claim = step.claim_last(&callback);
            if matches!(claim, Claim::NoPort) {
                let history = &record.progress.source;
                let awaiter = Awaiter {
                    state,
                    callback: &callback,
                    nested: call.first.is_none() && !self.callers.is_empty(),
                    starting: record.progress.resumed.get() == 1,
                };
                let plain = |source: Rc<Source>| Suspension::on_signal(record, &awaiter, &source);
                if known.is_none()
                    && let Some(source) = Source::guess(&callback, history)
                {
                    return self.suspend_unless_lost(this, plain(source));
                }
                let signal = known.take().or_else(|| state.awaited());
                let Some((emitter, signal)) = signal.and_then(|s| Some((raw::emitter(&s)?, s)))
                else {
                    return source_lost(this);
                };
                let inner = State::emitting(&signal);
                if inner.is_none() && !link::is_anchor(emitter) {
                    let source = Source::learn(signal, emitter, history);
                    return self.suspend_unless_lost(this, plain(source));
                }
                if !raw::try_disconnect(&signal, &callback) {
                    return source_lost(this);
                }
                // Only as its sole awaiter may we take an inner call over.
                if let Some(inner) = inner.filter(|_| !raw::has_connections(&signal))
                    && let Some(awaited) = inner.awaited()
                {
                    known = Some(awaited);
                    let returned = Link::listen(signal, Some(id)).heard_by(self.record.clone());
                    self.callers
                        .extend(self.innermost.replace(Call::new(inner, Some(returned))));
                    continue;
                }
                claim = match ports::claim(&signal) {
                    Claim::NoPort => Claim::Shared(signal),
                    claim => claim,
                };
            }
            return match claim {
                Claim::Claimed(wait) => self.suspend(Suspension::on_wait(record, Some(id), wait)),
                Claim::Shared(signal) => self.suspend(Suspension::on_shared(record, id, signal)),
                Claim::NoPort | Claim::Lapsed => fail(this, format!("await: {}", ports::TOO_LATE)),
            };
        }
    }
}

impl Future for Driver {
    /// The function's result goes into the record.
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let driver = &mut *self;
        let this = driver
            .record
            .progress
            .coroutine()
            .unwrap_or_else(embed::polling);
        let mut ran = driver
            .origin
            .take()
            .map_or(Ran::Suspended, |origin| driver.call(&this, origin));
        let resumed = driver.record.progress.resumed.get();
        loop {
            ran = match ran {
                Ran::Returned(value) => {
                    let value = raw::Value::new(value);
                    if raw::type_of(&value) != VariantType::NIL && !this.is_ending() {
                        driver.record.returned.get_or_init(|| Box::new(value));
                    }
                    return Poll::Ready(());
                }
                Ran::Over => return Poll::Pending,
                // Even if it is ending: a refused wait has to fail it, and a tween to learn of it.
                Ran::Suspended => match driver.suspension.poll(&driver.record.progress, cx) {
                    Poll::Pending => break,
                    Poll::Ready(_) if this.is_ending() => Ran::Over,
                    // A predicate may have freed a callee.
                    Poll::Ready(Some(value)) if !driver.record.progress.lost.get() => {
                        driver.resume(&this, value)
                    }
                    Poll::Ready(_) => source_lost(&this),
                },
            };
        }
        if let Some(call) = driver
            .innermost
            .as_ref()
            .filter(|_| resumed != driver.record.progress.resumed.get())
        {
            let (own, record) = (
                ptr::from_ref(driver).addr(),
                Rc::as_ptr(&driver.record).addr(),
            );
            trail::step([own, record, this.address(), call.state.address()]);
        }
        Poll::Pending
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let progress = &self.record.progress;
        let this = progress.coroutine.take();
        let _links = (progress.kept.take(), progress.thaw.take());
        progress.begin_wait(What::Core, false);
        let mut cleared = std::mem::take(&mut self.suspension).is_cleared();
        let mut abandoned = Vec::new();
        while let Some(call) = self.pop() {
            let is_root = self.innermost.is_none();
            let completed = (!is_root).then(|| call.completed());
            // It may be the last reference to the emitter of `completed`.
            let _first = call.first.unwrap_or_else(|| call.state.clone());
            cleared |= is_root && self.object_is_freed();
            if !cleared {
                abandoned.push(call.state);
            }
            cleared = call.returned.and_then(|link| link.event()) == Some(Event::Lost);
            if let Some(completed) = completed {
                // Others may have begun to await the call since we took it over.
                link::disconnect_all(&completed);
            }
        }
        if !abandoned.is_empty() {
            let owner = this.and_then(|this| this.owner());
            // A function without an owner is counted with its script.
            let owner = owner.as_ref().and_then(owner::object_id).or(self.object);
            graveyard::bury(owner, abandoned);
        }
    }
}

#[cold]
fn source_lost(this: &Coroutine) -> Ran {
    stop_for_lost_source(this);
    Ran::Over
}

#[cold]
fn fail(this: &Coroutine, message: String) -> Ran {
    this.fail(message, false);
    Ran::Over
}
