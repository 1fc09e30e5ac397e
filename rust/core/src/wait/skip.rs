//! Waiting for a skip.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use super::{at_once, poll_frame, yield_point};
use crate::embed;
use crate::inspect::described;

/// Waits until the coroutine [is being skipped](crate::Coroutine::is_skipping); not at all if it is.
/// Race it against what a skip cannot end, such as a key press.
///
/// ```
/// use godot_coroutines_core::{Scheduler, wait};
///
/// let scheduler = Scheduler::new();
/// let prompt = scheduler.spawn(wait::race(wait::until(|| false), wait::skip()));
/// scheduler.tick(1.0);
/// prompt.skip();
/// assert!(prompt.is_done());
/// ```
#[track_caller]
pub fn skip() -> impl Future<Output = ()> {
    described("a skip", async {
        let this = embed::polling();
        if this.is_skipping() && !at_once::goes_on(&this.0, "a skip that has begun") {
            poll_frame().await;
        }
        drop(this);
        let mut _hook = None;
        poll_fn(|cx| {
            let (this, waker) = (embed::polling(), cx.waker().clone());
            if this.is_skipping() {
                return Poll::Ready(());
            }
            let task = Rc::downgrade(&this.0);
            _hook = Some(this.on_change(Rc::new(move |_| {
                if task
                    .upgrade()
                    .is_some_and(|it| crate::Coroutine(it).is_skipping())
                {
                    waker.wake_by_ref();
                }
            })));
            Poll::Pending
        })
        .await;
        yield_point().await;
    })
}
