//! Waiting for a signal.

use std::cell::Cell;
use std::fmt::Debug;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use godot::obj::WithSignals;
use godot::prelude::*;
use godot::signal::TypedSignal;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, Label};
use godot_coroutines_core::wait::fail;

use crate::engine::frame::FrameSignal;
use crate::engine::signal_label;
use crate::owner;
use crate::raw::{self, Connection, Emission, Event, Hear, Hears};

/// Says why a signal cannot be connected to, if it cannot.
pub fn check(signal: &Signal) -> Result<(), String> {
    let emitter = raw::emitter(signal).and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
    let emitter = emitter.ok_or("the Signal is invalid: it is null, or its object was freed")?;
    let name = signal.name();
    let missing = || format!("the Signal is invalid: its object has no \"{name}\"");
    emitter.has_signal(&name).then_some(()).ok_or_else(missing)
}

/// Makes a wait's value of an emission, or passes the emission over. An error fails the coroutine.
type Filter<T> = Box<dyn Fn(Emission) -> Result<Option<T>, String>>;

/// A signal wait listens from the moment that it is made. It gives `None` if the emitter is freed.
pub struct SignalWait<T = Emission> {
    connection: Connection,
    heard: Rc<Heard<T>>,
}

/// What a wait shares with its connection.
struct Heard<T> {
    filter: Filter<T>,
    is_over: Cell<bool>,
    outcome: Cell<Option<Result<T, String>>>,
    /// This coroutine is suspended on the wait. The waker is that of a group in between.
    waiter: Cell<Option<(Coroutine, Option<Waker>)>>,
    before_first_poll: Cell<Option<fn()>>,
    /// A frozen coroutine awaits a frame signal anew.
    is_frame: bool,
    has_missed: Cell<bool>,
}

impl SignalWait {
    pub fn new(signal: &Signal) -> Result<Self, String> {
        check(signal).map(|()| Self::on(signal, None))
    }

    /// The signal has to exist. The wait also gives `None` once the engine gives up on `target`.
    pub fn on(signal: &Signal, target: Option<InstanceId>) -> Self {
        Self::listen(signal, target, Hears::Once, Box::new(|it| Ok(Some(it))))
    }
}

impl<T: 'static> SignalWait<T> {
    /// Waits for the first emission of which `filter` makes a value. Each emission asks the filter.
    pub fn filtered(
        signal: &Signal,
        filter: impl Fn(Emission) -> Result<Option<T>, String> + 'static,
    ) -> Result<Self, String> {
        check(signal).map(|()| Self::listen(signal, None, Hears::Lasting, Box::new(filter)))
    }

    fn listen(
        signal: &Signal,
        target: Option<InstanceId>,
        hears: Hears,
        filter: Filter<T>,
    ) -> Self {
        let frame = raw::emitter(signal).and_then(|it| FrameSignal::of(signal, it));
        let heard = Rc::new(Heard {
            filter,
            is_over: Cell::new(false),
            outcome: Cell::new(None),
            waiter: Cell::new(None),
            before_first_poll: Cell::new(None),
            is_frame: frame.is_some() && hears == Hears::Once,
            has_missed: Cell::new(false),
        });
        let connection = Connection::new(signal.clone(), target, hears, Some(heard.clone()));
        Self { connection, heard }
    }

    /// Calls `react` if an emission ends the wait before its first poll.
    pub fn before_first_poll(self, react: fn()) -> Self {
        self.heard.before_first_poll.set(Some(react));
        self
    }
}

impl<T> Hear for Heard<T> {
    fn hear(self: Rc<Self>, event: Event) {
        let outcome = match event {
            _ if self.is_over.get() => return,
            Event::Lost => None,
            Event::Fired(emission) => match (self.filter)(emission).transpose() {
                None => return,
                outcome => outcome,
            },
        };
        // The filter may have emitted the signal again, or stopped the coroutine.
        if self.is_over.replace(true) {
            return;
        }
        let is_lost = outcome.is_none();
        self.outcome.set(outcome);
        let Some((coroutine, group)) = self.waiter.take() else {
            if let Some(react) = self.before_first_poll.get().filter(|_| !is_lost) {
                react();
            }
            return;
        };
        if let Some(group) = group {
            group.wake();
        }
        if is_lost {
            coroutine.wake();
        } else {
            owner::resume(&coroutine, |is_frozen| {
                self.has_missed.set(is_frozen && self.is_frame)
            });
        }
    }
}

impl<T> Drop for SignalWait<T> {
    fn drop(&mut self) {
        self.heard.is_over.set(true);
    }
}

impl<T: 'static> Future for SignalWait<T> {
    type Output = Option<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let (coroutine, signal) = (embed::polling(), self.connection.signal().clone());
        if self.heard.has_missed.take() {
            self.heard.is_over.set(false);
            let heard = self.heard.clone();
            self.connection = Connection::new(signal.clone(), None, Hears::Once, Some(heard));
        }
        if !self.heard.is_over.get() {
            coroutine.suspend_on(signal_label(&signal), None);
            let group = coroutine.foreign_waker(cx.waker());
            self.heard.waiter.set(Some((coroutine, group)));
        } else if coroutine.must_yield() {
            cx.waker().wake_by_ref();
        } else {
            match self.heard.outcome.take().transpose() {
                Ok(value) => return Poll::Ready(value),
                Err(message) => coroutine.fail(message, false),
            }
        }
        Poll::Pending
    }
}

/// Waits for a signal of any type, and gives what GDScript's `await` would: nil, the one argument,
/// or an array of them. Gives `None` if the emitter is freed first, or was already.
///
/// It listens from this call on, and the coroutine resumes during the emission.
#[track_caller]
pub fn untyped_signal(signal: &Signal) -> impl Future<Output = Option<Variant>> + use<> {
    let emission = emission(signal);
    embed::described(Label::INNER, async {
        emission.await.map(Emission::into_value)
    })
}

fn emission(signal: &Signal) -> impl Future<Output = Option<Emission>> + use<> {
    let wait = raw::emitter(signal)
        .map(|_| SignalWait::new(signal).map(|wait| super::sources::driven(signal, wait)));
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
    embed::described(Label::INNER, async move {
        match A::convert(emission.await?.as_slice()) {
            Ok(arguments) => Some(arguments),
            Err(cause) => fail(format!("wait::signal: {cause}")).await,
        }
    })
}

/// Works like [`signal`], for the first emission that `filter` accepts. The filter is asked during
/// each emission, also while the coroutine is paused or held. Its panic fails the coroutine.
#[track_caller]
pub fn signal_where<C: WithSignals, A: SignalArguments, F: Fn(&A) -> bool + 'static>(
    signal: &TypedSignal<'_, C, A>,
    filter: F,
) -> impl Future<Output = Option<A>> + use<C, A, F> {
    accepted(&A::untyped(signal), |it| A::convert(it.as_slice()), filter)
}

/// Works like [`untyped_signal`], with the filter of [`signal_where`].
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
    let wait = raw::emitter(signal).map(|_| SignalWait::filtered(signal, accept));
    embed::described("a signal", async move {
        match wait? {
            Ok(wait) => wait.await,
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
