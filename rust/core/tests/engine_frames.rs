//! In an engine, a wait counts from the end of its frame, even if it began before that one's tick.

mod common;

use common::{DELTA, Gate, Phase, Probe, hosted_rig};
use godot_coroutines_core::{Callback, wait};

const PHASES: [Phase; 3] = [Phase::BeforePhysics, Phase::BeforeIdle, Phase::AfterIdle];

#[test]
fn waits_take_the_same_frames_from_every_phase() {
    for phase in PHASES {
        for callback in [Callback::Idle, Callback::Physics] {
            let ((rig, t), probe) = (hosted_rig(), Probe::default());
            rig.set_callback(callback);
            rig.run(9);
            rig.run_with(phase, || {
                rig.start(probe.watch(t.after(wait::next_frame(), "next")));
                rig.start(probe.watch(t.after(wait::frames(2), "frames")));
                rig.start(probe.watch(t.after(wait::physics_frames(3), "physics")));
                rig.start(probe.watch(t.after(wait::all([wait::frames(4)]), "group")));
                rig.start(probe.watch(t.after(wait::seconds(0.1), "seconds")));
                rig.start(probe.watch(t.after(wait::interval(0.5), "interval")));
            });
            rig.run(40);
            let expected = "next@11 frames@12 physics@13 group@14 seconds@16 interval@40";
            assert_eq!(t.take(), expected, "{phase:?}, {callback:?}");
            assert_eq!(probe.polls_and_drops(), (12, 6));
        }
    }
}

#[test]
fn a_spawn_steps_and_ends_its_frame_in_the_frame_of_the_call() {
    for phase in PHASES {
        let (rig, t) = hosted_rig();
        let body = co!([t]
            t.log("first");
            t.after(wait::end_of_frame(), "end").await;
            t.after(wait::end_of_frame(), "end").await;
            t.after(wait::seconds(0.1), "seconds").await;
        );
        rig.run_with(phase, || _ = rig.spawn(body));
        rig.flush();
        rig.run(9);
        assert_eq!(t.take(), "first@1 end@1 end@2 seconds@8", "{phase:?}");
    }
}

#[test]
fn elapsed_time_leaves_out_the_frame_of_the_start() {
    for phase in PHASES {
        let (rig, _) = hosted_rig();
        rig.run_with(phase, || _ = rig.start(wait::seconds(9.0)));
        rig.run(30);
        assert!(
            (rig.coroutines()[0].elapsed() - 0.5).abs() < 1e-6,
            "{phase:?}"
        );
    }
}

#[test]
fn a_wait_begun_in_a_frame_without_a_tick_counts_the_next() {
    let (rig, t) = hosted_rig();
    rig.miss_frame(|| {
        rig.start(t.after(wait::next_frame(), "next"));
        rig.start(t.after(wait::seconds(0.1), "seconds"));
    });
    rig.run(9);
    assert_eq!(t.take(), "next@2 seconds@7");
}

#[test]
fn a_step_before_the_tick_does_not_cost_a_frame_wait_its_frame() {
    for grouped in [false, true] {
        let ((rig, t), gate) = (hosted_rig(), Gate::default());
        rig.run(1);
        let handle = match grouped {
            true => rig
                .start(wait::race(wait::all([t.ticker("x")]), gate.wait()))
                .untyped(),
            false => rig.start(wait::race(t.ticker("x"), gate.wait())).untyped(),
        };
        for _ in 0..3 {
            rig.run_with(Phase::BeforeIdle, || handle.resume_now());
        }
        assert_eq!(t.take(), "x@1 x@2 x@3 x@4");
    }
}

#[test]
fn one_coroutine_can_follow_both_kinds_of_frame() {
    let (rig, t) = hosted_rig();
    let physics = co!([t] loop { t.after(wait::physics_frames(1), "p").await });
    rig.run_with(Phase::BeforePhysics, || {
        _ = rig.start(wait::both(t.ticker("i"), physics))
    });
    rig.run(2);
    assert_eq!(t.take(), "i@1 p@2 i@2 p@3 i@3");
}

#[test]
fn a_pause_before_the_tick_keeps_the_whole_wait() {
    let (rig, t) = hosted_rig();
    rig.run_with(Phase::BeforeIdle, || {
        rig.start(t.after(wait::seconds(0.1), "x")).pause()
    });
    rig.run(9);
    rig.coroutines()[0].resume();
    rig.run(9);
    assert_eq!(t.take(), "x@16");
}

#[test]
fn a_wait_that_turns_manual_needs_no_other_tick() {
    let (rig, t) = hosted_rig();
    let timer = rig.start(t.after(wait::seconds(1.0), "seconds"));
    let frame = rig.start(t.after(wait::next_frame(), "next"));
    let endless = rig.start(std::future::pending::<()>());
    rig.coroutines()
        .iter()
        .for_each(|handle| handle.set_callback(Callback::Manual));
    rig.advance(0.5);
    assert!(frame.is_done() && !timer.is_done());
    rig.advance(0.5);
    rig.run(1);
    assert_eq!(
        (t.take().as_str(), endless.elapsed()),
        ("next@0 seconds@0", 1.0)
    );
}

#[test]
fn a_cancelled_wait_does_not_start_its_successor_a_frame_early() {
    let ((rig, t), gate) = (hosted_rig(), Gate::default());
    rig.run_with(Phase::BeforePhysics, || {
        let handle = rig.start(co!([t, gate]
            wait::race(wait::physics_frames(5), gate.wait()).await;
            t.after(wait::frames(1), "x").await;
        ));
        gate.open();
        handle.resume_now();
    });
    rig.run(2);
    assert_eq!(t.take(), "x@2");
}

#[test]
fn a_wait_cancelled_in_a_frame_without_a_tick_leaves_its_successor_alone() {
    let ((rig, t), gate) = (hosted_rig(), Gate::default());
    let handle = rig.start(co!([t, gate]
        wait::race(wait::frames(5), gate.wait()).await;
        t.after(wait::frames(1), "x").await;
    ));
    rig.run_with(Phase::BeforeIdle, || {
        gate.open();
        handle.resume_now()
    });
    rig.run(2);
    assert_eq!(t.take(), "x@2");
}

#[test]
fn a_flush_is_requested_only_for_work_that_no_tick_will_do() {
    let (rig, _) = hosted_rig();
    rig.start(wait::seconds(9.0));
    rig.run_tick(Callback::Idle, DELTA, DELTA);
    assert_eq!((rig.flush_requests(), rig.needs_flush()), (0, false));
    rig.spawn(async {});
    rig.spawn(async {});
    assert_eq!((rig.flush_requests(), rig.needs_flush()), (1, true));
    rig.flush();
    assert_eq!((rig.count(), rig.needs_flush()), (1, false));
    rig.start(wait::end_of_frame());
    assert_eq!((rig.flush_requests(), rig.needs_flush()), (1, true));
}
