//! `GDScriptFunctionState`, the engine's internal class for a suspended function.
//!
//! A function that suspends returns a state, which the engine has connected to the awaited signal.
//! Disconnecting it takes the function over, and calling its `_signal_callback` resumes it. (Its
//! `resume` and `is_valid` are gone from engines after 4.7.) A state that awaits another state's
//! `completed` is in a nested call. Each further `await` makes a new state, but `completed` is
//! always emitted by the call's first.

use std::cell::{Cell, OnceCell};

use godot::prelude::*;
use godot::sys;
use godot_coroutines_core::StackFrame;

use super::layout::{Fate, Landmarks, Layout};
use super::table::method_bind;
use super::{
    Counted, STATE, call, call_bound, construct, is_class, nil, signal, table, to_const,
    try_disconnect,
};

const NAME: &str = "GDScriptFunctionState";
const RESUME: &str = "_signal_callback";

pub(super) struct Class {
    name: GString,
    /// The table of virtual functions of an instance, once one has been seen.
    seen: Cell<usize>,
    resume: StringName,
    /// The method of that name, which saves a search.
    bound_resume: Cell<Option<sys::GDExtensionMethodBindPtr>>,
    completed: StringName,
    /// Unset until the probe has seen that the engine has the method.
    is_valid: OnceCell<StringName>,
    layout: OnceCell<Layout>,
}

impl Class {
    pub fn new() -> Self {
        Self {
            name: NAME.into(),
            seen: Cell::new(0),
            resume: RESUME.into(),
            bound_resume: Cell::new(None),
            completed: "completed".into(),
            is_valid: OnceCell::new(),
            layout: OnceCell::new(),
        }
    }

    #[inline]
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.get()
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

    /// The state whose `completed` this is.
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

    #[inline]
    pub fn references(&self) -> i64 {
        self.0.references()
    }

    /// Only ever emitted on a call's first state.
    #[inline]
    pub fn completed(&self) -> Signal {
        signal(&self.0, &STATE.get().functions.completed)
    }

    /// The first state of its call, if the layout is known.
    pub fn first(&self) -> Option<InstanceId> {
        STATE.get().functions.layout.get()?.first(self)
    }

    /// `None` in release builds, and if the layout is unknown.
    pub fn place(&self) -> Option<StackFrame> {
        STATE.get().functions.layout.get()?.place(self)
    }

    /// `None` while it waits, and where [`Self::place`] is.
    pub fn fate(&self) -> Option<Fate> {
        STATE.get().functions.layout.get()?.fate(self)
    }

    /// Equal to the Callable that the engine has connected.
    #[inline]
    pub fn callback(&self) -> Callable {
        let state = STATE.get();
        let args = [to_const(&self.0.pointer), to_const(&state.functions.resume)];
        // SAFETY: `Callable(Object, StringName)`, of a living object.
        unsafe { construct(|out| (table().method_callable)(out, args.as_ptr())) }
    }

    /// Whether it was made right after that object, as it is after the state of a call that it
    /// awaits.
    #[inline]
    pub fn follows(&self, object: InstanceId) -> bool {
        /// Above these bits, an instance id counts the objects that have been made.
        const SLOT_BITS: u32 = 24;
        (object.to_i64() >> SLOT_BITS) + 1 == self.id().to_i64() >> SLOT_BITS
    }

    /// Cuts it off from `signal`, if that is what it awaits.
    #[inline]
    pub fn capture(&self, signal: &Signal) -> Option<Captured> {
        try_disconnect(signal, &self.callback()).then(|| Captured(self.clone()))
    }
}

/// A suspended function that no signal will resume.
pub struct Captured(FunctionState);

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
            None => call(object, &class.resume, &args).unwrap_or_else(|_| nil()),
        }
    }

    /// Finds where states keep their locals, given the first state of a call that is known well. It
    /// is resumed with null, and has to return then.
    pub fn learn_layout(self, landmarks: Landmarks) -> bool {
        let state = self.0.clone();
        let mut captured = Some(self);
        let mut resume = || drop(captured.take().map(|it| it.resume(&nil())));
        // SAFETY: it has never been resumed, and is the probe's alone.
        let found = unsafe { Layout::find(&state, landmarks, &mut resume) };
        resume();
        let class = &STATE.get().functions;
        found.is_some_and(|it| class.layout.set(it).is_ok())
    }

    /// Learns that `method` tells whether a state is intact, if it says so of this new one.
    pub fn learn_validity(&self, method: &str) {
        let method = StringName::from(method);
        if self.is_valid_by(&method) {
            STATE.get().functions.is_valid.get_or_init(|| method);
        }
    }

    fn is_valid_by(&self, method: &StringName) -> bool {
        call(&self.0.0, method, &[&true.to_variant()]).is_ok_and(|valid| valid.booleanize())
    }

    /// False once it has been resumed, from the moment that the engine begins to clear it, and on
    /// an engine that cannot be asked.
    fn is_intact(&self) -> bool {
        let is_valid = &STATE.get().functions.is_valid;
        is_valid.get().is_some_and(|it| self.is_valid_by(it))
    }

    /// Ends the function for good, and gives its locals in the order of their declaration. The state
    /// comes back if the layout is unknown, or unless it is known to be intact.
    pub fn into_locals(self) -> Result<Vec<Variant>, FunctionState> {
        let state = STATE.if_open();
        let layout = state.as_ref().and_then(|it| it.functions.layout.get());
        let layout = layout.filter(|_| self.is_intact());
        // SAFETY: it is intact, so it is not running, and no signal can resume it.
        let locals = layout.and_then(|layout| unsafe { layout.take_locals(&self.0) });
        locals.ok_or(self.0)
    }
}
