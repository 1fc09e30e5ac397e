//! A bounded queue of values.

use std::fmt;
use std::future::poll_fn;
use std::sync::{Arc, Weak};

use super::line::{Guarded, Line, Served, ToWake, Waiter};
use super::values::{Item, Values};

/// What a send does when its [`Channel`] is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Overflow {
    /// The send waits for room.
    #[default]
    Wait = 0,
    /// The oldest value is dropped to make room.
    DropOldest = 1,
    /// The send fails, and its own value counts as dropped.
    DropNewest = 2,
}

/// Why a value was not sent, and that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendError<T> {
    /// There was no room.
    Full(T),
    /// The channel has been closed.
    Closed(T),
}

impl<T> fmt::Display for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "the channel is full",
            Self::Closed(_) => "the channel is closed",
        })
    }
}

impl<T: fmt::Debug> std::error::Error for SendError<T> {}

/// Passes values from any number of senders to any number of receivers. Each value is received
/// once, in the order of sending.
///
/// Clones stand for the same channel, and may go to other threads if `T` may. Those who wait are
/// served first come, first served; one that is paused or held keeps its place, but is passed over.
///
/// ```
/// use godot_coroutines_core::{Channel, Scheduler};
///
/// let (scheduler, hits) = (Scheduler::new(), Channel::new(8));
/// let incoming = hits.clone();
/// let total = scheduler.spawn(async move {
///     let mut total = 0;
///     while let Some(damage) = incoming.receive().await {
///         total += damage;
///     }
///     total
/// });
/// hits.try_send(3)?;
/// hits.try_send(4)?;
/// hits.close();
/// scheduler.tick(0.1);
/// assert_eq!(total.result(), Some(7));
/// # Ok::<(), godot_coroutines_core::SendError<i32>>(())
/// ```
pub struct Channel<T>(Arc<Guarded<State<T>>>);

struct State<T> {
    items: Values<T>,
    next_number: u64,
    capacity: usize,
    overflow: Overflow,
    dropped: u64,
    closed: bool,
    senders: Line,
    receivers: Line,
    /// This is what feeds the channel, until it is closed.
    source: Option<Box<dyn Send>>,
}

/// The number of a value that was put in, and the item that made room for it.
type Put<T> = (u64, Option<Item<T>>);

impl<T> State<T> {
    fn has_room(&self) -> bool {
        let limit = match self.capacity {
            0 => self.receivers.len(),
            capacity => capacity,
        };
        self.items.len() < limit
    }

    fn put(&mut self, value: T, is_first: bool) -> Result<Put<T>, SendError<T>> {
        let displaced = match self.overflow {
            _ if self.closed => return Err(SendError::Closed(value)),
            Overflow::Wait if is_first && self.has_room() => None,
            Overflow::Wait => return Err(SendError::Full(value)),
            _ if self.has_room() => None,
            overflow => {
                self.dropped += 1;
                if overflow == Overflow::DropNewest || self.items.is_empty() {
                    return Err(SendError::Full(value));
                }
                self.items.remove_oldest()
            }
        };
        self.next_number += 1;
        self.items.insert((self.next_number, value));
        Ok((self.next_number, displaced))
    }

    fn take(&mut self, is_first: bool) -> Option<Option<Item<T>>> {
        if self.items.has_receivable() {
            is_first.then(|| self.items.receive())
        } else {
            (self.closed && self.items.is_empty()).then_some(None)
        }
    }
}

impl<T: 'static> Served for State<T> {
    fn due(&mut self) -> [ToWake; 2] {
        let takes_more = self.overflow != Overflow::Wait || self.has_room();
        let senders = if self.closed {
            self.senders.call_all()
        } else {
            self.senders.call_first_if(takes_more)
        };
        let receivers = if self.closed && self.items.is_empty() {
            self.receivers.call_all()
        } else {
            self.receivers.call_first_if(self.items.has_receivable())
        };
        [senders, receivers]
    }
}

