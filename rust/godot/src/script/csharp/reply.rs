//! Reads what C# answers a step with: a wait, or the body's end, as the [code](super::code) says.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Label};
use godot_coroutines_core::{Coroutine, wait};

use super::{OTHER_VERSION, Order, Values, code, order};
use crate::handle::Record;
use crate::raw::{self, Word};
use crate::script::Wait;
use crate::script::driver::Ran;
use crate::script::lost::Loss;
use crate::script::ports::{self, Found};
use crate::script::suspension::Suspension;
use crate::waits::signal;

/// Gives `None` if the body is to be stepped again at once.
#[inline]
pub fn read(
    this: &Coroutine,
    record: &Rc<Record>,
    values: &Values,
    Word { code, number }: Word,
) -> Option<Ran> {
    let suspend = |wait: Wait| Ran::Suspended(Suspension::on_wait(record, None, wait.into()));
    Some(match code {
        code::NULL => suspend(Wait::next_frame()),
        code::GO_ON => return None,
        code::LOST => Ran::lost(this, record, Loss::Object),
        code::SIGNAL => {
            // No copy of a port's Signal may stay, or the wait would count as kept.
            let signal = values.take(number).try_to();
            await_signal(this, record, signal.unwrap_or_else(|_| Signal::invalid()))
        }
        code::EMISSION => suspend(resumption(record, "a signal", "through ToSignal")),
        code::TASK => suspend(resumption(record, "a", "Task")),
        code::RETURNED => Ran::Returned(values.take(number)),
        code::FAILED => Ran::failed(this, values.take(number).to_string()),
        _ => match wait_of(record, code, f64::from_bits(number.cast_unsigned())) {
            Some(wait) => suspend(wait),
            None => Ran::failed(this, OTHER_VERSION.to_owned()),
        },
    })
}

fn wait_of(record: &Rc<Record>, code: i64, number: f64) -> Option<Wait> {
    Some(match code {
        code::FRAMES => Wait::sleep(wait::frames(number as u64)),
        code::PHYSICS_FRAMES => Wait::sleep(wait::physics_frames(number as u64)),
        code::END_OF_FRAME => Wait::sleep(wait::end_of_frame()),
        code::SECONDS => Wait::sleep(wait::seconds(number)),
        code::REAL_SECONDS => Wait::sleep(wait::real_seconds(number)),
        code::INTERVAL => Wait::sleep(wait::interval(number)),
        code::INTERVAL_CATCHING_UP => {
            Wait::future(Label::INNER, wait::interval_catching_up(number))
        }
        code::UNTIL | code::WHILE => condition(record.clone(), code == code::UNTIL, number),
        _ => return None,
    })
}

/// C# keeps the predicate with the body, which spares the wait a Callable and a port.
fn condition(record: Rc<Record>, wanted: bool, timeout: f64) -> Wait {
    let until = wait::until(move || {
        let answer = order(Order::Ask, record.csharp_id.get(), Word::default());
        answer.is_some_and(|answer| (answer.number != 0) == wanted)
    });
    let wait = async move { wait::timeout(timeout, until).await.is_some() };
    Wait::future("a predicate", wait)
}

/// The record hears C#'s request to resume as it would hear a signal.
fn resumption(record: &Rc<Record>, kind: &'static str, detail: &'static str) -> Wait {
    let record = record.clone();
    record.is_listening.set(true);
    let resumed = poll_fn(move |_| {
        if record.emission.take().is_some() {
            return Poll::Ready(());
        }
        embed::polling().suspend_on(Label::named(kind, detail), None);
        Poll::Pending
    });
    Wait::future(Label::INNER, resumed)
}

fn await_signal(this: &Coroutine, record: &Rc<Record>, signal: Signal) -> Ran {
    let Some(emitter) = raw::emitter(&signal) else {
        record.signal.replace(Some(signal.into()));
        return Ran::lost(this, record, Loss::Connection);
    };
    match ports::claim(&signal) {
        Found::NoPort => match signal::check(&signal) {
            Ok(()) => Ran::Suspended(Suspension::on_signal(record, None, signal, emitter)),
            Err(cause) => Ran::failed(this, format!("await: {cause}")),
        },
        claim => claim.suspend(this, record, None),
    }
}
