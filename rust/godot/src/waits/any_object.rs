//! Objects that are reached by the names of their methods.
//!
//! A class and its 3D twin share no base class with those methods, and a trimmed engine may lack either.

use godot::prelude::*;

#[derive(Clone, Copy)]
pub struct AnyObject(pub InstanceId);

impl AnyObject {
    /// Gives `None` if the object has been freed. The engine has to have the class `T`.
    pub fn cast<T: GodotClass>(self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0).ok()
    }

    pub fn object(self) -> Option<Gd<Object>> {
        self.cast()
    }

    /// Unlike a cast, this does not mind a class that the engine lacks.
    pub fn is_a(self, classes: &[&str]) -> bool {
        let object = self.object();
        object.is_some_and(|object| classes.iter().any(|class| object.is_class(*class)))
    }

    pub fn class(self) -> GString {
        self.object().map(|it| it.get_class()).unwrap_or_default()
    }

    /// Gives `None` if the object has been freed. A method, unlike a property, bypasses `_set`.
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

    /// This is false if the object has been freed.
    pub fn is(self, getter: &str) -> bool {
        self.get(getter).unwrap_or(false)
    }

    pub fn signal(self, name: &str) -> Signal {
        let signal = |object| Signal::from_object_signal(&object, name);
        self.object().map_or_else(Signal::invalid, signal)
    }
}
