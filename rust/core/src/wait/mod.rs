//! What a coroutine can wait for.
//!
//! A wait begins when it is first polled, and belongs to the coroutine that polls it: it follows
//! that one's clock, pauses and skips. Time counts from the end of the frame that began the wait.
//! A length that is NaN fails the coroutine. Any other future is a wait as well.
//!
//! # Panics
//! These futures panic when they are polled outside a coroutine.

mod frame;
mod group;
mod race;
mod skip;
mod streak;
mod time;

use std::task::{Context, Poll};

pub(crate) use self::frame::poll_frame;
pub use self::frame::{NextFrame, checkpoint, each_frame, next_frame, until, while_};
pub use self::group::{all, both};
pub use self::race::{Either, any, race, timeout};
pub use self::skip::skip;
pub(crate) use self::streak::Streak;
pub use self::time::{
    Sleep, end_of_frame, frames, interval, interval_catching_up, physics_frames, real_seconds,
    real_timeout, seconds,
};
use crate::context;
use crate::coroutine::Task;

/// Fails the current coroutine with this message. It never finishes.
pub async fn fail<T>(message: impl Into<String>) -> T {
    context::polling().fail(message.into());
    std::future::pending().await
}

/// For a wait that could end at once: true if the task was stopped or paused from inside and has
/// to suspend here. It is polled again once it may go on.
pub(crate) fn must_yield(task: &Task, cx: &Context<'_>) -> bool {
    let must = task.must_yield();
    if must {
        cx.waker().wake_by_ref();
    }
    must
}

/// Suspends only where [`must_yield`] says so.
pub(crate) async fn yield_point() {
    std::future::poll_fn(|cx| match must_yield(&context::polling(), cx) {
        true => Poll::Pending,
        false => Poll::Ready(()),
    })
    .await;
}
