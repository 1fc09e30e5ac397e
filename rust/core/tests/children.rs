//! Trees of coroutines end innermost first, at any depth.

mod common;

use std::cell::RefCell;
use std::rc::Rc;

use common::{Gate, Trace, me, rig};
use godot_coroutines_core::{Builder, Callback, State, StopReason, on_exit, wait};

fn child() -> Builder {
    me().spawner().build().child()
}

async fn family(t: Trace) {
    t.on_exit("-root");
    child().at_once().spawn(co!([t]
        child().at_once().spawn(t.idler("grandchild"));
        t.idler("child").await;
    ));
    wait::next_frame().await;
}

#[test]
fn children_end_first_however_their_parent_ends() {
    for ending in ["return", "stop", "failure", "stop_all"] {
        let (rig, t) = rig();
        let root = rig.start(family(t.clone()));
        let all = rig.coroutines();
        assert_eq!(all[2].info().parent_id, Some(all[1].id()));
        t.take();
        match ending {
            "return" => rig.tick(0.1),
            "stop" => root.stop(),
            "failure" => root.fail("broken".to_owned(), true),
            _ => assert_eq!(rig.stop_all(), 3),
        }
        assert_eq!(t.take(), "-grandchild@0 -child@0 -root@0", "{ending}");
        let reason = match ending {
            "stop_all" => StopReason::Requested,
            _ => StopReason::ParentEnded,
        };
        assert_eq!((all[2].stop_reason(), rig.count()), (Some(reason), 0));
    }
}

#[test]
fn a_stopped_child_takes_only_its_own_descendants() {
    let (rig, t) = rig();
    let root = rig.start(family(t.clone()));
    t.take();
    rig.coroutines()[1].stop();
    assert_eq!(
        (t.take().as_str(), root.state()),
        ("-grandchild@0 -child@0", State::Running)
    );
}

#[test]
fn a_parent_stopped_by_its_child_is_cleaned_up_after_it() {
    let (rig, t) = rig();
    let parent = rig.start(co!([t]
        let parent = me();
        child().spawn(co!([t] t.on_exit("-child"); parent.stop(); t.log("runs on")));
        t.idler("parent").await;
    ));
    rig.start(t.after(parent, "joined"));
    rig.run(1);
    assert_eq!(t.take(), "+parent@0 runs on@1 -child@1 -parent@1 joined@1");
}

#[test]
fn a_child_started_by_a_cleanup_never_runs() {
    let (rig, t) = rig();
    rig.start(co!([t] on_exit(move || {
        let late = child().at_once().spawn(t.idler("never"));
        t.log(format!("{:?}", late.stop_reason()));
    })));
    assert_eq!(t.take(), "Some(ParentEnded)@0");
}

#[test]
fn ten_thousand_levels_pause_skip_and_unwind() {
    fn grow(builder: Builder, depth: u32, ended: Rc<RefCell<Vec<u32>>>) {
        builder.spawn(async move {
            if depth < 10_000 {
                grow(child(), depth + 1, ended.clone());
            }
            on_exit(move || ended.borrow_mut().push(depth));
            wait::seconds(100.0).await;
            std::future::pending::<()>().await;
        });
    }
    let ((rig, _), ended) = (rig(), Rc::<RefCell<Vec<u32>>>::default());
    grow(rig.build(), 1, ended.clone());
    rig.run(1);
    let all = rig.coroutines();
    let (root, leaf) = (&all[0], &all[9_999]);
    root.pause();
    assert!(leaf.info().held);
    root.resume();
    root.skip();
    // Its start, a look at its wait when the skip began, and the end of that wait.
    assert_eq!(leaf.info().steps, 3);
    root.stop();
    assert_eq!(ended.take(), (1..=10_000).rev().collect::<Vec<_>>());
}

#[test]
fn an_adopted_coroutine_follows_its_new_parent_but_never_in_a_circle() {
    let (rig, t) = rig();
    let parent = rig.start(t.idler("parent"));
    let adopted = rig.start(t.ticker("x"));
    parent.pause();
    adopted.set_parent(Some(&parent));
    parent.set_parent(Some(&adopted));
    assert_eq!(parent.parent(), None);
    rig.run(2);
    adopted.set_parent(None);
    parent.stop();
    rig.run(1);
    assert_eq!(t.take(), "+parent@0 x@0 -parent@2 x@3");
}

#[test]
fn a_child_takes_its_parents_callback() {
    let (rig, _) = rig();
    let parent = rig.build().callback(Callback::Manual).spawn(async {});
    let child = rig.build().child_of(&parent).spawn(async {});
    assert_eq!(child.callback(), Callback::Manual);
}

#[test]
fn a_pause_passes_through_one_that_has_ended_and_waits_for_a_step() {
    let ((rig, t), gate) = (rig(), Gate::default());
    let root = rig.start(t.idler("root"));
    let middle = rig.start(wait::seconds(100.0));
    middle.set_parent(Some(&root));
    let leaf = rig.start(co!([t, gate] gate.wait().await; t.log("leaf")));
    let running = rig.start(co!([root, middle, leaf]
        wait::next_frame().await;
        middle.stop();
        root.pause();
        gate.open();
        leaf.resume_now();
    ));
    running.set_parent(Some(&middle));
    leaf.set_parent(Some(&running));
    t.take();
    rig.run(1);
    assert_eq!((t.take().as_str(), leaf.state()), ("", State::Stopped));
}
