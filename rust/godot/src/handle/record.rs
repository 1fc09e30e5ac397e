//! What the Godot side keeps about a coroutine. A Rust coroutine gets one only when it needs one.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, ChangeHook};
use godot_coroutines_core::{Coroutine, StackFrame, State};

use super::stack::Stack;
use super::{CoroutineHandle, STATE, guard, refusal};
use crate::engine;
use crate::engine::frame::{self, Moment};
use crate::raw::{self, Callee, Connection, Counted, Emission};
use crate::vm;
use crate::waits::sources::{self, Tie};

type Convert = fn(&dyn Any) -> Variant;

#[derive(Default)]
pub struct Record {
    /// The coroutine has one Godot object, its handle, for as long as anyone holds that object.
    handle: Cell<Option<InstanceId>>,
    /// The record holds the handle while the coroutine runs, so that `ended` reaches its connections.
    running_handle: Cell<Option<Counted>>,
    /// The handle's methods work on this coroutine.
    handled: RefCell<Option<Coroutine>>,
    /// Handles are counted, since a new one may be made before we hear that a worker has freed the old.
    handles: Cell<u32>,
    /// The coroutine was started with this Callable.
    pub callee: OnceCell<Callee>,
    /// This keeps a reference-counted object of the Callable alive until the coroutine's end.
    pub keep_alive: Cell<Option<Variant>>,
    /// This function converts the result of a Rust coroutine.
    pub convert: Cell<Option<Convert>>,
    /// This is a script's result, unless that is null. A Rust result is kept here once it has been
    /// converted, because a `Gd` cannot be converted after its object's free.
    returned: RefCell<Option<Box<Variant>>>,
    /// A wait runs the coroutine as a child, so the guards that it returns pass to its parent.
    pub is_item: Cell<bool>,
    /// These guards have passed to the parent.
    passed: Cell<Box<[InstanceId]>>,

    // A script's driver keeps the rest here. Connections and the debugger reach these fields while
    // the scheduler has the driver itself.
    /// The coroutine is here from its first step until its driver is dropped.
    pub running: RefCell<Option<Coroutine>>,
    /// This counts the calls and resumptions, and not the polls that only look at the wait.
    pub steps: Cell<u32>,
    /// The Callable has returned a wait or a coroutine, so the core's count of steps holds.
    pub delegates: Cell<bool>,
    /// The start is still in progress, and can return an adopted coroutine in this one's place.
    pub may_adopt: Cell<bool>,
    pub adopted: Cell<Option<Coroutine>>,
    pub stack: Stack,
    read_stack: Option<ReadStack>,
    /// C# knows its side of the coroutine by this number.
    pub csharp_id: Cell<Option<i64>>,
    /// The latest wait is a plain `await` of this signal.
    pub signal: RefCell<Option<raw::SharedSignal>>,
    /// Some function of the coroutine can never be resumed.
    pub is_lost: Cell<bool>,
    /// The next emission that the record hears ends a plain `await`.
    pub is_listening: Cell<bool>,
    /// This GDScript function is suspended in that `await`.
    pub awaiter: Cell<Option<InstanceId>>,
    /// The emission is kept here until the coroutine can step.
    pub emission: Cell<Option<Emission>>,
    /// Meanwhile, this connection tells if the function is lost.
    pub watch: Cell<Option<Connection>>,
    /// This function waits for one frame, and gets that connection only if the coroutine is frozen.
    pub unwatched: Cell<Option<InstanceId>>,
    /// This hook makes a frozen coroutine await its frame signal anew.
    pub thaw: Cell<Option<ChangeHook>>,
    /// The tie makes a plainly awaited timer, tween or the like follow the coroutine.
    pub tie: Cell<Option<Rc<Tie>>>,
}

type ReadStack = fn(&Record) -> Vec<StackFrame>;

impl Record {
    #[inline]
    pub fn of_script(callee: Callee, read_stack: ReadStack) -> Rc<Self> {
        Rc::new(Self {
            keep_alive: callee.keep_alive().into(),
            callee: callee.into(),
            read_stack: Some(read_stack),
            ..Self::default()
        })
    }

    #[inline]
    pub fn of(coroutine: &Coroutine) -> Option<Rc<Self>> {
        (coroutine.record()? as Rc<dyn Any>).downcast().ok()
    }

    pub fn ensure(coroutine: &Coroutine) -> Rc<Self> {
        Self::of(coroutine).unwrap_or_else(|| {
            let record = Rc::<Self>::default();
            coroutine.set_record(record.clone());
            record
        })
    }

