//! The signals of plain awaits. Trying a likely one costs a fraction of asking the engine.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::Tween;
use godot::prelude::*;

use super::crowd::Crowd;
use super::function_state::State;
use crate::frame::FrameSignal;
use crate::local::local;
use crate::{link, raw};

/// A signal, with what had to be found out about it.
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
    /// A call or a wait of ours that others await too. It is never guessed, as that would bypass
    /// its take-over.
    Shared,
}

local!(
    /// The latest source of any coroutine: the best guess for one that has no history.
    LATEST: Option<Rc<Source>> = None
);

impl Source {
    /// Remembers it in `own`, the history of the coroutine that awaits it.
    pub fn learn(signal: Signal, own: &RefCell<Option<Rc<Self>>>) -> Option<Rc<Self>> {
        let emitter = raw::emitter(&signal)?;
        let kind = match FrameSignal::of(&signal) {
            Some(frame) => Kind::Frame(frame),
            None if link::is_anchor(emitter) || State::emitting(&signal).is_some() => Kind::Shared,
            None if emitter.is_ref_counted() && is_tween(emitter) => Kind::Tween,
            None => Kind::Ordinary,
        };
        let source = Rc::new(Self {
            signal: Rc::new(signal),
            emitter,
            kind,
            crowd: RefCell::default(),
        });
        if kind != Kind::Shared {
            LATEST.with(|latest| *latest = Some(source.clone()));
            own.replace(Some(source.clone()));
        }
        Some(source)
    }

    /// Cuts the function behind `callback` off, if it awaits a likely signal.
    #[inline]
    pub fn guess(callback: &Callable, own: &RefCell<Option<Rc<Self>>>) -> Option<Rc<Self>> {
        let previous = own.borrow().clone();
        if previous
            .as_ref()
            .is_some_and(|source| source.release(callback))
        {
            return previous;
        }
        let latest = LATEST.with(|latest| latest.clone())?;
        let untried = previous.is_none_or(|previous| !Rc::ptr_eq(&previous, &latest));
        (untried && latest.release(callback)).then(|| {
            own.replace(Some(latest.clone()));
            latest
        })
    }

    #[inline]
    fn release(&self, callback: &Callable) -> bool {
        raw::is_alive(self.emitter) && raw::try_disconnect(&self.signal, callback)
    }
}

fn is_tween(id: InstanceId) -> bool {
    Gd::<Tween>::try_from_instance_id(id).is_ok()
}

pub fn shut_down() {
    LATEST.take();
}
