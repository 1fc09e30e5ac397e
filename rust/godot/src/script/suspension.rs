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

    #[inline]
    pub fn on_signal(record: &Rc<Record>, state: InstanceId, source: &Source) -> Self {
        let what = match source.kind {
            Kind::Shared => What::Text("a wait that others await too"),
            _ => What::PlainAwait,
        };
        record.progress.begin_wait(what, source.kind == Kind::Tween);
        if let Kind::Frame(signal) = source.kind {
            frame_signals::wait(signal, record.clone());
            return Self::Frame(progress::guard(
                record,
                state,
                signal != FrameSignal::PostDraw,
            ));
        }
        if source.kind == Kind::Ordinary
            && let Some(crowd) = Crowd::join(source, record)
        {
            return Self::Crowd(crowd, progress::guard(record, state, false));
        }
        record.progress.listening.set(Some(state));
        let link = Link::listen(source.signal.clone(), Some(state)).heard_by(record.clone());
        match source.kind {
            Kind::Tween => Self::Tween(link, Box::pin(tween_death(source.emitter))),
            _ => Self::Signal(link),
        }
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
