//! Who wins a race, and that the children which lost it take no further step.

mod common;

use std::pin::Pin;

use common::{Gate, OnDrop, Probe, Rig, Trace, me, rig};
use godot_coroutines_core::{Channel, Lock, Owner, ProcessMode, wait};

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

type Item = Pin<Box<dyn Future<Output = ()>>>;

/// Waits that all end in frame 6.
fn six_frames(t: &Trace) -> [Box<dyn Fn() -> Item>; 4] {
    let t = t.clone();
    [
        Box::new(|| Box::pin(wait::frames(6))),
        Box::new(|| Box::pin(wait::seconds(0.1))),
        Box::new(move || {
            let t = t.clone();
            Box::pin(wait::until(move || t.frame() >= 6))
        }),
        Box::new(|| {
            Box::pin(async {
                for _ in 0..6 {
                    wait::next_frame().await;
                }
            })
        }),
    ]
}

#[test]
fn a_tie_goes_to_the_earlier_item_whatever_the_kinds_of_wait() {
    let (rig, t) = rig();
    let (kinds, mut races) = (six_frames(&t), Vec::new());
    for (first, second) in kinds.iter().flat_map(|a| kinds.iter().map(move |b| (a, b))) {
        let (any, race) = (
            wait::any([first(), second()]),
            wait::race(first(), second()),
        );
        races.push(rig.start(wait::both(any, race)));
    }
    rig.run(6);
    for race in races {
        assert_eq!(race.result(), Some(((0, ()), wait::Either::First(()))));
    }
}

#[test]
fn in_a_pause_the_first_to_finish_wins() {
    let ((rig, _), early, late) = (rig(), Gate::default(), Gate::default());
    let items: [Item; 3] = [
        Box::pin(wait::frames(1)),
        Box::pin(late.wait()),
        Box::pin(early.wait()),
    ];
    let racer = rig.start(wait::any(items));
    racer.pause();
    early.open();
    late.open();
    racer.resume();
    rig.run(1);
    assert_eq!(racer.result(), Some((2, ())));
}

/// Races a child that is never held against `rival`, and is then held itself.
fn race_under_hold(rig: &Rig, t: &Trace, rival: Item) -> Owner {
    let (spawner, owner) = (rig.spawner(), Owner::new());
    let racer = co!([t]
        let child = spawner.build().child().process_mode(ProcessMode::Always);
        let child = child.at_once().spawn(t.ticker("item"));
        let item = async move {
            let join = child.join();
            let _stop = OnDrop::new(move || child.stop());
            _ = join.await;
        };
        let winner = wait::any([Box::pin(item), rival]).await;
        t.log(winner.0);
    );
    rig.build().owner(owner.clone()).at_once().spawn(racer);
    owner.set_held(true);
    owner
}

#[test]
fn an_item_runs_on_under_a_held_racer_until_a_rival_has_finished() {
    let (gate, half) = (Gate::default(), Gate::default());
    let rivals: [Item; 5] = [
        Box::pin(wait::until(|| false)),
        Box::pin(async { _ = wait::next_frame().await }),
        Box::pin(wait::frames(1)),
        Box::pin(gate.wait()),
        Box::pin(co!([gate, half] wait::all([half.wait(), gate.wait()]).await;)),
    ];
    for (index, rival) in rivals.into_iter().enumerate() {
        let (rig, t) = rig();
        let _owner = race_under_hold(&rig, &t, rival);
        gate.rattle();
        rig.run(1);
        if index == 4 {
            half.open();
        }
        rig.run(2);
        assert_eq!(t.take(), "item@0 item@1 item@2 item@3", "rival {index}");
    }
}

#[test]
fn a_held_racer_drops_its_losers_at_once_and_goes_on_after_the_hold() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let owner = race_under_hold(&rig, &t, Box::pin(gate.wait()));
    rig.run(1);
    gate.open();
    rig.run(3);
    assert_eq!((t.take().as_str(), rig.count()), ("item@0 item@1", 1));
    owner.set_held(false);
    rig.run(1);
    assert_eq!(t.take(), "1@5");
}

#[test]
fn a_closed_channel_lets_a_held_racer_sleep_and_wins_after_the_hold() {
    let ((rig, t), channel, probe) = (rig(), Channel::<u8>::new(1), Probe::default());
    let receive = probe.watch(channel.receive());
    let owner = race_under_hold(&rig, &t, Box::pin(async { _ = receive.await }));
    channel.close();
    rig.run(1);
    let polls = probe.polls_and_drops();
    rig.run(2);
    assert_eq!(probe.polls_and_drops(), polls);
    assert_eq!(t.take(), "item@0 item@1 item@2 item@3");
    owner.set_held(false);
    rig.run(1);
    assert_eq!((t.take().as_str(), rig.count()), ("1@4", 0));
}

