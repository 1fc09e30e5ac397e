//! The future that runs a GDScript function as a task of the core scheduler.
//!
//! It keeps the function's chain of nested calls, each cut off from the signal that it awaits, and
//! resumes them itself. A return is passed up in a loop, so no depth overflows the stack.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt, FreezeHook};
use godot_coroutines_core::{Coroutine, StopReason};

use super::function_state::State;
use super::ports::{self, Claim, Step};
use super::wait::describe_signal;
use super::{Wait, What, errors, frame_signals, graveyard, start};
use crate::frame::{self, FrameSignal};
use crate::handle::{self, Record};
use crate::link::{Event, Link};
use crate::local::local;
use crate::{owner, raw, report};

/// The part of a driver's state that others look at or set.
#[derive(Default)]
pub struct Progress {
    what: RefCell<What>,
    /// The signal of the latest plain await, which the next is likely to be for as well.
    signal: RefCell<Option<Rc<Source>>>,
    /// Calls and resumptions; polls that only look at a wait are no steps of the function.
    steps: Cell<u32>,
    /// Some function of the chain can never be resumed.
    lost: Cell<bool>,
    /// Guards the function while an emission waits to be delivered.
    kept: Cell<Option<Link>>,
    pub frame_came: Cell<bool>,
    pub thaw: Cell<Option<FreezeHook>>,
}

impl Progress {
    pub fn steps(&self) -> Option<u32> {
        Some(self.steps.get()).filter(|&steps| steps > 0)
    }

    pub fn describe(&self) -> Option<String> {
        Some(match &*self.what.borrow() {
            What::Core => return None,
            What::Text(text) => (*text).to_owned(),
            What::Named(kind, name) => format!("{kind} {name}"),
            What::Signal(signal) => describe_signal(signal),
            What::PlainAwait => describe_signal(&self.signal.borrow().as_ref()?.signal),
            What::Join(id) => format!("coroutine #{id}"),
        })
    }
}

/// A signal that was plainly awaited, with what had to be found out about it.
struct Source {
    signal: Rc<Signal>,
    emitter: InstanceId,
    kind: SourceKind,
}

#[derive(Clone, Copy)]
enum SourceKind {
    Ordinary,
    Frame(FrameSignal),
    /// A Tween that is killed stays alive and tells nobody, so it has to be polled.
    Tween,
}

local!(
    /// The latest source of any coroutine: the best guess for one that has no history.
    LATEST: Option<Rc<Source>> = None
);

impl Source {
    fn new(signal: Signal, emitter: InstanceId) -> Rc<Self> {
        let is_tween =
            emitter.is_ref_counted() && Gd::<Tween>::try_from_instance_id(emitter).is_ok();
        let otherwise = if is_tween {
            SourceKind::Tween
        } else {
            SourceKind::Ordinary
        };
        let kind = FrameSignal::of(&signal).map_or(otherwise, SourceKind::Frame);
        Rc::new(Self {
            signal: Rc::new(signal),
            emitter,
            kind,
        })
    }

    /// Cuts the function behind `callback` off, if this is what it awaits.
    #[inline]
    fn release(&self, callback: &Callable) -> bool {
        raw::is_alive(self.emitter) && raw::try_disconnect(&self.signal, callback)
    }
}

/// One suspended call.
struct Call {
    state: State,
    /// Fires when it returns. It is linked to the caller's state, and so is lost with that. The
    /// outermost call gets one only when it is to be resumed unguarded.
    returned: Option<Link>,
    /// The emitter of `returned`, which newer engines no longer keep alive.
    first: State,
}

/// What the innermost call is suspended on.
enum Suspension {
    /// Before the first call, and after the end.
    Nothing,
    /// One of our waits, and a link that is lost if the function is.
    Wait(Wait, Option<Link>),
    Signal(Link),
    /// With a future that ends when the tween is no longer valid.
    Tween(Link, Pin<Box<dyn Future<Output = ()>>>),
    Frame(Option<Link>),
}

