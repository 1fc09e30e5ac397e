//! Channels that collect a signal's emissions.

use std::cell::Cell;
use std::rc::Rc;

use godot::obj::WithSignals;
use godot::prelude::*;
use godot::signal::TypedSignal;
use godot_coroutines_core::embed::WeakChannel;
use godot_coroutines_core::{Channel, Overflow, SendError};

use super::signal::{self, SignalArguments};
use crate::engine::report;
use crate::raw::{self, Connection, Emission, Event, Hears, MainOnly};

/// A channel without a capacity closes once it has this many values.
const MOST_VALUES: usize = 1_000_000;

/// Gives a channel that gets the arguments of each emission from now on. With a `capacity`, it drops
/// the oldest once it is full. With `None`, it loses nothing, and closes with an error at a million
/// values that nobody has received.
///
/// The channel closes when the emitter is freed, and disconnects when it is closed or dropped.
/// Arguments of other types than declared are logged and left out.
pub fn listen<C: WithSignals, A: SignalArguments>(
    signal: &TypedSignal<'_, C, A>,
    capacity: impl Into<Option<usize>>,
) -> Channel<A> {
    let convert = |emission: Emission| A::convert(emission.as_slice());
    collect("listen", &A::untyped(signal), capacity.into(), convert)
}

/// This is [`listen`] for a signal of any type. Each value is what GDScript's `await` would give.
pub fn listen_untyped(signal: &Signal, capacity: impl Into<Option<usize>>) -> Channel<Variant> {
    collect("listen_untyped", signal, capacity.into(), |it| {
        Ok(it.into_value())
    })
}

/// Logs why there is nothing to listen to.
pub fn refused<T: 'static>(call: &str, cause: &str) -> Channel<T> {
    report::error(&format!("{call}: {cause}"));
    let channel = Channel::default();
    channel.close();
    channel
}

pub fn collect<T: 'static>(
    call: &'static str,
    signal: &Signal,
    capacity: Option<usize>,
    convert: fn(Emission) -> Result<T, String>,
) -> Channel<T> {
    if let Err(cause) = signal::check(signal) {
        return refused(call, &cause);
    }
    let channel = Channel::new(capacity.unwrap_or(MOST_VALUES));
    if capacity.is_some() {
        channel.set_overflow(Overflow::DropOldest);
    }
    let feed = Rc::new(Feed {
        call,
        signal: signal.name(),
        channel: channel.downgrade(),
        warned: Cell::new(false),
    });
    let handler = move |event| match event {
        Event::Fired(emission) => match convert(emission) {
            Ok(value) => feed.send(value),
            Err(cause) => report::error(&format!("{call}: {cause}")),
        },
        Event::Lost if raw::mail_is_empty() => feed.close(),
        // Emissions from other threads may still be on their way.
        Event::Lost => {
            let feed = MainOnly::new(feed.clone());
            raw::post(move || feed.get().close());
        }
    };
    let connection = Connection::new(signal.clone(), None, Hears::Lasting, Some(Rc::new(handler)));
    channel.feed_from(Box::new(MainOnly::new(connection)));
    channel
}

struct Feed<T> {
    call: &'static str,
    signal: StringName,
    channel: WeakChannel<T>,
    warned: Cell<bool>,
}

impl<T: 'static> Feed<T> {
    fn send(&self, value: T) {
        let Some(channel) = self.channel.upgrade() else {
            return;
        };
        let is_full = matches!(channel.try_send(value), Err(SendError::Full(_)));
        if is_full && channel.overflow() == Overflow::Wait {
            report::error(&format!(
                "{}: the channel of signal \"{}\" has {} values that nobody has received, and closes. \
                 Receive them, close the channel, or pass a capacity.",
                self.call,
                self.signal,
                channel.len()
            ));
            channel.close();
        } else if report::is_debug_build() && channel.dropped() > 0 && !self.warned.replace(true) {
            report::warn(&format!(
                "{}: the channel of signal \"{}\" is full, and has begun to drop values. Receive \
                 them sooner, raise its capacity, or close it.",
                self.call, self.signal
            ));
        }
    }

    fn close(&self) {
        self.channel.upgrade().iter().for_each(Channel::close);
    }
}