#[test]
fn a_loser_that_leaves_the_hold_is_dropped_even_if_it_sleeps() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let child = rig.start(wait::seconds(100.0));
    let racer = rig.start(co!([t, gate, child]
        child.set_parent(Some(&me()));
        let item = async move {
            let join = child.join();
            let _stop = OnDrop::new(move || child.stop());
            _ = join.await;
        };
        t.log(matches!(wait::race(item, gate.wait()).await, wait::Either::Second(_)));
    ));
    racer.set_process_mode(ProcessMode::Disabled);
    gate.open();
    rig.run(2);
    assert_eq!(rig.count(), 2);
    child.set_process_mode(ProcessMode::Always);
    rig.run(1);
    assert_eq!((t.take().as_str(), rig.count()), ("", 1));
    racer.set_process_mode(ProcessMode::Inherit);
    rig.run(1);
    assert_eq!(t.take(), "true@4");
}

#[test]
fn judging_a_race_asks_no_condition_and_takes_no_permit() {
    let ((rig, t), gate, lock) = (rig(), Gate::default(), Lock::new(1));
    let permit = lock.try_acquire();
    let rival = co!([t, gate, lock]
        let asks = wait::until(|| { t.log("asked"); false });
        wait::race(gate.wait(), wait::race(asks, lock.acquire())).await;
    );
    let owner = race_under_hold(&rig, &t, Box::pin(rival));
    rig.run(1);
    drop(permit);
    gate.rattle();
    rig.run(1);
    assert_eq!(t.take(), "item@0 asked@0 item@1 item@2");
    owner.set_held(false);
    rig.run(1);
    assert_eq!(t.take(), "asked@3 1@3");
}

#[test]
fn what_the_winners_cleanup_sets_off_does_not_overtake_it() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let spawner = rig.spawner();
    rig.start(co!([t, gate]
        let racer = me();
        let winner = spawner.build().child().at_once().spawn(co!([gate]
            godot_coroutines_core::on_exit(move || {
                gate.open();
                racer.skip();
            });
            wait::frames(1).await;
        ));
        let first = wait::race(winner.join(), gate.wait()).await;
        t.log(matches!(first, wait::Either::First(_)));
    ));
    rig.run(1);
    assert_eq!(t.take(), "true@1");
}

#[test]
fn a_race_that_begins_during_an_items_cleanup_lets_no_loser_go_on() {
    let (rig, t) = rig();
    let (spawner, trace) = (rig.spawner(), t.clone());
    rig.start(async move {
        let ending = me();
        godot_coroutines_core::on_exit(move || {
            let racer = spawner.build().at_once().spawn(co!([spawner]
                let loser = spawner.build().child().at_once();
                let loser = loser.spawn(trace.after(wait::seconds(5.0), "loser"));
                wait::race(ending.ended(), loser.join()).await;
                trace.log("racer");
            ));
            racer.skip();
        });
        wait::frames(1).await;
    });
    rig.run(1);
    assert_eq!(t.take(), "racer@1");
}

#[test]
fn items_go_on_once_the_item_of_an_earlier_race_has_cleaned_up() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    rig.start(co!([t]
        let racer = me();
        let observed = spawner.build().at_once().spawn(async move {
            godot_coroutines_core::on_exit(move || racer.skip());
            wait::frames(2).await;
        });
        // The group goes, so that its waker wakes nobody, while the join lives on.
        let mut kept = observed.join();
        let items: [Pin<Box<dyn Future<Output = ()>>>; 2] =
            [Box::pin(async { _ = (&mut kept).await }), Box::pin(wait::frames(1))];
        wait::any(items).await;
        let item = spawner.build().child().at_once().spawn(t.after(wait::seconds(5.0), "item"));
        wait::race(item.join(), std::future::pending::<()>()).await;
    ));
    rig.run(3);
    assert_eq!(t.take(), "item@2");
}

#[test]
fn a_tie_in_a_skip_goes_to_the_earlier_item() {
    let (rig, t) = rig();
    let racer = rig.start(co!([t]
        for _ in 0..2 {
            let first = wait::race(wait::next_frame(), wait::frames(1)).await;
            t.log(matches!(first, wait::Either::First(_)));
        }
    ));
    racer.skip();
    assert_eq!(t.take(), "true@0 true@0");
}

#[test]
fn a_loser_that_is_due_before_its_racer_stands_back_in_a_skip() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    let racer = rig.start(co!([t]
        let loser = spawner.build().child().priority(1).at_once();
        wait::race(loser.spawn(t.after(wait::frames(2), "loser")).join(), wait::frames(2)).await;
        t.log("won");
    ));
    racer.skip();
    assert_eq!(t.take(), "won@0");
}

#[test]
fn a_held_racers_loser_does_not_take_its_first_step() {
    let (rig, t) = rig();
    let spawner = rig.spawner();
    rig.start(co!([t]
        me().set_process_mode(ProcessMode::Disabled);
        let (winner, loser) = (spawner.spawn(async {}), spawner.build().child().spawn(t.idler("loser")));
        let stopped = loser.clone();
        let stop = OnDrop::new(move || stopped.stop());
        wait::race(winner.join(), async move { (loser.await, stop) }).await;
    ));
    rig.run(2);
    assert_eq!((t.take().as_str(), rig.count()), ("", 1));
}
