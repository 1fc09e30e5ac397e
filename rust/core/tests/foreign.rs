//! Other crates' futures, combinators and threads, and waits that change hands.

mod common;

use std::rc::Rc;
use std::thread;

use common::{Gate, Probe, me, rig};
use futures_lite::future;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use godot_coroutines_core::{Scheduler, wait};

#[test]
fn a_channel_fed_by_a_thread_resumes_on_the_schedulers_thread() {
    let (rig, t) = rig();
    let (sender, receiver) = async_channel::unbounded();
    let handle = rig.start(co!([t]
        while let Ok(number) = receiver.recv().await {
            t.log(number);
        }
        thread::current().id()
    ));
    rig.run(2);
    let worker = thread::spawn(move || {
        // This one has the same key on its thread as the scheduler under test has on ours.
        let _other = Scheduler::new();
        (1..=2).for_each(|number| sender.send_blocking(number).unwrap());
    });
    worker.join().unwrap();
    rig.run(1);
    assert_eq!(t.take(), "1@3 2@3");
    assert_eq!(
        (handle.result(), handle.info().steps),
        (Some(thread::current().id()), 2)
    );
}

#[test]
fn a_lock_passes_on_when_its_holder_is_stopped() {
    let ((rig, t), lock) = (rig(), Rc::new(async_lock::Mutex::new(())));
    let [first, ..] = ["a", "b", "c"].map(|label| {
        rig.start(
            co!([t, lock] let _guard = lock.lock().await; t.log(label); wait::frames(3).await),
        )
    });
    first.stop();
    rig.run(9);
    assert_eq!(t.take(), "a@0 b@1 c@4");
}

#[test]
fn combinators_that_pass_the_waker_on_work() {
    let (rig, t) = rig();
    rig.start(co!([t]
        t.after(future::zip(wait::frames(2), wait::seconds(0.05)), "zip").await;
        t.after(future::or(wait::frames(9), wait::frames(2)), "or").await;
        t.after(future::yield_now(), "yield").await;
    ));
    rig.run(9);
    assert_eq!(t.take(), "zip@3 or@5 yield@5");
}

#[test]
fn combinators_with_wakers_of_their_own_work() {
    let (rig, t) = rig();
    let items = FuturesUnordered::new();
    items.push(t.after(wait::seconds(0.05), "seconds").boxed_local());
    items.push(t.after(wait::frames(4), "frames").boxed_local());
    items.push(co!([t] for _ in 0..2 { t.after(wait::next_frame(), "next").await }).boxed_local());
    let handle = rig.start(items.count());
    rig.run(4);
    assert_eq!(t.take(), "next@1 next@2 seconds@3 frames@4");
    assert_eq!(handle.result(), Some(3));
}

#[test]
fn wakers_are_harmless_after_the_end_and_after_the_scheduler() {
    let (gate, probe) = (Gate::default(), Probe::default());
    let old = Scheduler::new();
    old.build().at_once().spawn(probe.watch(gate.wait()));
    drop(old);
    let (rig, _) = rig();
    rig.start(probe.watch(std::future::pending::<()>()));
    rig.start(probe.watch(gate.wait())).stop();
    gate.open();
    rig.run(2);
    assert_eq!(probe.polls_and_drops(), (3, 2));
}

#[test]
fn a_wait_keeps_what_remains_and_follows_its_new_coroutine() {
    for grouped in [false, true] {
        let (rig, t) = rig();
        let mut sleep = match grouped {
            true => wait::all([wait::seconds(1.0)]).map(drop).boxed_local(),
            false => wait::seconds(1.0).boxed_local(),
        };
        rig.start(co!([t]
            wait::race(&mut sleep, wait::frames(20)).await;
            me().spawner().build().speed_scale(2.0).spawn(t.after(sleep, "x"));
        ));
        rig.run(60);
        assert_eq!(t.take(), "x@40");
    }
}

#[test]
fn a_wait_can_move_into_a_group_and_to_another_scheduler() {
    let ((rig, t), other) = (rig(), Scheduler::new());
    let spawner = other.spawner();
    rig.start(co!([t]
        let mut sleep = wait::frames(6);
        wait::race(&mut sleep, wait::frames(2)).await;
        wait::race(wait::all([&mut sleep]), wait::frames(2)).await;
        spawner.build().at_once().spawn(t.after(sleep, "x"));
    ));
    rig.run(10);
    other.tick(0.1);
    assert_eq!(t.take(), "");
    other.tick(0.1);
    assert_eq!(t.take(), "x@10");
}

#[test]
fn a_shared_wait_outlives_the_coroutine_that_polled_it_last() {
    let (rig, t) = rig();
    let timer = wait::frames(5).shared();
    rig.start(t.after(timer.clone(), "x"));
    let last = rig.start(timer);
    rig.spawn(async move { last.stop() });
    rig.run(9);
    assert_eq!(t.take(), "x@5");
}