impl<T: 'static> Channel<T> {
    /// Makes a channel that keeps up to `capacity` values. With 0 it has room only for the
    /// receivers that are waiting.
    pub fn new(capacity: usize) -> Self {
        Self(Guarded::new(State {
            items: Values::new(),
            next_number: 0,
            capacity,
            overflow: Overflow::Wait,
            dropped: 0,
            closed: false,
            senders: Line::default(),
            receivers: Line::default(),
            source: None,
        }))
    }

    /// Gives how many values the channel keeps.
    pub fn capacity(&self) -> usize {
        self.0.read(|state| state.capacity)
    }

    /// Changes how many values the channel keeps. The values that it has stay.
    pub fn set_capacity(&self, capacity: usize) {
        self.0.update(|state| state.capacity = capacity);
    }

    /// Tells what a send does when the channel is full.
    pub fn overflow(&self) -> Overflow {
        self.0.read(|state| state.overflow)
    }

    /// Sets what a send does when the channel is full.
    pub fn set_overflow(&self, overflow: Overflow) {
        self.0.update(|state| state.overflow = overflow);
    }

    /// Gives how many values have been sent and not yet received.
    pub fn len(&self) -> usize {
        self.0.read(|state| state.items.len())
    }

    /// Tells whether the channel has no value to receive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives how many values the channel's [`Overflow`] has dropped.
    pub fn dropped(&self) -> u64 {
        self.0.read(|state| state.dropped)
    }

    /// Sends without waiting. It does not overtake senders that wait.
    pub fn try_send(&self, value: T) -> Result<(), SendError<T>> {
        let put = self.0.update(|it| it.put(value, it.senders.len() == 0));
        put.map(drop)
    }

    /// Sends, and with [`Overflow::Wait`] first waits for room.
    #[track_caller]
    pub fn send(&self, value: T) -> impl Future<Output = Result<(), SendError<T>>> + use<T> {
        let send = self.send_revocably(value);
        async { send.await.map(drop) }
    }

    /// Waits for the next value. Gives `None` once the channel is closed and empty.
    ///
    /// The value leaves the channel as this future ends, so none is lost to a stop, a timeout or a
    /// race. But a group that is dropped also drops a value that it has got.
    #[track_caller]
    pub fn receive(&self) -> impl Future<Output = Option<T>> + use<T> {
        let receive = self.receive_revocably();
        async { receive.await.map(|(value, _)| value) }
    }

    /// Refuses every send from now on, also those that wait. What the channel has can still be
    /// received.
    pub fn close(&self) {
        let _source = self.0.update(|state| {
            state.closed = true;
            state.source.take()
        });
    }
}

impl<T> Clone for Channel<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// The default capacity is 256.
impl<T: 'static> Default for Channel<T> {
    fn default() -> Self {
        Self::new(256)
    }
}

impl<T: 'static> fmt::Debug for Channel<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Channel({} of {})", self.len(), self.capacity())
    }
}

/// A channel that may have been dropped.
pub struct WeakChannel<T>(Weak<Guarded<State<T>>>);

impl<T> WeakChannel<T> {
    /// Gives `None` if the channel has been dropped.
    pub fn upgrade(&self) -> Option<Channel<T>> {
        self.0.upgrade().map(Channel)
    }
}

/// A send that has ended.
pub struct Sent<T>(WeakChannel<T>, Put<T>);

