//! Plain awaits of `process_frame` and its kin. Those for one emission share a connection, which the
//! first of them makes.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::CoroutineExt;

use super::STATE;
use super::progress::Progress;
use crate::engine::frame::FrameSignal;
use crate::engine::{Event, Link};
use crate::owner;

type Waiters = Rc<RefCell<Vec<Rc<Progress>>>>;

/// For each [`FrameSignal`], the oldest first. There are several only during an emission.
#[derive(Default)]
pub struct Batches([RefCell<Vec<(Link, Waiters)>>; 3]);

impl Batches {
    pub fn clear(&self) {
        self.0.iter().for_each(|batches| drop(batches.take()));
    }
}

/// At the next emission, notes the frame and resumes the coroutine.
#[inline]
pub fn wait(frame: FrameSignal, signal: &Rc<Signal>, progress: Rc<Progress>) {
    let state = STATE.get();
    let mut batches = state.frames.0[frame as usize].borrow_mut();
    let Some((_, waiters)) = batches.last().filter(|(link, _)| link.is_listening()) else {
        batches.retain(|(link, _)| link.event().is_none());
        return batches.push(begin_batch(frame, signal, progress));
    };
    let mut waiters = waiters.borrow_mut();
    waiters.push(progress);
    // Without a display, `frame_post_draw` never comes to clear the list.
    if frame == FrameSignal::PostDraw && waiters.len() == waiters.capacity() {
        let is_over = |progress: &mut Rc<Progress>| progress.coroutine().is_none();
        let ended: Vec<_> = waiters.extract_if(.., is_over).collect();
        crate::engine::later(move || drop(ended));
    }
}

#[cold]
fn begin_batch(frame: FrameSignal, signal: &Rc<Signal>, first: Rc<Progress>) -> (Link, Waiters) {
    let (link, signal) = (Link::listen(signal.clone(), None), signal.clone());
    let waiters = Rc::new(RefCell::new(vec![first]));
    let due = waiters.clone();
    link.react(move |event| {
        if event == Event::Fired {
            due.take()
                .into_iter()
                .for_each(|progress| resume(frame, &signal, progress));
        }
    });
    (link, waiters)
}

#[inline]
fn resume(frame: FrameSignal, signal: &Rc<Signal>, progress: Rc<Progress>) {
    let Some(coroutine) = progress.coroutine() else {
        return;
    };
    owner::refresh_unverified(&coroutine);
    if !coroutine.is_frozen() {
        progress.note_frame();
        coroutine.resume_now();
        drop(progress);
        coroutine.recycle();
    } else if !coroutine.is_done() {
        coroutine.note_stall();
        // A frozen coroutine leaves the list, so that it costs nothing per frame.
        let signal = signal.clone();
        progress.on_thaw(&coroutine, move |progress| wait(frame, &signal, progress));
    }
}