pub struct Driver {
    record: Rc<Record>,
    /// The call that started it, for messages.
    origin: &'static str,
    /// The Callable's object. The engine would resume a function that has freed its own.
    object: Option<InstanceId>,
    /// Whether the start is still in progress, and can return an adopted coroutine in our place.
    hands_over: Rc<Cell<bool>>,
    called: bool,
    suspension: Suspension,
    chain: Vec<Call>,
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
        origin: &'static str,
        object: Option<InstanceId>,
        hands_over: Rc<Cell<bool>>,
    ) -> Self {
        let (suspension, chain) = (Suspension::Nothing, Vec::new());
        Self {
            record,
            origin,
            object,
            hands_over,
            called: false,
            suspension,
            chain,
        }
    }

    fn call(&mut self, this: &Coroutine) -> Ran {
        self.called = true;
        let record = self.record.clone();
        let callee = record
            .callee
            .get()
            .expect("a driver's record has a Callable");
        record.progress.steps.set(1);
        let (step, mark) = (Step::enter(this.id()), errors::mark());
        let value = match callee.call().map(State::from_call) {
            Ok(Ok(state)) => {
                let returned = None;
                self.chain.reserve_exact(1);
                self.chain.push(Call {
                    first: state.share(),
                    state,
                    returned,
                });
                return self.take_over(this, &step);
            }
            Ok(Err(value)) => value,
            Err(cause) => return fail(this, format!("{}: {cause}", self.origin)),
        };
        if let Some(error) = mark.aborting_error() {
            return fail(this, error);
        }
        if let Some(adopted) = handle::coroutine_in(&value).filter(|other| other != this) {
            return self.adopt(this, adopted);
        }
        let signal = (raw::type_of(&value) == VariantType::SIGNAL).then(|| value.to::<Signal>());
        match signal.as_ref().map(ports::claim) {
            Some(Claim::Claimed(wait)) => self.suspend_on(wait, None),
            _ => Ran::Returned(value),
        }
    }

    /// The Callable has returned a coroutine, which counts as the one that was started.
    #[cold]
    fn adopt(&mut self, this: &Coroutine, adopted: Coroutine) -> Ran {
        if self.hands_over.get() && !this.is_ending() {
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
        self.suspend_on(
            Wait::future(What::Join(adopted.id()), start::mirror(adopted)),
            None,
        )
    }

    #[inline]
    fn suspend_on(&mut self, mut wait: Wait, guard: Option<Link>) -> Ran {
        self.record
            .progress
            .what
            .replace(std::mem::take(&mut wait.what));
        self.suspension = Suspension::Wait(wait, guard);
        Ran::Suspended
    }

    /// Resumes the innermost call, and its callers for as long as they return.
    #[inline]
    fn resume(&mut self, this: &Coroutine, mut value: Variant) -> Ran {
        let guarded = match std::mem::replace(&mut self.suspension, Suspension::Nothing) {
            Suspension::Wait(_, guard) | Suspension::Frame(guard) => guard.is_some(),
            _ => true,
        };
        if let Some(call) = self
            .chain
            .last_mut()
            .filter(|call| !guarded && call.returned.is_none())
        {
            call.returned = Some(Link::listen(call.first.completed(), None));
        }
        self.record
            .progress
            .steps
            .update(|steps| steps.wrapping_add(1));
        while let Some(call) = self.chain.last_mut() {
            let (step, mark) = (Step::enter(this.id()), errors::mark());
            let heard = || {
                call.returned
                    .as_ref()
                    .map(|link| link.event() == Some(Event::Fired))
            };
            let result = call.state.resume(&value, || heard() == Some(true));
            raw::discard(value);
            let Some(result) = result else {
                return self.take_over(this, &step);
            };
            // Without the link it was guarded, and so was alive.
            let ran = heard() != Some(false);
            self.chain.pop();
            if let Some(error) = mark.aborting_error().filter(|_| ran) {
                return fail(this, error);
            }
            drop(step);
            if this.is_ending() {
                return Ran::Over;
            }
            if !ran || self.record.progress.lost.get() {
                return self.source_lost(this);
            }
            value = result;
        }
        Ran::Returned(value)
    }

    /// Cuts the innermost call off from what it has just suspended on.
    #[inline]
    fn take_over(&mut self, this: &Coroutine, step: &Step) -> Ran {
        let ran = self.descend(this, step);
        if self.object.is_some_and(|id| !raw::is_alive(id)) {
            // The engine has listed the new state in the freed object. Dropping it at once touches
            // that memory before anything else can be put there.
            self.suspension = Suspension::Nothing;
            self.chain.clear();
            return self.source_lost(this);
        }
        ran
    }

    #[inline]
    fn descend(&mut self, this: &Coroutine, step: &Step) -> Ran {
        let mut known = None;
        loop {
            let state = &self.chain.last().expect("a call has suspended").state;
            let (id, callback) = (state.id(), state.callback());
            let mut claim = step.claim_last(&callback);
            if matches!(claim, Claim::NoPort) {
                if known.is_none()
                    && let Some(source) = self.guess(&callback)
                {
                    return self.await_plainly(this, id, source);
                }
                let signal = known.take().or_else(|| state.awaited());
                let Some(signal) = signal.filter(|s| raw::try_disconnect(s, &callback)) else {
                    return self.source_lost(this);
                };
                // Only as its sole awaiter may we take an inner call over.
                if let Some(inner) =
                    State::emitting(&signal).filter(|_| !raw::has_connections(&signal))
                    && let Some(awaited) = inner.awaited()
                {
                    known = Some(awaited);
                    let returned = Link::listen(signal, Some(id));
                    on_lost(&returned, this);
                    self.chain.push(Call {
                        first: inner.share(),
                        state: inner,
                        returned: Some(returned),
                    });
                    continue;
                }
                claim = match ports::claim(&signal) {
                    Claim::NoPort => Claim::Shared(signal),
                    claim => claim,
                };
            }
            return match claim {
                Claim::Claimed(wait) => {
                    let guard = guard(this, id, wait.is_next_frame());
                    self.suspend_on(wait, guard)
                }
                Claim::Shared(signal) => match raw::emitter(&signal) {
                    Some(emitter) => self.await_anew(this, id, Source::new(signal, emitter)),
                    None => self.source_lost(this),
                },
                Claim::NoPort | Claim::Lapsed => fail(this, format!("await: {}", ports::TOO_LATE)),
            };
        }
    }

    /// Trying a likely signal costs a fraction of asking the engine.
    #[inline]
    fn guess(&self, callback: &Callable) -> Option<Rc<Source>> {
        let own = self.record.progress.signal.borrow().clone();
        if own.as_ref().is_some_and(|source| source.release(callback)) {
            return own;
        }
        let latest = LATEST.with(|latest| latest.clone())?;
        let untried = own.is_none_or(|own| !Rc::ptr_eq(&own, &latest));
        (untried && latest.release(callback)).then(|| {
            self.record.progress.signal.replace(Some(latest.clone()));
            latest
        })
    }

    fn await_anew(&mut self, this: &Coroutine, state: InstanceId, source: Rc<Source>) -> Ran {
        // A port or a call is awaited once, and guessing it later would bypass its claim.
        if !crate::link::is_anchor(source.emitter) && State::emitting(&source.signal).is_none() {
            LATEST.with(|latest| *latest = Some(source.clone()));
            self.record.progress.signal.replace(Some(source.clone()));
            return self.await_plainly(this, state, source);
        }
        let ran = self.await_plainly(this, state, source);
        self.record
            .progress
            .what
            .replace(What::Text("a wait that others await too"));
        ran
    }

    #[inline]
    fn await_plainly(&mut self, this: &Coroutine, state: InstanceId, source: Rc<Source>) -> Ran {
        self.record.progress.what.replace(What::PlainAwait);
        if let SourceKind::Frame(signal) = source.kind {
            frame_signals::wait(signal, this.clone(), self.record.clone());
            self.suspension =
                Suspension::Frame(guard(this, state, signal != FrameSignal::PostDraw));
            return Ran::Suspended;
        }
        let link = Link::listen(source.signal.clone(), Some(state));
        let (coroutine, record) = (this.clone(), self.record.clone());
        link.react(move |event| {
            if event == Event::Lost {
                return lose(coroutine);
            }
            let steps = record.progress.steps.get();
            owner::refresh_unverified(|| coroutine.owner());
            coroutine.resume_now();
            if record.progress.steps.get() == steps && !coroutine.is_done() {
                record.progress.kept.set(guard(&coroutine, state, false));
            }
        });
        self.suspension = match source.kind {
            SourceKind::Tween => Suspension::Tween(link, Box::pin(tween_death(source.emitter))),
            _ => Suspension::Signal(link),
        };
        Ran::Suspended
    }

    #[cold]
    fn source_lost(&self, this: &Coroutine) -> Ran {
        stop_for_lost_source(this);
        Ran::Over
    }

    /// `None` if the wait can never end.
    #[inline]
    fn poll_suspension(&mut self, cx: &mut Context<'_>) -> Poll<Option<Variant>> {
        let progress = &self.record.progress;
        if progress.lost.get() {
            return Poll::Ready(None);
        }
        let emitted = |link: &Link| {
            let emission = link.take()?;
            progress.kept.take();
            Some(Poll::Ready(Some(emission.into_value())))
        };
        match &mut self.suspension {
            Suspension::Nothing => Poll::Pending,
            Suspension::Wait(wait, _) => Pin::new(wait).poll(cx).map(Some),
            Suspension::Frame(_) if progress.frame_came.take() => Poll::Ready(Some(raw::nil())),
            Suspension::Frame(_) => Poll::Pending,
            Suspension::Signal(link) => emitted(link).unwrap_or(Poll::Pending),
            Suspension::Tween(link, death) => {
                emitted(link).unwrap_or_else(|| death.as_mut().poll(cx).map(|()| None))
            }
        }
    }
}

