//! Plain awaits of `process_frame` and its kin. They share our one connection to each signal,
//! which spares the engine a connection per await.

use std::rc::Rc;

use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::CoroutineExt;

use crate::frame::FrameSignal;
use crate::handle::Record;
use crate::local::local;

type Waiters = Vec<Rc<Record>>;

local!(
    /// For each [`FrameSignal`], its waiters and an empty list to swap in.
    WAITERS: [(Waiters, Waiters); 3] = Default::default()
);

/// At the next emission, sets the record's `emitted` and resumes the coroutine.
#[inline]
pub fn wait(signal: FrameSignal, record: Rc<Record>) {
    let ended: Waiters = WAITERS.with(|all| {
        let waiters = &mut all[signal as usize].0;
        waiters.push(record);
        // Without a display, `frame_post_draw` never comes to clear the list.
        let prune = signal == FrameSignal::PostDraw && waiters.len() == waiters.capacity();
        if prune {
            waiters
                .extract_if(.., |w| w.progress.coroutine().is_none())
                .collect()
        } else {
            Vec::new()
        }
    });
    drop(ended);
}

pub fn emit(signal: FrameSignal) {
    let taken = WAITERS.if_made(|all| {
        let (waiters, spare) = &mut all[signal as usize];
        (!waiters.is_empty()).then(|| std::mem::replace(waiters, std::mem::take(spare)))
    });
    let Some(mut waiters) = taken.flatten() else {
        return;
    };
    for record in waiters.drain(..) {
        let Some(coroutine) = record.progress.coroutine() else {
            continue;
        };
        if !coroutine.is_frozen() {
            record.progress.emitted.set(true);
            coroutine.resume_now();
            drop(record);
            coroutine.recycle();
        } else if !coroutine.is_done() {
            wait_when_thawed(signal, coroutine, record);
        }
    }
    WAITERS.if_made(|all| all[signal as usize].1 = waiters);
}

/// A frozen coroutine leaves the list, so that it costs nothing per frame.
#[cold]
fn wait_when_thawed(signal: FrameSignal, coroutine: Coroutine, record: Rc<Record>) {
    let weak = Rc::downgrade(&record);
    let hook = coroutine.on_freeze(Rc::new(move |frozen| {
        if let Some(record) = weak.upgrade().filter(|_| !frozen)
            && record.progress.thaw.take().is_some()
        {
            wait(signal, record);
        }
    }));
    record.progress.thaw.set(Some(hook));
}

pub fn shut_down() {
    WAITERS.take();
}
