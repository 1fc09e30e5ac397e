//! Pauses, holds and speeds freeze or stretch a wait, and lose no wake-up.

mod common;

use std::time::Duration;

use common::{DELTA, Gate, Probe, me, rig};
use godot_coroutines_core::{Callback, Owner, State, wait};

#[test]
fn a_pause_freezes_every_game_wait() {
    let ((rig, t), probe) = (rig(), Probe::default());
    let waits = [
        wait::seconds(1.0),
        wait::frames(60),
        wait::physics_frames(60),
        wait::interval(1.0),
    ];
    let handles = waits.map(|wait| rig.start(probe.watch(t.after(wait, "x"))));
    rig.run(20);
    handles.iter().for_each(|handle| handle.pause());
    rig.run(100);
    assert_eq!(handles[0].state(), State::Paused);
    assert!((handles[0].elapsed() - 20.0 * DELTA).abs() < 1e-6);
    handles.iter().for_each(|handle| handle.resume());
    rig.run(100);
    assert_eq!(t.take(), "x@160 x@160 x@160 x@160");
    assert_eq!(probe.polls_and_drops(), (8, 4));
}

#[test]
fn repeated_pauses_and_resumes_give_one_step_a_frame() {
    let (rig, t) = rig();
    let handle = rig.spawn(t.ticker("x"));
    rig.run(2);
    handle.pause();
    rig.run(2);
    for _ in 0..500 {
        handle.pause();
        handle.resume();
        handle.resume();
    }
    rig.run(2);
    assert_eq!(
        (t.take().as_str(), handle.info().steps),
        ("x@1 x@2 x@5 x@6", 4)
    );
}

#[test]
fn a_wake_up_during_a_pause_is_delivered_in_the_frame_after_it() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let handle = rig.start(t.after(gate.wait(), "woken"));
    handle.pause();
    gate.open();
    handle.resume_now();
    rig.run(3);
    rig.spawn(async move { handle.resume() });
    rig.run(3);
    assert_eq!(t.take(), "woken@5");
}

#[test]
fn real_time_counts_on_during_a_pause() {
    let (rig, t) = rig();
    let handle = rig.start(t.after(wait::real_seconds(0.002), "real"));
    handle.pause();
    std::thread::sleep(Duration::from_millis(3));
    rig.run(2);
    handle.resume();
    rig.run(1);
    assert_eq!(t.take(), "real@3");
}

#[test]
fn a_pause_from_inside_takes_effect_at_the_next_wait() {
    let (rig, t) = rig();
    let handle = rig.spawn(co!([t]
        wait::next_frame().await;
        me().pause();
        t.log("runs on");
        t.after(wait::until(|| true), "resumed").await;
    ));
    rig.run(4);
    handle.resume();
    rig.run(1);
    assert_eq!(t.take(), "runs on@2 resumed@5");
}

#[test]
fn a_pause_delays_a_first_step_but_a_hold_does_not() {
    let ((rig, t), owner) = (rig(), Owner::new());
    owner.set_held(true);
    let held = rig.build().owner(owner.clone()).spawn(t.ticker("held"));
    let paused = rig.build().at_once().create(t.ticker("paused"));
    paused.pause();
    paused.start();
    rig.run(3);
    assert_eq!(
        (held.state(), held.info().held, held.elapsed()),
        (State::Running, true, 0.0)
    );
    owner.set_held(false);
    paused.resume();
    rig.run(1);
    assert_eq!(t.take(), "held@1 held@4 paused@4");
}

#[test]
fn an_owner_overrules_the_scheduler_unless_that_holds_all() {
    let ((rig, t), menu) = (rig(), Owner::new());
    menu.set_held(false);
    rig.build()
        .owner(menu)
        .at_once()
        .spawn(t.after(wait::seconds(1.0), "menu"));
    rig.start(t.after(wait::seconds(1.0), "enemy"));
    rig.set_holds(true, false);
    rig.run(10);
    rig.set_holds(false, true);
    rig.run(100);
    rig.set_holds(false, false);
    rig.run(100);
    assert_eq!(t.take(), "menu@70 enemy@170");
}

