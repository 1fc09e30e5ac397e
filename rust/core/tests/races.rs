//! Once a race has been won, the children that lost it take no further step.

mod common;

use common::{Gate, me, rig};
use godot_coroutines_core::wait;

#[test]
fn a_loser_that_is_due_before_its_racer_stands_back() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    rig.start(co!([t]
        let loser = spawner.build().child().priority(1).spawn(t.ticker("loser"));
        wait::race(loser.join(), wait::frames(2)).await;
        t.log("won");
    ));
    rig.run(4);
    assert_eq!(t.take(), "loser@1 won@2");
}

#[test]
fn a_wake_up_that_wins_nothing_costs_the_items_no_frame() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let spawner = rig.spawner();
    rig.start(co!([t, gate]
        let item = spawner.build().child().priority(1).at_once().spawn(t.ticker("item"));
        wait::race(item.join(), gate.wait()).await;
    ));
    for _ in 0..3 {
        gate.rattle();
        rig.run(1);
    }
    assert_eq!(t.take(), "item@0 item@1 item@2 item@3");
}

#[test]
fn a_racer_that_steps_during_the_winners_cleanup_lets_no_loser_go_on() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    rig.start(co!([t]
        let racer = me();
        let winner = spawner.build().child().at_once().spawn(async move {
            godot_coroutines_core::on_exit(move || racer.skip());
            wait::frames(1).await;
        });
        let loser = spawner.build().child().at_once().spawn(co!([t]
            wait::seconds(5.0).await;
            t.log("loser");
        ));
        let first = wait::race(winner.join(), loser.join()).await;
        t.log(matches!(first, wait::Either::First(_)));
    ));
    rig.run(2);
    assert_eq!(t.take(), "true@1");
}

#[test]
fn stopping_a_racer_stops_its_items() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    let racer = rig.start(co!([t]
        let item = spawner.build().child().at_once().spawn(t.ticker("item"));
        wait::race(item.join(), wait::frames(9)).await;
    ));
    racer.stop();
    rig.run(2);
    assert_eq!(t.take(), "item@0");
}
