//! Waiting for several things: the right values, and nothing left behind.

mod common;

use std::pin::Pin;

use common::{Gate, Probe, rig};
use godot_coroutines_core::wait::{self, Either};

type Item = Pin<Box<dyn Future<Output = ()>>>;

#[test]
fn all_gives_values_in_input_order_and_polls_only_the_woken() {
    let ((rig, t), probe) = (rig(), Probe::default());
    let item = |frames| probe.watch(co!([t] wait::frames(frames).await; t.log(frames); frames));
    let handle = rig.start(wait::all([item(5), item(1), item(3)]));
    rig.run(5);
    assert_eq!(
        (t.take().as_str(), handle.result()),
        ("1@1 3@3 5@5", Some(vec![5, 1, 3]))
    );
    assert_eq!(probe.polls_and_drops(), (6, 3));
    assert_eq!(
        rig.start(wait::all(Vec::<Item>::new())).result(),
        Some(Vec::new())
    );
}

#[test]
fn a_large_group_polls_each_item_twice() {
    let ((rig, _), probe) = (rig(), Probe::default());
    let items = (0..20_000).map(|index| probe.watch(wait::frames(1 + index % 500)));
    let handle = rig.start(wait::all(items.collect::<Vec<_>>()));
    rig.run(500);
    assert_eq!(
        (probe.polls_and_drops(), handle.info().steps),
        ((40_000, 20_000), 501)
    );
}

#[test]
fn any_drops_the_losers_before_it_returns() {
    let ((rig, t), gate, probe) = (rig(), Gate::default(), Probe::default());
    let loser = co!([t] let _local = t.on_drop("loser"); wait::seconds(0.1).await);
    let items: [Item; 2] = [Box::pin(loser), Box::pin(gate.wait())];
    rig.start(probe.watch(co!([t]
        t.log(wait::any(items).await.0);
        std::future::pending::<()>().await;
    )));
    gate.open();
    rig.run(20);
    assert_eq!(
        (t.take().as_str(), probe.polls_and_drops()),
        ("loser@1 1@1", (2, 0))
    );
}

#[test]
fn a_tie_goes_to_the_first_item_every_time() {
    let (rig, t) = rig();
    rig.start(co!([t] for _ in 0..3 {
        t.log(wait::any([0.1; 3].map(wait::seconds)).await.0);
        assert_eq!(wait::race(wait::frames(1), wait::frames(1)).await, Either::First(()));
    }));
    rig.run(21);
    assert_eq!(t.take(), "0@6 0@13 0@20");
}

#[test]
fn frame_waits_in_nested_groups_see_every_frame_once() {
    let (rig, t) = rig();
    let inner = |label| wait::all([t.ticker(label)]);
    let handle = rig.start(wait::all([inner("a"), inner("b")]));
    rig.run(2);
    handle.pause();
    rig.run(2);
    handle.resume();
    rig.run(1);
    assert_eq!(t.take(), "a@0 b@0 a@1 b@1 a@2 b@2 a@5 b@5");
    assert_eq!(handle.info().steps, 4);
}

#[test]
fn every_timer_of_a_group_follows_pauses_and_speeds() {
    let (rig, t) = rig();
    let item = |seconds, label| t.after(wait::seconds(seconds), label);
    let handle = rig.start(wait::both(wait::all([item(1.0, "b")]), item(0.5, "a")));
    handle.pause();
    rig.run(10);
    handle.set_speed_scale(2.0);
    handle.resume();
    rig.run(30);
    assert_eq!((t.take().as_str(), handle.is_done()), ("a@25 b@40", true));
}

#[test]
fn a_predicate_is_never_called_after_its_timeout() {
    let (rig, t) = rig();
    let handle = rig.start(co!([t]
        let late = wait::timeout(0.05, wait::until(|| { t.log("check"); false })).await;
        (late, wait::timeout(0.05, wait::frames(3)).await)
    ));
    rig.run(9);
    assert_eq!(t.take(), "check@0 check@1 check@2 check@3");
    assert_eq!(handle.result(), Some((None, Some(()))));
}

#[test]
fn cancelled_timers_never_fire_for_their_successors() {
    let (rig, t) = rig();
    rig.start(t.after(wait::seconds(20.0), "sleeper"));
    let handle = rig.start(co!([t]
        for _ in 0..1000 {
            wait::timeout(10.0, wait::next_frame()).await;
        }
        t.after(wait::seconds(11.0), "racer").await;
    ));
    rig.run(1700);
    assert_eq!(
        (t.take().as_str(), handle.info().steps),
        ("sleeper@1200 racer@1660", 1002)
    );
}
