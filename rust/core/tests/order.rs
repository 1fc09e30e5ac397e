//! The order of steps within a frame, and what a budget does to it.

mod common;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use common::{Gate, Probe, me, rig};
use godot_coroutines_core::wait;

#[test]
fn priority_comes_first_then_start_order_whatever_the_wait() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let start = |priority| rig.build().priority(priority).at_once();
    start(i32::MIN).spawn(t.after(wait::next_frame(), "lowest"));
    start(0).spawn(t.after(wait::seconds(0.01), "a"));
    start(0).spawn(t.after(gate.wait(), "b"));
    start(0).spawn(t.after(wait::next_frame(), "c"));
    start(0).spawn(t.after(wait::seconds(0.001), "d"));
    start(i32::MAX).spawn(t.after(wait::frames(1), "highest"));
    gate.open();
    rig.run(1);
    assert_eq!(t.take(), "highest@1 a@1 b@1 c@1 d@1 lowest@1");
}

#[test]
fn a_reused_slot_does_not_inherit_a_place_in_the_order() {
    let (rig, t) = rig();
    let first = rig.spawn(t.ticker("a"));
    rig.spawn(t.ticker("b"));
    rig.run(2);
    first.stop();
    rig.spawn(t.ticker("c"));
    rig.run(2);
    assert_eq!(t.take(), "a@1 b@1 a@2 b@2 b@3 c@3 b@4 c@4");
}

#[test]
fn start_order_is_that_of_the_starts_not_of_creation() {
    let (rig, t) = rig();
    let created = rig.build().create(t.ticker("created"));
    let id = created.id();
    rig.spawn(t.ticker("spawned"));
    created.start();
    created.start();
    rig.run(1);
    assert_eq!(t.take(), "spawned@1 created@1");
    assert_eq!(created.id(), id);
}

#[test]
fn a_new_priority_counts_from_the_next_frame() {
    let (rig, t) = rig();
    let a = rig.spawn(t.ticker("a"));
    rig.spawn(co!([t]
        t.log("b");
        t.after(wait::next_frame(), "b").await;
        me().set_priority(1);
        loop { t.after(wait::next_frame(), "b").await }
    ));
    rig.run(3);
    a.set_priority(2);
    rig.run(1);
    assert_eq!(t.take(), "a@1 b@1 a@2 b@2 b@3 a@3 a@4 b@4");
}

#[test]
fn a_priority_set_just_before_a_first_step_is_not_lost() {
    let (rig, t) = rig();
    rig.spawn(t.ticker("a"));
    let b = rig.spawn(t.ticker("b"));
    rig.build()
        .priority(5)
        .spawn(async move { b.set_priority(1) });
    rig.run(2);
    assert_eq!(t.take(), "a@1 b@1 b@2 a@2");
}

#[test]
fn thousands_are_sorted_too() {
    let (rig, _) = rig();
    let order = Rc::new(RefCell::new(Vec::new()));
    let priority = |index: i32| index * 7919 % 11 - 5;
    for index in 0..3000 {
        let body = co!([order] order.borrow_mut().push(index));
        rig.build().priority(priority(index)).spawn(body);
    }
    rig.run(1);
    let mut expected: Vec<_> = (0..3000).collect();
    expected.sort_by_key(|&index| -priority(index));
    assert_eq!(order.take(), expected);
}

#[test]
fn a_spawn_from_inside_steps_later_in_the_same_frame() {
    let (rig, t) = rig();
    rig.spawn(co!([t] me().spawner().build().priority(5).spawn(t.ticker("new")); t.log("a")));
    rig.spawn(t.ticker("b"));
    rig.run(2);
    assert_eq!(t.take(), "a@1 b@1 new@1 new@2 b@2");
}

#[test]
fn needless_wake_ups_never_give_a_frame_twice() {
    let ((rig, t), gate, probe) = (rig(), Gate::default(), Probe::default());
    let handle = rig.spawn(probe.watch(wait::race(t.ticker("x"), gate.wait())));
    rig.spawn(co!([gate] loop { gate.rattle(); wait::next_frame().await; }));
    rig.run(2);
    handle.resume_now();
    rig.run(1);
    assert_eq!(t.take(), "x@1 x@2 x@3");
    assert_eq!(probe.polls_and_drops(), (7, 0));
}

#[test]
fn a_step_limit_serves_everyone_in_turn() {
    let (rig, _) = rig();
    rig.set_max_steps_per_frame(50);
    let spin = || async {
        loop {
            wait::next_frame().await;
        }
    };
    let handles: Vec<_> = (0..1000)
        .map(|i| rig.build().priority(i % 7).spawn(spin()))
        .collect();
    for lap in 1..=3 {
        rig.run(20);
        assert!(handles.iter().all(|handle| handle.info().steps == lap));
    }
}

#[test]
fn carried_steps_come_before_higher_priorities() {
    let (rig, t) = rig();
    rig.set_max_steps_per_frame(2);
    for (priority, label) in [(3, "a"), (2, "b"), (1, "c")] {
        rig.build().priority(priority).spawn(t.ticker(label));
    }
    rig.run(2);
    rig.set_max_steps_per_frame(0);
    rig.run(2);
    assert_eq!(t.take(), "a@1 b@1 c@2 a@2 b@3 a@3 c@3 a@4 b@4 c@4");
}

#[test]
fn carried_steps_respect_a_stop_and_a_pause() {
    let (rig, t) = rig();
    rig.set_max_steps_per_frame(1);
    let [_, b, c, _] = ["a", "b", "c", "d"].map(|label| rig.spawn(t.after(async {}, label)));
    rig.run(1);
    b.stop();
    c.pause();
    rig.run(2);
    c.resume();
    rig.run(2);
    assert_eq!(t.take(), "a@1 d@2 c@4");
}

#[test]
fn an_empty_time_budget_still_takes_one_step_a_frame() {
    let (rig, t) = rig();
    rig.set_frame_budget(Some(Duration::ZERO));
    rig.spawn(t.ticker("a"));
    rig.spawn(t.ticker("b"));
    rig.run(3);
    assert_eq!(t.take(), "a@1 b@2 a@3");
}

#[test]
fn signals_and_the_end_of_the_frame_stand_outside_the_budget() {
    let ((rig, t), gate) = (rig(), Gate::default());
    rig.set_max_steps_per_frame(1);
    let listener = rig.start(t.after(gate.wait(), "signal"));
    rig.start(t.after(wait::end_of_frame(), "end"));
    rig.spawn(co!([t] gate.open(); listener.resume_now(); t.log("emitted")));
    rig.run(1);
    assert_eq!(t.take(), "signal@1 emitted@1 end@1");
}

#[test]
fn checkpoints_go_on_while_steps_are_left() {
    let (rig, t) = rig();
    let work = || co!([t] for _ in 0..4 { t.log("w"); wait::checkpoint().await });
    rig.start(work());
    assert_eq!(t.take(), "w@0 w@0 w@0 w@0");
    rig.set_max_steps_per_frame(3);
    rig.spawn(work());
    rig.run(3);
    assert_eq!(t.take(), "w@1 w@1 w@1 w@2");
}

#[test]
fn checkpoints_yield_once_the_time_is_spent() {
    let (rig, t) = rig();
    rig.set_frame_budget(Some(Duration::from_millis(1)));
    rig.spawn(co!([t] loop {
        t.log("w");
        std::thread::sleep(Duration::from_millis(2));
        wait::checkpoint().await;
    }));
    rig.run(3);
    assert_eq!(t.take(), "w@1 w@2 w@3");
}
