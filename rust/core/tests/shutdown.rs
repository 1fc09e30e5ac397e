//! Dropping a scheduler ends everything, and nothing keeps an ended coroutine alive.

mod common;

use std::cell::RefCell;
use std::rc::Rc;

use common::{OnDrop, Phase, Probe, Trace, hosted_rig, me, rig};
use godot_coroutines_core::embed::Host;
use godot_coroutines_core::{Callback, Owner, Scheduler, StopReason, on_exit, wait};

/// Lives as long as its scheduler's core, which every coroutine's record points to.
struct Witness {
    _alive: OnDrop,
}

impl Host for Witness {
    fn frame(&self, callback: Callback) -> Option<u64> {
        (callback != Callback::Manual).then_some(0)
    }
}

fn witnessed(t: &Trace) -> Scheduler {
    Scheduler::with_host(Box::new(Witness {
        _alive: t.on_drop("released"),
    }))
}

#[test]
fn a_dropped_scheduler_stops_coroutines_in_every_state_and_leaks_none() {
    let (t, probe, owner) = (Trace::default(), Probe::default(), Owner::new());
    let scheduler = witnessed(&t);
    let build = || scheduler.build().owner(owner.clone());
    build().create(probe.watch(async {}));
    build().spawn(probe.watch(async {}));
    build()
        .at_once()
        .spawn(probe.watch(wait::next_frame()))
        .pause();
    build()
        .at_once()
        .spawn(probe.watch(wait::all([wait::seconds(1.0)])));
    let child = probe.watch(async { me().spawner().build().child().spawn(wait::frames(1)).await });
    let handle = build().at_once().spawn(child);
    drop(scheduler);
    assert_eq!(probe.polls_and_drops(), (3, 5));
    assert_eq!(
        (handle.stop_reason(), t.take()),
        (Some(StopReason::RunnerFreed), String::new())
    );
    drop(handle);
    assert_eq!(t.take(), "released@0");
}

#[test]
fn a_coroutine_can_drop_its_scheduler_and_wait_again() {
    let t = Trace::default();
    let scheduler = witnessed(&t);
    scheduler.build().at_once().spawn(t.idler("other"));
    scheduler.build().at_once().spawn(co!([t]
        t.on_exit("-dropper");
        drop(scheduler);
        t.log("runs on");
        t.after(wait::seconds(1.0), "never").await;
    ));
    assert_eq!(
        t.take(),
        "+other@0 -other@0 runs on@0 -dropper@0 released@0"
    );
}

#[test]
fn closing_in_the_middle_of_a_frame_ends_it() {
    let (rig, t) = rig();
    let scheduler = rig.scheduler.clone();
    rig.spawn(t.ticker("a"));
    rig.spawn(async move {
        wait::next_frame().await;
        scheduler.close();
        wait::next_frame().await
    });
    rig.spawn(t.ticker("b"));
    rig.run(3);
    assert_eq!((t.take().as_str(), rig.count()), ("a@1 b@1 a@2", 0));
}

#[test]
fn nothing_starts_once_the_scheduler_is_going() {
    let (t, probe, scheduler) = (Trace::default(), Probe::default(), Scheduler::new());
    let spawner = scheduler.spawner();
    scheduler.build().at_once().spawn(co!([t]
        on_exit(move || {
            me().spawner().build().at_once().spawn(t.idler("never"));
            t.log("tried");
        });
        wait::frames(1).await;
    ));
    drop(scheduler);
    let late = spawner.build().create(probe.watch(async {}));
    assert_eq!(
        (t.take().as_str(), probe.polls_and_drops()),
        ("tried@0", (0, 1))
    );
    assert_eq!(late.stop_reason(), Some(StopReason::RunnerFreed));
}

#[test]
fn a_result_goes_with_the_last_handle() {
    let (rig, t) = hosted_rig();
    rig.run_with(Phase::BeforeIdle, || {
        let handle = rig
            .build()
            .owner(Owner::new())
            .at_once()
            .spawn(co!([t] t.on_drop("result")));
        t.log("kept");
        drop(handle);
        t.log("gone");
    });
    assert_eq!(t.take(), "kept@1 result@1 gone@1");
}

#[test]
fn the_destructor_of_a_result_may_start_coroutines() {
    let ((rig, _), started) = (hosted_rig(), Rc::new(RefCell::new(Vec::new())));
    for _ in 0..1000 {
        let (spawner, started) = (rig.spawner(), started.clone());
        let start = move || {
            started
                .borrow_mut()
                .push(spawner.build().at_once().spawn(async {}))
        };
        rig.start(async { OnDrop::new(start) });
    }
    rig.run(1);
    assert_eq!(started.borrow().len(), 1000);
}
