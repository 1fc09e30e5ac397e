//! The part of a driven function's state that others look at or set.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::FreezeHook;

use super::stack::Stack;
use crate::engine::{self, Link};
use crate::waits::playback::{self, Tie};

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

#[derive(Default)]
pub struct Progress {
    /// From its first call until its driver is dropped.
    pub coroutine: RefCell<Option<Coroutine>>,
    /// The state that a link's emission is to resume.
    pub listening: Cell<Option<InstanceId>>,
    /// Calls and resumptions.
    pub resumed: Cell<u32>,
    /// Some function of the chain can never be resumed.
    pub lost: Cell<bool>,
    /// The frame signal that it awaits has come.
    pub emitted: Cell<bool>,
    /// The start is still in progress, and can return an adopted coroutine in this one's place.
    pub hands_over: Cell<bool>,
    /// The Callable has returned a wait or a coroutine, which is all that there is to run.
    pub delegated: Cell<bool>,
    pub stack: Stack,
    what: RefCell<What>,
    began: Cell<Option<f64>>,
    /// Guards the function while an emission waits to be delivered.
    pub kept: Cell<Option<Link>>,
    pub thaw: Cell<Option<FreezeHook>>,
    /// See [`Self::tie_source`].
    pub tie: Cell<Option<Rc<Tie>>>,
}

impl Progress {
    /// The steps of a GDScript function, which leave out the polls that only look at its wait.
    pub fn steps(&self) -> Option<u32> {
        Some(self.resumed.get()).filter(|&steps| steps > 0 && !self.delegated.get())
    }

    /// Notes a new wait. The core takes each poll for a new one, so it cannot time those.
    #[inline]
    pub fn begin_wait(&self, what: What, polled: bool) {
        self.what.replace(what);
        self.began
            .set(polled.then(|| self.coroutine().map_or(0.0, |this| this.elapsed())));
    }

    /// Makes what the function awaits plainly follow it, if that is a timer, a tween or the like.
    #[cold]
    pub fn tie_source(&self) -> Option<Rc<Tie>> {
        let tie = self.tie.take().or_else(|| match &*self.what.borrow() {
            What::Signal(signal) => playback::tie_plainly(signal, Some(self.listening.get()?)),
            _ => None,
        })?;
        self.tie.set(Some(tie.clone()));
        tie.bind(&self.coroutine()?);
        Some(tie)
    }

    pub fn wait_began(&self) -> Option<f64> {
        self.began.get()
    }

    pub fn describe(&self) -> Option<String> {
        self.what.borrow().describe()
    }

    /// The signal of its latest plain `await` or `wait_signal`.
    pub fn signal(&self) -> Option<Rc<Signal>> {
        match &*self.what.borrow() {
            What::Signal(signal) => Some(signal.clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn coroutine(&self) -> Option<Coroutine> {
        self.coroutine.borrow().clone()
    }
}
