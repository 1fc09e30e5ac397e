//! Physics, idle and manual frames, and moving between them.

mod common;

use common::{Phase, me, rig};
use godot_coroutines_core::{Callback, wait};

#[test]
fn each_callback_has_its_own_clock() {
    let (rig, t) = rig();
    for callback in [Callback::Physics, Callback::Idle, Callback::Manual] {
        rig.set_callback(callback);
        rig.start(co!([t] wait::seconds(1.0).await; t.log(format!("{callback:?}"))));
    }
    rig.physics_tick(1.0);
    assert_eq!(t.take(), "Physics@0");
    rig.advance(0.5);
    rig.tick(1.0);
    assert_eq!(t.take(), "Idle@0");
    rig.advance(0.5);
    assert_eq!(t.take(), "Manual@0");
}

#[test]
fn a_physics_wait_resumes_inside_the_tick_and_leaves_the_callback_alone() {
    let (rig, t) = rig();
    rig.start(co!([t] t.after(wait::physics_frames(2), "physics").await; t.ticker("x").await));
    rig.tick(0.1);
    rig.physics_tick(0.1);
    rig.physics_tick(0.1);
    rig.physics_tick(0.1);
    assert_eq!(t.take(), "physics@0 x@0");
    rig.tick(0.1);
    assert_eq!(t.take(), "x@0");
}

#[test]
fn a_manual_coroutine_moves_by_advance_alone_whatever_it_waits_for() {
    let (rig, t) = rig();
    rig.build().callback(Callback::Manual).spawn(co!([t]
        t.after(wait::end_of_frame(), "end").await;
        t.after(wait::end_of_frame(), "end").await;
        t.after(wait::frames(1), "frames").await;
        t.after(wait::physics_frames(1), "physics").await;
    ));
    for _ in 0..4 {
        rig.run(10);
        rig.advance(0.1);
    }
    assert_eq!(t.take(), "end@10 end@20 frames@30 physics@40");
}

#[test]
fn the_end_of_a_manual_frame_is_not_that_of_the_frame_around_it() {
    let (rig, t) = rig();
    let scheduler = rig.scheduler.clone();
    rig.build()
        .callback(Callback::Manual)
        .spawn(t.after(wait::end_of_frame(), "manual"));
    rig.start(async move {
        wait::end_of_frame().await;
        scheduler.advance(0.1)
    });
    rig.run(1);
    assert_eq!(t.take(), "manual@1");
}

#[test]
fn a_sleeper_takes_what_remains_to_its_new_callback() {
    let (rig, t) = rig();
    let handle = rig.start(t.after(wait::seconds(1.0), "x"));
    rig.run(30);
    handle.set_callback(Callback::Manual);
    rig.run(60);
    rig.advance(0.25);
    assert_eq!(t.take(), "");
    rig.advance(0.25);
    assert_eq!(t.take(), "x@90");
}

#[test]
fn a_frame_loop_steps_in_one_callback_at_a_time() {
    let (rig, t) = rig();
    let handle = rig.spawn(t.ticker("x"));
    handle.set_callback(Callback::Physics);
    for callback in [
        Callback::Physics,
        Callback::Idle,
        Callback::Idle,
        Callback::Manual,
    ] {
        handle.set_callback(callback);
        rig.run_with(Phase::BeforeIdle, || t.log("|"));
    }
    handle.set_callback(Callback::Idle);
    rig.run(1);
    assert_eq!(t.take(), "x@1 |@1 |@2 x@2 |@3 x@3 |@4 x@5");
}

#[test]
fn a_coroutine_can_change_its_own_callback() {
    let (rig, t) = rig();
    rig.start(co!([t]
        t.after(wait::next_frame(), "idle").await;
        t.after(wait::next_frame(), "idle").await;
        me().set_callback(Callback::Manual);
        t.log(wait::next_frame().await);
    ));
    rig.run(5);
    rig.advance(0.5);
    assert_eq!(t.take(), "idle@1 idle@2 0.5@5");
}
