//! Each wait ends in exactly the right frame, and a sleeper is never polled.

mod common;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use common::{DELTA, Probe, me, rig};
use godot_coroutines_core::{State, wait};

#[test]
fn frame_waits_count_from_the_first_step() {
    let ((rig, t), probe) = (rig(), Probe::default());
    let handle = rig.spawn(probe.watch(co!([t]
        t.log("a");
        t.after(wait::next_frame(), "b").await;
        t.after(wait::frames(10), "c").await;
        t.after(wait::next_frame(), "end").await;
    )));
    assert_eq!(probe.polls_and_drops(), (0, 0));
    rig.run(20);
    assert_eq!(t.take(), "a@1 b@2 c@12 end@13");
    assert_eq!(probe.polls_and_drops(), (4, 1));
    assert_eq!((handle.state(), handle.info().steps), (State::Completed, 4));
}

#[test]
fn a_start_at_once_runs_inside_the_call() {
    let (rig, t) = rig();
    t.log("before");
    let handle = rig.start(co!([t] t.log("body"); 42));
    t.log("after");
    assert_eq!(t.take(), "before@0 body@0 after@0");
    assert_eq!((handle.result(), rig.count()), (Some(42), 0));
}

#[test]
fn seconds_are_exact_whenever_they_begin() {
    let cases = [(60, 0.1, 6), (60, 0.5, 30), (60, 1.0, 60)];
    for (fps, seconds, frames) in cases.into_iter().chain([(144, 1.0, 144), (144, 0.25, 36)]) {
        let (rig, t) = rig();
        rig.start(co!([t] loop { t.after(wait::seconds(seconds), "x").await }));
        rig.run_at(frames * 50, 1.0 / f64::from(fps), 1.0);
        let expected: Vec<_> = (1..=50).map(|lap| format!("x@{}", lap * frames)).collect();
        assert_eq!(t.take(), expected.join(" "), "{seconds} s at {fps} fps");
    }
}

#[test]
fn an_hour_does_not_drift() {
    let ((rig, t), probe) = (rig(), Probe::default());
    rig.start(probe.watch(t.after(wait::seconds(3600.0), "hour")));
    rig.run(216_001);
    assert_eq!(t.take(), "hour@216000");
    assert_eq!(probe.polls_and_drops(), (2, 1));
}

#[test]
fn empty_lengths_wait_one_frame_even_when_time_stands() {
    let (rig, t) = rig();
    rig.start(co!([t]
        t.after(wait::seconds(0.0), "zero").await;
        t.after(wait::seconds(f64::NEG_INFINITY), "negative").await;
        t.after(wait::real_seconds(0.0), "real").await;
        t.after(wait::interval(-1.0), "interval").await;
        t.after(wait::frames(0), "frames").await;
        t.after(wait::physics_frames(0), "physics").await;
    ));
    rig.run_at(7, DELTA, 0.0);
    assert_eq!(
        t.take(),
        "zero@1 negative@2 real@3 interval@4 frames@5 physics@6"
    );
}

#[test]
fn endless_lengths_never_end() {
    let ((rig, _), probe) = (rig(), Probe::default());
    rig.run(3);
    for length in [f64::INFINITY, f64::MAX, 9.2e9] {
        for sleep in [wait::seconds, wait::real_seconds, wait::interval] {
            rig.start(probe.watch(sleep(length)));
        }
    }
    rig.start(probe.watch(wait::frames(u64::MAX)));
    rig.run_at(10, 1000.0, 1.0);
    assert_eq!(probe.polls_and_drops(), (10, 0));
}

#[test]
fn intervals_do_not_drift() {
    let (rig, t) = rig();
    rig.start(co!([t]
        for _ in 0..100 {
            wait::interval(0.02).await;
        }
        t.log("done");
    ));
    rig.run(200);
    assert_eq!(t.take(), "done@120");
}

#[test]
fn intervals_keep_their_beat_after_a_stall_without_a_burst() {
    let (rig, t) = rig();
    rig.start(co!([t] loop { t.after(wait::interval(0.1), "beat").await }));
    rig.run(6);
    rig.run_at(1, 0.55, 1.0);
    rig.run(10);
    assert_eq!(t.take(), "beat@6 beat@7 beat@10 beat@16");
}

