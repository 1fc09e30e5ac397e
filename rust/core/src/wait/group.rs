//! Waiting for several things at once. What is not finished is dropped before the wait returns.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use super::time::Sleep;
use crate::context;
use crate::coroutine::{Flag, Task, Waiting};
use crate::inspect::{Account, Need, placed};
use crate::timer::Kind;

/// The winner of a [`race`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The first future finished first, or both did together.
    First(A),
    /// The second future finished first.
    Second(B),
}

/// Sets a flag on the running task, if there is one, until it is dropped.
struct Flagged(Option<Rc<Task>>, u32);

impl Flagged {
    fn new(flag: u32) -> Self {
        let task = context::running().filter(|task| !task.has(flag));
        task.iter().for_each(|task| task.set(flag, true));
        Self(task, flag)
    }
}

impl Drop for Flagged {
    fn drop(&mut self) {
        self.0.iter().for_each(|task| task.set(self.1, false));
    }
}

fn poll_first<A: Future, B: Future>(
    account: &mut Account,
    (a, b): (Pin<&mut A>, Pin<&mut B>),
    cx: &mut Context<'_>,
) -> Poll<Either<A::Output, B::Output>> {
    match account.poll_item((0, 2), a, cx) {
        Poll::Ready(value) => Poll::Ready(Either::First(value)),
        Poll::Pending => account.poll_item((1, 2), b, cx).map(Either::Second),
    }
}

/// Waits for the first of two futures. Once one has finished, no child that the other is waiting
/// for takes another step.
#[track_caller]
pub fn race<A: IntoFuture, B: IntoFuture>(
    a: A,
    b: B,
) -> impl Future<Output = Either<A::Output, B::Output>> {
    run_race(Account::new(), a, b)
}

async fn run_race<A: IntoFuture, B: IntoFuture>(
    mut account: Account,
    a: A,
    b: B,
) -> Either<A::Output, B::Output> {
    // Declared first, so that it outlasts the loser.
    let _over;
    let (mut a, mut b) = (pin!(a.into_future()), pin!(b.into_future()));
    let winner = poll_fn(|cx| {
        let _racing = Flagged::new(Flag::RACING);
        let polled = poll_first(&mut account, (a.as_mut(), b.as_mut()), cx);
        account.close_group(Need::Any, polled)
    })
    .await;
    _over = Flagged::new(Flag::RACE_OVER);
    winner
}

/// Waits for both of two futures.
#[track_caller]
pub fn both<A: IntoFuture, B: IntoFuture>(
    a: A,
    b: B,
) -> impl Future<Output = (A::Output, B::Output)> {
    placed(async move {
        let (mut a, mut b) = (pin!(a.into_future()), pin!(b.into_future()));
        let mut account = Account::new();
        let first = poll_fn(|cx| {
            let _pairing = Flagged::new(Flag::PAIRING);
            let polled = poll_first(&mut account, (a.as_mut(), b.as_mut()), cx);
            account.close_group(Need::All, polled)
        });
        match first.await {
            Either::First(first) => (first, b.await),
            Either::Second(second) => (a.await, second),
        }
    })
}

/// Gives `None` if `future` takes longer than `seconds` of game time. A skip does not shorten it.
#[track_caller]
pub fn timeout<F: IntoFuture>(seconds: f64, future: F) -> impl Future<Output = Option<F::Output>> {
    let account = Account::new();
    async move {
        if seconds == f64::INFINITY {
            return Some(future.await);
        }
        match run_race(account, future, Sleep::new(Kind::Timeout, seconds)).await {
            Either::First(value) => Some(value),
            Either::Second(()) => None,
        }
    }
}

/// Waits for every item, and gives their values in input order. Only the items that were woken are
/// polled, so the cost is linear in their number.
#[track_caller]
pub fn all<F: IntoFuture>(
    items: impl IntoIterator<Item = F>,
) -> impl Future<Output = Vec<F::Output>> {
    let account = Account::new();
    async move {
        let mut group = Group::new(account, items);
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
            group.account.close_group(Need::All, polled)
        })
        .await;
        values.into_iter().flatten().collect()
    }
}

/// Waits for the first item to finish, and gives its index and value. With no items, the coroutine
/// fails.
#[track_caller]
pub fn any<F: IntoFuture>(
    items: impl IntoIterator<Item = F>,
) -> impl Future<Output = (usize, F::Output)> {
    let account = Account::new();
    async move {
        let mut group = Group::new(account, items);
        if group.items.is_empty() {
            return super::fail("wait::any: there are no items, so it could never end").await;
        }
        let winner = poll_fn(|cx| {
            let _racing = Flagged::new(Flag::RACING);
            let polled = group.poll(cx, |index, value| ControlFlow::Break((index, value)));
            group.account.close_group(Need::Any, polled)
        })
        .await;
        let _over = Flagged::new(Flag::RACE_OVER);
        drop(group);
        winner
    }
}

/// The items that were woken, in that order.
struct Woken {
    queue: VecDeque<usize>,
    queued: Vec<bool>,
    group: Option<Waker>,
}

impl Woken {
    fn push(&mut self, index: usize) {
        if !std::mem::replace(&mut self.queued[index], true) {
            self.queue.push_back(index);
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
        group.into_iter().for_each(Waker::wake);
    }
}

struct Group<F> {
    items: Vec<Option<(Pin<Box<F>>, Waker)>>,
    woken: Arc<Mutex<Woken>>,
    /// The id of the coroutine that polled last. If another takes over, every item has to follow.
    polled_by: Option<u64>,
    account: Account,
}

impl<F: Future> Group<F> {
    fn new(account: Account, items: impl IntoIterator<Item: IntoFuture<IntoFuture = F>>) -> Self {
        let empty = Woken {
            queue: VecDeque::new(),
            queued: Vec::new(),
            group: None,
        };
        let woken = Arc::new(Mutex::new(empty));
        let waker = |index| {
            Arc::new(ItemWaker {
                woken: woken.clone(),
                index,
            })
            .into()
        };
        let items = items.into_iter().enumerate();
        let items: Vec<_> = items
            .map(|(i, f)| Some((Box::pin(f.into_future()), waker(i))))
            .collect();
        lock(&woken).queued.resize(items.len(), false);
        Self {
            items,
            woken,
            polled_by: None,
            account,
        }
    }

    fn poll<R>(
        &mut self,
        cx: &mut Context<'_>,
        mut finished: impl FnMut(usize, F::Output) -> ControlFlow<R>,
    ) -> Poll<R> {
        let task = context::polling();
        let mut woken = lock(&self.woken);
        if self.polled_by.replace(task.id()) != Some(task.id()) {
            (0..self.items.len()).for_each(|index| woken.push(index));
        }
        // Items that wake during this poll wait for the next, or one of them could spin for ever.
        let due = woken.queue.len();
        let replaced = woken.group.replace(cx.waker().clone());
        drop((woken, replaced));
        for _ in 0..due {
            let mut woken = lock(&self.woken);
            let Some(index) = woken.queue.pop_front() else {
                break;
            };
            woken.queued[index] = false;
            drop(woken);
            let which = (index, self.items.len());
            let Some((item, waker)) = &mut self.items[index] else {
                continue;
            };
            let cx = &mut Context::from_waker(waker);
            if let Poll::Ready(value) = self.account.poll_item(which, item.as_mut(), cx) {
                self.items[index] = None;
                if let ControlFlow::Break(result) = finished(index, value) {
                    return Poll::Ready(result);
                }
            }
        }
        task.waiting.set(Waiting::Group);
        Poll::Pending
    }
}
