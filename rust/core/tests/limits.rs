//! Runaway code and bad arguments meet one clear error, and the scheduler goes on.

mod common;

use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

use common::{Gate, me, rig};
use godot_coroutines_core::{Callback, Coroutine, Spawner, State, wait};

#[test]
fn starts_nest_256_deep() {
    fn dive(spawner: &Spawner, depth: Rc<Cell<u32>>) {
        spawner.build().at_once().spawn(async move {
            depth.update(|depth| depth + 1);
            dive(&me().spawner(), depth);
        });
    }
    let ((rig, _), depth) = (rig(), Rc::new(Cell::new(0)));
    for _ in 0..2 {
        dive(&rig, depth.clone());
        assert_eq!((depth.take(), rig.count()), (256, 0));
        rig.expect_errors(&["more than 256 starts"]);
    }
}

#[test]
fn signals_nest_64_deep_and_queue_beyond() {
    let (rig, _) = rig();
    let mut next: Option<(Gate, Coroutine)> = None;
    let emit = |(gate, listener): (Gate, Coroutine)| {
        gate.open();
        listener.resume_now();
    };
    for _ in 0..200 {
        let gate = Gate::default();
        let listener = rig.start(co!([gate] gate.wait().await; next.map(emit);));
        next = Some((gate, listener.untyped()));
    }
    emit(next.unwrap());
    assert_eq!(rig.count(), 200 - 64);
    rig.run(1);
    assert_eq!(rig.count(), 0);
}

#[test]
fn endless_wake_ups_move_to_the_next_frame_and_starve_nobody() {
    let (rig, t) = rig();
    let spinner = rig.spawn(std::future::poll_fn(|cx| {
        cx.waker().wake_by_ref();
        Poll::<()>::Pending
    }));
    rig.spawn(t.ticker("x"));
    rig.run(2);
    assert_eq!(
        (t.take().as_str(), spinner.info().steps),
        ("x@1 x@2", 1 + 2 * 100_000)
    );
    rig.expect_errors(&["more than 100000 queued wake-ups"]);
}

#[test]
fn many_chains_of_spawns_share_one_limit() {
    fn relay(spawner: &Spawner, runs: Rc<Cell<u32>>) {
        spawner.spawn(async move {
            runs.update(|runs| runs + 1);
            if runs.get() < 300_000 {
                relay(&me().spawner(), runs);
            }
        });
    }
    let ((rig, _), runs) = (rig(), Rc::new(Cell::new(0)));
    (0..100).for_each(|_| relay(&rig, runs.clone()));
    rig.run(1);
    assert!(
        (100_000..102_000).contains(&runs.get()),
        "{} runs",
        runs.get()
    );
    assert_eq!(rig.count(), 100);
    rig.expect_errors(&["queued wake-ups"]);
}

#[test]
fn a_crowd_of_spawns_is_no_flood() {
    let (rig, _) = rig();
    rig.spawn(async { (0..150_000).for_each(|_| _ = me().spawner().spawn(async {})) });
    rig.run(1);
    assert_eq!(rig.count(), 0);
}

#[test]
fn a_length_of_nan_fails_its_coroutine() {
    let (rig, t) = rig();
    for sleep in [wait::seconds, wait::real_seconds, wait::interval] {
        rig.spawn(t.after(sleep(f64::NAN), "never"));
    }
    rig.spawn(t.after(wait::timeout(f64::NAN, wait::frames(1)), "never"));
    rig.spawn(t.after(wait::any(Vec::<wait::Sleep>::new()), "never"));
    rig.run(2);
    assert_eq!((t.take().as_str(), rig.count()), ("", 0));
    rig.expect_errors(&[
        "::seconds",
        "::real_seconds",
        "::interval",
        "::timeout",
        "::any",
    ]);
}

#[test]
fn a_bad_speed_is_refused() {
    let (rig, _) = rig();
    let handle = rig.spawn(async {});
    for speed in [-1.0, f64::NAN, f64::INFINITY] {
        rig.set_speed_scale(speed);
        handle.set_speed_scale(speed);
        assert_eq!(
            rig.build().speed_scale(speed).spawn(async {}).state(),
            State::Failed
        );
        assert_eq!((rig.speed_scale(), handle.speed_scale()), (1.0, 1.0));
        rig.expect_errors(&[
            "Scheduler.speed_scale",
            "Coroutine.speed_scale",
            "Builder::speed",
        ]);
    }
}

#[test]
fn a_child_needs_a_current_coroutine() {
    let (rig, _) = rig();
    assert_eq!(rig.build().child().spawn(async {}).state(), State::Failed);
    rig.expect_errors(&["no coroutine is running"]);
}

#[test]
fn a_bad_delta_moves_nothing() {
    let (rig, t) = rig();
    rig.spawn(t.ticker("x"));
    for delta in [-1.0, f64::NAN, f64::INFINITY] {
        rig.tick(delta);
        rig.expect_errors(&["Scheduler.tick: delta"]);
    }
    rig.run(1);
    assert_eq!(t.take(), "x@1");
}

#[test]
fn a_tick_from_inside_a_tick_moves_nothing() {
    let (rig, t) = rig();
    let scheduler = rig.scheduler.clone();
    rig.start(t.after(wait::end_of_frame(), "end"));
    rig.spawn(co!([t, scheduler] scheduler.tick(1.0); t.log("refused")));
    rig.run(1);
    assert_eq!(t.take(), "refused@1 end@1");
    rig.build()
        .callback(Callback::Manual)
        .spawn(async move { scheduler.advance(1.0) });
    rig.advance(1.0);
    rig.expect_errors(&["tick: it was called from", "advance: it was called from"]);
}

#[test]
fn cleanups_that_each_stop_the_next_coroutine_need_no_stack() {
    let (rig, _) = rig();
    let mut chain = vec![rig.start(std::future::pending::<()>())];
    for index in 0..50_000 {
        let next = chain[index].clone();
        chain.push(rig.start(async move {
            godot_coroutines_core::on_exit(move || next.stop());
            std::future::pending().await
        }));
    }
    chain[50_000].stop();
    assert_eq!(rig.count(), 0);
}
