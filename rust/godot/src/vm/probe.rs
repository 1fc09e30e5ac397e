//! Checks that the running engine behaves as `raw::FunctionState` describes.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::call::engine_frees_locals;
use super::{Call, Resumed, Suspended};
use crate::engine::{self, Event, Link, Listener, report};
use crate::raw::{self, FunctionState, Held, Landmarks};

const SCRIPT: &str = include_str!("probe.gd");

/// False if functions cannot be taken over.
pub fn run() -> bool {
    let Some(probe) = Probe::new() else {
        return false;
    };
    let works = probe.nested_calls().and_then(|()| probe.a_free()).is_some();
    if works && probe.locals().is_none() {
        report::warn(
            "CoroutineRunner: on this version of Godot, the locals of a stopped function cannot be \
             freed, and may leak; update the addon",
        );
    }
    works
}

#[derive(Default)]
struct Heard(Cell<Option<Event>>);

impl Listener for Heard {
    fn hear(self: Rc<Self>, event: Event) {
        self.0.set(Some(event));
    }
}

struct Probe {
    instance: Held,
    signal: Signal,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Probe {
    fn new() -> Option<Self> {
        Some(Self {
            instance: super::instantiate(SCRIPT)?,
            signal: engine::new_signal("probe"),
        })
    }

    fn begin(&self, instance: &Held, method: &str, first: Option<&Variant>) -> Option<Suspended> {
        let signal = self.signal.to_variant();
        let args: Vec<_> = first.into_iter().chain([&signal]).collect();
        Suspended::from_call(raw::call(instance, &method.into(), &args).ok()?).ok()
    }

    fn nested_calls(&self) -> Option<()> {
        let caller = self.begin(&self.instance, "nest", None)?;
        // The engine only learns of the class as it makes the first state.
        report::quietly(FunctionState::bind_resume);
        let (completed, heard) = (caller.awaited()?, Rc::<Heard>::default());
        let callee = caller.callee(&completed)?;
        let mut outer = Call::new(&caller);
        require(outer.capture(&caller, &completed) && callee.awaited()? == self.signal)?;
        let mut inner = Call::nested(&callee, caller.id(), heard.clone());
        require(inner.capture(&callee, &self.signal))?;
        let Resumed::Suspended(again) = inner.resume(&40.to_variant()) else {
            return None;
        };
        require(inner.capture(&again, &self.signal) && heard.0.get().is_none())?;
        let Resumed::Returned(sum) = inner.resume(&2.to_variant()) else {
            return None;
        };
        require(matches!(outer.resume(&sum), Resumed::Returned(sum) if sum == 42.to_variant()))
    }

    /// A link to a function has to be lost with that function's object.
    fn a_free(&self) -> Option<()> {
        let script = raw::call(&self.instance, &"get_script".into(), &[]).ok()?;
        let script = Held::new(script, |_| true).ok()?;
        let instance = Held::new(raw::call(&script, &"new".into(), &[]).ok()?, |_| true).ok()?;
        let function = self.begin(&instance, "add_two", None)?;
        let _captured = function.state.capture(&self.signal)?;
        let link = Link::watch(function.id());
        drop(instance);
        require(link.event() == Some(Event::Lost))
    }

    /// A local has to go when its call is dropped.
    fn locals(&self) -> Option<()> {
        require(self.learn_layout()? || engine_frees_locals())?;
        let local = RefCounted::new_gd();
        let function = self.begin(&self.instance, "hold", Some(&local.to_variant()))?;
        require(Call::new(&function).capture(&function, &self.signal))?;
        drop(function);
        require(local.get_reference_count() == 1)
    }

    fn learn_layout(&self) -> Option<bool> {
        let line = SCRIPT.lines().position(|line| line.contains("await"))?;
        let landmarks = Landmarks {
            function: "mark",
            line: i32::try_from(line).ok()?,
            first_argument: 0x436F_726F_7574_696E,
        };
        let argument = landmarks.first_argument.to_variant();
        let function = self.begin(&self.instance, "mark", Some(&argument))?;
        Some(
            function
                .state
                .capture(&self.signal)?
                .learn_layout(landmarks),
        )
    }
}
