//! Work on the engine's thread pool.

use std::any::Any;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Poll, Waker};

use godot::classes::WorkerThreadPool;
use godot::prelude::*;
use godot_coroutines_core::embed;

use crate::local::local;
use crate::raw;

local!(
    /// Tasks that nobody waits for any more. The pool keeps each until it has been waited for.
    ABANDONED: Vec<(i64, Arc<dyn Any>)> = Vec::new()
);

/// It holds the result too, so that one which nobody wants is dropped on the main thread.
struct Task(i64, Arc<dyn Any>);

impl Drop for Task {
    fn drop(&mut self) {
        ABANDONED.with(|tasks| tasks.push((self.0, self.1.clone())));
    }
}

struct Shared<T> {
    result: Option<Result<T, String>>,
    waker: Option<Waker>,
}

/// Runs `work` on the `WorkerThreadPool`, and gives its result on the main thread. A stop lets the
/// work finish and discards the result; a panic in it fails the coroutine.
pub async fn thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let shared = Arc::new(Mutex::new(Shared {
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
        waker.into_iter().for_each(Waker::wake);
    });
    let _task = Task(WorkerThreadPool::singleton().add_task(&job), shared.clone());
    drop(job);
    let result = poll_fn(|cx| {
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        shared.waker = Some(cx.waker().clone());
        shared.result.take().map_or(Poll::Pending, Poll::Ready)
    });
    match result.await {
        Ok(value) => value,
        Err(panic) => super::fail(panic).await,
    }
}

/// Releases the tasks that are done, or with `all` waits for every one.
pub fn reap(all: bool) {
    let Some(mut tasks) = ABANDONED.take() else {
        return;
    };
    let mut pool = WorkerThreadPool::singleton();
    tasks.retain(|&(task, _)| {
        let done = all || pool.is_task_completed(task);
        if done {
            pool.wait_for_task_completion(task);
        }
        !done
    });
    if !tasks.is_empty() {
        ABANDONED.with(|abandoned| abandoned.append(&mut tasks));
    }
}
