//! What the Godot side keeps about a coroutine. A Rust coroutine gets one only when it needs one.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Attachment, CoroutineExt};
use godot_coroutines_core::{Coroutine, StackFrame, State};

use super::{CoroutineHandle, STATE, guard, refusal};
use crate::raw::{self, Callee, Held, Value};
use crate::{engine, vm};

type Convert = fn(&dyn Any) -> Variant;

/// The GDScript function that a coroutine runs, as its driver tells of it. Nothing here runs user
/// code.
pub trait Function {
    /// Its calls and resumptions, which leave out the polls that only look at its wait.
    fn steps(&self) -> Option<u32>;
    /// See [`Attachment::describe_wait`].
    fn describe_wait(&self) -> Option<String>;
    /// See [`Attachment::wait_began`].
    fn wait_began(&self) -> Option<f64>;
    /// Its suspended calls, innermost first.
    fn stack(&self) -> Vec<StackFrame>;
    /// The innermost of those.
    fn place(&self) -> Option<StackFrame>;
    /// `drives_sources` has been switched while it waits.
    fn follow_settings(&self);
}

#[derive(Default)]
pub struct Record {
    /// `None` for a Rust coroutine.
    function: Option<Rc<dyn Function>>,
    /// The one Godot object of the coroutine, while anyone holds it.
    handle: Cell<Option<InstanceId>>,
    /// Holds that object while the coroutine runs, so that `ended` reaches its connections.
    running_handle: Cell<Option<Held>>,
    /// What that object's methods work on.
    handled: RefCell<Option<Coroutine>>,
    /// The next object may be made before we hear that another thread has freed one.
    handles: Cell<u32>,
    /// What it was started with.
    pub callee: OnceCell<Callee>,
    /// The Callable's object if it is reference-counted, until the end.
    pub keep_alive: Cell<Option<Variant>>,
    /// Converts the result of a Rust coroutine.
    pub convert: Cell<Option<Convert>>,
    /// What a GDScript function has returned, unless that is null. Or a Rust result, converted
    /// once: a `Gd` whose object is freed later can no longer be.
    returned: RefCell<Option<Box<Value>>>,
    is_item: Cell<bool>,
    /// The guards that it has returned as an item.
    passed: Cell<Box<[InstanceId]>>,
}

impl Record {
    #[inline]
    pub fn driving(function: Rc<dyn Function>) -> Rc<Self> {
        Rc::new(Self {
            function: Some(function),
            ..Self::default()
        })
    }

    pub fn function(&self) -> Option<&dyn Function> {
        self.function.as_deref()
    }
    #[inline]
    pub fn of(coroutine: &Coroutine) -> Option<Rc<Self>> {
        (coroutine.attachment()? as Rc<dyn Any>).downcast().ok()
    }

    pub fn ensure(coroutine: &Coroutine) -> Rc<Self> {
        Self::of(coroutine).unwrap_or_else(|| {
            let record = Rc::<Self>::default();
            coroutine.set_attachment(record.clone());
            record
        })
    }

    /// The coroutine's Godot object, which is made if there is none.
    pub fn handle(self: Rc<Self>, coroutine: &Coroutine) -> Variant {
        if let Some(existing) = self.handle.get().and_then(Held::of) {
            return existing.into_value();
        }
        self.handled.replace(Some(coroutine.clone()));
        self.handles.update(|count| count + 1);
        let state = STATE.get();
        let handle = state
            .handles
            .instantiate(CoroutineHandle::new(self.clone()));
        let handle = Held::new(handle, |_| true).expect("it is reference-counted");
        self.handle.set(Some(handle.id()));
        if runs(coroutine) {
            self.running_handle.set(Some(handle.clone()));
        } else if coroutine.is_finished() {
            // The caller of `start` cannot know that, and may well connect to `ended`.
            state.late.borrow_mut().push(handle.id());
            if state.late.borrow().len() == 1 {
                engine::later(|| STATE.get().late.take().into_iter().for_each(drop_listeners));
            }
        }
        handle.into_value()
    }

