//! What a coroutine can wait for.
//!
//! A wait begins when it is first polled, and belongs to the coroutine that polls it: it follows
//! that one's clock, pauses and skips. Time counts from the end of the frame that began the wait.
//! A length that is NaN fails the coroutine. Any other future is a wait as well.
//!
//! # Panics
//! These futures panic when they are polled outside a coroutine.

mod at_once;
pub(crate) mod frame;
mod group;
mod race;
mod skip;
mod time;

use std::task::{Context, Poll};

pub(crate) use self::at_once::AtOnceCount;
use self::frame::poll_frame;
pub use self::frame::{NextFrame, checkpoint, each_frame, next_frame, until, while_};
pub use self::group::{all, both};
pub use self::race::{Either, any, race, timeout};
pub use self::skip::skip;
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

/// Tells a wait that could end at once whether the task was stopped or paused from inside, and has
/// to suspend here. The wait is polled again once the task may go on.
pub(crate) fn must_yield(task: &Task, cx: &Context<'_>) -> bool {
    let must = task.must_yield();
    if must {
        cx.waker().wake_by_ref();
    }
    must
}

/// Suspends only if the coroutine was stopped or paused from inside.
#[doc(hidden)]
pub async fn yield_point() {
    std::future::poll_fn(|cx| {
        if must_yield(&context::polling(), cx) {
            Poll::Pending
        } else {
            Poll::Ready(())
        }
    })
    .await;
}