#[test]
fn work_between_intervals_counts_towards_the_period() {
    let (rig, t) = rig();
    rig.start(co!([t] loop {
        t.after(wait::interval(0.1), "beat").await;
        wait::frames(4).await;
    }));
    rig.run(18);
    assert_eq!(t.take(), "beat@6 beat@12 beat@18");
}

#[test]
fn intervals_survive_a_clock_at_the_end_of_its_range() {
    let (rig, t) = rig();
    let beats = co!([t] loop { t.after(wait::interval(1.0), "beat").await });
    rig.build().speed_scale(1e300).at_once().spawn(beats);
    rig.run(3);
    assert_eq!(t.take(), "beat@1 beat@2 beat@3");
}

#[test]
fn the_time_scale_applies_unless_it_is_ignored() {
    let (rig, t) = rig();
    rig.start(t.after(wait::seconds(1.0), "scaled"));
    let unscaled = t.after(wait::seconds(1.0), "unscaled");
    rig.build().ignore_time_scale().at_once().spawn(unscaled);
    rig.run_at(60, DELTA, 2.0);
    assert_eq!(t.take(), "scaled@30 unscaled@60");
}

#[test]
fn real_time_is_never_early_and_passes_while_game_time_stands() {
    let (rig, _) = rig();
    let game = rig.start(wait::seconds(0.001));
    // A stall before the wait must not count towards it.
    std::thread::sleep(Duration::from_millis(30));
    let real = rig.start(async {
        let began = Instant::now();
        wait::real_seconds(0.02).await;
        began.elapsed()
    });
    for _ in 0..25 {
        rig.run_at(1, DELTA, 0.0);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(real.result().unwrap() >= Duration::from_millis(20));
    assert!(!game.is_done());
}

#[test]
fn a_custom_wait_is_given_each_delta() {
    let (rig, t) = rig();
    let mut left = "1234".len() as f64;
    let typing = wait::each_frame(move |delta| {
        left -= delta;
        if left > 0.0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    let handle = rig.start(t.after(typing, "typed"));
    rig.run_at(20, 0.25, 1.0);
    assert_eq!((t.take().as_str(), handle.elapsed()), ("typed@16", 4.0));
}

#[test]
fn predicates_are_checked_now_and_once_a_frame() {
    let (rig, t) = rig();
    rig.start(co!([t]
        t.after(wait::until(|| true), "now").await;
        let mut checks = 0;
        wait::while_(|| { t.log("check"); checks += 1; checks < 3 }).await;
        t.log("done");
    ));
    rig.run(5);
    assert_eq!(t.take(), "now@0 check@0 check@1 check@2 done@2");
}

#[test]
fn the_end_of_a_frame_comes_after_its_steps_and_once() {
    let (rig, t) = rig();
    let late = co!([t] loop { t.after(wait::end_of_frame(), "end").await });
    rig.build().priority(9).spawn(late);
    rig.spawn(t.ticker("step"));
    rig.run(2);
    assert_eq!(t.take(), "step@1 end@1 step@2 end@2");
}

#[test]
fn info_describes_the_present_wait() {
    let (rig, _) = rig();
    let handle = rig.start(async {
        assert_eq!(me().info().waiting_on, "nothing: it is running");
        wait::seconds(1.0).await;
        wait::next_frame().await;
        let mut checks = 0;
        wait::until(|| {
            checks += 1;
            checks > 3
        })
        .await;
        wait::next_frame().await;
        std::future::pending::<()>().await;
    });
    let after = |frames| {
        rig.run_at(frames, 0.5, 1.0);
        let info = handle.info();
        format!("{} for {}", info.waiting_on, info.wait_time)
    };
    assert_eq!(after(1), "seconds (0.50 s left) for 0.5");
    assert_eq!(after(1), "next frame for 0");
    assert_eq!(after(3), "a predicate for 1");
    assert_eq!(after(1), "next frame for 0");
    assert_eq!(after(2), "a future for 0.5");
}