    #[inline]
    pub fn handled(&self) -> Coroutine {
        let handled = self.handled.borrow().clone();
        handled.unwrap_or_else(|| {
            let stopped = refusal::without_runner().spawn(async {}).untyped();
            self.handled.replace(Some(stopped.clone()));
            stopped
        })
    }

    /// A handle that was never started is not held, or dropping it would free nothing.
    pub fn hold_handle(&self, coroutine: &Coroutine) {
        if runs(coroutine) {
            self.running_handle
                .set(self.handle.get().and_then(Held::of));
        }
    }

    pub fn handle_freed(&self) {
        self.handles.update(|count| count.saturating_sub(1));
        if self.handles.get() > 0 {
            return;
        }
        self.handle.set(None);
        // Nobody is left to start it.
        if let Some(coroutine) = self.handled.take().filter(|it| it.state() == State::Ready) {
            coroutine.stop();
        }
    }

    /// A wait runs it as a child. The guards that it returns will pass to its parent.
    pub fn make_item(&self) {
        self.is_item.set(true);
    }

    pub fn is_item(&self) -> bool {
        self.is_item.get()
    }

    /// Comes before the coroutine's cleanups.
    pub fn keep_returned(&self, coroutine: &Coroutine, value: Value) {
        if self.is_item() && embed::has_cleanups(coroutine) {
            self.passed.set(guard::pass_up(&value, coroutine).into());
        }
        self.returned.replace(Some(Box::new(value)));
    }

    /// The guards that have passed to its parent. If there are any, it lets go of its result, which
    /// would keep them from going out of scope.
    pub fn take_guards(&self) -> Box<[InstanceId]> {
        let guards = self.passed.take();
        if !guards.is_empty() {
            self.returned.take();
        }
        guards
    }

    pub fn result(&self, coroutine: &Coroutine) -> Variant {
        if let Some(returned) = &*self.returned.borrow() {
            return raw::copy(returned);
        }
        let convert = |result: &dyn Any| match (result.downcast_ref(), self.convert.get()) {
            (Some(value), _) => raw::copy(value),
            (None, Some(convert)) => {
                // A panic has been logged by its hook, and must not keep joiners waiting.
                let value = embed::catch_panic(|| convert(result)).unwrap_or_default();
                self.returned
                    .replace(Some(Box::new(Value::new(raw::copy(&value)))));
                value
            }
            (None, None) => raw::nil(),
        };
        coroutine.with_result(convert).unwrap_or_else(raw::nil)
    }
}

/// `ended` comes only once, and a listener that holds the handle would keep it for ever.
fn drop_listeners(handle: InstanceId) {
    let ended = raw::signal_of(handle, &STATE.get().ended.1);
    ended.iter().for_each(vm::cut_off_holders);
}

fn runs(coroutine: &Coroutine) -> bool {
    let is_coming = coroutine.state() != State::Ready || coroutine.queued_behind().is_some();
    is_coming && !coroutine.is_finished()
}

impl Attachment for Record {
    fn default_name(&self) -> Option<String> {
        let method = self.callee.get()?.method();
        Some(if method.is_empty() {
            "<callable>".to_owned()
        } else {
            method.to_string()
        })
    }

    fn describe_wait(&self) -> Option<String> {
        self.function()?.describe_wait()
    }

    fn wait_began(&self) -> Option<f64> {
        self.function()?.wait_began()
    }

    fn option_changed(&self) {
        self.function.iter().for_each(|it| it.follow_settings());
    }

    fn stack(&self) -> Vec<StackFrame> {
        self.function().map(Function::stack).unwrap_or_default()
    }

    fn key(&self) -> Option<u64> {
        self.callee.get().map(Callee::key)
    }

    fn ended(&self, coroutine: &Coroutine) {
        let held = self.running_handle.take();
        let handle = held.or_else(|| self.handle.get().and_then(Held::of));
        if let Some((handle, state)) = handle.zip(STATE.if_open()) {
            let (name, ended) = (&state.ended.0, raw::signal(&handle, &state.ended.1));
            // This also converts a Rust result, while that still can be.
            let result = Value::new(self.result(coroutine));
            if raw::has_connections(&ended) {
                raw::emit(&handle, name, &result);
                vm::cut_off_holders(&ended);
            }
        }
        self.keep_alive.take();
    }
}
