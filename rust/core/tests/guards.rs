//! Guards that clean up at the end of a scope.

mod common;

use common::{me, rig};
use godot_coroutines_core::{Owner, on_scope_exit, wait};

#[test]
fn a_helper_in_a_loop_cleans_up_each_time_and_when_its_owner_goes() {
    let ((rig, trace), owner) = (rig(), Owner::new());
    let builder = rig.build().owner(owner.clone()).at_once();
    builder.spawn(co!([trace] for round in 0.. {
        let trace = trace.clone();
        let _guard = on_scope_exit(move || trace.log(round));
        wait::next_frame().await;
    }));
    rig.run(2);
    owner.free();
    assert_eq!(trace.take(), "0@1 1@2 2@2");
}

#[test]
fn guards_and_cleanups_share_one_order_at_a_stop() {
    let (rig, trace) = rig();
    rig.start(co!([trace]
        let guard = |label| {
            let trace = trace.clone();
            on_scope_exit(move || trace.log(label))
        };
        let _first = guard(1);
        trace.on_exit(2);
        let (_third, fourth) = (guard(3), guard(4));
        fourth.release();
        me().stop();
        wait::next_frame().await;
    ));
    assert_eq!(trace.take(), "4@0 3@0 2@0 1@0");
}

#[test]
fn a_panic_in_a_guard_is_logged_and_its_coroutine_goes_on() {
    let (rig, _) = rig();
    let handle = rig.start(async {
        drop(on_scope_exit(|| panic!("oops")));
        7
    });
    assert_eq!(handle.result(), Some(7));
    rig.expect_errors(&["oops"]);
}
