//! Waiting for a signal.

use std::cell::Cell;
use std::fmt::Debug;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::obj::WithSignals;
use godot::prelude::*;
use godot::signal::TypedSignal;
use godot_coroutines_core::embed::{self, CoroutineExt, Waiting};
use godot_coroutines_core::wait::fail;

use crate::engine::frame::FrameSignal;
use crate::engine::{Emission, Event, Link};
use crate::{owner, raw};

/// Listens from the moment that it is made. Gives `None` if the emitter is freed first.
pub struct SignalWait {
    link: Link,
    /// For the frame signals: set by an emission that came while the coroutine was frozen.
    missed: Option<Rc<Cell<bool>>>,
}

impl SignalWait {
    /// `unpolled` is called at an emission that comes before the first poll.
    pub fn new(signal: &Signal, unpolled: Option<fn()>) -> Result<Self, String> {
        let emitter =
            raw::emitter(signal).and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
        let emitter =
            emitter.ok_or("the Signal is invalid: it is null, or its object was freed")?;
        if !emitter.has_signal(&signal.name()) {
            return Err(format!(
                "the Signal is invalid: its object has no \"{}\"",
                signal.name()
            ));
        }
        let link = Link::listen(signal.clone(), None);
        if let Some(unpolled) = unpolled {
            link.react(move |event| {
                if event == Event::Fired {
                    unpolled();
                }
            });
        }
        Ok(Self {
            link,
            missed: FrameSignal::of(signal).map(|_| Rc::default()),
        })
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
        coroutine.set_waiting(Waiting::Signal);
        let (foreign, missed) = (coroutine.foreign_waker(cx.waker()), self.missed.clone());
        self.link.react(move |event| {
            foreign.into_iter().for_each(std::task::Waker::wake);
            if event == Event::Lost {
                return coroutine.wake();
            }
            owner::refresh_unverified(&coroutine);
            missed
                .iter()
                .for_each(|missed| missed.set(coroutine.is_frozen()));
            coroutine.resume_now();
        });
        Poll::Pending
    }
}

/// Waits for a signal of any type, and gives what GDScript's `await` would: nil, the one argument,
/// or an array of them. Gives `None` if the emitter is freed first, or was already.
///
/// It listens from this call on, and the coroutine resumes during the emission.
pub fn untyped_signal(signal: &Signal) -> impl Future<Output = Option<Variant>> + use<> {
    let emission = emission(signal);
    async { emission.await.map(Emission::into_value) }
}

fn emission(signal: &Signal) -> impl Future<Output = Option<Emission>> + use<> {
    let wait = raw::emitter(signal)
        .map(|_| SignalWait::new(signal, None).map(|wait| super::playback::driven(signal, wait)));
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
pub fn signal<C: WithSignals, A: SignalArguments>(
    signal: &TypedSignal<'_, C, A>,
) -> impl Future<Output = Option<A>> + use<C, A> {
    let emission = emission(&A::untyped(signal));
    async move {
        match A::convert(emission.await?.as_slice()) {
            Ok(arguments) => Some(arguments),
            Err(cause) => fail(format!("wait::signal: {cause}")).await,
        }
    }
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
