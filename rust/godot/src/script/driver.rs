//! The future that runs a script's coroutine, in GDScript and in C#.
//!
//! A driver does three things in a loop: it polls the wait, resumes the [`Body`] with the wait's
//! value, and takes the body's next wait.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Guard, StackFrame, State, embed};

use super::lost::{self, Loss};
use super::ports;
use super::suspension::Suspension;
use crate::handle::Record;

/// The code of a coroutine, in one of the script languages.
pub trait Body: Unpin + 'static {
    /// Runs the code up to its first wait.
    fn begin(&mut self, this: &Coroutine, record: &Rc<Record>) -> Ran;

    /// Runs the code on, with `value` as the result of its wait.
    fn resume(&mut self, this: &Coroutine, record: &Rc<Record>, value: Variant) -> Ran;

    /// Gives the suspended calls, the innermost first. This runs no code of the game.
    fn stack(record: &Record) -> Vec<StackFrame>;

    /// Ends the calls that are still suspended, the innermost first.
    fn end(&mut self, this: &Coroutine, record: &Record);
}

/// How a run of a body has left things.
pub enum Ran {
    Suspended(Suspension),
    Returned(Variant),
    /// The coroutine has been stopped or failed, and ends with this step.
    Over,
}

impl Ran {
    #[cold]
    pub fn failed(this: &Coroutine, message: String) -> Self {
        this.fail(message, false);
        Self::Over
    }

    #[cold]
    pub fn lost(this: &Coroutine, record: &Record, loss: Loss) -> Self {
        lost::stop(this, record, loss);
        Self::Over
    }
}

pub struct Driver<B: Body> {
    record: Rc<Record>,
    body: B,
    suspension: Suspension,
    /// The wait's value is kept here from a pause that came from inside until the resume.
    kept: Option<Box<Variant>>,
    /// The permit of `lock.run` becomes the coroutine's first cleanup, and so is given back last.
    permit: Option<Box<Guard>>,
}

impl<B: Body> Driver<B> {
    #[inline]
    pub fn new(record: Rc<Record>, body: B, permit: Option<Box<Guard>>) -> Self {
        Self {
            record,
            body,
            suspension: Suspension::Nothing,
            kept: None,
            permit,
        }
    }

    #[inline]
    fn begin(&mut self, this: &Coroutine) -> Ran {
        self.record.running.replace(Some(this.clone()));
        self.record.steps.set(1);
        if let Some(permit) = &self.permit {
            permit.pass_to(Some(this));
        }
        self.body.begin(this, &self.record)
    }

    /// The wait is polled even if the coroutine is ending, because a refused wait has to fail the
    /// coroutine, and a tween has to learn of the end.
    #[inline]
    fn poll_wait(&mut self, this: &Coroutine, cx: &mut Context<'_>) -> Poll<Ran> {
        let record = &self.record;
        let value = match self.kept.take() {
            Some(value) => Some(*value),
            None => std::task::ready!(self.suspension.poll(this, record, cx)),
        };
        match value {
            _ if this.is_ending() => Poll::Pending,
            Some(value) if this.must_yield() => {
                self.kept = Some(Box::new(value));
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            // A predicate may have freed a callee during the poll.
            Some(value) if !record.is_lost.get() => {
                self.suspension = Suspension::Nothing;
                record.end_watch();
                record.steps.update(|steps| steps.wrapping_add(1));
                Poll::Ready(self.body.resume(this, record, value))
            }
            _ => Poll::Ready(Ran::lost(this, record, Loss::Connection)),
        }
    }

    #[inline]
    fn run(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let running = self.record.running();
        let is_new = running.is_none();
        let this = running.unwrap_or_else(embed::polling);
        let mut ran = if is_new {
            self.begin(&this)
        } else {
            std::task::ready!(self.poll_wait(&this, cx))
        };
        loop {
            match ran {
                Ran::Suspended(suspension) => self.suspension = suspension,
                Ran::Over => return Poll::Pending,
                Ran::Returned(value) => {
                    self.record.keep_returned(&this, value);
                    return Poll::Ready(());
                }
            }
            ran = std::task::ready!(self.poll_wait(&this, cx));
        }
    }
}

impl<B: Body> Future for Driver<B> {
    /// The body's result goes into the record.
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let polled = self.run(cx);
        ports::look_at_released();
        polled
    }
}

impl<B: Body> Drop for Driver<B> {
    fn drop(&mut self) {
        let Some(this) = self.record.running.take() else {
            return;
        };
        if this.state() == State::Failed {
            self.record.stack.keep(B::stack(&self.record));
        }
        // A stop reaches the awaited source as its tie is dropped, if no connection awaits it then.
        self.suspension = Suspension::Nothing;
        self.record.tie_source(&this);
        self.record.leave_wait();
        self.body.end(&this, &self.record);
        ports::look_at_released();
    }
}
