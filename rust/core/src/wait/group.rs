//! Several futures that are polled as one, and waiting for all of them.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use super::Either;
use crate::context;
use crate::coroutine::{Coroutine, Flag, Task};
use crate::embed::ChangeHook;
use crate::inspect::{Description, Label, Need, described};

/// Sets a flag on the running task, if there is one, until it is dropped.
pub(super) struct Flagged(Option<Rc<Task>>, Flag);

impl Flagged {
    pub fn new(flag: Flag) -> Self {
        let task = context::running().filter(|task| !task.has(flag));
        if let Some(task) = &task {
            task.set(flag, true);
        }
        Self(task, flag)
    }
}

impl Drop for Flagged {
    fn drop(&mut self) {
        if let Some(task) = &self.0 {
            task.set(self.1, false);
        }
    }
}

/// Two futures need no wakers of their own, and so no allocation.
pub(super) fn poll_first<A: Future, B: Future>(
    description: &mut Description,
    (a, b): (Pin<&mut A>, Pin<&mut B>),
    cx: &mut Context<'_>,
) -> Poll<Either<A::Output, B::Output>> {
    match description.poll_item((0, 2), a, cx) {
        Poll::Ready(value) => Poll::Ready(Either::First(value)),
        Poll::Pending => description.poll_item((1, 2), b, cx).map(Either::Second),
    }
}

/// Waits for both of two futures.
#[track_caller]
pub fn both<A: IntoFuture, B: IntoFuture>(
    a: A,
    b: B,
) -> impl Future<Output = (A::Output, B::Output)> {
    described(Label::INNER, async move {
        let (mut a, mut b) = (pin!(a.into_future()), pin!(b.into_future()));
        let mut description = Description::new();
        let first = poll_fn(|cx| {
            let _pairing = Flagged::new(Flag::PAIRING);
            let polled = poll_first(&mut description, (a.as_mut(), b.as_mut()), cx);
            description.close_group(Need::All, polled)
        });
        match first.await {
            Either::First(first) => (first, b.await),
            Either::Second(second) => (a.await, second),
        }
    })
}

/// Waits for every item, and gives their values in input order. Only the items that were woken are
/// polled, so the cost is linear in their number.
#[track_caller]
pub fn all<F: IntoFuture>(
    items: impl IntoIterator<Item = F>,
) -> impl Future<Output = Vec<F::Output>> {
    let description = Description::new();
    async move {
        let mut group = Group::new(description, items);
        let mut values: Vec<_> = group.items.iter().map(|_| None).collect();
        let mut left = values.len();
        if left == 0 {
            super::yield_point().await;
            return Vec::new();
        }
        poll_fn(|cx| {
            let polled = group.poll(cx, |index, value| {
                values[index] = Some(value);
                left -= 1;
                if left == 0 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            group.description.close_group(Need::All, polled)
        })
        .await;
        // Unlike `flatten`, this lets the values stay in their allocation.
        let values = values
            .into_iter()
            .map(|it| it.expect("every item has finished"));
        values.collect()
    }
}

/// The items that were woken.
#[derive(Default)]
struct Woken {
    /// Each item's index follows the moment of its wake-up.
    queue: Vec<(u64, usize)>,
    /// The moment stands while the coroutine can step, so that all that ends before its step is a
    /// tie.
    moment: u64,
    is_frozen: bool,
    queued: Vec<bool>,
    group: Option<Waker>,
}

impl Woken {
    fn set_frozen(&mut self, is_frozen: bool) {
        let has_changed = std::mem::replace(&mut self.is_frozen, is_frozen) != is_frozen;
        self.moment += u64::from(has_changed);
    }

    fn push(&mut self, index: usize) {
        if !std::mem::replace(&mut self.queued[index], true) {
            self.queue.push((self.moment, index));
            self.moment += u64::from(self.is_frozen);
        }
    }
}

fn lock(woken: &Mutex<Woken>) -> MutexGuard<'_, Woken> {
    woken.lock().unwrap_or_else(PoisonError::into_inner)
}

struct ItemWaker {
    woken: Arc<Mutex<Woken>>,
    index: usize,
}

impl Wake for ItemWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut woken = lock(&self.woken);
        woken.push(self.index);
        let group = woken.group.take();
        drop(woken);
        if let Some(group) = group {
            group.wake();
        }
    }
}

/// Any number of futures, each with a waker of its own.
pub(super) struct Group<F> {
    pub items: Vec<Option<(Pin<Box<F>>, Waker)>>,
    woken: Arc<Mutex<Woken>>,
    /// This list changes places with the queue of the woken items, so that a poll allocates
    /// nothing.
    due: Vec<(u64, usize)>,
    /// The hook is on the coroutine that polled last. If another coroutine polls, every item has to
    /// follow.
    hook: Option<ChangeHook>,
    pub description: Description,
}

impl<F: Future> Group<F> {
    pub fn new(
        description: Description,
        items: impl IntoIterator<Item: IntoFuture<IntoFuture = F>>,
    ) -> Self {
        let futures = items.into_iter().map(|it| Box::pin(it.into_future()));
        let woken = Arc::<Mutex<Woken>>::default();
        let waker = |index| {
            Arc::new(ItemWaker {
                woken: woken.clone(),
                index,
            })
            .into()
        };
        let items = futures
            .enumerate()
            .map(|(index, it)| Some((it, waker(index))));
        Self {
            items: items.collect(),
            woken,
            due: Vec::new(),
            hook: None,
            description,
        }
    }

    fn follow(&mut self, coroutine: Coroutine) {
        let woken = self.woken.clone();
        let hook = move |is_frozen| lock(&woken).set_frozen(is_frozen);
        self.hook = Some(coroutine.on_change(Rc::new(hook)));
    }

    /// Polls the woken items in their order. Only those that were woken in a pause or a hold keep
    /// the order of their wake-ups.
    pub fn poll<R>(
        &mut self,
        cx: &mut Context<'_>,
        mut finished: impl FnMut(usize, F::Output) -> ControlFlow<R>,
    ) -> Poll<R> {
        let task = context::polling();
        let is_new = (self.hook.as_ref()).is_none_or(|it| !Rc::ptr_eq(&it.coroutine().0, &task));
        if is_new {
            self.follow(Coroutine(task.clone()));
        }
        let mut woken = lock(&self.woken);
        if is_new || self.description.lacks_items(&task) {
            woken.queued.resize(self.items.len(), false);
            woken.queue.reserve(self.items.len());
            (0..self.items.len()).for_each(|index| woken.push(index));
            woken.set_frozen(task.has(Flag::FROZEN));
        }
        // Items that wake during this poll wait for the next, or one of them could spin for ever.
        self.due.clear();
        std::mem::swap(&mut self.due, &mut woken.queue);
        let replaced = woken.group.replace(cx.waker().clone());
        drop((woken, replaced));
        self.due.sort_unstable();
        for &(_, index) in &self.due {
            lock(&self.woken).queued[index] = false;
            let which = (index, self.items.len());
            let Some((item, waker)) = &mut self.items[index] else {
                // The notes may be newer than the item's end.
                _ = self
                    .description
                    .poll_item(which, pin!(std::future::ready(())), cx);
                continue;
            };
            let cx = &mut Context::from_waker(waker);
            if let Poll::Ready(value) = self.description.poll_item(which, item.as_mut(), cx) {
                self.items[index] = None;
                if let ControlFlow::Break(result) = finished(index, value) {
                    return Poll::Ready(result);
                }
            }
        }
        task.set_label("a group of waits".into());
        Poll::Pending
    }
}