#[test]
fn manual_coroutines_are_never_held() {
    let ((rig, t), owner) = (rig(), Owner::new());
    owner.set_held(true);
    rig.set_holds(true, true);
    rig.build()
        .owner(owner)
        .callback(Callback::Manual)
        .spawn(t.ticker("x"));
    rig.advance(DELTA);
    rig.advance(DELTA);
    assert_eq!(t.take(), "x@0 x@0");
}

#[test]
fn a_pause_and_a_hold_must_both_be_lifted() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let handle = rig
        .build()
        .owner(owner.clone())
        .at_once()
        .spawn(t.ticker("x"));
    handle.pause();
    owner.set_held(true);
    rig.run(1);
    handle.resume();
    rig.run(1);
    handle.set_owner(None);
    rig.run(1);
    assert_eq!(t.take(), "x@0 x@3");
}

#[test]
fn children_freeze_with_their_parent_and_keep_their_own_pause() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let parent = rig.build().owner(owner.clone()).at_once().spawn(co!([t]
        let child = || me().spawner().build().child().at_once();
        child().spawn(t.after(wait::frames(2), "child"));
        child().spawn(t.after(wait::frames(2), "paused child")).pause();
        std::future::pending::<()>().await;
    ));
    parent.pause();
    rig.run(5);
    parent.resume();
    owner.set_held(true);
    rig.run(5);
    owner.set_held(false);
    rig.run(5);
    assert_eq!(t.take(), "child@12");
}

#[test]
fn speeds_multiply_from_the_scheduler_down() {
    let (rig, t) = rig();
    rig.set_speed_scale(2.0);
    rig.build()
        .speed_scale(3.0)
        .ignore_time_scale()
        .at_once()
        .spawn(co!([t]
            let child = me().spawner().build().child().speed_scale(0.25).at_once();
            child.spawn(co!([t]
                t.log(wait::next_frame().await);
                t.after(wait::seconds(3.0), "child").await;
            ));
            t.after(wait::seconds(30.0), "parent").await;
        ));
    rig.run_at(30, 0.25, 0.0);
    assert_eq!(t.take(), "0.375@1 child@9 parent@20");
}

#[test]
fn a_change_of_speed_applies_to_what_remains() {
    let (rig, t) = rig();
    let handle = rig.start(t.after(wait::seconds(1.0), "x"));
    for (speed, frames) in [(1.0, 20), (0.0, 100), (1e-300, 100), (0.5, 40), (2.0, 20)] {
        handle.set_speed_scale(speed);
        rig.run(frames);
    }
    assert_eq!(t.take(), "x@270");
    assert!((handle.elapsed() - 1.0).abs() < 1e-6);
}

#[test]
fn frames_go_on_at_a_speed_of_zero() {
    let (rig, t) = rig();
    let handle = rig.start(co!([t] loop { t.log(wait::next_frame().await) }));
    for speed in [1.0, 1.0, 0.0, 2.0, 1.0] {
        handle.set_speed_scale(speed);
        rig.run_at(1, 0.5, 1.0);
    }
    assert_eq!(t.take(), "0.5@1 0.5@2 0@3 1@4 0.5@5");
}

#[test]
fn hooks_follow_changes_until_they_are_dropped() {
    let (rig, t) = rig();
    let handle = rig.start(std::future::pending::<()>());
    let trace = t.clone();
    let hook = handle.on_change(std::rc::Rc::new(move |frozen| trace.log(frozen)));
    handle.pause();
    rig.set_holds(true, true);
    handle.resume();
    rig.set_holds(false, false);
    drop(hook);
    handle.pause();
    assert_eq!(t.take(), "true@0 true@0 false@0");
}
