//! What C# answers a step with.
//!
//! | Value | Meaning |
//! |---|---|
//! | null | The body waits for the next frame |
//! | `true` | A nested call has returned, which is where a stop from inside takes hold |
//! | Vector3i | A timed wait's kind, and the halves of its number. C# makes no garbage of this |
//! | Signal | A port, or a signal to await plainly |
//! | `[signal, words]` | A signal that C# emits when a Task or the like has ended |
//! | `[value]` | The body has returned |
//! | Text | The body has failed |

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Coroutine, wait};

use crate::handle::Record;
use crate::raw;
use crate::script::driver::Ran;
use crate::script::lost::Loss;
use crate::script::ports::{self, Found};
use crate::script::suspension::Suspension;
use crate::script::{Wait, items};
use crate::waits::signal;

/// Gives `None` if the body is to be stepped again at once.
#[inline]
pub fn read(this: &Coroutine, record: &Rc<Record>, reply: &Variant) -> Option<Ran> {
    let wait = match raw::type_of(reply) {
        VariantType::NIL => Some(Wait::next_frame()),
        VariantType::BOOL => return None,
        VariantType::VECTOR3I => timed(reply.to()),
        VariantType::SIGNAL => return Some(await_signal(this, record, reply.to())),
        VariantType::ARRAY => match &items::elements(reply)[..] {
            [result] => return Some(Ran::Returned(result.clone())),
            [ended, words] => Some(until_emitted(&ended.to(), words.to_string())),
            _ => None,
        },
        _ => return Some(Ran::failed(this, reply.to_string())),
    };
    Some(match wait {
        Some(wait) => Ran::Suspended(Suspension::on_wait(record, None, wait.into())),
        None => Ran::failed(
            this,
            "the addon's C# files are not of its library's version".into(),
        ),
    })
}

fn timed(Vector3i { x: kind, y, z }: Vector3i) -> Option<Wait> {
    let bits = u64::from(z.cast_unsigned()) << 32 | u64::from(y.cast_unsigned());
    let number = f64::from_bits(bits);
    Some(match kind {
        0 => Wait::sleep(wait::frames(number as u64)),
        1 => Wait::sleep(wait::physics_frames(number as u64)),
        2 => Wait::sleep(wait::end_of_frame()),
        3 => Wait::sleep(wait::seconds(number)),
        4 => Wait::sleep(wait::real_seconds(number)),
        5 => Wait::sleep(wait::interval(number)),
        6 => Wait::future(Label::INNER, wait::interval_catching_up(number)),
        _ => return None,
    })
}

fn until_emitted(ended: &Signal, words: String) -> Wait {
    let emission = signal::untyped_signal(ended);
    Wait::future(Label::named("a", words), async { drop(emission.await) })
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
