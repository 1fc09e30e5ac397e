//! The body of a C# coroutine.
//!
//! C# keeps the stack of enumerators and async methods, and schedules nothing. The library gives it
//! [orders](Order), and C# answers each step with what to wait for. C# in turn makes [`Requests`].
//! In both directions, values pass as [`Values`] encodes them.

mod async_methods;
mod code;
mod reply;
mod requests;
mod values;

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::stack_frame;
use godot_coroutines_core::{Coroutine, StackFrame};

pub use self::async_methods::refuse_async;
pub use self::requests::{Requests, deliver, fetch};
pub use self::values::Values;
use super::driver::{Body, Ran};
use super::ports::Step;
use super::suspension::Suspension;
use super::{STATE, Wait};
use crate::engine::report;
use crate::handle::{self, Record};
use crate::raw::{self, Callee, Word};

/// This many nested calls may return in one step, before a loop around them has to take a frame.
const RETURNS: u32 = 100_000;

const GONE: &str = "its C# code is gone, as after a rebuild of the assembly";
const OTHER_VERSION: &str = "the addon's C# files are not of its library's version";

/// `Bridge.cs` has the same list.
#[derive(Clone, Copy)]
enum Order {
    /// This takes a body's id and the handle. It gives the id of the run, or else a failure's reply.
    Begin = 0,
    /// This takes the value of the latest wait, and gives a [reply](reply::read).
    Step = 1,
    /// This comes once for each run, with the state in which it ends, and runs its `finally` blocks.
    End = 2,
    /// This gives the source, function and line of each suspended call, the innermost first.
    Stack = 3,
    /// This gives the answer of the predicate that the run waits for.
    Ask = 4,
}

/// `id` is the run's, or for [`Order::Begin`] the body's.
#[inline]
fn order(order: Order, id: Option<i64>, value: Word) -> Option<Word> {
    raw::order_csharp(id? << 3 | order as i64, value)
}

/// Steps the body that the record's Callable stands for.
pub struct CSharp;

impl Body for CSharp {
    fn begin(&mut self, this: &Coroutine, record: &Rc<Record>) -> Ran {
        let state = STATE.get();
        let body = record.callee.get().and_then(Callee::foreign);
        let handle = state.csharp.encode(handle::variant(this));
        match order(Order::Begin, body.map(|body| body.id), handle) {
            Some(Word {
                code: code::INT,
                number,
            }) => record.csharp_id.set(Some(number)),
            Some(failure) => {
                return Ran::failed(this, state.csharp.take(failure.number).to_string());
            }
            None => {
                state.csharp.decode(handle);
                return Ran::failed(this, GONE.to_owned());
            }
        }
        self.resume(this, record, raw::nil())
    }

    #[inline]
    fn resume(&mut self, this: &Coroutine, record: &Rc<Record>, mut value: Variant) -> Ran {
        let (state, id) = (STATE.get(), record.csharp_id.get());
        for _ in 0..=RETURNS {
            if this.is_ending() {
                return Ran::Over;
            }
            let _step = Step::enter(this);
            let value = state.csharp.encode(std::mem::take(&mut value));
            let ran = match order(Order::Step, id, value) {
                Some(reply) => reply::read(this, record, &state.csharp, reply),
                None => Some(Ran::failed(this, GONE.to_owned())),
            };
            if let Some(ran) = ran {
                return ran;
            }
        }
        warn_of_loop(this);
        Ran::Suspended(Suspension::on_wait(record, None, Wait::next_frame().into()))
    }

    fn stack(record: &Record) -> Vec<StackFrame> {
        let calls = order(Order::Stack, record.csharp_id.get(), Word::default());
        let calls = calls.map_or_else(raw::nil, |key| STATE.get().csharp.decode(key));
        let calls = calls.try_to::<PackedStringArray>().unwrap_or_default();
        let frame = |[source, function, line]: &[GString; 3]| {
            let line = line.to_string().parse().unwrap_or(0);
            stack_frame(source.to_string(), function.to_string(), line)
        };
        calls.as_slice().as_chunks().0.iter().map(frame).collect()
    }

    fn end(&mut self, this: &Coroutine, record: &Record) {
        let state = Word {
            code: code::INT,
            number: this.state() as i64,
        };
        order(Order::End, record.csharp_id.take(), state);
    }
}

#[cold]
fn warn_of_loop(this: &Coroutine) {
    let name = this.name();
    report::warn_once(&format!("returns {name}"), this.stack().first(), || {
        format!(
            "Coroutine \"{name}\" has run {RETURNS} nested calls in one step, or joins, none of which \
             waited. It goes on in the next frame. Does its loop lack a wait that takes time?"
        )
    });
}
