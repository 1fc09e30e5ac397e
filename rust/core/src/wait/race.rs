//! Waiting for the first of several things. The losers are dropped before the wait returns.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::pin;
use std::task::{Context, Poll};

use super::group::{Flagged, Group, poll_first};
use super::time::Sleep;
use crate::context;
use crate::coroutine::{Flag, OpenRace};
use crate::inspect::{Description, Need};
use crate::timer::Delay;

/// The winner of a [`race`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The first future finished first, or both did together.
    First(A),
    /// The second future finished first.
    Second(B),
}

/// The rules of every race. A `Race` has to outlive its items, so that no loser steps as they are
/// dropped.
#[derive(Default)]
struct Race {
    has_begun: bool,
    open: Option<OpenRace>,
    over: Option<Flagged>,
}

impl Race {
    /// `poll_items` goes through the items in their order, so that a tie goes to the earlier one.
    fn poll<T>(
        &mut self,
        cx: &mut Context<'_>,
        poll_items: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        let Some(task) = context::running() else {
            return poll_items(cx);
        };
        // What an item's cleanup sets off must not get ahead of that item.
        if std::mem::replace(&mut self.has_begun, true) && task.has_pending_win() {
            task.wake_at_next_step(cx.waker());
            return Poll::Pending;
        }
        let _racing = Flagged::new(Flag::RACING);
        let polled = poll_items(cx);
        self.open = polled.is_pending().then(|| OpenRace::of(task)).flatten();
        self.over = polled.is_ready().then(|| Flagged::new(Flag::RACE_OVER));
        polled
    }

    /// This follows the drop of the items. A held racer keeps its winner until it may go on.
    async fn finish(self) {
        drop(self);
        poll_fn(|cx| {
            // A race around this race has to hear of the winner, and then keeps the winner itself.
            let held =
                context::running().filter(|it| it.only_checks_race() && !it.has(Flag::RACING));
            held.map_or(Poll::Ready(()), |task| {
                task.wake_at_next_step(cx.waker());
                Poll::Pending
            })
        })
        .await;
    }
}

/// Waits for the first of two futures. Once one has finished, no child that the other is waiting
/// for takes another step before this coroutine has.
#[track_caller]
pub fn race<A: IntoFuture, B: IntoFuture>(
    a: A,
    b: B,
) -> impl Future<Output = Either<A::Output, B::Output>> {
    race_two(Description::new(), a, b)
}

async fn race_two<A: IntoFuture, B: IntoFuture>(
    mut description: Description,
    a: A,
    b: B,
) -> Either<A::Output, B::Output> {
    let mut race = Race::default();
    let winner = {
        let (mut a, mut b) = (pin!(a.into_future()), pin!(b.into_future()));
        poll_fn(|cx| {
            let items = (a.as_mut(), b.as_mut());
            let polled = race.poll(cx, |cx| poll_first(&mut description, items, cx));
            description.close_group(Need::Any, polled)
        })
        .await
    };
    race.finish().await;
    winner
}

/// Gives `None` if `future` takes longer than `seconds` of game time. A skip does not shorten it.
#[track_caller]
pub fn timeout<F: IntoFuture>(seconds: f64, future: F) -> impl Future<Output = Option<F::Output>> {
    let description = Description::new();
    async move {
        if seconds == f64::INFINITY {
            return Some(future.await);
        }
        match race_two(description, future, Sleep::new(Delay::Timeout, seconds)).await {
            Either::First(value) => Some(value),
            Either::Second(()) => None,
        }
    }
}

/// Waits for the first item to finish, and gives its index and value. A tie goes to the earlier
/// item, but of those that are woken while the coroutine is paused or held, the first wins. With no
/// items, the coroutine fails.
#[track_caller]
pub fn any<F: IntoFuture>(
    items: impl IntoIterator<Item = F>,
) -> impl Future<Output = (usize, F::Output)> {
    let description = Description::new();
    async move {
        let mut race = Race::default();
        let mut group = Group::new(description, items);
        if group.items.is_empty() {
            return super::fail("wait::any: there are no items, so it could never end").await;
        }
        let winner = poll_fn(|cx| {
            let first = |index, value| ControlFlow::Break((index, value));
            let polled = race.poll(cx, |cx| group.poll(cx, first));
            group.description.close_group(Need::Any, polled)
        })
        .await;
        drop(group);
        race.finish().await;
        winner
    }
}
