//! Objects and signals in words. Nothing here runs user code.

use std::fmt;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;

use crate::raw::{self, NamedSignal, SharedSignal};

/// Gives a node's name, or else the object's kind. A freed object gives `None`.
pub fn name_of(object: InstanceId) -> Option<String> {
    let object = Gd::<Object>::try_from_instance_id(object).ok()?;
    let node = object.clone().try_cast::<Node>().ok();
    let name = node.map(|it| it.get_name().to_string()).unwrap_or_default();
    // Only the engine can put an `@` into a name, as in `@Node2D@7`. The number tells such nodes apart.
    Some(match name.rsplit_once('@') {
        Some((_, number)) => format!("{} {number}", kind_of(&object)),
        None if name.is_empty() => kind_of(&object),
        None => name,
    })
}

/// Gives the class name of the object's script, or that script's file name, or the object's class.
fn kind_of(object: &Gd<Object>) -> String {
    let of_script = object
        .get_script()
        .map(|script| match script.get_global_name() {
            name if !name.is_empty() => name.to_string(),
            _ if script.is_built_in() => String::new(),
            _ => script
                .get_path()
                .get_file()
                .get_basename()
                .to_pascal_case()
                .to_string(),
        });
    let of_script = of_script.filter(|it| !it.is_empty());
    of_script.unwrap_or_else(|| object.get_class().to_string())
}

#[inline]
pub fn signal_label(signal: &SharedSignal) -> Label {
    Label::shared("signal", signal.0.clone())
}

impl fmt::Display for NamedSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let emitter = raw::emitter(&self.0).and_then(name_of);
        let emitter = emitter.as_deref().unwrap_or("a freed object");
        write!(f, "{} of {emitter}", self.0.name())
    }
}
