//! `GDScriptFunctionState`, the engine's internal class for a suspended function.
//!
//! A function that suspends returns a state, which the engine has connected to the awaited signal.
//! Disconnecting it takes the function over, and calling its `_signal_callback` resumes it. (Its
//! `resume` and `is_valid` are gone from engines after 4.7.) A state that awaits another state's
//! `completed` is in a nested call. Each further `await` makes a new state, but `completed` is
//! always emitted by the call's first.

use std::cell::{Cell, OnceCell};
use std::ptr;

use godot::prelude::*;
use godot::sys;
use godot_coroutines_core::StackFrame;

use super::layout::{Layout, LossCause, Trace, address_of};
use super::table::method_bind;
use super::{
    Counted, STATE, api, call, call_bound, construct, is_class, nil, signal, signal_of, table,
    to_const, try_disconnect,
};

const NAME: &str = "GDScriptFunctionState";
const RESUME: &str = "_signal_callback";

pub(super) struct Class {
    name: GString,
    /// This is the table of virtual functions of an instance, once one has been seen.
    seen: Cell<usize>,
    pub resume: StringName,
    /// Having the method of that name saves a search.
    bound_resume: Cell<Option<sys::GDExtensionMethodBindPtr>>,
    completed: StringName,
    pub layout: OnceCell<Layout>,
}

impl Class {
    pub fn new() -> Self {
        Self {
            name: NAME.into(),
            seen: Cell::new(0),
            resume: RESUME.into(),
            bound_resume: Cell::new(None),
            completed: "completed".into(),
            layout: OnceCell::new(),
        }
    }

    #[inline]
    fn matches(&self, object: &Counted) -> bool {
        // SAFETY: the object is alive, and every C++ compiler puts that table's address first.
        let virtuals = unsafe { *object.pointer.cast::<usize>() };
        let matches = virtuals == self.seen.get() || is_class(object.id(), &self.name);
        if matches {
            self.seen.set(virtuals);
        }
        matches
    }
}

/// Above its lowest 24 bits and below its sign, an instance id counts the objects that have been made.
#[inline]
pub(super) fn serial(id: i64) -> i64 {
    (id & i64::MAX) >> 24
}

/// A reference to an object of that class.
#[derive(Clone)]
pub struct FunctionState(pub(super) Counted);

impl FunctionState {
    /// Speeds resuming up on engines where the method has the signature that we know. Others log
    /// an error.
    pub fn bind_resume() {
        let method = method_bind(NAME, RESUME, 1_545_262_638);
        STATE.get().functions.bound_resume.set(method);
    }

    /// Gives any other value back.
    #[inline]
    pub fn new(value: Variant) -> Result<Self, Variant> {
        Counted::new(value, |object| STATE.get().functions.matches(object)).map(Self)
    }

    pub fn of(id: InstanceId) -> Option<Self> {
        Self::new(Counted::of(id)?.into_value()).ok()
    }

    /// Gives the state whose `completed` this signal is.
    #[inline]
    pub fn ending_with(signal: &Signal, emitter: InstanceId) -> Option<Self> {
        let is_completed = || signal.name() == STATE.get().functions.completed;
        (emitter.is_ref_counted() && is_completed()).then(|| Self::of(emitter))?
    }

    #[inline]
    pub fn id(&self) -> InstanceId {
        self.0.id()
    }

    pub fn into_value(self) -> Variant {
        self.0.into_value()
    }

    /// Gives `None` if the layout is unknown.
    #[inline]
    fn read<R>(&self, read: impl FnOnce(&Layout, &Self) -> R) -> Option<R> {
        Some(read(STATE.if_open()?.functions.layout.get()?, self))
    }

    #[inline]
    pub fn references(&self) -> i64 {
        (self.read(Layout::references)).unwrap_or_else(|| self.0.references())
    }

    /// Only a call's first state ever emits this signal.
    #[inline]
    pub fn completed(&self) -> Signal {
        signal(&self.0, &STATE.get().functions.completed)
    }

    /// Gives the first state of the function's call, if the layout is known.
    pub fn first(&self) -> Option<InstanceId> {
        self.read(Layout::first)?
    }

    /// Gives `None` in release builds, and if the layout is unknown.
    pub fn place(&self) -> Option<StackFrame> {
        self.read(Layout::place)?
    }

    /// Tells whether the function has been neither resumed nor cleared, if the layout is known.
    #[inline]
    pub fn is_waiting(&self) -> Option<bool> {
        self.read(Layout::is_waiting)
    }

    /// Gives the function's `self`, while the function waits and if the layout is known.
    #[inline]
    pub fn object(&self) -> Option<InstanceId> {
        self.read(Layout::object)?
    }

    /// Tells whether both functions are known to have one script and one `self`. The engine gives
    /// such functions up together.
    #[inline]
    pub fn is_lost_with(&self, other: &Self) -> bool {
        self.read(|it, state| it.holders(state) == it.holders(other)) == Some(true)
    }