impl<T: 'static> Sent<T> {
    /// Gives the send's place in the order of its channel's sends. Revoke the latest first, since a
    /// send may have pushed out the value of an earlier one.
    pub fn number(&self) -> u64 {
        self.1.0
    }

    /// Gives the channel's address and the value's number, as [`Received::key`] does.
    pub fn key(&self) -> (usize, u64) {
        (self.0.0.as_ptr().addr(), self.number())
    }

    /// Tells whether the send has pushed an older value out.
    pub fn has_displaced(&self) -> bool {
        self.1.1.is_some()
    }

    /// Keeps receivers from the send's value for a while.
    pub fn conceal(&self) -> Option<Concealed<T>> {
        let (channel, number) = (self.0.upgrade()?, self.number());
        channel
            .0
            .update(|state| state.items.set_concealed(number, true));
        Some(Concealed(channel, number))
    }

    /// This is called before [`Self::revoke`], for each send that stands, in their order. A later
    /// send that pushed a value out would have had this send's room, or have pushed out an older
    /// value.
    pub fn leave_room_to(&mut self, other: &mut Self) {
        if self.0.0.ptr_eq(&other.0.0) && other.number() > self.number() && other.1.1.is_some() {
            std::mem::swap(&mut self.1.1, &mut other.1.1);
        }
    }

    /// Takes the value out again, unless it has been received.
    pub fn revoke(self) {
        let Self(channel, (number, mut displaced)) = self;
        let Some(channel) = channel.upgrade() else {
            return;
        };
        let _item = channel.0.update(|state| {
            if displaced.as_ref().is_some_and(|it| it.0 == number) {
                // A later send has pushed this send's value out, and needed no other room.
                state.dropped -= 1;
                return None;
            }
            let item = state.items.remove(number)?;
            if let Some(displaced) = displaced.take() {
                state.items.insert(displaced);
                state.dropped -= 1;
            }
            Some(item)
        });
    }
}

/// Until it is dropped, a value keeps its room in a channel and cannot be received.
pub struct Concealed<T: 'static>(Channel<T>, u64);

impl<T> Drop for Concealed<T> {
    fn drop(&mut self) {
        self.0
            .0
            .update(|state| state.items.set_concealed(self.1, false));
    }
}

/// A receive that has ended with a value.
pub struct Received<T>(WeakChannel<T>, u64);

impl<T: 'static> Received<T> {
    /// Gives the [`Sent::key`] of the send whose value was received.
    pub fn key(&self) -> (usize, u64) {
        (self.0.0.as_ptr().addr(), self.1)
    }

    /// Puts the received value back in its place, even if the channel is full or closed by now.
    pub fn revoke(self, value: T) {
        if let Some(channel) = self.0.upgrade() {
            channel
                .0
                .update(|state| state.items.insert((self.1, value)));
        }
    }
}

#[doc(hidden)]
impl<T: 'static> Channel<T> {
    /// Gives a reference that does not keep the channel.
    pub fn downgrade(&self) -> WeakChannel<T> {
        WeakChannel(Arc::downgrade(&self.0))
    }

    /// Keeps `source` until the channel is closed or dropped.
    pub fn feed_from(&self, source: Box<dyn Send>) {
        let _old = self.0.update(|state| state.source.replace(source));
    }

    /// Does what [`Channel::send`] does, in a way that can be taken back.
    #[track_caller]
    pub fn send_revocably(
        &self,
        value: T,
    ) -> impl Future<Output = Result<Sent<T>, SendError<T>>> + use<T> {
        let mut place = Waiter::new(&self.0, |state| &mut state.senders, "a channel to send to");
        let mut unsent = Some(value);
        poll_fn(move |cx| {
            let poll = place.poll(cx, |state, first| match state.put(unsent.take()?, first) {
                Err(SendError::Full(value)) if state.overflow == Overflow::Wait => {
                    unsent = Some(value);
                    None
                }
                ended => Some(ended),
            });
            poll.map_ok(|put| Sent(WeakChannel(Arc::downgrade(&place.shared)), put))
        })
    }

    /// Does what [`Channel::receive`] does, in a way that can be taken back.
    #[track_caller]
    pub fn receive_revocably(&self) -> impl Future<Output = Option<(T, Received<T>)>> + use<T> {
        let mut place = Waiter::new(
            &self.0,
            |state| &mut state.receivers,
            "a channel to receive from",
        );
        poll_fn(move |cx| {
            place.poll(cx, State::take).map(|item| {
                let channel = WeakChannel(Arc::downgrade(&place.shared));
                item.map(|(number, value)| (value, Received(channel, number)))
            })
        })
    }
}