    /// Gives the coroutine's handle, which is made if there is none.
    pub fn handle(self: Rc<Self>, coroutine: &Coroutine) -> Variant {
        if let Some(existing) = self.handle.get().and_then(Counted::of) {
            return existing.into_value();
        }
        self.handled.replace(Some(coroutine.clone()));
        self.handles.update(|count| count + 1);
        let state = STATE.get();
        let handle = state
            .handles
            .instantiate(CoroutineHandle::new(self.clone()));
        let handle = Counted::new(handle, |_| true).expect("it is reference-counted");
        self.handle.set(Some(handle.id()));
        if runs(coroutine) {
            self.running_handle.set(Some(handle.clone()));
        } else if coroutine.is_finished() {
            // The caller of `start` cannot know of the end, and may well connect to `ended`.
            state.late.borrow_mut().push(handle.id());
            if state.late.borrow().len() == 1 {
                frame::at(Moment::Deferred, || {
                    STATE.get().late.take().into_iter().for_each(drop_listeners)
                });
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

    /// The handle of a coroutine that was never started is not held, or a script could never free it.
    pub fn hold_handle(&self, coroutine: &Coroutine) {
        if runs(coroutine) {
            self.running_handle
                .set(self.handle.get().and_then(Counted::of));
        }
    }

    pub fn handle_freed(&self) {
        self.handles.update(|count| count.saturating_sub(1));
        if self.handles.get() > 0 {
            return;
        }
        self.handle.set(None);
        // Nobody is left to start the coroutine.
        if let Some(coroutine) = self.handled.take().filter(|it| it.state() == State::Ready) {
            coroutine.stop();
        }
    }

    /// This comes before the coroutine's cleanups.
    #[inline]
    pub fn keep_returned(&self, coroutine: &Coroutine, value: Variant) {
        if raw::type_of(&value) == VariantType::NIL || coroutine.is_ending() {
            return;
        }
        if self.is_item.get() && embed::has_cleanups(coroutine) {
            self.passed.set(guard::pass_up(&value, coroutine).into());
        }
        self.returned.replace(Some(Box::new(value)));
    }

    /// Gives the guards that have passed to the parent. If there are any, the record lets go of the
    /// result, which would keep the guards from going out of scope.
    pub fn take_guards(&self) -> Box<[InstanceId]> {
        let guards = self.passed.take();
        if !guards.is_empty() {
            self.returned.take();
        }
        guards
    }

    pub fn result(&self, coroutine: &Coroutine) -> Variant {
        if let Some(returned) = &*self.returned.borrow() {
            return (**returned).clone();
        }
        let convert = |result: &dyn Any| match (result.downcast_ref(), self.convert.get()) {
            (Some(value), _) => Variant::clone(value),
            (None, Some(convert)) => {
                // A panic has been logged by its hook, and must not keep joiners waiting.
                let value = embed::catch_panic(|| convert(result)).unwrap_or_default();
                self.returned.replace(Some(Box::new(value.clone())));
                value
            }
            (None, None) => raw::nil(),
        };
        coroutine.with_result(convert).unwrap_or_else(raw::nil)
    }

    #[inline]
    pub fn running(&self) -> Option<Coroutine> {
        self.running.borrow().clone()
    }

    /// Gives `None` where the core's count of polls holds.
    pub fn script_steps(&self) -> Option<u32> {
        Some(self.steps.get()).filter(|&steps| steps > 0 && !self.delegates.get())
    }

    #[inline]
    pub fn end_watch(&self) {
        self.unwatched.set(None);
        self.watch.take();
    }

    /// Lets go of all that belongs to the latest wait.
    #[inline]
    pub fn leave_wait(&self) {
        self.end_watch();
        drop((self.thaw.take(), self.tie.take()));
        self.emission.take();
        self.signal.take();
    }

    #[inline]
    pub fn signal(&self) -> Option<raw::SharedSignal> {
        self.signal.borrow().clone()
    }

    /// Ties the source that the coroutine awaits plainly, if the coroutine has come to need that.
    #[inline]
    pub fn tie_source(&self, this: &Coroutine) {
        if self.is_listening.get() {
            let new = || sources::tie_await(this, &*self.signal()?, self.awaiter.get());
            self.tie.set(self.tie.take().or_else(new));
        }
    }
}

/// `ended` comes only once, and a listener that holds the handle would keep the handle for ever.
fn drop_listeners(handle: InstanceId) {
    let ended = raw::signal_of(handle, &STATE.get().ended.1);
    if let Some(ended) = ended {
        vm::cut_off_holders(&ended);
    }
}

fn runs(coroutine: &Coroutine) -> bool {
    let is_coming = coroutine.state() != State::Ready || coroutine.queued_behind().is_some();
    is_coming && !coroutine.is_finished()
}

impl embed::Record for Record {
    fn default_name(&self) -> Option<String> {
        let method = self.callee.get()?.method();
        Some(if method.is_empty() {
            "<callable>".to_owned()
        } else {
            method.to_string()
        })
    }

    fn changed(&self, coroutine: &Coroutine) {
        self.tie_source(coroutine);
        if coroutine.is_frozen()
            && let Some((state, this)) = self.unwatched.take().zip(Self::of(coroutine))
        {
            self.watch.set(Some(engine::watch(state, Some(this))));
        }
    }

    fn stack(&self) -> Vec<StackFrame> {
        let live = || Some(self.read_stack?(self));
        self.stack.at_failure().or_else(live).unwrap_or_default()
    }

    fn key(&self) -> Option<u64> {
        self.callee.get().map(Callee::key)
    }

    fn ended(&self, coroutine: &Coroutine) {
        let held = self.running_handle.take();
        let handle = held.or_else(|| self.handle.get().and_then(Counted::of));
        if let Some((handle, state)) = handle.zip(STATE.if_open()) {
            let (name, ended) = (&state.ended.0, raw::signal(&handle, &state.ended.1));
            // This also converts a Rust result, while its objects are still alive.
            let result = self.result(coroutine);
            if raw::has_connections(&ended) {
                raw::emit(&handle, name, &result);
                vm::cut_off_holders(&ended);
            }
        }
        // A lambda that uses `self` holds that object, which may well hold the handle.
        if let Some(_object) = self.keep_alive.take() {
            self.callee.get().into_iter().for_each(Callee::let_go);
        }
    }
}
