//! The generational slab of futures.
//!
//! It is built of chunks that never move, so a future is polled in place while other coroutines
//! start and end around it. What a frame-by-frame step needs lies packed in [`Body`]; such a step
//! never touches the [`Task`].

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::Core;
use crate::coroutine::{Flag, Task};

pub(crate) const CHUNK: u32 = 32;

/// A future with its output type erased.
pub(crate) trait Routine {
    /// True once it has finished. A result other than `()` is left in `result`.
    fn advance(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        result: &mut Option<Box<dyn Any>>,
    ) -> bool;
}

impl<F: Future<Output: 'static>> Routine for F {
    fn advance(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        result: &mut Option<Box<dyn Any>>,
    ) -> bool {
        let Poll::Ready(value) = self.poll(cx) else {
            return false;
        };
        if TypeId::of::<F::Output>() != TypeId::of::<()>() {
            *result = Some(Box::new(value));
        }
        true
    }
}

pub(crate) type BoxedRoutine = Pin<Box<dyn Routine>>;

/// A place in a queue. It is valid until its slot's generation moves on, which every step outside
/// the shortcut and every end does. So nothing is ever searched for or removed from a queue.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub slot: u32,
    pub tag: u32,
}

#[derive(Default)]
pub(crate) struct Body {
    /// Borrowed for exactly as long as the coroutine is on the call stack.
    pub future: RefCell<Option<BoxedRoutine>>,
    /// The generation, shifted left, and [`Body::SPECIAL`].
    pub tag: Cell<u32>,
    pub steps: Cell<u32>,
}

impl Body {
    /// The task has something to say about its next step, which rules the shortcut out.
    const SPECIAL: u32 = 1;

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
    /// Where each future lies, as a hint for the cache.
    pub addresses: [Cell<usize>; CHUNK as usize],
    /// A finished task without an extra part stays, for the next occupant to reuse its memory.
    tasks: [Cell<Option<Rc<Task>>>; CHUNK as usize],
    /// A waker belongs to its slot, so a start allocates none. One that outlives its coroutine
    /// costs the next occupant a needless poll, which every future has to put up with.
    pub wakers: [Waker; CHUNK as usize],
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
    chunks: RefCell<Vec<Rc<Chunk>>>,
    /// Slots below `used` that are free again.
    free: RefCell<Vec<u32>>,
    used: Cell<u32>,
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
        std::ptr::eq(own, waker) || own.data() == waker.data()
    }

    pub fn tasks(&self) -> Vec<Rc<Task>> {
        (0..self.used.get())
            .filter_map(|slot| self.task(slot))
            .collect()
    }

    #[inline(always)]
    pub fn insert(
        &self,
        core: &Rc<Core>,
        future: BoxedRoutine,
        make: impl FnOnce(u32) -> Task,
    ) -> Rc<Task> {
        let slot = self
            .free
            .borrow_mut()
            .pop()
            .unwrap_or_else(|| self.grow(core));
        if offset(slot) == 0 && slot > 0 {
            self.prefetch(core, slot, true);
        }
        // A record that cannot be reused is dropped after the borrow.
        let mut old;
        let chunk = &self.chunks.borrow()[(slot / CHUNK) as usize];
        let place = &chunk.tasks[offset(slot)];
        old = place.take();
        let task = match old
            .as_mut()
            .and_then(Rc::get_mut)
            .filter(|old| old.extra.get().is_none())
        {
            Some(unused) => {
                *unused = make(slot);
                old.take().expect("it was just overwritten")
            }
            None => Rc::new(make(slot)),
        };
        place.set(Some(task.clone()));
        chunk.addresses[offset(slot)].set(std::ptr::from_ref(&*future).addr());
        let body = &chunk.bodies[offset(slot)];
        *body.future.borrow_mut() = Some(future);
        body.steps.set(0);
        task
    }

    #[inline]
    fn grow(&self, core: &Rc<Core>) -> u32 {
        let slot = self.used.get();
        self.used.set(slot + 1);
        if (slot / CHUNK) as usize == self.chunks.borrow().len() {
            self.add_chunk(core, slot);
        }
        slot
    }

    #[cold]
    fn add_chunk(&self, core: &Rc<Core>, first: u32) {
        // In a crowd, tasks are allocated ahead and together. The futures then lie together too,
        // and a frame reads half as much memory.
        let crowd = first >= 32 * CHUNK && !core.closed.get();
        self.chunks.borrow_mut().push(Rc::new(Chunk {
            bodies: Default::default(),
            wakers: std::array::from_fn(|index| core.inbox.waker(first + index as u32)),
            addresses: Default::default(),
            tasks: std::array::from_fn(|_| Cell::new(crowd.then(|| Rc::new(Task::vacant(core))))),
        }));
    }

    /// Has the host fetch what the coroutines of a slot's chunk are about to need: their futures
    /// or their tasks, and the next chunk itself. A crowd's steps mostly wait for memory.
    #[inline(never)]
    pub fn prefetch(&self, core: &Core, slot: u32, tasks: bool) {
        const LINES: usize = offset_of!(Chunk, wakers) / 64 + 1;
        const STEP_LINES: usize = offset_of!(Chunk, tasks) / 64 + 1;
        let chunks = self.chunks.borrow();
        let chunk = &chunks[(slot / CHUNK) as usize];
        if tasks {
            let lines: [_; 2 * CHUNK as usize] = std::array::from_fn(|index| {
                let place = &chunk.tasks[index / 2];
                let task = place.take();
                let address = task.as_ref().map_or(0, |task| Rc::as_ptr(task).addr());
                std::mem::forget(place.replace(task));
                Cell::new(address + index % 2 * 64)
            });
            core.host.prefetch(&lines);
        } else {
            core.host.prefetch(&chunk.addresses);
        }
        if let Some(next) = chunks.get((slot / CHUNK) as usize + 1) {
            let first = Rc::as_ptr(next).addr() - 16;
            let lines: [_; LINES] = std::array::from_fn(|line| Cell::new(first + 64 * line));
            core.host
                .prefetch(&lines[..if tasks { LINES } else { STEP_LINES }]);
        }
    }

    /// Drops the records that were kept for reuse, which point back to the scheduler.
    pub fn drop_vacant(&self) {
        let chunks = self.chunks.borrow().clone();
        for place in chunks.iter().flat_map(|chunk| &chunk.tasks) {
            let mut task = place.take();
            place.set(task.take_if(|task| !task.has(Flag::FINISHED)));
        }
    }

    /// Frees a slot whose future has been dropped, and returns its count of steps.
    #[inline(always)]
    pub fn remove(&self, task: &Task) -> u32 {
        let slot = task.slot;
        let chunk = &self.chunks.borrow()[(slot / CHUNK) as usize];
        if task.extra.get().is_some() || task.core.closed.get() {
            chunk.tasks[offset(slot)].set(None);
        }
        let body = &chunk.bodies[offset(slot)];
        body.renew(true);
        let mut free = self.free.borrow_mut();
        crate::push_lean(&mut free, slot);
        // Once empty, fill from the front again: start order is then memory order.
        if free.len() == self.used.get() as usize {
            free.clear();
            self.used.set(0);
        }
        body.steps.get()
    }
}
