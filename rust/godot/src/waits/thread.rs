//! Work on the engine's thread pool.

use std::any::Any;
use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};

use godot::classes::WorkerThreadPool;
use godot::prelude::*;
use godot_coroutines_core::embed;
use godot_coroutines_core::wait::fail;

use super::STATE;
use crate::owner::{self, Dependent};
use crate::raw;

pub(super) struct Task {
    /// The id is kept until the task has been waited for, which the pool asks for exactly once.
    id: Cell<Option<i64>>,
    /// This reference makes the main thread drop a result that nobody wants.
    _result: Arc<dyn Any>,
}

impl Dependent for Task {
    fn finish(&self) {
        if let Some(id) = self.id.take() {
            WorkerThreadPool::singleton().wait_for_task_completion(id);
        }
    }
}

/// Dropping this hands its task over to [`reap`].
struct Awaited(Rc<Task>);

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(state) = STATE.if_open() {
            state.abandoned.borrow_mut().push(self.0.clone());
        }
    }
}

struct WorkResult<T> {
    result: Option<Result<T, String>>,
    waker: Option<Waker>,
}

/// Runs `work` on the `WorkerThreadPool`, and gives its result on the main thread. A stop lets the
/// work finish and discards the result; a panic in the work fails the coroutine.
///
/// In a web game without threads, the work runs on the main thread and blocks it.
#[track_caller]
pub fn thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = T> {
    embed::described("a thread", thread_of(None, false, work))
}

/// Works like [`thread`], on any of the pool's threads. Other work, and loads, share only 30% of
/// those.
#[track_caller]
pub fn high_priority_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = T> {
    embed::described("a thread", thread_of(None, true, work))
}

/// Works like [`thread`]. The free of `node` waits for the work, if that free is
/// [foreseen](owner::foresees_free).
pub async fn thread_of<T: Send + 'static>(
    node: Option<InstanceId>,
    high_priority: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    let shared = Arc::new(Mutex::new(WorkResult {
        result: None,
        waker: None,
    }));
    let for_worker = shared.clone();
    let job = raw::job(move || {
        let result = embed::catch_panic(work);
        let mut shared = for_worker.lock().unwrap_or_else(PoisonError::into_inner);
        shared.result = Some(result);
        let waker = shared.waker.take();
        drop(shared);
        if let Some(waker) = waker {
            waker.wake();
        }
    });
    let id = WorkerThreadPool::singleton()
        .add_task_ex(&job)
        .high_priority(high_priority)
        .done();
    let task = Awaited(Rc::new(Task {
        id: Cell::new(Some(id)),
        _result: shared.clone(),
    }));
    if let Some(node) = node {
        owner::add_dependent(node, Rc::<Task>::downgrade(&task.0));
    }
    drop(job);
    let result = poll_fn(|cx| {
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        shared.waker = Some(cx.waker().clone());
        shared.result.take().map_or(Poll::Pending, Poll::Ready)
    });
    match result.await {
        Ok(value) => value,
        Err(panic) => fail(panic).await,
    }
}

/// Releases the tasks that are done, or with `all` waits for every one.
pub fn reap(all: bool) {
    let state = STATE.get();
    let mut tasks = state.abandoned.take();
    tasks.retain(|task| {
        let is_completed = |id| WorkerThreadPool::singleton().is_task_completed(id);
        let done = all || task.id.get().is_none_or(is_completed);
        if done {
            task.finish();
        }
        !done
    });
    state.abandoned.borrow_mut().append(&mut tasks);
}
