//! The signals of plain awaits. Trying a likely one costs a fraction of asking the engine.

use std::rc::Rc;

use godot::classes::Tween;
use godot::prelude::*;

use super::STATE;
use crate::engine::frame::FrameSignal;
use crate::raw;

/// A signal that is neither a call's nor a wait's, with what had to be found out about it.
pub struct PlainSignal {
    pub signal: Rc<Signal>,
    pub emitter: InstanceId,
    pub hearing: Hearing,
}

/// How a driver hears of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hearing {
    Ordinary,
    Frame(FrameSignal),
    /// A Tween that is killed stays alive and tells nobody, so it has to be polled.
    Tween,
}

impl PlainSignal {
    pub fn new(signal: Signal, emitter: InstanceId) -> Rc<Self> {
        let is_tween = || Gd::<Tween>::try_from_instance_id(emitter).is_ok();
        let hearing = match FrameSignal::of(&signal) {
            Some(frame) => Hearing::Frame(frame),
            None if emitter.is_ref_counted() && is_tween() => Hearing::Tween,
            None => Hearing::Ordinary,
        };
        let source = Rc::new(Self {
            signal: Rc::new(signal),
            emitter,
            hearing,
        });
        STATE.get().latest.replace(Some(source.clone()));
        source
    }

    /// Offers `accept` the coroutine's `previous` source, and then the latest of any coroutine.
    #[inline]
    pub fn guess(
        previous: Option<&Rc<Self>>,
        mut accept: impl FnMut(&Signal) -> bool,
    ) -> Option<Rc<Self>> {
        let mut fits = |source: &Rc<Self>| raw::is_alive(source.emitter) && accept(&source.signal);
        previous.filter(|it| fits(it)).cloned().or_else(|| {
            let latest = STATE.get().latest.borrow().clone()?;
            let untried = previous.is_none_or(|previous| !Rc::ptr_eq(previous, &latest));
            (untried && fits(&latest)).then_some(latest)
        })
    }
}
