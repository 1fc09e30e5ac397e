//! The words for a wait, which are put together only if someone looks.

use std::rc::Rc;

use godot::prelude::*;

use crate::engine;

/// What a function is waiting on.
#[derive(Default)]
pub enum What {
    /// Something that the core describes better.
    #[default]
    Core,
    Text(&'static str),
    Named(&'static str, String),
    Signal(Rc<Signal>),
    Join(u64),
}

impl What {
    pub fn describe(&self) -> Option<String> {
        Some(match self {
            Self::Core => return None,
            Self::Text(text) => (*text).to_owned(),
            Self::Named(kind, name) => format!("{kind} {name}"),
            Self::Signal(signal) => engine::describe_signal(signal),
            Self::Join(id) => format!("coroutine #{id}"),
        })
    }
}
