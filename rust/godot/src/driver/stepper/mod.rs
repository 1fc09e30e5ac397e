//! The future that runs a coroutine of C#.
//!
//! C# keeps the stack of enumerators and async methods, which it calls a fiber, and schedules
//! nothing. It gives us one Callable, `entry(id << 2 | order, value)`, and answers each step with what to
//! wait for. `Bridge.cs` and `Reply.cs` hold the other side of these numbers.

mod async_methods;
mod reply;

use std::cell::{Cell, OnceCell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt, GuardExt, stack_frame};
use godot_coroutines_core::{Coroutine, Guard, StackFrame, State};

pub use self::async_methods::refuse_async;
use self::reply::Reply;
use super::ports::Step;
use super::{Wait, What, items};
use crate::engine::report;
use crate::handle::{self, Function, Record};
use crate::raw::{self, Callee, Value};

/// Nested calls that may return in one step, before a loop around them is made to take a frame.
const RETURNS: u32 = 100_000;

#[derive(Clone, Copy)]
enum Order {
    /// Takes a body's id and the handle. Gives the fiber's id, or why there is none.
    Begin = 0,
    /// Takes the value of the latest wait, and gives a [`Reply`].
    Step = 1,
    /// Comes once for each fiber, however it ends, and runs its `finally` blocks.
    End = 2,
    /// Gives `[source, function, line]` for each suspended call, the innermost first.
    Stack = 3,
}

/// What a stepper shares with its coroutine's record.
pub struct Fiber {
    entry: Callee,
    /// From its first step until its end.
    id: Cell<Option<i64>>,
    steps: Cell<u32>,
    what: RefCell<What>,
    began: Cell<Option<f64>>,
    at_failure: OnceCell<Vec<StackFrame>>,
}

impl Fiber {
    pub fn new(entry: Callee) -> Rc<Self> {
        Rc::new(Self {
            entry,
            id: Cell::default(),
            steps: Cell::default(),
            what: RefCell::default(),
            began: Cell::default(),
            at_failure: OnceCell::new(),
        })
    }

    #[inline]
    fn order(&self, order: Order, id: i64, value: &Variant) -> Result<Value, String> {
        let code = Value::new(raw::integer(id << 2 | order as i64));
        self.entry.call(&[&code, value]).map(Value::new)
    }

    /// The core takes each poll for a new wait, so it cannot time one that is polled.
    #[inline]
    fn begin_wait(&self, this: &Coroutine, what: What) {
        let polled = !matches!(what, What::Core);
        self.began.set(polled.then(|| this.elapsed()));
        self.what.replace(what);
    }
}

impl Function for Fiber {
    fn steps(&self) -> Option<u32> {
        Some(self.steps.get())
    }

    fn describe_wait(&self) -> Option<String> {
        self.what.borrow().describe()
    }

    fn wait_began(&self) -> Option<f64> {
        self.began.get()
    }

    fn stack(&self) -> Vec<StackFrame> {
        let frame = |call: Variant| {
            let [source, function, line] = items::elements(&call).try_into().ok()?;
            let line = line.try_to().ok()?;
            Some(stack_frame(source.to_string(), function.to_string(), line))
        };
        let ask = |id| self.order(Order::Stack, id, &raw::nil()).ok();
        match self.id.get().and_then(ask) {
            Some(calls) => (items::elements(&calls).into_iter().filter_map(frame)).collect(),
            None => self.at_failure.get().cloned().unwrap_or_default(),
        }
    }

    fn place(&self) -> Option<StackFrame> {
        self.stack().into_iter().next()
    }

    fn follow_settings(&self) {}
}

pub struct Stepper {
    record: Rc<Record>,
    fiber: Rc<Fiber>,
    body: i64,
    /// From its first poll on.
    this: Option<Coroutine>,
    wait: Option<Wait>,
    /// That of `lock.run`. It becomes the coroutine's first cleanup, and so is given back last.
    permit: Option<Box<Guard>>,
}

impl Stepper {
    pub fn new(
        record: Rc<Record>,
        fiber: Rc<Fiber>,
        body: i64,
        permit: Option<Box<Guard>>,
    ) -> Self {
        Self {
            record,
            fiber,
            body,
            this: None,
            wait: None,
            permit,
        }
    }

    #[cold]
    fn begin(&mut self) -> Coroutine {
        let this = self.this.insert(embed::polling()).clone();
        self.permit.iter().for_each(|it| it.pass_to(Some(&this)));
        let begun = (self.fiber).order(Order::Begin, self.body, &handle::variant(&this));
        match begun.and_then(|id| id.try_to().map_err(|_| id.to_string())) {
            Ok(id) => self.fiber.id.set(Some(id)),
            Err(cause) => this.fail(cause, false),
        }
        this
    }

    #[inline]
    fn step(&self, this: &Coroutine, id: i64, value: Variant) -> Reply {
        let (_step, value) = (Step::enter(this), Value::new(value));
        match self.fiber.order(Order::Step, id, &value) {
            Ok(reply) => Reply::of(&reply),
            Err(cause) => Reply::Failed(cause),
        }
    }
}

impl Future for Stepper {
    /// The result goes into the record.
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.this.clone().unwrap_or_else(|| self.begin());
        let Some(id) = self.fiber.id.get() else {
            return Poll::Pending;
        };
        let mut returns = 0;
        loop {
            // Even if it is ending: a refused wait has to fail it, and a tween to learn of it.
            let value = match &mut self.wait {
                Some(wait) => std::task::ready!(Pin::new(wait).poll(cx)),
                None => raw::nil(),
            };
            if this.is_ending() {
                return Poll::Pending;
            }
            self.wait = None;
            if returns == 0 {
                self.fiber.steps.update(|steps| steps.wrapping_add(1));
            }
            let reply = self.step(&this, id, value);
            returns = match reply {
                Reply::GoOn => returns + 1,
                _ => 0,
            };
            match reply {
                Reply::Wait(mut wait) => {
                    // The step may have polled waits that ended at once.
                    this.forget_waits();
                    self.fiber.begin_wait(&this, std::mem::take(&mut wait.what));
                    self.wait = Some(wait);
                }
                Reply::GoOn if returns <= RETURNS => {}
                Reply::GoOn => {
                    warn_of_loop(&this);
                    self.fiber.begin_wait(&this, What::Core);
                    self.wait = Some(Wait::next_frame());
                }
                Reply::Returned(value) => {
                    if raw::type_of(&value) != VariantType::NIL && !this.is_ending() {
                        self.record.keep_returned(&this, value);
                    }
                    return Poll::Ready(());
                }
                Reply::Failed(message) => {
                    this.fail(message, false);
                    return Poll::Pending;
                }
            }
        }
    }
}

impl Drop for Stepper {
    fn drop(&mut self) {
        let (Some(this), Some(id)) = (self.this.take(), self.fiber.id.get()) else {
            return;
        };
        if this.state() == State::Failed {
            self.fiber.at_failure.get_or_init(|| self.fiber.stack());
        }
        self.fiber.id.set(None);
        self.fiber.begin_wait(&this, What::Core);
        self.wait = None;
        if let Err(cause) = self.fiber.order(Order::End, id, &raw::nil()) {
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
