//! The words for each kind of wait, with and without tracing.

mod common;

use std::future::pending;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::rc::Rc;

use common::{Rig, me, rig};
use godot_coroutines_core::embed::{GameSkip, Label, described};
use godot_coroutines_core::{Channel, Coroutine, Lock, Promise, wait};

type Wait = Pin<Box<dyn Future<Output = ()>>>;

fn boxed(wait: impl Future + 'static) -> Wait {
    Box::pin(async { drop(wait.await) })
}

/// Gives each wait with its words as a coroutine's wait, and as an item of a group.
#[rustfmt::skip]
fn table(rig: &Rig) -> Vec<(Wait, &'static str, &'static str)> {
    let (lock, promise) = (Lock::new(1), Promise::<()>::new());
    let (taken, settled) = (lock.try_acquire(), promise.wait());
    let other = rig.start(pending::<()>());
    let never = || wait::until(|| false);
    vec![
        (boxed(pending::<()>()), "a future", "a future"),
        (boxed(wait::next_frame()), "next frame", "next frame"),
        (boxed(wait::seconds(2.0)), "seconds (2.00 s left)", "2 seconds"),
        (boxed(wait::seconds(f64::INFINITY)), "seconds (endless)", "inf seconds"),
        (boxed(wait::real_seconds(f64::INFINITY)), "real seconds (endless)", "inf real seconds"),
        (boxed(wait::interval(2.0)), "seconds (2.00 s left)", "an interval of 2 seconds"),
        (boxed(wait::frames(3)), "frames (3 left)", "3 frames"),
        (boxed(wait::physics_frames(3)), "physics frames (3 left)", "3 physics frames"),
        (boxed(wait::end_of_frame()), "end of frame", "end of frame"),
        (boxed(never()), "a predicate", "a predicate"),
        (boxed(other.ended()), "another coroutine", "another coroutine"),
        (boxed(async move { (lock.acquire().await, taken) }), "a lock", "a lock"),
        (boxed(async { (settled.await, promise) }), "a promise", "a promise"),
        (boxed(Channel::new(0).send(1)), "a channel to send to", "a channel to send to"),
        (boxed(Channel::<()>::new(1).receive()), "a channel to receive from", "a channel to receive from"),
        (boxed(wait::all([never(), never()])), "a group of waits", "all of 2 items"),
        (boxed(wait::any([never()])), "a group of waits", "any of 1 items"),
        (boxed(wait::timeout(2.0, never())), "a predicate", "any of 2 items"),
        (boxed(wait::race(never(), wait::frames(3))), "frames (3 left)", "any of 2 items"),
        (boxed(wait::both(wait::frames(3), never())), "a predicate", "all of 2 items"),
    ]
}

fn words(coroutine: &Coroutine) -> String {
    coroutine.info().waiting_on
}

#[test]
fn each_wait_has_its_words() {
    for traces in [false, true] {
        let (rig, _) = rig();
        rig.set_profiling(traces);
        for (wait, expected, _) in table(&rig) {
            assert_eq!(words(&rig.start(wait)), expected);
        }
        assert_eq!(words(&rig.spawn(async {})), "its first step");
    }
}

#[test]
fn each_item_has_its_words() {
    let (rig, _) = rig();
    rig.set_profiling(true);
    for (wait, _, expected) in table(&rig) {
        let group = rig.start(wait::all([wait]));
        assert_eq!(group.awaited().items[0].1.text, expected);
    }
}

#[test]
fn the_outermost_label_stands_until_its_wait_is_over() {
    let (rig, _) = rig();
    let handle = rig.start(async {
        let inner = described("inner", wait::frames(1));
        described(Label::named("door", 7), inner).await;
        described(Label::INNER, wait::frames(2)).await;
        wait::each_frame(|_| ControlFlow::Break(())).await;
        wait::next_frame().await;
        me().suspend_on(Label::coroutine(3), None);
        pending::<()>().await;
    });
    assert_eq!(handle.label().kind(), "door");
    let frames = ["frames (2 left)", "frames (1 left)", "each frame"];
    for expected in [&["door 7"], &frames[..], &["next frame", "coroutine #3"]].concat() {
        assert_eq!(words(&handle), expected);
        rig.run(1);
    }
}

fn waits_for_the_world(coroutine: &Coroutine) -> bool {
    coroutine.waits_only_for(|label, is_limited| match label.kind() {
        "a signal" => is_limited,
        kind => ["a press", "real seconds"].contains(&kind),
    })
}

#[test]
#[rustfmt::skip]
fn a_skip_of_the_game_sees_all_that_a_coroutine_has_been_waiting_for() {
    let (rig, _) = rig();
    let press = || boxed(described("a press", pending::<()>()));
    let signal = || boxed(described("a signal", pending::<()>()));
    let time = || boxed(wait::seconds(9.0));
    let joining = |wait: Wait| boxed(rig.start(wait).ended());
    let beside = boxed(async move {
        me().spawner().build().child().spawn(time());
        press().await;
    });
    let table = [
        (press(), true),
        (beside, true),
        (signal(), false),
        (boxed(pending::<()>()), false),
        (boxed(wait::real_seconds(1000.0)), true),
        (boxed(wait::timeout(5.0, signal())), true),
        (boxed(wait::timeout(5.0, time())), false),
        (boxed(wait::real_timeout(f64::INFINITY, signal())), false),
        (boxed(wait::timeout(5.0, joining(boxed(wait::all([signal(), press()]))))), true),
        (boxed(wait::any([joining(time()), press()])), false),
        (boxed(wait::all([boxed(wait::frames(1)), joining(press())])), true),
        (boxed(wait::all([boxed(wait::timeout(5.0, press())), signal()])), false),
    ];
    let table = table.map(|(wait, expected)| (rig.start(wait), expected));
    rig.run(2);
    let _skip = GameSkip::new(Rc::new(|| ()));
    rig.flush();
    for (row, (coroutine, expected)) in table.iter().enumerate() {
        assert_eq!(waits_for_the_world(coroutine), *expected, "row {row}");
    }
}

#[test]
fn coroutines_that_join_each_other_wait_for_nothing() {
    let ((rig, _), other) = (rig(), Promise::<Coroutine>::new());
    let _skip = GameSkip::new(Rc::new(|| ()));
    let first = rig.start(co!([other] other.wait().await.unwrap().ended().await));
    other.resolve(rig.start(first.ended()).untyped());
    rig.run(1);
    assert!(!first.waits_only_for(|_, _| true));
}
