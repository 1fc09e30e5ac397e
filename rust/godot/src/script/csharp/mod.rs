//! The body of a C# coroutine.
//!
//! C# keeps the stack of enumerators and async methods, and schedules nothing. It gives us one
//! Callable, `entry(id << 2 | order, value)`, and answers each step with what to wait for.
//! `Bridge.cs` and `Reply.cs` hold the other side of these numbers.

mod async_methods;
mod reply;

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::stack_frame;
use godot_coroutines_core::{Coroutine, StackFrame};

pub use self::async_methods::refuse_async;
use super::driver::{Body, Ran};
use super::ports::Step;
use super::suspension::Suspension;
use super::{Wait, items};
use crate::engine::report;
use crate::handle::{self, Record};
use crate::raw::{self, Callee};

/// This many nested calls may return in one step, before a loop around them has to take a frame.
const RETURNS: u32 = 100_000;

#[derive(Clone, Copy)]
enum Order {
    /// This takes a body's id and the handle. It gives the id of the run, or why there is none.
    Begin = 0,
    /// This takes the value of the latest wait, and gives a [reply](reply::read).
    Step = 1,
    /// This comes once for each run, however the run ends, and runs its `finally` blocks.
    End = 2,
    /// This gives `[source, function, line]` for each suspended call, the innermost first.
    Stack = 3,
}

#[inline]
fn order(entry: &Callee, order: Order, id: i64, value: &Variant) -> Result<Variant, String> {
    entry.call(&[&(id << 2 | order as i64).to_variant(), value])
}

/// The Callable that steps a body of C#.
pub struct CSharp(Callee);

impl CSharp {
    /// `None` if the Callable stands for no body of C#.
    #[inline]
    pub fn of(callee: &Callee) -> Option<Result<Self, String>> {
        Some(Callee::new(&callee.foreign()?.entry.to_variant()).map(Self))
    }
}

impl Body for CSharp {
    fn begin(&mut self, this: &Coroutine, record: &Rc<Record>) -> Ran {
        let body = record.callee.get().and_then(Callee::foreign);
        let body = body.expect("the Callable stands for a body").id;
        let begun = order(&self.0, Order::Begin, body, &handle::variant(this));
        match begun.and_then(|id| id.try_to().map_err(|_| id.to_string())) {
            Ok(id) => record.csharp_id.set(Some(id)),
            Err(cause) => return Ran::failed(this, cause),
        }
        self.resume(this, record, raw::nil())
    }

    #[inline]
    fn resume(&mut self, this: &Coroutine, record: &Rc<Record>, mut value: Variant) -> Ran {
        let id = record.csharp_id.get().expect("the body has begun");
        for _ in 0..=RETURNS {
            if this.is_ending() {
                return Ran::Over;
            }
            let _step = Step::enter(this);
            let ran = match order(&self.0, Order::Step, id, &std::mem::take(&mut value)) {
                Ok(reply) => reply::read(this, record, &reply),
                Err(cause) => Some(Ran::failed(this, cause)),
            };
            if let Some(ran) = ran {
                return ran;
            }
        }
        warn_of_loop(this);
        Ran::Suspended(Suspension::on_wait(record, None, Wait::next_frame().into()))
    }

    fn stack(record: &Record) -> Vec<StackFrame> {
        let frame = |call: Variant| {
            let [source, function, line] = items::elements(&call).try_into().ok()?;
            let line = line.try_to().ok()?;
            Some(stack_frame(source.to_string(), function.to_string(), line))
        };
        let calls = || {
            let entry = Self::of(record.callee.get()?)?.ok()?.0;
            order(&entry, Order::Stack, record.csharp_id.get()?, &raw::nil()).ok()
        };
        let calls = calls().as_ref().map(items::elements);
        calls.into_iter().flatten().filter_map(frame).collect()
    }

    fn end(&mut self, this: &Coroutine, record: &Record) {
        if let Some(id) = record.csharp_id.take()
            && let Err(cause) = order(&self.0, Order::End, id, &raw::nil())
        {
            report::error(&format!("Coroutine \"{}\": {cause}", this.name()));
        }
    }
}

#[cold]
fn warn_of_loop(this: &Coroutine) {
    let name = this.name();
    report::warn_once(&format!("returns {name}"), this.stack().first(), || {
        format!(
            "Coroutine \"{name}\" has run {RETURNS} nested calls in one step, none of which waited. \
             It goes on in the next frame. Does its loop lack a wait that takes time?"
        )
    });
}
