//! The `CoroutineChannel` class.

use godot::prelude::*;
use godot_coroutines_core::{Channel, Overflow};

use super::{SharedExt, TIMEOUT, VALUE, at_least, open_limited, or_log, value};
use crate::api::waits::NO_TIMEOUT;
use crate::engine::table::{BOOL, INT, property};
use crate::handle::{CoroutineResult, SharedValue};
use crate::raw::{self, Args, Exposed, Method, Native, Parent, Property, Type};
use crate::script::{Receipt, Wait, What, ports};
use crate::waits::listen;

/// GDScript's side of a [`Channel`]. From Rust, reach that through
/// [`SharedExt`](super::SharedExt).
pub struct CoroutineChannel(pub(super) Channel<SharedValue>);

impl Native for CoroutineChannel {
    const NAME: &str = "CoroutineChannel";
    const PARENT: Parent = Parent::RefCounted;
}

type Row = Method<CoroutineChannel>;

const OVERFLOW: Type = Type::Enum("CoroutineChannel.Overflow");

impl Exposed for CoroutineChannel {
    type This = Channel<SharedValue>;
    const METHODS: &[&[Row]] = &[&[
        Row::new("send", VALUE, Type::Any, send),
        Row::new("receive", TIMEOUT, Type::Any, receive).with_defaults(NO_TIMEOUT),
        Row::on_any_thread("try_send", VALUE, BOOL, |it, args| {
            raw::boolean(it.0.try_send(value(args)).is_ok())
        }),
        Row::on_any_thread("close", &[], Type::Void, |it, _| {
            it.0.close();
            raw::nil()
        }),
        Row::on_any_thread("size", &[], INT, |it, _| raw::integer(it.0.len())),
        Row::on_any_thread("get_dropped", &[], INT, |it, _| {
            raw::integer(it.0.dropped())
        }),
        Row::on_any_thread("get_capacity", &[], INT, |it, _| {
            raw::integer(it.0.capacity())
        }),
        Row::on_any_thread(
            "set_capacity",
            &[("capacity", INT)],
            Type::Void,
            |it, args| {
                let capacity = at_least(0, args.get(0));
                or_log::<Self>("capacity", capacity.map(|count| it.0.set_capacity(count)))
            },
        ),
        Row::on_any_thread("get_overflow", &[], OVERFLOW, |it, _| {
            raw::integer(it.0.overflow() as i64)
        }),
        Row::on_any_thread(
            "set_overflow",
            &[("overflow", OVERFLOW)],
            Type::Void,
            |it, args| {
                let overflow = overflow(raw::to_integer(args.get(0)));
                or_log::<Self>("overflow", overflow.map(|rule| it.0.set_overflow(rule)))
            },
        ),
    ]];
    const PROPERTIES: &[Property] = &[
        property("capacity", INT, "get_capacity", "set_capacity"),
        property("overflow", OVERFLOW, "get_overflow", "set_overflow"),
        property("dropped", INT, "get_dropped", ""),
    ];
    const ENUMS: &[(&str, &[(&str, i64)])] = &[(
        "Overflow",
        &[
            ("OVERFLOW_WAIT", Overflow::Wait as i64),
            ("OVERFLOW_DROP_OLDEST", Overflow::DropOldest as i64),
            ("OVERFLOW_DROP_NEWEST", Overflow::DropNewest as i64),
        ],
    )];

    fn this(&self) -> Self::This {
        self.0.clone()
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        super::refuse::<Self>(method)
    }
}

fn overflow(number: i64) -> Result<Overflow, String> {
    let all = [Overflow::Wait, Overflow::DropOldest, Overflow::DropNewest];
    let found = all.into_iter().find(|&overflow| overflow as i64 == number);
    found.ok_or_else(|| format!("must be one of the OVERFLOW_ constants: {number}"))
}

fn send(channel: Channel<SharedValue>, args: Args<'_>) -> Variant {
    let send = channel.send_revocably(value(args));
    let wait = Wait::revocable(What::Text("a channel to send to"), async {
        let sent = send.await.ok();
        (
            raw::boolean(sent.is_some()),
            sent.map_or(Receipt::None, Receipt::Sent),
        )
    });
    // Without an `await` it would otherwise lose its value, but only when the channel is full.
    ports::open_detached(wait.checked_now().worthwhile_unawaited())
}

fn receive(channel: Channel<SharedValue>, args: Args<'_>) -> Variant {
    let receive = channel.receive_revocably();
    let names = ("CoroutineChannel.receive", "a channel to receive from");
    open_limited(names, args, async {
        let (value, received) = receive.await.unzip();
        let result = CoroutineResult::of(value.map(SharedValue::into_variant)).into_object();
        let receipt = received.zip(raw::object_id(&result));
        (
            result,
            receipt.map_or(Receipt::None, |(it, id)| Receipt::Received(it, id)),
        )
    })
}

/// The runner's `listen`.
pub fn listen(args: Args<'_>) -> Variant {
    const CALL: &str = "CoroutineRunner.listen";
    let signal: Signal = args.get(0).try_to().unwrap_or_else(|_| Signal::invalid());
    let channel = match at_least(0, args.get(1)) {
        Ok(_) if ports::is_port(&signal) => {
            listen::refused(CALL, "a wait is no signal to listen to")
        }
        Ok(capacity) => listen::collect(CALL, &signal, capacity, |it| Ok(it.into_value().into())),
        Err(cause) => listen::refused(CALL, &format!("the capacity {cause}")),
    };
    Gd::<CoroutineChannel>::sharing(channel).to_variant()
}
