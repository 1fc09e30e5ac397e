//! A skip runs every line once, inside the call, and cannot run for ever.

mod common;

use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

use common::{Gate, Rig, Trace, me, rig};
use godot_coroutines_core::embed::{GameSkip, described};
use godot_coroutines_core::{Callback, Channel, Coroutine, Owner, State, wait};

#[test]
fn a_cutscene_reaches_its_end_inside_the_call() {
    let (rig, t) = rig();
    let scene = rig.start(co!([t]
        t.after(wait::seconds(2.0), "seconds").await;
        t.after(wait::frames(60), "frames").await;
        t.after(wait::interval(1.0), "interval").await;
        t.after(wait::real_seconds(100.0), "real").await;
        t.after(wait::end_of_frame(), "end").await;
        t.after(wait::all([wait::seconds(0.0), wait::physics_frames(58)]), "all").await;
        assert_eq!(wait::next_frame().await, 1.0 / 60.0);
    ));
    rig.run(1);
    scene.skip();
    assert_eq!(t.take(), "seconds@1 frames@1 interval@1 real@1 end@1 all@1");
    assert_eq!(
        (scene.state(), scene.is_skipping()),
        (State::Completed, false)
    );
    assert!((scene.elapsed() - 5.0).abs() < 1e-4, "{}", scene.elapsed());
}

#[test]
fn children_are_skipped_and_strangers_are_not() {
    let (rig, t) = rig();
    let scene = rig.start(co!([t]
        let build = || me().spawner().build();
        build().child().spawn(t.after(wait::seconds(5.0), "early child")).await.unwrap();
        build().spawn(t.after(wait::frames(2), "stranger"));
        build().child().at_once().spawn(t.after(wait::frames(9), "late child")).await.unwrap();
        t.log("done");
    ));
    rig.run(1);
    scene.skip();
    rig.run(3);
    assert_eq!(t.take(), "early child@1 late child@1 done@1 stranger@4");
}

#[test]
fn other_waits_and_timeouts_still_wait_and_the_skip_goes_on_after_them() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let scene = rig.start(co!([t, gate]
        t.after(wait::timeout(0.1, wait::until(|| false)), "timeout").await;
        t.after(gate.wait(), "gate").await;
        t.after(wait::seconds(9.0), "done").await;
    ));
    scene.skip();
    rig.run(10);
    gate.open();
    rig.run(1);
    assert_eq!(t.take(), "timeout@6 gate@11 done@11");
}

#[test]
fn a_skip_from_inside_or_from_a_child_ends_in_that_frame() {
    for from_child in [false, true] {
        let (rig, t) = rig();
        rig.start(co!([t]
            let scene = me();
            let skipping = async move {
                wait::next_frame().await;
                wait::next_frame().await;
                scene.skip();
                wait::next_frame().await;
            };
            match from_child {
                true => me().spawner().build().child().at_once().spawn(skipping).await.unwrap(),
                false => skipping.await,
            }
            t.after(wait::seconds(9.0), "done").await;
        ));
        rig.run(4);
        assert_eq!(t.take(), "done@2");
    }
}

#[test]
fn a_paused_coroutine_is_skipped_once_it_resumes() {
    let (rig, t) = rig();
    let scene = rig.start(co!([t] for _ in 0..2 { t.after(wait::seconds(9.0), "x").await }));
    scene.pause();
    scene.skip();
    rig.run(2);
    scene.resume();
    rig.run(1);
    assert_eq!(t.take(), "x@3 x@3");
}

#[test]
fn endless_waits_are_skipped_without_using_up_the_clock() {
    let (rig, _) = rig();
    let scene = rig.start(async {
        wait::seconds(f64::INFINITY).await;
        wait::frames(u64::MAX).await;
    });
    scene.skip();
    assert_eq!((scene.state(), scene.elapsed()), (State::Completed, 0.0));
}

#[test]
fn an_endless_loop_meets_the_limit_and_runs_on_normally() {
    let (rig, _) = rig();
    let endless = rig.start(async {
        loop {
            wait::next_frame().await;
        }
    });
    let unstarted = rig.build().child_of(&endless);
    let unstarted = unstarted.create(wait::seconds(9.0));
    endless.skip();
    rig.expect_errors(&["has not ended after 100000 steps"]);
    assert_eq!(
        (endless.info().steps, endless.is_skipping()),
        (100_001, false)
    );
    assert!(!unstarted.is_skipping());
    rig.run(3);
    assert_eq!(endless.info().steps, 100_004);
}

