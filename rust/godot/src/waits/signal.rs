//! Waiting for a signal.

use std::cell::Cell;
use std::fmt::Debug;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::obj::WithSignals;
use godot::prelude::*;
use godot::signal::TypedSignal;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, CoroutineExt, Waiting};
use godot_coroutines_core::wait::fail;

use crate::engine::frame::FrameSignal;
use crate::engine::{Emission, Event, Link, Subscription, describe_signal};
use crate::{owner, raw};

/// Says why a signal cannot be connected to, if it cannot.
pub(super) fn check(signal: &Signal) -> Result<(), String> {
    let emitter = raw::emitter(signal).and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
    let emitter = emitter.ok_or("the Signal is invalid: it is null, or its object was freed")?;
    let name = signal.name();
    match emitter.has_signal(&name) {
        true => Ok(()),
        false => Err(format!(
            "the Signal is invalid: its object has no \"{name}\""
        )),
    }
}

/// Listens from the moment that it is made. Gives `None` if the emitter is freed first.
pub struct SignalWait {
    link: Link,
    /// For the frame signals: set by an emission that came while the coroutine was frozen.
    missed: Option<Rc<Cell<bool>>>,
}

impl SignalWait {
    pub fn new(signal: &Signal) -> Result<Self, String> {
        check(signal).map(|()| Self::on(signal, None))
    }

    /// For a signal that exists. It also gives `None` once the engine gives up on `target`.
    pub fn on(signal: &Signal, target: Option<InstanceId>) -> Self {
        Self {
            link: Link::listen(signal.clone(), target),
            missed: raw::emitter(signal)
                .and_then(|it| FrameSignal::of(signal, it))
                .map(|_| Rc::default()),
        }
    }

    /// Says what to do at an event that comes before the first poll.
    pub fn react(&self, reaction: impl FnOnce(Event) + 'static) {
        self.link.react(reaction);
    }
}

impl Future for SignalWait {
    type Output = Option<Emission>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if self.missed.as_ref().is_some_and(|missed| missed.take())
            && let Some(signal) = self.link.signal().cloned()
        {
            self.link = Link::listen(signal, None);
        }
        let coroutine = embed::polling();
        if self.link.event().is_some() {
            if !coroutine.must_yield() {
                return Poll::Ready(self.link.take());
            }
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        coroutine.note_event(|| self.link.signal().map(describe_signal).unwrap_or_default());
        self.link.react(resumer(coroutine, cx, self.missed.clone()));
        Poll::Pending
    }
}

/// What brings a coroutine back that is about to suspend on a signal.
#[inline]
fn resumer(
    coroutine: Coroutine,
    cx: &Context<'_>,
    missed: Option<Rc<Cell<bool>>>,
) -> impl FnOnce(Event) + use<> {
    coroutine.set_waiting(Waiting::Signal);
    let foreign = coroutine.foreign_waker(cx.waker());
    move |event| {
        foreign.into_iter().for_each(std::task::Waker::wake);
        if event == Event::Lost {
            return coroutine.wake();
        }
        owner::refresh_unverified(&coroutine);
        missed
            .iter()
            .for_each(|missed| missed.set(coroutine.is_frozen()));
        coroutine.resume_now();
    }
}

type Reaction = Box<dyn FnOnce(Event)>;

/// What a filtered wait shares with its connection.
struct Filtered<T> {
    over: Cell<bool>,
    outcome: Cell<Option<Result<T, String>>>,
    reaction: Cell<Option<Reaction>>,
}

/// Like a [`SignalWait`], for the first emission of which a filter makes a value.
pub struct FilteredWait<T> {
    _subscription: Subscription,
    state: Rc<Filtered<T>>,
}

impl<T: 'static> FilteredWait<T> {
    /// `accept` is asked during each emission, and its error fails the coroutine.
    pub fn new(
        signal: &Signal,
        accept: impl Fn(Emission) -> Result<Option<T>, String> + 'static,
    ) -> Result<Self, String> {
        check(signal)?;
        let state = Rc::new(Filtered {
            over: Cell::new(false),
            outcome: Cell::new(None),
            reaction: Cell::new(None),
        });
        let weak = Rc::downgrade(&state);
        let is_open = move || weak.upgrade().filter(|state| !state.over.get());
        let _subscription = Subscription::new(signal, move |emission| {
            let (event, outcome) = match emission {
                _ if is_open().is_none() => return,
                None => (Event::Lost, None),
                Some(emission) => match accept(emission).transpose() {
                    None => return,
                    outcome => (Event::Fired, outcome),
                },
            };
            // The filter may have emitted the signal again, or stopped the coroutine.
            if let Some(state) = is_open() {
                state.over.set(true);
                state.outcome.set(outcome);
                state.reaction.take().into_iter().for_each(|it| it(event));
            }
        });
        Ok(Self {
            _subscription,
            state,
        })
    }

    /// Says what to do at its end, until the next poll.
    pub fn react(&self, reaction: impl FnOnce(Event) + 'static) {
        self.state.reaction.set(Some(Box::new(reaction)));
    }

    pub async fn value(self) -> Option<T> {
        poll_fn(|cx| {
            if self.state.over.get() {
                return Poll::Ready(());
            }
            self.react(resumer(embed::polling(), cx, None));
            Poll::Pending
        })
        .await;
        embed::yield_point().await;
        match self.state.outcome.take()? {
            Ok(value) => Some(value),
            Err(message) => fail(message).await,
        }
    }
}