    /// Lists the objects in the function's locals and temporaries. They may have been freed.
    pub fn local_objects(&self) -> impl Iterator<Item = InstanceId> {
        let traces = STATE
            .get()
            .functions
            .layout
            .get()
            .and_then(|it| it.traces(self));
        traces
            .into_iter()
            .flatten()
            .filter_map(|trace| match trace {
                Trace::Object(id) => Some(id),
                Trace::Signal { .. } => None,
            })
    }

    /// Gives `None` while the function waits. `object` is what [`Self::object`] gave at that time.
    pub fn loss_cause(&self, object: Option<InstanceId>) -> Option<LossCause> {
        (!self.is_waiting()?).then(|| self.read(|it, state| it.loss_cause(state, object)))?
    }

    /// This Callable is equal to the one that the engine has connected.
    #[inline]
    pub fn callback(&self) -> Callable {
        let state = STATE.get();
        let args = [to_const(&self.0.pointer), to_const(&state.functions.resume)];
        // SAFETY: `Callable(Object, StringName)`, of a living object.
        unsafe { construct(|out| (table().method_callable)(out, args.as_ptr())) }
    }

    /// Tells whether the state was made right after that object, as it is after the state of a call
    /// that it awaits.
    #[inline]
    pub fn follows(&self, object: InstanceId) -> bool {
        serial(object.to_i64()) + 1 == serial(self.id().to_i64())
    }

    /// Cuts the function off from `signal`, if that is what it awaits.
    ///
    /// An emission copies the signal's Callables and then calls them without a lock. So a disconnect
    /// does not prove that no other thread is about to resume the function. But the Callable holds a
    /// reference to the state, which goes with its last copy. The caller must hold no copy.
    #[inline]
    pub fn capture(&self, signal: &Signal) -> Option<Captured> {
        let before = self.references();
        let is_alone = try_disconnect(signal, &self.callback()) && self.references() < before;
        (is_alone && self.is_waiting() != Some(false)).then_some(())?;
        let (call, args) = (api().object_method_bind_ptrcall, [to_const(&0_u8)]);
        // SAFETY: `void set_message_translation(bool)`, on a living object.
        unsafe {
            call(
                table().set_translation,
                self.0.pointer,
                args.as_ptr(),
                ptr::null_mut(),
            )
        };
        Some(Captured(self.clone()))
    }

    /// A function that an emission is about to reach has no connection either. So a capture marks the
    /// state, by a flag of Object that means nothing to a state.
    pub fn is_captured(&self) -> bool {
        call(&self.0, &"can_translate_messages".into(), &[]).is_ok_and(|it| !it.booleanize())
    }

    /// Gives the signal of this name among the function's locals and temporaries, if there is one.
    pub fn local_signal(&self, wanted: &StringName) -> Option<Signal> {
        let mut traces = STATE.get().functions.layout.get()?.traces(self)?;
        traces.find_map(|trace| match trace {
            Trace::Signal { name, emitter } if name == address_of(wanted) => {
                signal_of(emitter, wanted)
            }
            _ => None,
        })
    }
}

/// A suspended function that no signal will resume.
pub struct Captured(pub(super) FunctionState);

impl Captured {
    #[inline]
    pub fn state(&self) -> &FunctionState {
        &self.0
    }

    /// Runs the function on, with `value` as the result of its `await`. Gives what it returns, or
    /// its next state. The function of a freed object seems to return null.
    #[inline]
    pub fn resume(self, value: &Variant) -> Variant {
        let (class, object) = (&STATE.get().functions, &self.0.0);
        let args = [value, &**object];
        match class.bound_resume.get() {
            // SAFETY: the method is one of this object's class.
            Some(resume) => unsafe { call_bound(resume, object, &args) },
            None => {
                super::open_gate(object.id());
                call(object, &class.resume, &args).unwrap_or_else(|_| nil())
            }
        }
    }

    /// Gives a Callable of the engine's own that resumes the function, unless the function has ended.
    /// `values` come after the arguments of its call.
    pub fn into_callable(self, values: &[Variant]) -> Option<Callable> {
        let bound = [values, &[(*self.0.0).clone()]].concat();
        (self.0.is_waiting()?).then(|| self.0.callback().bind(&bound))
    }

    /// Resumes the function as an emission would have, unless the function has ended since.
    pub fn resume_if_waiting(self, value: Variant) {
        if self.0.is_waiting() == Some(true) {
            self.resume(&value);
        }
    }

    /// Ends the function for good, and gives its locals in the order of their declaration. The state
    /// comes back if the layout is unknown, or if the engine has begun to clear the state.
    pub fn into_locals(self) -> Result<Vec<Variant>, FunctionState> {
        let take = |layout: &Layout, state: &FunctionState| {
            // SAFETY: the function waits, and no signal can resume it.
            (layout.is_waiting(state)).then(|| unsafe { layout.take_locals(state) })?
        };
        self.0.read(take).flatten().ok_or(self.0)
    }
}
