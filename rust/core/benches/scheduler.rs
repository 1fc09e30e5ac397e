//! The cost per coroutine of steps, starts, timers and stops, beside that of bare polling.

// Criterion's macros define a public function without documentation.
#![allow(missing_docs)]

use std::hint::black_box;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use criterion::{BatchSize, Bencher, Criterion, Throughput, criterion_group, criterion_main};
use godot_coroutines_core::{Handle, Owner, Scheduler, wait};

const COUNT: u32 = 10_000;
const DELTA: f64 = 1.0 / 60.0;

/// Starts the coroutines with one owner, and takes their first steps.
fn populate<F>(scheduler: &Scheduler, make: impl Fn(u32) -> F) -> Vec<Handle<()>>
where
    F: Future<Output = ()> + 'static,
{
    let owner = Owner::new();
    let spawn = |index| scheduler.build().owner(owner.clone()).spawn(make(index));
    let handles = (0..COUNT).map(spawn).collect();
    scheduler.tick(DELTA);
    handles
}

async fn count_frames<F: Future>(next_frame: impl Fn() -> F) {
    let mut frames = 0_u64;
    loop {
        next_frame().await;
        frames = black_box(frames + 1);
    }
}

fn floor(bencher: &mut Bencher) {
    let yield_once = || {
        let mut yielded = false;
        std::future::poll_fn(move |_| match std::mem::replace(&mut yielded, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
    };
    let mut futures: Vec<Pin<Box<dyn Future<Output = ()>>>> = (0..COUNT)
        .map(|_| Box::pin(count_frames(yield_once)) as _)
        .collect();
    let mut cx = Context::from_waker(Waker::noop());
    bencher.iter(|| {
        for future in black_box(&mut futures) {
            _ = future.as_mut().poll(&mut cx);
        }
    });
}

fn step(bencher: &mut Bencher) {
    let scheduler = Scheduler::new();
    populate(&scheduler, |_| count_frames(wait::next_frame));
    bencher.iter(|| scheduler.tick(DELTA));
}

fn start_and_finish(bencher: &mut Bencher) {
    let scheduler = Scheduler::new();
    bencher.iter(|| populate(&scheduler, |index| async move { _ = black_box(index) }));
}

/// Each timer is 1 to 60 frames long, and is started and fired once in an iteration.
fn timers(bencher: &mut Bencher) {
    let scheduler = Scheduler::new();
    let sleep = |index: u32| wait::seconds(f64::from(1 + index * 7919 % 10_007) / 10_007.0);
    bencher.iter(|| {
        populate(&scheduler, sleep);
        while scheduler.count() > 0 {
            scheduler.tick(DELTA);
        }
    });
}

fn stop(bencher: &mut Bencher) {
    let scheduler = Scheduler::new();
    bencher.iter_batched(
        || populate(&scheduler, |_| wait::seconds(1000.0)),
        |handles| handles.into_iter().for_each(|handle| handle.stop()),
        BatchSize::PerIteration,
    );
}

fn all(criterion: &mut Criterion) {
    criterion
        .benchmark_group("10000 coroutines")
        .throughput(Throughput::Elements(COUNT.into()))
        .bench_function("floor", floor)
        .bench_function("step", step)
        .bench_function("start and finish", start_and_finish)
        .bench_function("start, sleep and finish", timers)
        .bench_function("stop", stop);
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = all
}
criterion_main!(benches);
