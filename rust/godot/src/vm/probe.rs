//! Checks that the running engine behaves as `raw::FunctionState` describes.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::{Call, Resumed, STATE, Suspended};
use crate::engine::{self, report};
use crate::raw::{self, Counted, FunctionState, Status, is_withheld};

const SCRIPT: &str = include_str!("probe.gd");

/// Gives false if functions cannot be taken over.
pub fn run() -> bool {
    let Some(probe) = Probe::new() else {
        return false;
    };
    let works = names_are_counted() && probe.nested_calls().and_then(|()| probe.a_free()).is_some();
    STATE
        .get()
        .owes_warning
        .set(works && probe.locals().is_none());
    works
}

/// Only a name's count tells whether a script still holds a wait.
fn names_are_counted() -> bool {
    let name = StringName::from("_coroutines_probe");
    let (before, _copy) = (raw::name_references(&name), name.clone());
    raw::name_references(&name) == before + 1
}

struct Probe {
    instance: Counted,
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

    fn begin(
        &self,
        instance: &Counted,
        method: &str,
        first: Option<&Variant>,
    ) -> Option<Suspended> {
        let signal = self.signal.to_variant();
        let args: Vec<_> = first.into_iter().chain([&signal]).collect();
        Suspended::from_call(raw::call(instance, &method.into(), &args).ok()?).ok()
    }

    fn nested_calls(&self) -> Option<()> {
        let caller = self.begin(&self.instance, "nest", None)?;
        // The engine only learns of the class as it makes the first state.
        if !is_withheld("methods") {
            report::quietly(FunctionState::bind_resume);
        }
        let (completed, heard) = (caller.awaited()?, Rc::new(Cell::new(false)));
        let handler = heard.clone();
        let callee = caller.callee(&completed, raw::emitter(&completed)?)?;
        let mut outer = Call::new(&caller);
        require(outer.capture(&caller, &completed) && callee.awaited()? == self.signal)?;
        let mut inner = Call::nested(&callee, &caller, Rc::new(move |_| handler.set(true)));
        require(inner.capture(&callee, &self.signal))?;
        let Resumed::Suspended(again) = inner.resume(&40.to_variant()) else {
            return None;
        };
        require(inner.capture(&again, &self.signal) && !heard.get())?;
        let Resumed::Returned(sum) = inner.resume(&2.to_variant()) else {
            return None;
        };
        require(matches!(outer.resume(&sum), Resumed::Returned(sum) if sum == 42.to_variant()))
    }

    /// A connection to a function has to be lost with that function's object.
    fn a_free(&self) -> Option<()> {
        let script = raw::call(&self.instance, &"get_script".into(), &[]).ok()?;
        let script = Counted::new(script, |_| true).ok()?;
        let instance = Counted::new(raw::call(&script, &"new".into(), &[]).ok()?, |_| true).ok()?;
        let function = self.begin(&instance, "add_two", None)?;
        let _captured = function.state.capture(&self.signal)?;
        let watch = engine::watch(function.id(), None);
        drop(instance);
        require(watch.status() == Status::Lost)
    }

    /// A local has to go when its call is dropped.
    fn locals(&self) -> Option<()> {
        require(raw::learn_layout())?;
        let local = RefCounted::new_gd();
        let function = self.begin(&self.instance, "hold", Some(&local.to_variant()))?;
        require(Call::new(&function).capture(&function, &self.signal))?;
        drop(function);
        require(local.get_reference_count() == 1)
    }
}