/// Waits for a signal of any type, and gives what GDScript's `await` would: nil, the one argument,
/// or an array of them. Gives `None` if the emitter is freed first, or was already.
///
/// It listens from this call on, and the coroutine resumes during the emission.
#[track_caller]
pub fn untyped_signal(signal: &Signal) -> impl Future<Output = Option<Variant>> + use<> {
    let emission = emission(signal);
    embed::placed(async { emission.await.map(Emission::into_value) })
}

fn emission(signal: &Signal) -> impl Future<Output = Option<Emission>> + use<> {
    let wait = raw::emitter(signal)
        .map(|_| SignalWait::new(signal).map(|wait| super::playback::driven(signal, wait)));
    async move {
        match wait? {
            Ok(wait) => wait.await,
            Err(cause) => fail(format!("wait::signal: {cause}")).await,
        }
    }
}

/// Waits for a typed signal, and gives its arguments as a tuple. Gives `None` if the emitter is
/// freed first; arguments of other types than declared fail the coroutine.
///
/// It listens from this call on, and the coroutine resumes during the emission. So emit with no
/// guard held on an object that the coroutine goes on to bind.
#[track_caller]
pub fn signal<C: WithSignals, A: SignalArguments>(
    signal: &TypedSignal<'_, C, A>,
) -> impl Future<Output = Option<A>> + use<C, A> {
    let emission = emission(&A::untyped(signal));
    embed::placed(async move {
        match A::convert(emission.await?.as_slice()) {
            Ok(arguments) => Some(arguments),
            Err(cause) => fail(format!("wait::signal: {cause}")).await,
        }
    })
}

/// Like [`signal`], for the first emission that `filter` accepts. It is asked during each emission,
/// also while the coroutine is paused or held. Its panic fails the coroutine.
#[track_caller]
pub fn signal_where<C: WithSignals, A: SignalArguments, F: Fn(&A) -> bool + 'static>(
    signal: &TypedSignal<'_, C, A>,
    filter: F,
) -> impl Future<Output = Option<A>> + use<C, A, F> {
    accepted(&A::untyped(signal), |it| A::convert(it.as_slice()), filter)
}

/// Like [`untyped_signal`], with the filter of [`signal_where`].
#[track_caller]
pub fn untyped_signal_where<F: Fn(&Variant) -> bool + 'static>(
    signal: &Signal,
    filter: F,
) -> impl Future<Output = Option<Variant>> + use<F> {
    accepted(signal, |it| Ok(it.into_value()), filter)
}

#[track_caller]
fn accepted<T: 'static, F: Fn(&T) -> bool + 'static>(
    signal: &Signal,
    convert: fn(Emission) -> Result<T, String>,
    filter: F,
) -> impl Future<Output = Option<T>> + use<T, F> {
    let accept = move |emission| {
        let value = convert(emission).map_err(|cause| format!("wait::signal_where: {cause}"))?;
        Ok(embed::catch_panic(|| filter(&value))?.then_some(value))
    };
    let wait = raw::emitter(signal).map(|_| FilteredWait::new(signal, accept));
    embed::described("a signal", async move {
        match wait? {
            Ok(wait) => wait.value().await,
            Err(cause) => fail(format!("wait::signal_where: {cause}")).await,
        }
    })
}

/// The argument tuples of typed signals, with up to eight elements.
pub trait SignalArguments: Sized + 'static {
    #[doc(hidden)]
    fn untyped<C: WithSignals>(signal: &TypedSignal<'_, C, Self>) -> Signal;
    #[doc(hidden)]
    fn convert(arguments: &[Variant]) -> Result<Self, String>;
}

macro_rules! tuples {
    ($(($($value:ident: $type:ident),*))*) => {$(
        impl<$($type: FromGodot + ToGodot + Debug + 'static),*> SignalArguments for ($($type,)*) {
            fn untyped<C: WithSignals>(signal: &TypedSignal<'_, C, Self>) -> Signal {
                signal.to_untyped()
            }

            fn convert(arguments: &[Variant]) -> Result<Self, String> {
                let [$($value),*] = arguments else {
                    return Err(format!("it was emitted with {} arguments", arguments.len()));
                };
                Ok(($($value.try_to_relaxed::<$type>().map_err(|error| error.to_string())?,)*))
            }
        }
    )*};
}

tuples! {
    ()
    (a: T0)
    (a: T0, b: T1)
    (a: T0, b: T1, c: T2)
    (a: T0, b: T1, c: T2, d: T3)
    (a: T0, b: T1, c: T2, d: T3, e: T4)
    (a: T0, b: T1, c: T2, d: T3, e: T4, f: T5)
    (a: T0, b: T1, c: T2, d: T3, e: T4, f: T5, g: T6)
    (a: T0, b: T1, c: T2, d: T3, e: T4, f: T5, g: T6, h: T7)
}
