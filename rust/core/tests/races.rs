//! Once a race has been won, the children that lost it take no further step.

mod common;

use common::{Gate, rig};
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