impl Future for Driver {
    type Output = Variant;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Variant> {
        let this = embed::polling();
        let mut ran = if self.called {
            Ran::Suspended
        } else {
            self.call(&this)
        };
        loop {
            ran = match ran {
                Ran::Returned(value) => return Poll::Ready(value),
                Ran::Over => return Poll::Pending,
                // A refused wait still has to fail it, and a tween has to learn whose it is.
                Ran::Suspended => match self.poll_suspension(cx) {
                    Poll::Pending => return Poll::Pending,
                    Poll::Ready(_) if this.is_ending() => Ran::Over,
                    // A predicate may have freed a callee.
                    Poll::Ready(Some(value)) if !self.record.progress.lost.get() => {
                        self.resume(&this, value)
                    }
                    Poll::Ready(_) => self.source_lost(&this),
                },
            };
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let progress = &self.record.progress;
        let _links = (
            progress.kept.take(),
            progress.thaw.take(),
            progress.what.take(),
        );
        let mut cleared = match std::mem::replace(&mut self.suspension, Suspension::Nothing) {
            Suspension::Wait(_, guard) | Suspension::Frame(guard) => {
                guard.is_some_and(|guard| guard.event().is_some())
            }
            Suspension::Signal(link) | Suspension::Tween(link, ..) => {
                // With its emitter alive, only the engine cuts a link, unless the signal is a call's
                // or one of ours.
                let emitter = link
                    .signal()
                    .filter(|s| State::emitting(s).is_none())
                    .and_then(raw::emitter);
                link.event() == Some(Event::Lost)
                    && emitter.is_some_and(|id| !crate::link::is_anchor(id))
            }
            Suspension::Nothing => false,
        };
        let mut abandoned = Vec::new();
        while let Some(Call {
            state,
            returned,
            first,
        }) = self.chain.pop()
        {
            let is_root = self.chain.is_empty();
            if !cleared && !(is_root && self.object.is_some_and(|id| !raw::is_alive(id))) {
                abandoned.push(state);
            }
            cleared = returned.as_ref().and_then(Link::event) == Some(Event::Lost);
            drop(returned);
            if !is_root {
                // Others may have begun to await the call since we took it over.
                crate::link::disconnect_all(&first.completed());
            }
        }
        if !abandoned.is_empty() {
            let owner = embed::running().and_then(|this| this.owner());
            graveyard::bury(owner.as_ref().and_then(owner::object_id), abandoned);
        }
    }
}

async fn tween_death(tween: InstanceId) {
    while Gd::<Tween>::try_from_instance_id(tween).is_ok_and(|tween| tween.is_valid()) {
        embed::poll_frame(false).await;
    }
}

#[cold]
fn fail(this: &Coroutine, message: String) -> Ran {
    this.fail(message, false);
    Ran::Over
}

/// Links to a state, to hear if its object is freed or its script reloaded.
///
/// A wait of one frame does without in release builds, where resuming a dead state is silent and
/// tells us just as soon.
#[inline]
fn guard(this: &Coroutine, state: InstanceId, one_frame: bool) -> Option<Link> {
    if one_frame && !report::is_debug_build() {
        return None;
    }
    let link = Link::watch(state);
    on_lost(&link, this);
    Some(link)
}

fn on_lost(link: &Link, this: &Coroutine) {
    let coroutine = this.clone();
    link.react(move |event| {
        if event == Event::Lost {
            lose(coroutine);
        }
    });
}

/// Called from the engine's destructors. If they are an owner's, that stops the coroutine first.
fn lose(coroutine: Coroutine) {
    Record::of(&coroutine)
        .iter()
        .for_each(|record| record.progress.lost.set(true));
    frame::later(move || stop_for_lost_source(&coroutine));
}

fn stop_for_lost_source(coroutine: &Coroutine) {
    if coroutine.is_done() || coroutine.is_ending() {
        return;
    }
    report::warn_in_debug(&format!(
        "Coroutine \"{}\" stopped: its await can never resume. An object was freed, a tween \
         killed or a script reloaded, or another thread emitted the signal during the await.",
        coroutine.name()
    ));
    coroutine.stop_because(StopReason::SourceFreed);
}

pub fn shut_down() {
    LATEST.take();
}
