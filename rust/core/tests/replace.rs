//! Replacing and restarting: the old cleanup always precedes the new first line.

mod common;

use std::cell::Cell;
use std::rc::Rc;

use common::{Gate, Trace, me, rig};
use godot_coroutines_core::{Builder, Callback, Owner, Spawner, State, StopReason, on_exit, wait};

fn brain(spawner: &Spawner, owner: &Owner) -> Builder {
    spawner
        .build()
        .owner(owner.clone())
        .replacing("brain")
        .at_once()
}

#[test]
fn overlapping_replacements_leave_one() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let handles = ["a", "b", "c"].map(|label| brain(&rig, &owner).spawn(t.idler(label)));
    brain(&rig, &Owner::new()).spawn(t.idler("other"));
    assert_eq!(t.take(), "+a@0 -a@0 +b@0 -b@0 +c@0 +other@0");
    assert_eq!(handles[0].stop_reason(), Some(StopReason::Replaced));
    assert_eq!(rig.count(), 2);
}

#[test]
fn sixty_replacements_of_a_waiter_continue_once() {
    let ((rig, t), owner, gate) = (rig(), Owner::new(), Gate::default());
    for _ in 0..60 {
        brain(&rig, &owner).spawn(t.after(gate.wait(), "opened"));
    }
    gate.open();
    rig.run(2);
    assert_eq!(t.take(), "opened@1");
}

#[test]
fn from_inside_the_last_replacement_starts_once_the_old_one_has_ended() {
    let ((rig, t), owner) = (rig(), Owner::new());
    brain(&rig, &owner).spawn(co!([t, owner]
        t.on_exit("-old");
        wait::next_frame().await;
        brain(&me().spawner(), &owner).spawn(t.idler("overtaken"));
        brain(&me().spawner(), &owner).spawn(t.idler("new"));
        t.log("runs on");
        t.after(wait::next_frame(), "never").await;
    ));
    rig.run(3);
    assert_eq!(t.take(), "runs on@1 -old@1 +new@1");
    assert_eq!(rig.count(), 1);
}

#[test]
fn a_replacement_from_a_cleanup_wins_and_waits_for_the_other_cleanups() {
    let ((rig, t), owner) = (rig(), Owner::new());
    brain(&rig, &owner).spawn(co!([t, owner]
        t.on_exit("-old");
        on_exit(move || _ = brain(&me().spawner(), &owner).spawn(t.idler("from cleanup")));
        std::future::pending::<()>().await;
    ));
    let overtaken = brain(&rig, &owner).spawn(t.idler("overtaken"));
    assert_eq!(t.take(), "-old@0 +from cleanup@0");
    assert_eq!(
        (overtaken.stop_reason(), rig.count()),
        (Some(StopReason::Replaced), 1)
    );
}

#[test]
fn a_child_can_replace_its_parent() {
    let ((rig, t), owner) = (rig(), Owner::new());
    brain(&rig, &owner).spawn(co!([t, owner]
        t.on_exit("-parent");
        me().spawner().build().child().spawn(async move {
            t.on_exit("-child");
            brain(&me().spawner(), &owner).spawn(t.idler("new"));
            t.log("runs on");
        });
        std::future::pending::<()>().await;
    ));
    rig.run(1);
    assert_eq!(t.take(), "runs on@1 -child@1 -parent@1 +new@1");
}

#[test]
fn a_restart_runs_from_the_top_with_the_same_settings() {
    let ((rig, t), owner) = (rig(), Owner::new());
    let trace = t.clone();
    let builder = brain(&rig, &owner).priority(3).tag("ai").speed_scale(2.0);
    let old = builder
        .callback(Callback::Physics)
        .spawn_restartable(move || trace.idler("run"));
    old.pause();
    let new = old.restart().unwrap();
    assert_eq!(t.take(), "+run@0 -run@0 +run@0");
    assert_eq!(
        (old.stop_reason(), new.state()),
        (Some(StopReason::Replaced), State::Running)
    );
    assert_ne!(old.id(), new.id());
    assert_eq!(
        (&*new.name(), new.priority(), new.speed_scale()),
        ("brain", 3, 2.0)
    );
    assert_eq!(
        (new.tags(), new.callback()),
        (vec!["ai".to_owned()], Callback::Physics)
    );
    assert!(new.owner() == Some(owner));
}

#[test]
fn only_a_restartable_coroutine_restarts_also_after_its_end() {
    let (rig, _) = rig();
    let plain = rig.start(wait::next_frame());
    assert!(plain.restart().is_none() && !plain.is_done());
    let ended = rig.build().at_once().spawn_restartable(|| async { 7 });
    assert_eq!(ended.restart().unwrap().result(), Some(7));
    assert_eq!(ended.state(), State::Completed);
}

#[test]
fn restarts_of_a_waiting_successor_also_wait_for_the_first_cleanup() {
    async fn run(t: Trace, first: bool) {
        if !first {
            return t.log("+new");
        }
        t.on_exit("-old");
        (0..20_000).fold(me(), |latest, _| latest.restart().unwrap());
        t.log("runs on");
    }
    let ((rig, t), first) = (rig(), Rc::new(Cell::new(true)));
    let trace = t.clone();
    rig.build()
        .at_once()
        .spawn_restartable(move || run(trace.clone(), first.take()));
    assert_eq!(t.take(), "runs on@0 -old@0 +new@0");
}

#[test]
fn nested_replacements_count_once_each_towards_the_limit() {
    fn dive(spawner: &Spawner, depth: Rc<Cell<u32>>) {
        let owner = Owner::new();
        spawner
            .build()
            .owner(owner.clone())
            .name("brain")
            .spawn(async {});
        brain(spawner, &owner).spawn(async move {
            depth.update(|depth| depth + 1);
            dive(&me().spawner(), depth);
        });
    }
    let ((rig, _), depth) = (rig(), Rc::new(Cell::new(0)));
    dive(&rig, depth.clone());
    assert_eq!(depth.get(), 256);
    rig.expect_errors(&["more than 256 starts"]);
}
