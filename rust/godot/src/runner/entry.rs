//! The things that the debugger and a dump list. Nothing here runs user code.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::Label;
use godot_coroutines_core::{Coroutine, StackFrame, State};

use crate::handle::Record;
use crate::{engine, owner, raw};

/// A wait stands out after this many game seconds.
const LONG_WAIT: f64 = 10.0;

/// This is a waiting function that no runner has started, or a chain of such calls.
#[derive(Clone)]
pub struct Unstarted {
    /// This is the first state of the outermost call, which stays the same over that call's awaits.
    pub id: InstanceId,
    /// A function that has no `self` has null here.
    pub object: Variant,
    /// The innermost call comes first. Release builds know of no calls.
    pub stack: Vec<StackFrame>,
    pub label: Label,
    pub is_held: bool,
    /// This object emits what the innermost call awaits.
    pub emitter: Option<InstanceId>,
}

#[derive(Clone)]
pub enum Entry {
    Coroutine(Coroutine),
    Unstarted(Rc<Unstarted>),
}

/// This says how much an entry needs looking at. The least trouble comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, GodotConvert)]
#[godot(via = i64)]
pub enum Trouble {
    #[default]
    None,
    LongWait,
    /// The coroutine is deadlocked, or has failed.
    Fatal,
}

impl Entry {
    pub fn all(coroutines: Vec<Coroutine>, unstarted: Vec<Unstarted>) -> Vec<Self> {
        let unstarted = unstarted.into_iter().map(Rc::new).map(Self::Unstarted);
        coroutines
            .into_iter()
            .map(Self::Coroutine)
            .chain(unstarted)
            .collect()
    }

    pub fn coroutine(&self) -> Option<&Coroutine> {
        match self {
            Self::Coroutine(coroutine) => Some(coroutine),
            Self::Unstarted(_) => None,
        }
    }

    /// The id of a function's state has its highest bit set, so no coroutine has the same id.
    pub fn id(&self) -> u64 {
        match self {
            Self::Coroutine(it) => it.id(),
            Self::Unstarted(it) => it.id.to_i64().cast_unsigned(),
        }
    }

    pub fn parent(&self) -> Option<Coroutine> {
        self.coroutine()?.parent()
    }

    /// A release build does not know a function's name, so the name of its script stands in.
    pub fn name(&self) -> Rc<str> {
        let function = match self {
            Self::Coroutine(it) => return it.name(),
            Self::Unstarted(it) => it,
        };
        if let Some(outermost) = function.stack.last() {
            return outermost.function.as_str().into();
        }
        let object = function.object.try_to::<Gd<Object>>().ok();
        let file = object.and_then(|it| Some(it.get_script()?.get_path().get_file()));
        let file = file.filter(|it| !it.is_empty());
        file.map_or("a function".into(), |it| {
            format!("a function of {it}").into()
        })
    }

    /// Gives the words that stand beside the name. For a coroutine they are the function that it
    /// was started with, unless that is a lambda or the coroutine's name already.
    pub fn remark(&self) -> Option<String> {
        let Some(coroutine) = self.coroutine() else {
            return Some("unstarted".to_owned());
        };
        let function = Record::of(coroutine)?.callee.get()?.method().to_string();
        let is_named = !function.is_empty() && !function.starts_with('<');
        (is_named && *function != *coroutine.name()).then_some(function)
    }

    pub fn title(&self) -> String {
        match self {
            Self::Coroutine(it) => format!("{} #{}", it.name(), it.id()),
            Self::Unstarted(_) => self.name().to_string(),
        }
    }

    pub fn owner(&self) -> Option<InstanceId> {
        match self {
            Self::Coroutine(it) => owner::id_of(it),
            Self::Unstarted(it) => raw::object_id(&it.object),
        }
    }

    pub fn owner_name(&self) -> String {
        self.owner().and_then(engine::name_of).unwrap_or_default()
    }

    pub fn state(&self) -> &'static str {
        let is_held = match self {
            Self::Coroutine(it) if it.state() == State::Paused => return "Paused",
            Self::Coroutine(it) if it.is_deadlocked() => return "Deadlocked",
            Self::Coroutine(it) if it.state() == State::Ready => return "Queued",
            Self::Coroutine(it) => it.brief_info().held,
            Self::Unstarted(it) => it.is_held,
        };
        if is_held { "Held" } else { "Running" }
    }

    pub fn trouble(&self) -> Trouble {
        match self.coroutine() {
            Some(it) if it.is_deadlocked() => Trouble::Fatal,
            Some(it) if it.brief_info().wait_time >= LONG_WAIT => Trouble::LongWait,
            _ => Trouble::None,
        }
    }

    pub fn label(&self) -> Label {
        match self {
            Self::Coroutine(it) => it.label(),
            Self::Unstarted(it) => it.label.clone(),
        }
    }

    pub fn stack(&self) -> Vec<StackFrame> {
        match self {
            Self::Coroutine(it) => it.stack(),
            Self::Unstarted(it) => it.stack.clone(),
        }
    }
}
