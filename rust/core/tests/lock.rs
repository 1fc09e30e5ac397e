//! Locks.

mod common;

use common::{Trace, me, rig};
use godot_coroutines_core::{Lock, Owner, State, wait};

/// Holds a permit for some frames.
fn visit(
    lock: &Lock,
    t: &Trace,
    label: &'static str,
    frames: u64,
) -> impl Future<Output = ()> + use<> {
    co!([lock, t]
        let _guard = lock.acquire().await;
        t.log(label);
        wait::frames(frames).await;
    )
}

#[test]
fn waiters_go_on_in_the_order_in_which_they_came_whatever_their_priority() {
    let ((rig, t), lock) = (rig(), Lock::new(2));
    let held = [lock.try_acquire(), lock.try_acquire()];
    for (priority, label) in (0..).zip(["a", "b", "c"]) {
        rig.build()
            .priority(priority)
            .at_once()
            .spawn(visit(&lock, &t, label, 2));
    }
    drop(held);
    assert!(lock.try_acquire().is_none(), "a newcomer does not overtake");
    rig.run(4);
    assert_eq!(t.take(), "a@1 b@1 c@3");
}

#[test]
fn a_permit_comes_back_however_its_holder_ends() {
    let ((rig, _), lock) = (rig(), Lock::default());
    let forgetful = || {
        co!([lock]
            std::mem::forget(lock.acquire().await);
            wait::next_frame().await;
        )
    };
    rig.start(forgetful()).stop();
    rig.start(forgetful());
    assert!(lock.try_acquire().is_none());
    rig.run(1);
    rig.start(co!([lock] let _guard = lock.acquire().await; wait::fail::<()>("oops").await));
    rig.expect_errors(&["oops"]);
    assert!(lock.try_acquire().is_some());
}

#[test]
fn a_waiter_that_is_stopped_or_paused_after_its_wake_up_passes_its_turn_on() {
    let ((rig, t), lock) = (rig(), Lock::default());
    let held = lock.try_acquire();
    let [a, b, _c, _d] = ["a", "b", "c", "d"].map(|it| rig.start(visit(&lock, &t, it, 2)));
    drop(held);
    a.stop();
    b.pause();
    rig.run(1);
    b.resume();
    rig.run(5);
    assert_eq!(t.take(), "c@1 b@3 d@5");
}

#[test]
fn held_waiters_keep_their_order_whichever_is_released_first() {
    let ((rig, t), lock) = (rig(), Lock::default());
    let (held, owners) = (lock.try_acquire(), [Owner::new(), Owner::new()]);
    for (owner, label) in owners.iter().zip(["a", "b"]) {
        owner.set_held(true);
        rig.build()
            .owner(owner.clone())
            .at_once()
            .spawn(visit(&lock, &t, label, 1));
    }
    drop(held);
    assert!(lock.try_acquire().is_some(), "they block no one");
    owners.iter().rev().for_each(|owner| owner.set_held(false));
    rig.run(2);
    assert_eq!(t.take(), "a@1 b@2");
}

#[test]
fn waiting_for_ones_own_permit_fails() {
    let ((rig, _), lock) = (rig(), Lock::default());
    let twice =
        rig.start(co!([lock] let _guard = lock.acquire().await; drop(lock.acquire().await)));
    rig.run(1);
    assert_eq!(twice.state(), State::Failed);
    rig.expect_errors(&["Lock.acquire: this coroutine holds every permit"]);
    assert!(lock.try_acquire().is_some());
}

#[test]
fn the_items_of_one_group_may_share_a_lock() {
    let ((rig, t), lock) = (rig(), Lock::default());
    rig.start(co!([lock, t]
        wait::both(visit(&lock, &t, "a", 2), visit(&lock, &t, "b", 1)).await;
        wait::all(["c", "d"].map(|label| visit(&lock, &t, label, 2))).await;
    ));
    rig.run(8);
    assert_eq!(t.take(), "a@0 b@2 c@3 d@5");
}

#[test]
fn permits_may_change_while_it_is_held_but_not_to_zero() {
    let ((rig, t), lock) = (rig(), Lock::new(0));
    assert_eq!(lock.permits(), 1);
    for label in ["a", "b", "c"] {
        rig.start(visit(&lock, &t, label, 3));
    }
    lock.set_permits(2);
    rig.run(1);
    lock.set_permits(1);
    lock.set_permits(0);
    rig.run(4);
    assert_eq!(t.take(), "a@0 b@1 c@4");
    rig.expect_errors(&["permits must be at least 1"; 2]);
}

#[test]
fn it_tells_who_holds_it() {
    let ((rig, t), lock) = (rig(), Lock::new(2));
    rig.set_profiling(true);
    let holder = rig.start(visit(&lock, &t, "a", 5)).untyped();
    let _outside = lock.try_acquire();
    let waiter = rig.start(visit(&lock, &t, "b", 5));
    assert_eq!(waiter.info().waiting_on, "a lock");
    assert_eq!(waiter.awaited().coroutines, ("held by", vec![holder]));
    assert_eq!(format!("{lock:?}"), "Lock(2 of 2 held)");
}

#[test]
fn a_coroutine_that_was_stopped_from_inside_takes_no_permit() {
    let ((rig, t), lock) = (rig(), Lock::default());
    rig.start(co!([lock, t] me().stop(); visit(&lock, &t, "a", 1).await));
    assert_eq!(t.take(), "");
}

#[test]
fn run_holds_a_permit_for_each_round_of_a_loop_and_for_no_loser() {
    let ((rig, t), lock) = (rig(), Lock::default());
    rig.start(co!([lock, t]
        for round in 0..2 {
            lock.run(wait::frames(2)).await;
            t.log(round);
        }
        wait::race(lock.run(wait::frames(9)), wait::frames(1)).await;
        t.log(lock.try_acquire().is_some());
    ));
    rig.run(1);
    assert!(lock.try_acquire().is_none());
    rig.run(4);
    assert_eq!(t.take(), "0@2 1@4 true@5");
    rig.start(lock.run(wait::frames(9))).stop();
    assert!(lock.try_acquire().is_some());
}

#[test]
fn run_under_ones_own_lock_fails() {
    let ((rig, _), lock) = (rig(), Lock::default());
    let nested = rig.start(lock.run(lock.run(async {})));
    rig.run(1);
    assert_eq!(nested.state(), State::Failed);
    rig.expect_errors(&["Lock.run: this coroutine holds every permit"]);
}
