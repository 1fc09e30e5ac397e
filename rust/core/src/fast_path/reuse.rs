//! Memory for tasks that is allocated ahead, or kept from a task that has ended.

use std::array;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::{BoxedFuture, boxes};
use crate::coroutine::{Coroutine, Flag, Task};
use crate::scheduler::Core;
use crate::scheduler::arena::{Arena, Body, CHUNK, Chunk, offset};

/// A crowd grows by this many chunks. Fewer make steps slower, and more leave more memory unused.
const CROWD_CHUNKS: u32 = 8;

impl Arena {
    /// In a crowd, tasks are allocated ahead and together, and so are boxes for more futures like
    /// this one. A frame then reads half as much memory.
    #[cold]
    pub fn open_chunk(&self, core: &Rc<Core>, first: u32, future: &BoxedFuture) {
        self.opened.set(first + CHUNK);
        let crowd = first >= 32 * CHUNK && !core.closed.get();
        if (first / CHUNK) as usize == self.chunks.borrow().len() {
            let count = if crowd { CROWD_CHUNKS } else { 1 };
            let model = (crowd && boxes::is_worth_keeping(future)).then_some(future);
            self.add_chunks(core, first, count, model);
        }
        if crowd {
            for place in &self.chunk(first).tasks {
                place.set(Some(Rc::new(Task::vacant(core))));
            }
        }
    }

    /// Allocates one kind of thing after the other, so that what a step reads has nothing between.
    fn add_chunks(&self, core: &Core, first: u32, count: u32, model: Option<&BoxedFuture>) {
        let wakers: Vec<_> = (0..count)
            .map(|number| first + number * CHUNK)
            .map(|first| array::from_fn(|index| core.inbox.waker(first + index as u32)))
            .collect();
        let mut chunks = self.chunks.borrow_mut();
        chunks.extend(wakers.into_iter().map(|wakers| {
            Rc::new(Chunk {
                bodies: array::from_fn(|_| Body::new(boxes::nothing())),
                tasks: array::from_fn(|_| Cell::new(None)),
                wakers,
                labels: OnceCell::new(),
            })
        }));
        if let Some(model) = model {
            let added = &chunks[(first / CHUNK) as usize..];
            // The model itself moves into the first slot.
            for body in added.iter().flat_map(|chunk| &chunk.bodies).skip(1) {
                body.put_future(model.twin());
            }
        }
    }

    /// Leaves a vacant task in a slot, if the slot has no task.
    fn offer(&self, slot: u32, vacant: Rc<Task>) {
        let place = &self.chunk(slot).tasks[offset(slot)];
        place.set(place.take().or(Some(vacant)));
    }

    /// Drops the tasks that were kept for reuse, which point back to the scheduler.
    pub fn drop_vacant(&self) {
        let chunks = self.chunks.borrow().clone();
        for place in chunks.iter().flat_map(|chunk| &chunk.tasks) {
            let mut task = place.take();
            place.set(task.take_if(|task| !task.has(Flag::FINISHED)));
        }
    }
}

impl Task {
    /// Lets go of a reference. If that is the last, the memory is kept for a later task.
    #[inline]
    pub fn recycle(self: Rc<Self>) {
        if Rc::strong_count(&self) == 1 {
            self.vacate();
        }
    }

    #[inline(never)]
    fn vacate(mut self: Rc<Self>) {
        let Some(task) = Rc::get_mut(&mut self) else {
            return;
        };
        let (core, slot) = (task.core.clone(), task.slot);
        *task = Self::vacant(&core);
        if !core.closed.get() {
            core.arena.offer(slot, self);
        }
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Drops this handle. If it is the last, the memory is kept for a later coroutine.
    #[inline]
    pub fn recycle(self) {
        self.0.recycle();
    }
}
