//! A panic, wherever user code runs, touches one coroutine only.

mod common;

use common::{OnDrop, Probe, me, rig};
use godot_coroutines_core::{State, current, embed, on_exit, wait};

fn bomb() -> OnDrop {
    OnDrop::new(|| panic!("bomb"))
}

#[test]
fn a_panic_in_a_body_fails_it_alone() {
    // First steps and repeated steps take different paths.
    for frames in 0..4 {
        let ((rig, t), probe) = (rig(), Probe::default());
        rig.spawn(t.ticker("a"));
        let faulty = rig.build().name("faulty").spawn(probe.watch(async move {
            for _ in 0..frames {
                wait::next_frame().await;
            }
            panic!("boom {frames}");
        }));
        rig.spawn(t.ticker("b"));
        rig.run(5);
        assert_eq!(t.take(), "a@1 b@1 a@2 b@2 a@3 b@3 a@4 b@4 a@5 b@5");
        assert_eq!(
            (faulty.state(), probe.polls_and_drops()),
            (State::Failed, (frames + 1, 1))
        );
        rig.expect_errors(&[&format!("\"faulty\" failed: panic: boom {frames}")]);
        assert_eq!(current(), None);
    }
}

#[test]
fn a_failure_names_its_place() {
    embed::record_panic_locations();
    let (rig, _) = rig();
    let (panicked, line) = (rig.start(async { panic!("boom") }), line!());
    assert_eq!(
        panicked.error(),
        Some(format!("panic: boom ({}:{line})", file!()))
    );
    let (erred, line) = (rig.try_spawn(async { Err::<(), _>("no path") }), line!());
    let fine = rig.try_spawn(async { Ok::<_, String>(1) });
    rig.run(1);
    assert_eq!(
        erred.error(),
        Some(format!("no path (started at {}:{line})", file!()))
    );
    assert_eq!(fine.result(), Some(1));
    rig.expect_errors(&["boom", "no path"]);
}

#[test]
fn a_starter_outlives_the_panic_of_what_it_starts() {
    let (rig, _) = rig();
    let outer = rig.start(async {
        let outer = me();
        let inner = outer
            .spawner()
            .build()
            .child()
            .at_once()
            .spawn(async { panic!("inner") });
        assert_eq!(me(), outer);
        wait::next_frame().await;
        inner.state()
    });
    rig.run(1);
    assert_eq!(outer.result(), Some(State::Failed));
    rig.expect_errors(&["inner"]);
}

#[test]
fn panics_in_a_destructor_and_a_cleanup_spare_the_rest() {
    let (rig, t) = rig();
    let handle = rig.start(co!([t]
        t.on_exit("cleanup");
        on_exit(|| panic!("sloppy"));
        let _bomb = bomb();
        std::future::pending::<()>().await;
    ));
    rig.start(t.after(handle.ended(), "joined"));
    handle.stop();
    rig.run(1);
    assert_eq!(
        (t.take().as_str(), handle.state()),
        ("cleanup@0 joined@1", State::Stopped)
    );
    rig.expect_errors(&["bomb", "sloppy"]);
}

#[test]
fn panics_in_what_an_ended_coroutine_kept_spare_the_frame() {
    let (rig, t) = rig();
    let captured = bomb();
    rig.build().spawn_restartable(move || {
        let _owned = &captured;
        async { bomb() }
    });
    rig.spawn(t.ticker("x"));
    rig.run(2);
    assert_eq!(t.take(), "x@1 x@2");
    rig.expect_errors(&["bomb", "bomb"]);
}

#[test]
fn a_panic_whose_payload_panics_spares_the_frame() {
    struct Payload;
    impl Drop for Payload {
        fn drop(&mut self) {
            panic!("payload");
        }
    }
    let (rig, t) = rig();
    rig.spawn(async { std::panic::panic_any(Payload) });
    rig.spawn(t.ticker("x"));
    rig.run(2);
    assert_eq!(t.take(), "x@1 x@2");
    rig.expect_errors(&["(no message)"]);
}

#[test]
#[should_panic = "outside a coroutine"]
fn a_wait_outside_a_coroutine_panics() {
    futures_lite::future::block_on(wait::seconds(1.0));
}
