//! The signals of plain awaits. Trying a likely one costs a fraction of asking the engine.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::Tween;
use godot::prelude::*;

use super::crowd::Crowd;
use crate::frame::FrameSignal;
use crate::local::local;
use crate::raw;

/// A signal that is neither a call's nor a wait's, with what had to be found out about it.
pub struct Source {
    pub signal: Rc<Signal>,
    pub emitter: InstanceId,
    pub kind: Kind,
    pub crowd: RefCell<Weak<Crowd>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    Frame(FrameSignal),
    /// A Tween that is killed stays alive and tells nobody, so it has to be polled.
    Tween,
}

local!(
    /// The latest source of any coroutine: the best guess for one that has no history.
    LATEST: Option<Rc<Source>> = None
);

impl Source {
    /// Remembers it in `own`, the history of the coroutine that awaits it.
    pub fn learn(signal: Signal, emitter: InstanceId, own: &RefCell<Option<Rc<Self>>>) -> Rc<Self> {
        // A nested call's signal is known without a guess, but its crowd needs the shared source.
        let source = LATEST
            .with(|latest| latest.clone())
            .filter(|latest| latest.emitter == emitter && *latest.signal == signal)
            .unwrap_or_else(|| Rc::new(Self::new(signal, emitter)));
        LATEST.with(|latest| *latest = Some(source.clone()));
        own.replace(Some(source.clone()));
        source
    }

    fn new(signal: Signal, emitter: InstanceId) -> Self {
        let kind = match FrameSignal::of(&signal) {
            Some(frame) => Kind::Frame(frame),
            None if emitter.is_ref_counted() && is_tween(emitter) => Kind::Tween,
            None => Kind::Ordinary,
        };
        Self {
            signal: Rc::new(signal),
            emitter,
            kind,
            crowd: RefCell::default(),
        }
    }

    /// What the function behind `callback` awaits, if that is a likely signal.
    #[inline]
    pub fn guess(callback: &Callable, own: &RefCell<Option<Rc<Self>>>) -> Option<Rc<Self>> {
        let previous = own.borrow().clone();
        if previous
            .as_ref()
            .is_some_and(|source| source.calls(callback))
        {
            return previous;
        }
        let latest = LATEST.with(|latest| latest.clone())?;
        let untried = previous.is_none_or(|previous| !Rc::ptr_eq(&previous, &latest));
        (untried && latest.calls(callback)).then(|| {
            own.replace(Some(latest.clone()));
            latest
        })
    }

    #[inline]
    fn calls(&self, callback: &Callable) -> bool {
        raw::is_alive(self.emitter) && raw::is_connected(&self.signal, callback)
    }
}

fn is_tween(id: InstanceId) -> bool {
    Gd::<Tween>::try_from_instance_id(id).is_ok()
}

pub fn shut_down() {
    LATEST.take();
}
