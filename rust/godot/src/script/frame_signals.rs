//! Plain awaits of `process_frame` and its kin. All that wait for one emission share a connection,
//! which the first of them makes.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;

use super::STATE;
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::handle::Record;
use crate::owner;
use crate::raw::{Connection, Emission, SharedSignal, Status};

type Waiters = Rc<RefCell<Vec<Rc<Record>>>>;

/// Each [`FrameSignal`] has a list, with the oldest batch first. There are several batches only
/// during an emission.
#[derive(Default)]
pub struct Batches([RefCell<Vec<(Connection, Waiters)>>; 3]);

impl Batches {
    pub fn clear(&self) {
        self.0.iter().for_each(|batches| drop(batches.take()));
    }
}

/// Resumes the record's coroutine at the next emission.
#[inline]
pub fn wait(frame: FrameSignal, signal: &SharedSignal, record: Rc<Record>) {
    let state = STATE.get();
    let mut batches = state.frames.0[frame as usize].borrow_mut();
    let Some((_, waiters)) = batches.last().filter(|it| it.0.is_listening()) else {
        batches.retain(|it| it.0.status() == Status::Open);
        return batches.push(begin_batch(frame, signal.clone(), record));
    };
    let mut waiters = waiters.borrow_mut();
    waiters.push(record);
    // Without a display, `frame_post_draw` never comes to clear the list.
    if frame == FrameSignal::PostDraw && waiters.len() == waiters.capacity() {
        let ended: Vec<_> = waiters
            .extract_if(.., |it| it.running().is_none())
            .collect();
        frame::at(Moment::Deferred, move || drop(ended));
    }
}

#[cold]
fn begin_batch(
    frame: FrameSignal,
    signal: SharedSignal,
    first: Rc<Record>,
) -> (Connection, Waiters) {
    let waiters = Rc::new(RefCell::new(vec![first]));
    let due = waiters.clone();
    let connection = Connection::at_next(Signal::clone(&signal), move || {
        for record in due.take() {
            resume(frame, &signal, record);
        }
    });
    (connection, waiters)
}

#[inline]
fn resume(frame: FrameSignal, signal: &SharedSignal, record: Rc<Record>) {
    let Some(coroutine) = record.running() else {
        return;
    };
    owner::resume(&coroutine, |is_frozen| {
        if is_frozen {
            wait_after_thaw(frame, signal.clone(), &record, &coroutine);
        } else {
            record.emission.set(Some(Emission::Empty));
        }
        drop(record);
    });
    coroutine.recycle();
}

/// A frozen coroutine leaves the list, so that it costs nothing per frame.
#[cold]
fn wait_after_thaw(
    frame: FrameSignal,
    signal: SharedSignal,
    record: &Rc<Record>,
    this: &Coroutine,
) {
    let weak = Rc::downgrade(record);
    let rejoin = move |is_frozen: bool| {
        if let Some(record) = weak.upgrade().filter(|_| !is_frozen)
            && record.thaw.take().is_some()
        {
            wait(frame, &signal, record);
        }
    };
    record.thaw.set(Some(this.on_change(Rc::new(rejoin))));
}