#[test]
fn things_happen_in_the_order_in_which_they_would_have() {
    let run = |skipped: bool| {
        let (rig, t) = rig();
        let scene = rig.start(co!([t]
            me().spawner().build().child().at_once().spawn(co!([t]
                for step in ["a", "b", "c", "too late"] {
                    t.after(wait::seconds(0.3), step).await;
                }
            ));
            let (winner, ()) = wait::any([wait::seconds(3.0), wait::seconds(1.0)]).await;
            t.log(format!("winner{winner}"));
        ));
        if skipped {
            scene.skip();
        } else {
            rig.run(61);
        }
        assert_eq!(scene.state(), State::Completed);
        let trace = t.take();
        let words = trace.split(' ').filter_map(|entry| entry.split('@').next());
        words.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(run(false), "a b c winner1");
    assert_eq!(run(true), "a b c winner1");
}

#[test]
fn a_child_that_steps_every_frame_does_not_use_up_a_long_skip() {
    let (rig, t) = rig();
    let scene = rig.start(co!([t]
        me().spawner().build().child().spawn(async {
            loop {
                wait::next_frame().await;
            }
        });
        t.after(wait::seconds(86_400.0), "a day").await;
        t.after(wait::seconds(86_400.0), "another").await;
    ));
    scene.skip();
    assert_eq!(
        (scene.state(), t.take().as_str()),
        (State::Completed, "a day@0 another@0")
    );
}

#[test]
fn after_end_skip_each_wait_has_the_rest_of_its_time() {
    for from_child in [false, true] {
        let (rig, t) = rig();
        let scene = rig.start(co!([t]
            let child = me().spawner().build().child().at_once();
            child.spawn(co!([t]
                wait::seconds(1.0).await;
                if from_child {
                    me().end_skip();
                }
                t.after(wait::frames(70), "frames").await;
            ));
            wait::seconds(1.0).await;
            if !from_child {
                me().end_skip();
            }
            t.after(wait::seconds(2.0), "seconds").await;
        ));
        scene.skip();
        assert!(!scene.is_skipping());
        rig.run(121);
        // The child's first wait is due in the frame in which its parent ends the skip.
        let frames = if from_child { 70 } else { 71 };
        assert_eq!(t.take(), format!("frames@{frames} seconds@120"));
    }
}

#[test]
fn a_pause_and_a_speed_count_on_the_skips_clock() {
    let run = |skipped: bool| {
        let (rig, t) = rig();
        let scene = rig.start(co!([t]
            let child = || me().spawner().build().child().at_once();
            let paused = child().spawn(t.after(wait::seconds(1.0), "paused"));
            child().speed_scale(4.0).spawn(co!([t]
                let mut time = 0.0;
                while time < 3.0 {
                    time += wait::next_frame().await;
                }
                t.log("fast");
            ));
            wait::seconds(0.5).await;
            paused.pause();
            t.after(wait::seconds(1.0), "resumes").await;
            paused.resume();
            t.after(wait::seconds(0.4), "before").await;
            t.after(wait::seconds(0.2), "after").await;
        ));
        match skipped {
            true => scene.skip(),
            false => rig.run(130),
        }
        let words: Vec<_> = t
            .take()
            .split(' ')
            .map(|it| it.replace(|c: char| !c.is_alphabetic(), ""))
            .collect();
        (words.join(" "), (scene.elapsed() * 60.0).round())
    };
    let expected = ("fast resumes before paused after".to_owned(), 126.0);
    assert_eq!([run(false), run(true)], [expected.clone(), expected]);
}

#[test]
fn the_wait_for_a_skip_ends_as_one_begins_also_in_a_group_and_in_a_fast_forward() {
    for forwards in [false, true] {
        let ((rig, t), ended) = (rig(), Rc::new(Cell::new(false)));
        let scene = rig.start(co!([t]
            let child = me().spawner().build().child().at_once();
            let prompt = child.spawn(co!([t] t.after(wait::all([wait::skip()]), "child").await));
            prompt.await.unwrap();
            t.after(wait::skip(), "at once").await;
            me().end_skip();
            std::future::pending::<()>().await;
        ));
        rig.run(2);
        let flag = ended.clone();
        let forwarded = forwards.then(|| GameSkip::new(Rc::new(move || flag.set(true))));
        if !forwards {
            scene.skip();
        }
        rig.run(1);
        let frame = if forwards { 3 } else { 2 };
        assert_eq!(t.take(), format!("child@{frame} at once@{frame}"));
        assert_eq!((ended.get(), scene.is_skipping()), (forwards, forwards));
        drop(forwarded);
        assert!(!scene.is_skipping());
    }
}

/// Gives a coroutine two children that loop, on time and on frames, and counts their rounds.
fn loop_beside(rig: &Rig, parent: &Coroutine) -> Rc<[Cell<u32>; 2]> {
    let rounds = Rc::<[Cell<u32>; 2]>::default();
    let child = || rig.build().child_of(parent).at_once();
    child().spawn(co!([rounds] loop {
        wait::seconds(1.0).await;
        rounds[0].update(|count| count + 1);
    }));
    child().spawn(co!([rounds] loop {
        wait::next_frame().await;
        rounds[1].update(|count| count + 1);
    }));
    rounds
}

#[test]
fn children_keep_the_normal_pace_while_the_skip_waits_for_the_outside() {
    for way in ["signal", "condition", "timeout", "child", "stranger"] {
        let ((rig, _), gate, is_open) = (rig(), Gate::default(), Rc::new(Cell::new(false)));
        let scene = rig.start(co!([gate, is_open]
            wait::seconds(2.5).await;
            let (signal, build) = (described("a signal", gate.wait()), me().spawner().build());
            match way {
                "signal" => signal.await,
                "condition" => wait::until(|| is_open.get()).await,
                "timeout" => wait::timeout(9.0, wait::all([signal])).await.map(drop).unwrap(),
                "child" => build.child().spawn(signal).await.unwrap(),
                _ => build.spawn(signal).await.unwrap(),
            }
            wait::seconds(10.0).await;
        ));
        let rounds = loop_beside(&rig, &scene);
        let counted = || [rounds[0].get(), rounds[1].get()];
        scene.skip();
        assert_eq!(counted(), [2, 150], "{way}");
        rig.run(29);
        assert_eq!((counted(), scene.is_skipping()), ([2, 179], true), "{way}");
        gate.open();
        is_open.set(true);
        rig.run(1);
        assert_eq!((counted(), scene.is_done()), ([12, 779], true), "{way}");
    }
}

#[test]
fn a_skip_does_not_stand_for_what_its_own_time_brings() {
    let ((rig, t), lines) = (rig(), Channel::new(0));
    let scene = rig.start(co!([t]
        let signal = || described("a signal", std::future::pending::<()>());
        t.after(wait::race(signal(), wait::seconds(5.0)), "race").await;
        me().spawner().build().child().spawn(co!([lines]
            wait::seconds(5.0).await;
            lines.send(()).await.unwrap();
        ));
        t.after(lines.receive(), "line").await;
    ));
    scene.skip();
    assert_eq!(t.take(), "race@0 line@0");
}

#[test]
fn a_child_can_be_skipped_while_the_skip_of_its_parent_stands() {
    let (rig, t) = rig();
    let scene = rig.start(wait::until(|| false));
    let child = rig
        .build()
        .child_of(&scene)
        .spawn(t.after(wait::seconds(5.0), "child"));
    scene.skip();
    rig.run(1);
    child.skip();
    assert_eq!(t.take(), "child@1");
}

/// Stands in for a wait for a signal, which `resume_now` ends.
async fn emission(t: &Trace) {
    let mut has_waited = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_waited, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
    t.log("heard");
}

#[test]
fn after_a_signal_a_skip_goes_on_in_the_flush_and_not_in_the_emission() {
    for callback in [Callback::Idle, Callback::Physics, Callback::Manual] {
        let (rig, t) = rig();
        let scene = rig.build().callback(callback).at_once().spawn(co!([t]
            wait::seconds(1.0).await;
            emission(&t).await;
            t.after(wait::seconds(1.0), "done").await;
        ));
        scene.skip();
        rig.flush_requests();
        scene.resume_now();
        assert_eq!((t.take(), rig.flush_requests()), ("heard@0".to_owned(), 1));
        assert!(rig.needs_flush());
        rig.flush();
        assert_eq!(t.take(), "done@0");
    }
}

#[test]
fn a_skip_goes_on_for_a_joined_child_that_waits_for_its_turn() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let scene = rig.start(co!([t]
        wait::seconds(1.0).await;
        let line = |text| {
            let queue = me().spawner().build().child().owner(owner.clone()).enqueued("say");
            queue.spawn(t.after(wait::seconds(5.0), text))
        };
        line("first");
        line("second").await.unwrap();
    ));
    scene.skip();
    assert_eq!(t.take(), "first@0 second@0");
}

#[test]
fn the_end_of_a_skip_reaches_a_coroutine_that_has_left_its_tree() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let scene = rig.start(wait::until(|| false));
    let child = rig.build().child_of(&scene).at_once().spawn(co!([t, gate]
        described("a signal", gate.wait()).await;
        t.after(wait::frames(3), "done").await;
    ));
    scene.skip();
    child.set_parent(None);
    scene.end_skip();
    assert!(!child.is_skipping());
    gate.open();
    rig.run(5);
    assert_eq!(t.take(), "done@4");
}
