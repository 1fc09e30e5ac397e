//! The `CoroutineChannel` class.

use godot::prelude::*;
use godot_coroutines_core::{Channel, Overflow};

use super::{SharedExt, at_least, limited};
use crate::engine::table::{enumeration, members};
use crate::handle::SharedValue;
use crate::raw::{self, Exposed, Members, Native, Parent};
use crate::script::{Outcome, Wait, ports};
use crate::waits::listen;

/// GDScript's side of a [`Channel`]. From Rust, reach that through
/// [`SharedExt`](super::SharedExt).
pub struct CoroutineChannel(pub(super) Channel<SharedValue>);

impl Native for CoroutineChannel {
    const NAME: &str = "CoroutineChannel";
    const PARENT: Parent = Parent::RefCounted;
}

enumeration!(
    Overflow,
    "CoroutineChannel.Overflow",
    [Wait, DropOldest, DropNewest],
    "it must be one of the OVERFLOW_ constants: {}"
);

impl Exposed for CoroutineChannel {
    type This = Channel<SharedValue>;
    const MEMBERS: &[Members<Self>] = &[members! { CoroutineChannel:
        enum Overflow {
            OVERFLOW_WAIT = Overflow::Wait,
            OVERFLOW_DROP_OLDEST = Overflow::DropOldest,
            OVERFLOW_DROP_NEWEST = Overflow::DropNewest,
        };

        fn send(channel, value: Variant) -> Wait => send(channel, value);
        fn receive(channel, timeout: f64 = f64::INFINITY) -> Wait => receive(channel, timeout)?;
        any_thread try_send(Self(channel), value: Variant) -> bool =>
            channel.try_send(raw::copy(value).into()).is_ok();
        any_thread close(Self(channel)) => channel.close();
        any_thread size(Self(channel)) -> usize => channel.len();

        property capacity(get_capacity, set_capacity);
        any_thread get_capacity(Self(channel)) -> usize => channel.capacity();
        any_thread set_capacity(Self(channel), capacity: i64) =>
            channel.set_capacity(at_least(0, capacity, "it")?);

        property overflow(get_overflow, set_overflow);
        any_thread get_overflow(Self(channel)) -> Overflow => channel.overflow();
        any_thread set_overflow(Self(channel), overflow: Overflow) =>
            channel.set_overflow(overflow);

        property dropped(get_dropped);
        any_thread get_dropped(Self(channel)) -> u64 => channel.dropped();
    }];

    fn this(&self) -> Self::This {
        self.0.clone()
    }
}

fn send(channel: &Channel<SharedValue>, value: &Variant) -> Wait {
    let send = channel.send_revocably(value.clone().into());
    let wait = Wait::taking("a channel to send to", async {
        Outcome::sent(send.await.ok())
    });
    // A send without an `await` would otherwise lose its value whenever the channel is full.
    wait.running_unawaited()
}

fn receive(channel: &Channel<SharedValue>, timeout: f64) -> Result<Wait, String> {
    let channel = channel.clone();
    let receive = ports::while_awaited(move || channel.receive_revocably());
    limited("a channel to receive from", timeout, async {
        Outcome::received(receive.await)
    })
}

/// This is the runner's `listen`.
pub fn listen(signal: &Signal, capacity: i64) -> Gd<CoroutineChannel> {
    const CALL: &str = "CoroutineRunner.listen";
    let capacity = (capacity != -1).then(|| at_least(0, capacity, "the capacity"));
    Gd::sharing(match capacity.transpose() {
        Ok(_) if ports::is_port(signal) => {
            listen::refused(CALL, "a wait is no signal to listen to")
        }
        Ok(capacity) => listen::collect(CALL, signal, capacity, |it| Ok(it.into_value().into())),
        Err(cause) => listen::refused(CALL, &cause),
    })
}
