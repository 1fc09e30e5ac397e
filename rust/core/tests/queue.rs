//! Coroutines that take turns under one name.

mod common;

use common::{Rig, Trace, me, rig};
use godot_coroutines_core::{Builder, Coroutine, Owner, State, StopReason};

fn queued(rig: &Rig, owner: &Owner) -> Builder {
    rig.build().owner(owner.clone()).at_once().enqueued("say")
}

fn four(rig: &Rig, t: &Trace, owner: &Owner) -> [Coroutine; 4] {
    ["a", "b", "c", "d"].map(|label| {
        let t = t.clone();
        queued(rig, owner)
            .spawn_restartable(move || t.idler(label))
            .untyped()
    })
}

#[test]
fn each_starts_after_the_cleanup_of_those_before_it() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let [a, b, c, d] = four(&rig, &t, &owner);
    d.start();
    assert_eq!((d.state(), rig.count()), (State::Ready, 4));
    assert_eq!(d.info().waiting_on, "its turn in a queue");
    b.stop();
    assert_eq!(c.queued_behind(), Some(a.clone()));
    rig.run(1);
    a.stop();
    rig.run(1);
    c.stop();
    rig.run(1);
    assert_eq!(t.take(), "+a@0 -a@1 +c@2 -c@2 +d@3");
}

#[test]
fn replacing_stopping_all_and_freeing_the_owner_clear_the_queue() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let [.., last] = four(&rig, &t, &owner);
    rig.build()
        .owner(owner.clone())
        .replacing("say")
        .at_once()
        .spawn(t.idler("x"));
    assert_eq!(last.stop_reason(), Some(StopReason::Replaced));
    four(&rig, &t, &owner);
    assert_eq!(rig.stop_all(), 5);
    four(&rig, &t, &owner);
    owner.free();
    rig.run(2);
    assert_eq!(t.take(), "+a@0 -a@0 +x@0 -x@0 +a@0 -a@0");
    assert_eq!(rig.count(), 0);
}

#[test]
fn a_restart_keeps_its_place_and_an_ended_one_joins_the_end() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let [a, b, c, d] = four(&rig, &t, &owner);
    let (again, b) = (a.restart().unwrap(), b.restart().unwrap());
    rig.run(1);
    a.restart();
    for running in [again, b, c, d] {
        running.stop();
        rig.run(1);
    }
    let order = "+a@0 -a@0 +a@0 -a@1 +b@2 -b@2 +c@3 -c@3 +d@4 -d@4 +a@5";
    assert_eq!(t.take(), order);
}

#[test]
fn a_long_queue_of_short_coroutines_drains_without_nesting() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let first = queued(&rig, &owner).spawn(t.idler("a"));
    (0..20_000).for_each(|_| _ = queued(&rig, &owner).spawn(async {}));
    queued(&rig, &owner).spawn(t.idler("z"));
    first.stop();
    rig.run(1);
    assert_eq!(t.take(), "+a@0 -a@0 +z@1");
}

#[test]
fn spawn_if_idle_gives_the_live_one_unless_that_is_ending() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let (spawner, trace) = (rig.spawner(), t.clone());
    let start = move |label| {
        let builder = spawner.build().owner(owner.clone()).at_once();
        builder.spawn_if_idle("say", trace.idler(label))
    };
    let first = start("a");
    assert_eq!(start("b"), first);
    let owner = first.owner().unwrap();
    first.stop();
    queued(&rig, &owner).spawn(co!([t] t.on_exit("-c"); me().stop(); start("d");));
    rig.run(1);
    assert_eq!(t.take(), "+a@0 -a@0 -c@0 +d@1");
}

#[test]
fn a_queue_needs_an_owner() {
    let (rig, _) = rig();
    assert_eq!(
        rig.build().enqueued("say").spawn(async {}).state(),
        State::Failed
    );
    rig.expect_errors(&["a queue needs an owner"]);
}
