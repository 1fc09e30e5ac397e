//! What the Godot crate hears of a coroutine's pace and end.

mod common;

use std::cell::{Cell, RefCell};
use std::future::pending;
use std::rc::Rc;

use common::{OnDrop, me, rig};
use godot_coroutines_core::{Owner, StopReason};

#[test]
fn the_hook_hears_of_each_change_of_pace() {
    let ((rig, _), owner, heard) = (rig(), Owner::new(), Rc::new(Cell::new(false)));
    let parent = rig
        .build()
        .owner(owner.clone())
        .at_once()
        .spawn(pending::<()>());
    let child = rig
        .build()
        .child_of(&parent)
        .at_once()
        .spawn(pending::<()>());
    let flag = heard.clone();
    let _hook = child.on_change(Rc::new(move |_| flag.set(true)));
    // Each row has a change, and then whether the pace is normal and whether a call has paused.
    let table: [(&dyn Fn(), _); 13] = [
        (&|| owner.set_held(true), (false, false)),
        (&|| parent.pause(), (false, true)),
        (&|| parent.resume(), (false, false)),
        (&|| rig.set_paused(true), (false, true)),
        (&|| rig.set_paused(false), (false, false)),
        (&|| owner.set_held(false), (true, false)),
        (&|| parent.set_speed_scale(2.0), (false, false)),
        (&|| parent.set_speed_scale(1.0), (true, false)),
        (&|| rig.set_speed_scale(2.0), (false, false)),
        (&|| rig.set_speed_scale(1.0), (true, false)),
        (&|| parent.skip(), (false, false)),
        (&|| parent.end_skip(), (true, false)),
        (
            &|| parent.set_drives_sources(!parent.drives_sources()),
            (true, false),
        ),
    ];
    for (row, (change, expected)) in table.into_iter().enumerate() {
        change();
        let pace = (child.is_at_normal_pace(), child.is_paused_by_call());
        assert_eq!((heard.take(), pace), (true, expected), "row {row}");
    }
    parent.stop();
    assert!(heard.get());
}

#[test]
fn a_descendant_knows_why_its_tree_was_stopped() {
    for frees in [true, false] {
        let ((rig, _), owner, reasons) = (rig(), Owner::new(), Rc::new(RefCell::new(Vec::new())));
        let root = rig
            .build()
            .owner(owner.clone())
            .at_once()
            .spawn(pending::<()>());
        let mut parent = (*root).clone();
        for _ in 0..2 {
            let child = rig.build().child_of(&parent).at_once().spawn(co!([reasons]
                let _last = OnDrop::new(move || reasons.borrow_mut().push(me().first_stop_reason()));
                pending::<()>().await;
            ));
            parent = child.untyped();
        }
        let expected = if frees {
            owner.free();
            StopReason::OwnerFreed
        } else {
            root.fail("on purpose".to_owned(), true);
            StopReason::ParentEnded
        };
        assert_eq!(reasons.take(), [Some(expected); 2]);
    }
}
