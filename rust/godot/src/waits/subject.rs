//! Objects that are reached by the names of their methods.
//!
//! A class and its 3D twin share no base that has those, and a trimmed engine may lack either.

use std::cell::Cell;

use godot::prelude::*;

#[derive(Clone, Copy)]
pub struct Subject(pub InstanceId);

impl Subject {
    pub fn object(self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.0).ok()
    }

    /// Unlike a cast, this does not mind a class that the engine lacks.
    pub fn is_a(self, classes: &[&str]) -> bool {
        let object = self.object();
        object.is_some_and(|object| classes.iter().any(|class| object.is_class(*class)))
    }

    pub fn class(self) -> GString {
        self.object().map(|it| it.get_class()).unwrap_or_default()
    }

    /// `None` if it has been freed. A method, unlike a property, does not pass through `_set`.
    pub fn call(self, method: &str, args: &[Variant]) -> Option<Variant> {
        self.object()?.try_call(method, args).ok()
    }

    pub fn get<T: FromGodot>(self, getter: &str) -> Option<T> {
        self.ask(getter, &[])
    }

    pub fn ask<T: FromGodot>(self, method: &str, args: &[Variant]) -> Option<T> {
        self.call(method, args)?.try_to_relaxed().ok()
    }

    pub fn set(self, setter: &str, value: impl ToGodot) {
        self.call(setter, &[value.to_variant()]);
    }

    /// False if it has been freed.
    pub fn is(self, getter: &str) -> bool {
        self.get(getter).unwrap_or(false)
    }

    pub fn signal(self, name: &str) -> Signal {
        let signal = |object| Signal::from_object_signal(&object, name);
        self.object().map_or_else(Signal::invalid, signal)
    }
}

/// A number of the game's that we multiply for a while. What the game sets meanwhile is kept.
pub struct Scaled {
    subject: Subject,
    accessors: (&'static str, &'static str),
    /// The game's value, and the one that we have left in its place.
    changed: Cell<Option<(f64, f64)>>,
}

impl Scaled {
    pub fn new(subject: Subject, getter: &'static str, setter: &'static str) -> Self {
        Self {
            subject,
            accessors: (getter, setter),
            changed: Cell::new(None),
        }
    }

    pub fn speed_of(subject: Subject) -> Self {
        Self::new(subject, "get_speed_scale", "set_speed_scale")
    }

    pub fn set_factor(&self, factor: f64) {
        let (getter, setter) = self.accessors;
        let Some(found) = self.subject.get::<f64>(getter) else {
            return;
        };
        let untouched = self.changed.take().filter(|&(_, left)| left == found);
        let own = untouched.map_or(found, |(own, _)| own);
        self.subject.set(setter, own * factor);
        // The engine rounds it.
        let left = self.subject.get(getter).filter(|_| factor != 1.0);
        self.changed.set(left.map(|left| (own, left)));
    }
}
