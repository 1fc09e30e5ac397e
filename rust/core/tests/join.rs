//! Every joiner is released, with the result, after the cleanup and within the frame.

mod common;

use common::{Probe, me, rig};
use godot_coroutines_core::{Ended, State, StopReason, wait};

#[test]
fn every_joiner_gets_the_result() {
    let (rig, t) = rig();
    let answer = rig.start(co!([t] t.on_exit("cleanup"); wait::frames(2).await; 42));
    let join = || rig.start(co!([t, answer] t.log(answer.await.unwrap())));
    let _three = [join(), join(), join()];
    rig.run(3);
    join();
    assert_eq!(t.take(), "cleanup@2 42@2 42@2 42@2 42@3");
    assert_eq!(answer.result(), Some(42));
}

#[test]
fn a_single_joiner_takes_a_result_that_cannot_be_cloned() {
    let (rig, t) = rig();
    let maker = rig.spawn(co!([t] t.on_drop("dropped")));
    rig.spawn(co!([t] let _value = maker.await.unwrap(); t.after(wait::frames(1), "held").await));
    rig.run(2);
    assert_eq!(t.take(), "held@2 dropped@2");
}

#[test]
fn a_joiner_learns_of_a_stop_or_a_failure() {
    let (rig, _) = rig();
    let stopped = rig.start(wait::frames(9));
    let failing = rig.spawn(wait::fail::<()>("no ammo"));
    let joiner = rig.start(wait::both(stopped.join(), failing));
    stopped.stop();
    rig.run(1);
    let failed = Ended::Failed("no ammo".to_owned());
    assert_eq!(
        joiner.result(),
        Some((Err(Ended::Stopped(StopReason::Requested)), Err(failed)))
    );
    rig.expect_errors(&["no ammo"]);
}

#[test]
fn joining_oneself_fails() {
    let (rig, t) = rig();
    let handle = rig.start(co!([t] t.after(me().ended(), "never").await));
    assert_eq!((handle.state(), t.take().as_str()), (State::Failed, ""));
    rig.expect_errors(&["cannot wait for its own end"]);
}

#[test]
fn an_abandoned_join_wakes_nobody() {
    let ((rig, _), probe) = (rig(), Probe::default());
    let slow = rig.start(wait::frames(5));
    rig.start(probe.watch(async {
        wait::race(slow, wait::frames(1)).await;
        std::future::pending::<()>().await;
    }));
    rig.run(9);
    assert_eq!((probe.polls_and_drops(), rig.count()), ((2, 0), 1));
}

#[test]
fn a_long_chain_of_joins_ends_in_one_frame() {
    let (rig, _) = rig();
    let mut last = rig.start(async {
        wait::next_frame().await;
        0
    });
    for _ in 0..3000 {
        last = rig.start(async { last.await.unwrap() + 1 });
    }
    rig.run(1);
    assert_eq!((last.result(), rig.count()), (Some(3000), 0));
}

#[test]
fn a_panic_in_one_copy_of_the_result_spares_the_other_joiners() {
    struct Brittle(std::cell::Cell<bool>);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert!(!self.0.take(), "brittle");
            Self(false.into())
        }
    }
    let (rig, _) = rig();
    let maker = rig.start(async { Brittle(true.into()) });
    let states = [(); 2].map(|()| rig.start(maker.join()).state());
    assert_eq!(states, [State::Failed, State::Completed]);
    rig.expect_errors(&["brittle"]);
}
