//! Everything that we know about `GDScriptFunctionState`, the engine's internal class for a
//! suspended function.
//!
//! A function that suspends returns a state, which the engine has connected to the awaited signal.
//! Disconnecting it takes the function over, and calling its `_signal_callback` resumes it. (Its
//! `resume` and `is_valid` are gone from engines after 4.7.) A state that awaits another state's
//! `completed` is in a nested call. Each further `await` makes a new state, but `completed` is
//! always emitted by the call's first.
//!
//! The engine's connection calls `_signal_callback` by name and holds a reference to the state. So
//! where a state has no other, a [tap](link::tap) can take it over in place.

use std::rc::Rc;

use godot::classes::GDScript;
use godot::prelude::*;

use crate::link::{self, Event, Link};
use crate::local::local;
use crate::raw::{self, BoundMethod, ClassTest, Held};
use crate::report;

struct Names {
    class: ClassTest,
    resume: StringName,
    /// The method of that name, on engines where it has the signature that we know.
    bound_resume: Option<BoundMethod>,
    completed: StringName,
    incoming: StringName,
    signal_key: Variant,
}

local!(NAMES: Rc<Names> = Rc::new(Names {
    class: ClassTest::new("GDScriptFunctionState"),
    resume: "_signal_callback".into(),
    bound_resume: report::quietly(|| {
        BoundMethod::find("GDScriptFunctionState", "_signal_callback", 1_545_262_638)
    }),
    completed: "completed".into(),
    incoming: "get_incoming_connections".into(),
    signal_key: "signal".to_variant(),
}));

/// A reference to a state.
#[derive(Clone)]
pub struct State(Held);

impl State {
    /// Takes the value that a call returned, and gives it back unless the function suspended.
    pub fn from_call(value: Variant) -> Result<Self, Variant> {
        Held::new(value, Self::is_state).map(Self)
    }

    #[inline]
    fn is_state(object: &Held) -> bool {
        NAMES.with(|names| names.class.matches(object))
    }

    /// The state whose `completed` this is.
    pub fn emitting(signal: &Signal) -> Option<Self> {
        raw::emitter(signal)
            .and_then(Held::of)
            .filter(Self::is_state)
            .map(Self)
    }

    pub fn id(&self) -> InstanceId {
        self.0.id()
    }

    pub fn address(&self) -> usize {
        self.0.address()
    }

    pub fn into_value(self) -> Variant {
        self.0.into_value()
    }

    /// Only meaningful on a call's first state.
    pub fn completed(&self) -> Signal {
        NAMES.with(|names| raw::signal(&self.0, &names.completed))
    }

    /// Equal to the Callable that the engine has connected.
    #[inline]
    pub fn callback(&self) -> raw::Transient {
        NAMES.with(|names| raw::method_callable(&self.0, &names.resume))
    }

    /// Takes over its connection to `signal`, if that can be done in place.
    #[inline]
    pub fn tap(&self, signal: &Rc<Signal>) -> Option<Link> {
        Link::tap(signal, &self.0)
    }

    /// Asks the engine which signal it awaits, which is slow. There is none if the emitter has been
    /// freed, or if the function has been resumed already.
    pub fn awaited(&self) -> Option<Signal> {
        let names = NAMES.with(|names| names.clone());
        let list = raw::call(&self.0, &names.incoming, &[])
            .ok()?
            .try_to::<AnyArray>()
            .ok()?;
        let connection = list.get(0)?.try_to::<VarDictionary>().ok()?;
        connection.get(&names.signal_key)?.try_to().ok()
    }

    /// Runs the function on, with `value` as the result of its `await`. If it suspends again, this
    /// is its new state afterwards; otherwise the value that it returned comes back.
    ///
    /// The function of a freed object seems to return null, and one that returns a state seems to
    /// have suspended. Only `completed` tells those apart, and `returned` may say what it has heard.
    #[inline]
    pub fn resume(
        &mut self,
        value: &Variant,
        returned: impl Fn() -> Option<bool>,
    ) -> Option<Variant> {
        let names = NAMES.with(|names| names.clone());
        let args = [value, &*self.0];
        let next = match &names.bound_resume {
            Some(resume) => resume.call(&self.0, &args),
            None => raw::call(&self.0, &names.resume, &args).ok(),
        };
        let next = next.unwrap_or_else(raw::nil);
        let suspended = |next: &Held| returned().map_or_else(|| Self::is_state(next), |is| !is);
        Held::new(next, suspended).map(|next| self.0 = next).err()
    }
}

/// Compiles a script of ours into an instance.
pub fn instantiate(source: &str) -> Option<Variant> {
    let mut script = GDScript::new_gd();
    script.set_source_code(source);
    let compiled = script.reload() == godot::global::Error::OK;
    compiled.then(|| script.try_call("new", &[]).ok()).flatten()
}

local!(WORKS: bool = crate::frame::is_closed() || probe().is_some());

/// The class is internal, so each engine has to show that it behaves as described above.
#[inline]
pub fn check_engine() -> Result<(), &'static str> {
    match WORKS.with(|works| *works) {
        true => Ok(()),
        false => Err(
            "this version of Godot does not let GDScript functions be taken over; \
                      update the addon",
        ),
    }
}

fn probe() -> Option<()> {
    let instance = instantiate(include_str!("probe.gd"))?;
    let signal = link::new_signal("probe");
    let suspended = raw::call(&instance, &"add_two".into(), &[&signal.to_variant()]).ok()?;
    let mut state = State::from_call(suspended).ok()?;
    let done = Link::listen(state.completed(), None);
    let _first = state.clone();
    for (value, suspends) in [(40, true), (2, false)] {
        let taken = state.awaited()? == signal && raw::try_disconnect(&signal, &state.callback());
        let returned = || Some(done.event().is_some());
        (taken && state.resume(&value.to_variant(), returned).is_none() == suspends)
            .then_some(())?;
    }
    (done.take()?.into_value() == 42.to_variant()).then_some(())?;
    // A tap would take our own calls too, if they went by name.
    if let Some(method) =
        NAMES.with(|names| names.bound_resume.as_ref().map(|_| names.resume.clone()))
    {
        link::tap::enable(method);
        if probe_taps(&instance, Rc::new(signal)).is_none() {
            link::tap::disable();
        }
    }
    Some(())
}

/// The first tap has to get an emission in the function's place, and the second to see a
/// disconnection. Without taps, everything is only slower.
fn probe_taps(instance: &Variant, signal: Rc<Signal>) -> Option<()> {
    let suspended = raw::call(instance, &"add_two".into(), &[&signal.to_variant()]).ok()?;
    let mut state = State::from_call(suspended).ok()?;
    let link = state.tap(&signal)?;
    signal.emit(&[40.to_variant()]);
    let value = link.take()?.into_value();
    state.resume(&value, || None).is_none().then_some(())?;
    let link = state.tap(&signal)?;
    let lost = raw::try_disconnect(&signal, &state.callback()) && link.event() == Some(Event::Lost);
    let sum = state.resume(&2.to_variant(), || None)?;
    (lost && sum == 42.to_variant()).then_some(())
}

pub fn shut_down() {
    NAMES.take();
    WORKS.take();
}
