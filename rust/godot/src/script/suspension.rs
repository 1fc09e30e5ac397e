//! What the innermost call of a driven function is suspended on.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed;

use super::crowd::Crowd;
use super::function_state::State;
use super::progress::{self, Progress};
use super::source::{Kind, Source};
use super::{Wait, What, frame_signals};
use crate::frame::FrameSignal;
use crate::handle::Record;
use crate::link::{self, Event, Link};
use crate::raw;

/// Each link here is lost if the function is.
#[derive(Default)]
pub enum Suspension {
    /// Before the first call, during a step, and after the end.
    #[default]
    Nothing,
    Wait(Wait, Option<Link>),
    Signal(Link),
    /// With a future that ends when the tween is no longer valid.
    Tween(Link, Pin<Box<dyn Future<Output = ()>>>),
    Frame(Option<Link>),
    Crowd(Rc<Crowd>, Option<Link>),
}

/// A function that the engine has just connected to a signal.
pub struct Awaiter<'a> {
    pub state: &'a State,
    pub callback: &'a Callable,
    /// Its caller holds the state too.
    pub nested: bool,
    /// It is the coroutine's first await.
    pub starting: bool,
}

impl Suspension {
    /// `state` is the function that awaits it, if there is one.
    #[inline]
    pub fn on_wait(record: &Rc<Record>, state: Option<InstanceId>, mut wait: Wait) -> Self {
        let polled = !matches!(wait.what, What::Core);
        record
            .progress
            .begin_wait(std::mem::take(&mut wait.what), polled);
        let guard = state.and_then(|state| progress::guard(record, state, wait.is_next_frame()));
        Self::Wait(wait, guard)
    }

    /// Takes over its connection to the source. `None` if another thread has cut that.
    #[inline]
    pub fn on_signal(record: &Rc<Record>, awaiter: &Awaiter<'_>, source: &Source) -> Option<Self> {
        let Awaiter {
            state, callback, ..
        } = awaiter;
        let (id, signal) = (state.id(), &source.signal);
        let polled = source.kind == Kind::Tween;
        record.progress.begin_wait(What::PlainAwait, polled);
        if let Kind::Frame(frame) = source.kind {
            raw::disconnect(signal, callback);
            frame_signals::wait(frame, record.clone());
            let one_frame = frame != FrameSignal::PostDraw;
            return Some(Self::Frame(progress::guard(record, id, one_frame)));
        }
        // Joining costs more than a tap, and pays only over several emissions.
        if !(polled || awaiter.starting)
            && let Some(crowd) = Crowd::join(source, record)
        {
            let guard = || Self::Crowd(crowd, progress::guard(record, id, false));
            return raw::try_disconnect(signal, callback).then(guard);
        }
        let link = (!awaiter.nested)
            .then(|| state.tap(signal))
            .flatten()
            .or_else(|| {
                raw::try_disconnect(signal, callback)
                    .then(|| Link::listen(signal.clone(), Some(id)))
            })?;
        let link = progress::resume_by(record, id, link);
        Some(match polled {
            true => Self::Tween(link, Box::pin(tween_death(source.emitter))),
            false => Self::Signal(link),
        })
    }

    /// For a call or a wait of ours that others await too, from which `state` has been cut off.
    #[cold]
    pub fn on_shared(record: &Rc<Record>, state: InstanceId, signal: Signal) -> Self {
        let what = What::Text("a wait that others await too");
        record.progress.begin_wait(what, false);
        let link = Link::listen(signal, Some(state));
        Self::Signal(progress::resume_by(record, state, link))
    }

    /// Whether we would have heard of the function's death.
    #[inline]
    pub fn is_guarded(&self) -> bool {
        !matches!(self, Self::Wait(_, None) | Self::Frame(None))
    }

    /// Whether the engine is known to have cleared the function's state.
    pub fn is_cleared(&self) -> bool {
        match self {
            Self::Nothing => false,
            Self::Wait(_, guard) | Self::Frame(guard) | Self::Crowd(_, guard) => {
                guard.as_ref().and_then(Link::event).is_some()
            }
            // While its emitter lives, only the engine cuts a link, unless the signal is a call's
            // or one of ours.
            Self::Signal(link) | Self::Tween(link, _) => {
                link.event() == Some(Event::Lost)
                    && (link
                        .signal()
                        .filter(|signal| State::emitting(signal).is_none()))
                    .and_then(raw::emitter)
                    .is_some_and(|emitter| !link::is_anchor(emitter))
            }
        }
    }

    /// Gives the value of the `await`, or `None` if it can never end.
    #[inline]
    pub fn poll(&mut self, progress: &Progress, cx: &mut Context<'_>) -> Poll<Option<Variant>> {
        if progress.lost.get() {
            return Poll::Ready(None);
        }
        let emitted = |link: &Link| {
            let emission = link.take()?;
            progress.kept.take();
            Some(Poll::Ready(Some(emission.into_value())))
        };
        match self {
            Self::Wait(wait, _) => Pin::new(wait).poll(cx).map(Some),
            Self::Frame(_) if progress.emitted.take() => Poll::Ready(Some(raw::nil())),
            Self::Crowd(crowd, _) if progress.emitted.take() => Poll::Ready(Some(crowd.value())),
            Self::Nothing | Self::Frame(_) | Self::Crowd(..) => Poll::Pending,
            Self::Signal(link) => emitted(link).unwrap_or(Poll::Pending),
            Self::Tween(link, death) => {
                emitted(link).unwrap_or_else(|| death.as_mut().poll(cx).map(|()| None))
            }
        }
    }
}

async fn tween_death(tween: InstanceId) {
    while Gd::<Tween>::try_from_instance_id(tween).is_ok_and(|tween| tween.is_valid()) {
        embed::poll_frame(false).await;
    }
}
