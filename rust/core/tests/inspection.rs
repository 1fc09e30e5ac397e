//! Where a coroutine waits, for how long, and the search for deadlocks.

mod common;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use common::{DELTA, Gate, Rig, rig};
use godot_coroutines_core::embed::find_deadlocks;
use godot_coroutines_core::{Coroutine, wait};

fn traced() -> Rig {
    let (rig, _) = rig();
    rig.set_profiling(true);
    rig
}

fn line(coroutine: &Coroutine) -> u32 {
    let [frame] = &coroutine.stack()[..] else {
        panic!("it has not one frame")
    };
    assert_eq!(frame.source, file!());
    frame.line
}

#[test]
fn the_stack_has_the_place_of_each_kind_of_wait() {
    let rig = traced();
    let other = rig.start(wait::frames(6));
    let first = line!() + 2;
    let handle = rig.spawner().build().at_once().spawn(async move {
        wait::next_frame().await;
        wait::seconds(DELTA).await;
        wait::any([wait::frames(1)]).await;
        wait::timeout(DELTA, wait::until(|| false)).await;
        wait::each_frame(|_| ControlFlow::Break(())).await;
        other.await.unwrap();
        wait::while_(|| true).await;
    });
    for expected in first..first + 7 {
        assert_eq!(line(&handle), expected);
        rig.run(1);
    }
    handle.stop();
    assert_eq!(handle.stack(), []);
}

#[test]
fn else_it_has_the_place_of_the_spawn() {
    let ((rig, _), gate) = (rig(), Gate::default());
    let (untraced, first) = (rig.spawn(wait::seconds(1.0)), line!());
    rig.run(1);
    assert_eq!(line(&untraced), first);
    rig.set_profiling(true);
    let (foreign, second) = (rig.spawn(gate.wait()), line!());
    rig.run(1);
    assert_eq!(line(&foreign), second);
}

#[test]
fn a_wait_that_is_polled_in_every_frame_is_timed_as_one() {
    for rig in [rig().0, traced()] {
        let each_frame = || wait::each_frame(|_| ControlFlow::<()>::Continue(()));
        let handle = rig.start(async move {
            wait::frames(30).await;
            wait::timeout(1.0, each_frame()).await;
            wait::race(each_frame(), wait::frames(60)).await;
            loop {
                wait::next_frame().await;
            }
        });
        for (frames, waited) in [(60, 0.5), (45, 0.25), (60, 0.0)] {
            rig.run(frames);
            let time = handle.info().wait_time;
            assert!((time - waited).abs() < 0.001, "{time}, not {waited}");
        }
    }
}

/// Coroutines that each wait for a list of the others, and for time as `None`.
fn deadlocked(waits: &[(bool, &[Option<usize>])]) -> Vec<bool> {
    let (rig, all) = (traced(), Rc::new(RefCell::new(Vec::<Coroutine>::new())));
    for &(is_race, items) in waits {
        let (others, items) = (all.clone(), items.to_vec());
        let handle = rig.spawn(async move {
            let items = items.iter().map(|item| {
                let other = item.map(|index| others.borrow()[index].clone());
                async move {
                    match other {
                        Some(other) => drop(other.ended().await),
                        None => wait::frames(3).await,
                    }
                }
            });
            match is_race {
                true => drop(wait::any(items).await),
                false => drop(wait::all(items).await),
            }
        });
        all.borrow_mut().push(handle.untyped());
    }
    rig.run(1);
    find_deadlocks(&[rig.spawner()]);
    assert_eq!(find_deadlocks(&[rig.spawner()]).new.len(), 0, "once only");
    let marked: Vec<_> = all.borrow().iter().map(|it| it.is_deadlocked()).collect();
    rig.run(5);
    let is_stuck: Vec<_> = all.take().iter().map(|it| !it.is_done()).collect();
    assert_eq!(
        marked.contains(&true),
        is_stuck.contains(&true),
        "{waits:?}"
    );
    assert!(marked.iter().zip(is_stuck).all(|(&it, stuck)| stuck || !it));
    marked
}

#[test]
fn only_the_members_of_a_cycle_are_deadlocked() {
    let waits: [(bool, &[_]); 3] = [
        (false, &[Some(1)]),
        (false, &[None, Some(2)]),
        (true, &[Some(1)]),
    ];
    assert_eq!(deadlocked(&waits), [false, true, true]);
}

/// All 2,744 ways in which three coroutines can wait for one another and for time.
#[test]
fn a_deadlock_is_found_exactly_if_someone_never_ends() {
    let ways = |own: usize| {
        let items = [None, Some((own + 1) % 3), Some((own + 2) % 3)];
        let subset = move |bits: usize| (0..3).filter(move |i| bits >> i & 1 == 1);
        (2..16).map(move |n| {
            (
                n & 1 == 1,
                subset(n >> 1).map(|i| items[i]).collect::<Vec<_>>(),
            )
        })
    };
    let mut found = 0;
    for a in ways(0) {
        for b in ways(1) {
            for c in ways(2) {
                let waits = [&a, &b, &c].map(|(is_race, items)| (*is_race, &items[..]));
                found += usize::from(deadlocked(&waits).contains(&true));
            }
        }
    }
    assert!((100..2700).contains(&found), "{found}");
}
