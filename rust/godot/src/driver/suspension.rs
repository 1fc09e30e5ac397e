//! What the innermost call of a driven function is suspended on.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, CoroutineExt};

use super::plain_signal::{Hearing, PlainSignal};
use super::progress::Progress;
use super::{Wait, What, frame_signals};
use crate::engine::Link;
use crate::engine::frame::FrameSignal;
use crate::handle;
use crate::raw;

/// Each link here is lost if the function is.
pub enum Suspension {
    /// Before the first call, during a step, and after the end.
    Nothing,
    Wait {
        wait: Wait,
        _guard: Option<Link>,
    },
    Signal(Link),
    /// With a future that ends when the tween is no longer valid.
    Tween(Link, Pin<Box<dyn Future<Output = ()>>>),
    Frame {
        _guard: Option<Link>,
    },
}

impl Suspension {
    /// `state` is the function that awaits it, if there is one.
    #[inline]
    pub fn on_wait(progress: &Rc<Progress>, state: Option<InstanceId>, mut wait: Wait) -> Self {
        let polled = !matches!(wait.what, What::Core);
        progress.begin_wait(std::mem::take(&mut wait.what), polled);
        let _guard = state.and_then(|state| progress.guard(state, wait.is_next_frame()));
        Self::Wait { wait, _guard }
    }

    /// Listens in place of `state`, which has been cut off from the source.
    #[inline]
    pub fn on_signal(progress: &Rc<Progress>, state: InstanceId, source: &PlainSignal) -> Self {
        let (signal, polled) = (&source.signal, matches!(source.hearing, Hearing::Tween(_)));
        progress.begin_wait(What::Signal(signal.clone()), polled);
        let link = || progress.resume_by(state, Link::listen(signal.clone(), Some(state)));
        match source.hearing {
            Hearing::Ordinary => Self::Signal(link()),
            Hearing::Tween(tween) => Self::Tween(link(), Box::pin(tween_death(tween))),
            Hearing::Frame(frame) => {
                frame_signals::wait(frame, signal, progress.clone());
                let _guard = progress.guard(state, frame != FrameSignal::PostDraw);
                Self::Frame { _guard }
            }
        }
    }

    /// For a call or a wait of ours that others await too, from which `state` has been cut off.
    #[cold]
    pub fn on_shared(progress: &Rc<Progress>, state: InstanceId, signal: Signal) -> Self {
        let what = What::Text("a wait that others await too");
        progress.begin_wait(what, false);
        let link = Link::listen(signal, Some(state));
        Self::Signal(progress.resume_by(state, link))
    }

    /// Gives the value of the `await`, or `None` if it can never end.
    #[inline]
    pub fn poll(
        &mut self,
        this: &Coroutine,
        progress: &Progress,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Variant>> {
        // The function may have made waits that it does not await.
        this.forget_waits();
        if progress.is_lost() {
            return Poll::Ready(None);
        }
        match self {
            Self::Wait { wait, .. } => Pin::new(wait).poll(cx).map(Some),
            Self::Frame { .. } if progress.take_frame() => Poll::Ready(Some(raw::nil())),
            Self::Nothing | Self::Frame { .. } => Poll::Pending,
            Self::Signal(link) => {
                let polled = poll_link(link, progress, cx);
                let signal = link.signal().filter(|_| polled.is_pending());
                if let Some(other) = signal.and_then(handle::ending_with) {
                    this.note_end_of(&other);
                }
                polled.map(Some)
            }
            Self::Tween(link, death) => match poll_link(link, progress, cx) {
                Poll::Pending => death.as_mut().poll(cx).map(|()| None),
                emitted => emitted.map(Some),
            },
        }
    }
}

#[inline]
fn poll_link(link: &Link, progress: &Progress, cx: &mut Context<'_>) -> Poll<Variant> {
    if let Some(emission) = link.take() {
        progress.deliver();
        return Poll::Ready(emission.into_value());
    }
    link.signal()
        .into_iter()
        .for_each(|signal| progress.poll_source(signal, cx));
    Poll::Pending
}

async fn tween_death(tween: raw::TweenId) {
    while tween.is_valid() {
        embed::poll_frame().await;
    }
}
