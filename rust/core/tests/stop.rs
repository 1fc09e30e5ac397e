//! Stops and owners: no line runs afterwards, and everything is dropped once.

mod common;

use common::{Gate, Probe, me, rig};
use godot_coroutines_core::{Owner, Scheduler, State, StopReason, on_exit, wait};

#[test]
fn a_stop_drops_the_future_then_runs_cleanups_last_added_first() {
    let ((rig, t), probe) = (rig(), Probe::default());
    let handle = rig.start(probe.watch(co!([t]
        t.on_exit("first");
        let _local = t.on_drop("local");
        on_exit({ let t = t.clone(); move || { t.log("second"); t.on_exit("added late") } });
        t.after(wait::frames(1), "never").await;
    )));
    handle.stop();
    handle.stop();
    handle.resume();
    handle.skip();
    rig.run(2);
    assert_eq!(t.take(), "local@0 second@0 added late@0 first@0");
    assert_eq!(probe.polls_and_drops(), (1, 1));
    assert_eq!(
        (handle.stop_reason(), rig.count()),
        (Some(StopReason::Requested), 0)
    );
}

#[test]
fn a_stop_before_the_first_step_never_polls() {
    let ((rig, _), probe) = (rig(), Probe::default());
    rig.spawn(probe.watch(async {})).stop();
    let created = rig.build().create(probe.watch(async {}));
    created.stop();
    created.start();
    rig.run(1);
    assert_eq!(
        (probe.polls_and_drops(), created.state()),
        ((0, 2), State::Stopped)
    );
}

#[test]
fn a_stop_cancels_a_step_that_is_due_in_this_frame() {
    let (rig, t) = rig();
    let victim = rig.spawn(t.ticker("victim"));
    rig.build().priority(1).spawn(co!([t]
        wait::frames(2).await;
        victim.stop();
        me().spawner().build().at_once().spawn(t.ticker("heir"));
    ));
    rig.run(4);
    assert_eq!(t.take(), "victim@1 victim@2 heir@3 heir@4");
}

#[test]
fn a_stop_from_inside_ends_at_the_next_wait_even_a_ready_one() {
    for wait in 0..5 {
        let (rig, t) = rig();
        let ended = rig.start(async {});
        let handle = rig.start(co!([t]
            t.on_exit("cleanup");
            wait::next_frame().await;
            me().stop();
            t.log("runs on");
            match wait {
                0 => _ = wait::next_frame().await,
                1 => wait::until(|| true).await,
                2 => wait::checkpoint().await,
                3 => _ = ended.await,
                _ => _ = wait::all(Vec::<wait::Sleep>::new()).await,
            }
            t.log("never");
        ));
        rig.run(3);
        assert_eq!(t.take(), "runs on@1 cleanup@1", "wait {wait}");
        assert_eq!(handle.state(), State::Stopped);
    }
}

#[test]
fn a_return_after_a_stop_gives_no_result() {
    let (rig, t) = rig();
    let handle = rig.start(co!([t] me().stop(); t.on_drop("result")));
    assert_eq!(
        (handle.state(), t.take().as_str()),
        (State::Stopped, "result@0")
    );
}

#[test]
fn stop_all_works_from_a_predicate_and_from_a_cleanup() {
    let (rig, t) = rig();
    rig.start(t.idler("a"));
    rig.start(co!([t]
        on_exit({ let t = t.clone(); move || t.log(me().spawner().stop_all()) });
        std::future::pending::<()>().await;
    ));
    rig.spawn(co!([t]
        t.on_exit("-caller");
        wait::until(|| { t.log(me().spawner().stop_all()); true }).await;
        t.log("never");
    ));
    rig.run(2);
    assert_eq!(t.take(), "+a@0 -a@1 0@1 3@1 -caller@1");
}

#[test]
fn no_cleanup_resumes_one_that_is_stopped_with_it() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let listener = rig.build().at_once().create(t.after(gate.wait(), "never"));
    rig.start(co!([t, listener]
        on_exit(move || { gate.open(); listener.resume_now(); t.log("emitted") });
        std::future::pending::<()>().await;
    ));
    listener.start();
    assert_eq!(rig.stop_all(), 2);
    assert_eq!(t.take(), "emitted@0");
}

#[test]
fn a_freed_owner_stops_its_coroutines_on_every_scheduler_for_good() {
    let ((rig, t), other, owner) = (rig(), Scheduler::new(), Owner::new());
    let a = rig
        .build()
        .owner(owner.clone())
        .at_once()
        .spawn(t.idler("a"));
    let b = other
        .build()
        .owner(owner.clone())
        .at_once()
        .spawn(t.idler("b"));
    let bystander = rig.start(t.idler("c"));
    assert_eq!(rig.owned_by(&owner), [a.clone().untyped()]);
    owner.free();
    let late = rig
        .build()
        .owner(owner.clone())
        .at_once()
        .spawn(t.idler("late"));
    assert_eq!(t.take(), "+a@0 +b@0 +c@0 -a@0 -b@0");
    bystander.set_owner(Some(owner.clone()));
    for handle in [a, b, late, bystander] {
        assert_eq!(handle.stop_reason(), Some(StopReason::OwnerFreed));
    }
    assert!(owner.owns_nothing());
}

#[test]
fn a_doomed_coroutine_takes_no_step_before_its_cleanup() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let body = co!([t] t.on_exit("cleanup"); t.ticker("x").await);
    rig.build().owner(owner.clone()).spawn(body);
    rig.run(2);
    let clean_up = owner.free_later();
    rig.run(2);
    clean_up();
    assert_eq!(t.take(), "x@1 x@2 cleanup@4");
}

#[test]
fn queries_follow_names_tags_and_owners() {
    // A small owner is searched, a large one is indexed.
    for crowd in [2, 40] {
        let ((rig, _), owner) = (rig(), Owner::new());
        let spawn = |name: String| {
            let builder = rig.build().owner(owner.clone()).name(name).tag("crowd");
            builder.spawn(std::future::pending::<()>()).untyped()
        };
        let all: Vec<_> = (0..crowd).map(|index| spawn(format!("n{index}"))).collect();
        assert_eq!(rig.named(&owner, "n1"), all[1..2]);
        all[0].set_name("n1");
        assert_eq!(rig.named(&owner, "n1"), all[..2]);
        assert_eq!(rig.named(&owner, "n0"), []);
        all[0].set_owner(None);
        all[1].stop();
        assert_eq!(rig.named(&owner, "n1"), []);
        all[0].set_tags(Vec::new());
        assert_eq!(rig.tagged("crowd"), all[2..]);
        assert_eq!(
            (rig.count(), rig.coroutines().len()),
            (crowd - 1, crowd - 1)
        );
    }
}

#[test]
fn the_default_name_is_that_of_the_function() {
    async fn blink<T>(_: T) {}
    let (rig, _) = rig();
    assert_eq!(&*rig.spawn(blink(vec![1_u8])).name(), "blink");
}
