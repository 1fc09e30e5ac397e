//! The generational slab of futures.
//!
//! The arena is built of chunks that never move, so a future is polled in place while other
//! coroutines start and end around it. What a frame-by-frame step needs lies packed in [`Body`];
//! such a step never touches the [`Task`].

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::task::Waker;

use super::Core;
use crate::coroutine::{Flag, Task};
use crate::fast_path::{BoxedFuture, boxes};
use crate::inspect::Label;

pub(crate) const CHUNK: u32 = 32;

/// A place in a queue. It is valid until its slot's generation moves on, which every step outside
/// the shortcut and every end does. So nothing is ever searched for or removed from a queue.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub slot: u32,
    pub tag: u32,
}

pub(crate) struct Body {
    /// The future is borrowed for exactly as long as the coroutine is on the call stack. A free
    /// slot has an empty box here.
    pub future: RefCell<BoxedFuture>,
    /// This is the generation, shifted left, and [`Body::SPECIAL`].
    pub tag: Cell<u32>,
    pub steps: Cell<u32>,
}

impl Body {
    /// The task has something to say about its next step, which rules the shortcut out.
    const SPECIAL: u32 = 1;

    pub fn new(empty: BoxedFuture) -> Self {
        Self {
            future: RefCell::new(empty),
            tag: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    #[inline]
    pub fn take_future(&self) -> BoxedFuture {
        self.future.replace(boxes::nothing())
    }

    /// This follows [`Self::take_future`], whose stand-in needs no drop.
    #[inline]
    pub fn put_future(&self, future: BoxedFuture) {
        std::mem::forget(self.future.replace(future));
    }

    pub fn generation(&self) -> u32 {
        self.tag.get() & !Self::SPECIAL
    }

    pub fn mark_special(&self) {
        self.tag.update(|tag| tag | Self::SPECIAL);
    }

    /// Invalidates all entries.
    pub fn renew(&self, special: bool) {
        self.tag
            .set(self.generation().wrapping_add(2) | u32::from(special));
    }
}

/// The fields lie in the order of how often they are read.
#[repr(C)]
pub(crate) struct Chunk {
    pub bodies: [Body; CHUNK as usize],
    /// A finished task that [`Task::is_plain`] stays, for the next occupant to reuse its memory.
    pub tasks: [Cell<Option<Rc<Task>>>; CHUNK as usize],
    /// A waker belongs to its slot, so a start allocates none. One that outlives its coroutine
    /// costs the next occupant a needless poll, which every future has to put up with.
    pub wakers: [Waker; CHUNK as usize],
    /// Labels lie here, so that a task stays small and allocates nothing for one. A crowd that waits
    /// only for frames and timers does without them.
    pub labels: OnceCell<Box<[RefCell<Label>; CHUNK as usize]>>,
}

#[inline]
pub(crate) fn offset(slot: u32) -> usize {
    (slot % CHUNK) as usize
}

impl Chunk {
    #[inline]
    pub fn entry(&self, slot: u32) -> Entry {
        Entry {
            slot,
            tag: self.bodies[offset(slot)].generation(),
        }
    }

    #[inline]
    pub fn resolve(&self, entry: Entry) -> Option<Rc<Task>> {
        if self.entry(entry.slot).tag == entry.tag {
            self.task(entry.slot)
        } else {
            None
        }
    }

    #[inline]
    pub fn task(&self, slot: u32) -> Option<Rc<Task>> {
        let place = &self.tasks[offset(slot)];
        let task = place.take();
        let live = task
            .as_ref()
            .filter(|task| !task.has(Flag::FINISHED))
            .cloned();
        // What comes back is the `None` just left there, which needs no drop.
        std::mem::forget(place.replace(task));
        live
    }
}

#[derive(Default)]
pub(crate) struct Arena {
    pub chunks: RefCell<Vec<Rc<Chunk>>>,
    /// These are slots below `used` that are free again.
    free: RefCell<Vec<u32>>,
    used: Cell<u32>,
    /// This is the end of the last chunk that has ever been used.
    pub opened: Cell<u32>,
}

impl Arena {
    pub fn len(&self) -> usize {
        self.used.get() as usize - self.free.borrow().len()
    }

    #[inline]
    pub fn chunk(&self, slot: u32) -> Rc<Chunk> {
        self.chunks.borrow()[(slot / CHUNK) as usize].clone()
    }

    #[inline]
    pub fn with_body<R>(&self, slot: u32, read: impl FnOnce(&Body) -> R) -> R {
        read(&self.chunks.borrow()[(slot / CHUNK) as usize].bodies[offset(slot)])
    }

    #[inline]
    pub fn task(&self, slot: u32) -> Option<Rc<Task>> {
        self.chunks
            .borrow()
            .get((slot / CHUNK) as usize)?
            .task(slot)
    }

    #[inline]
    pub fn entry(&self, slot: u32) -> Entry {
        Entry {
            slot,
            tag: self.with_body(slot, Body::generation),
        }
    }

    #[inline]
    pub fn is_valid(&self, entry: Entry) -> bool {
        self.with_body(entry.slot, |body| body.generation() == entry.tag)
    }

    #[inline]
    pub fn resolve(&self, entry: Entry) -> Option<Rc<Task>> {
        self.chunks.borrow()[(entry.slot / CHUNK) as usize].resolve(entry)
    }

    #[inline]
    pub fn is_own_waker(&self, slot: u32, waker: &Waker) -> bool {
        let own = &self.chunks.borrow()[(slot / CHUNK) as usize].wakers[offset(slot)];
        ptr::eq(own, waker) || own.data() == waker.data()
    }

    pub fn label(&self, slot: u32) -> Label {
        let labels = &self.chunk(slot).labels;
        let label = labels.get().map(|all| all[offset(slot)].borrow().clone());
        label.unwrap_or_default()
    }

    #[inline]
    pub fn set_label(&self, slot: u32, label: Label) {
        let labels = &self.chunks.borrow()[(slot / CHUNK) as usize].labels;
        labels.get_or_init(Box::default)[offset(slot)].replace(label);
    }

    pub fn tasks(&self) -> Vec<Rc<Task>> {
        (0..self.used.get())
            .filter_map(|slot| self.task(slot))
            .collect()
    }

    /// Takes the empty box out of the slot that [`Self::insert`] will use next.
    #[inline]
    pub fn take_spare(&self) -> BoxedFuture {
        let slot = self.free.borrow().last().copied();
        let slot = slot.unwrap_or(self.used.get());
        let chunks = self.chunks.borrow();
        let chunk = chunks.get((slot / CHUNK) as usize);
        chunk.map_or_else(boxes::nothing, |chunk| {
            chunk.bodies[offset(slot)].take_future()
        })
    }

    /// This follows [`Self::take_spare`].
    #[inline(always)]
    pub fn insert(
        &self,
        core: &Rc<Core>,
        future: BoxedFuture,
        make: impl FnOnce(u32) -> Task,
    ) -> Rc<Task> {
        let slot = self
            .free
            .borrow_mut()
            .pop()
            .unwrap_or_else(|| self.grow(core, &future));
        // A task that cannot be reused is dropped after the borrow.
        let mut old;
        let chunk = &self.chunks.borrow()[(slot / CHUNK) as usize];
        let place = &chunk.tasks[offset(slot)];
        old = place.take();
        let task = match old
            .as_mut()
            .and_then(Rc::get_mut)
            .filter(|old| old.is_plain())
        {
            Some(unused) => {
                *unused = make(slot);
                old.take().expect("it was just overwritten")
            }
            None => Rc::new(make(slot)),
        };
        place.set(Some(task.clone()));
        let body = &chunk.bodies[offset(slot)];
        body.put_future(future);
        body.steps.set(0);
        task
    }

    #[inline]
    fn grow(&self, core: &Rc<Core>, future: &BoxedFuture) -> u32 {
        let slot = self.used.get();
        self.used.set(slot + 1);
        if slot == self.opened.get() {
            self.open_chunk(core, slot, future);
        }
        slot
    }

    /// Frees a slot whose future has been dropped from `emptied`, and returns its count of steps.
    #[inline(always)]
    pub fn remove(&self, task: &Task, emptied: BoxedFuture) -> u32 {
        let slot = task.slot;
        let chunk = &self.chunks.borrow()[(slot / CHUNK) as usize];
        if !task.is_plain() || task.core.closed.get() {
            chunk.tasks[offset(slot)].set(None);
        }
        if let Some(labels) = chunk.labels.get() {
            labels[offset(slot)].take();
        }
        let body = &chunk.bodies[offset(slot)];
        if boxes::is_worth_keeping(&emptied) {
            body.put_future(emptied);
        }
        body.renew(true);
        let mut free = self.free.borrow_mut();
        crate::push_lean(&mut free, slot);
        // An empty arena fills from the front again, so that start order is memory order.
        if free.len() == self.used.get() as usize {
            free.clear();
            self.used.set(0);
        }
        body.steps.get()
    }
}
