//! What the innermost call of a driven function is suspended on.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, CoroutineExt};

use super::links::{guard, resume_by};
use super::source::{Kind, Source};
use super::{Wait, frame_signals};
use crate::engine::Link;
use crate::engine::frame::FrameSignal;
use crate::handle::{self, Progress, Record, What};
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
    pub fn on_wait(record: &Rc<Record>, state: Option<InstanceId>, mut wait: Wait) -> Self {
        let polled = !matches!(wait.what, What::Core);
        record
            .progress
            .begin_wait(std::mem::take(&mut wait.what), polled);
        let _guard = state.and_then(|state| guard(record, state, wait.is_next_frame()));
        Self::Wait { wait, _guard }
    }

    /// Listens in place of `state`, which has been cut off from the source.
    #[inline]
    pub fn on_signal(record: &Rc<Record>, state: InstanceId, source: &Source) -> Self {
        let (signal, polled) = (&source.signal, source.kind == Kind::Tween);
        record
            .progress
            .begin_wait(What::Signal(signal.clone()), polled);
        let link = || resume_by(record, state, Link::listen(signal.clone(), Some(state)));
        match source.kind {
            Kind::Ordinary => Self::Signal(link()),
            Kind::Tween => Self::Tween(link(), Box::pin(tween_death(source.emitter))),
            Kind::Frame(frame) => {
                frame_signals::wait(frame, signal, record.clone());
                let _guard = guard(record, state, frame != FrameSignal::PostDraw);
                Self::Frame { _guard }
            }
        }
    }

    /// For a call or a wait of ours that others await too, from which `state` has been cut off.
    #[cold]
    pub fn on_shared(record: &Rc<Record>, state: InstanceId, signal: Signal) -> Self {
        let what = What::Text("a wait that others await too");
        record.progress.begin_wait(what, false);
        let link = Link::listen(signal, Some(state));
        Self::Signal(resume_by(record, state, link))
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
        if progress.lost.get() {
            return Poll::Ready(None);
        }
        match self {
            Self::Wait { wait, .. } => Pin::new(wait).poll(cx).map(Some),
            Self::Frame { .. } if progress.emitted.take() => Poll::Ready(Some(raw::nil())),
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
    loop {
        if let Some(emission) = link.take() {
            drop((progress.kept.take(), progress.tie.take()));
            return Poll::Ready(emission.into_value());
        }
        // A skip that may not drive the source has to warn of it.
        let minds_source = |this: &Coroutine| this.drives_sources() || this.is_skipping();
        let minds_source = progress
            .coroutine
            .borrow()
            .as_ref()
            .is_some_and(minds_source);
        if !(minds_source && progress.tie_source().is_some_and(|tie| tie.poll(cx))) {
            return Poll::Pending;
        }
    }
}

async fn tween_death(tween: InstanceId) {
    while Gd::<Tween>::try_from_instance_id(tween).is_ok_and(|tween| tween.is_valid()) {
        embed::poll_frame(false).await;
    }
}
