//! Frame and time waits allocate nothing in steady state, and a coroutine stays small.

use allocation_counter::measure;
use godot_coroutines_core::{Owner, Scheduler, wait};

const COUNT: u32 = 10_000;
const DELTA: f64 = 1.0 / 60.0;

async fn stepper(_: u32) {
    loop {
        wait::next_frame().await;
    }
}

async fn sleeper(index: u32) {
    wait::seconds(1000.0 + f64::from(index)).await;
}

/// Repeats a timer of 1 to 6 frames, so that all of them fire together once in 60.
async fn repeater(index: u32) {
    loop {
        wait::seconds(f64::from(1 + index % 6) * DELTA).await;
    }
}

fn crowd<F: Future<Output = ()> + 'static>(
    count: u32,
    frames: u32,
    make: fn(u32) -> F,
) -> Scheduler {
    let (scheduler, owner) = (Scheduler::new(), Owner::new());
    for index in 0..count {
        scheduler.build().owner(owner.clone()).spawn(make(index));
    }
    (0..frames).for_each(|_| scheduler.tick(DELTA));
    scheduler
}

#[track_caller]
fn assert_steady<F: Future<Output = ()> + 'static>(make: fn(u32) -> F) {
    // Small and large batches are sorted in different ways.
    for count in [100, 2000] {
        let scheduler = crowd(count, 130, make);
        let before = scheduler.total_steps();
        let allocations = measure(|| (0..130).for_each(|_| scheduler.tick(DELTA)));
        assert!(scheduler.total_steps() - before >= u64::from(count) * 20);
        assert_eq!(allocations.count_total, 0, "with {count} coroutines");
    }
}

#[track_caller]
fn assert_small<F: Future<Output = ()> + 'static>(label: &str, make: fn(u32) -> F) {
    let mut scheduler = None;
    let held = measure(|| scheduler = Some(crowd(COUNT, 10, make))).bytes_current;
    assert_eq!(scheduler.unwrap().count(), COUNT as usize);
    let each = held as f64 / f64::from(COUNT) - size_of::<F>() as f64;
    println!("{label}: {each:.1} bytes per coroutine beside its future");
    assert!(each <= 256.0, "{each} bytes");
}

#[test]
fn frame_waits_allocate_nothing() {
    assert_steady(stepper);
    assert_steady(|index| async move {
        loop {
            wait::frames(u64::from(1 + index % 4)).await;
            wait::end_of_frame().await;
        }
    });
    assert_steady(|_| wait::until(|| false));
}

#[test]
fn time_waits_allocate_nothing() {
    assert_steady(repeater);
    assert_steady(|_| async {
        loop {
            wait::interval(0.05).await;
        }
    });
}

#[test]
fn cancelled_timers_allocate_nothing() {
    assert_steady(|_| async {
        loop {
            wait::timeout(1000.0, wait::next_frame()).await;
        }
    });
    assert_steady(|_| async {
        loop {
            wait::race(wait::seconds(9.0), wait::seconds(0.05)).await;
        }
    });
}

#[test]
fn a_coroutine_that_steps_every_frame_is_small() {
    assert_small("stepping", stepper);
}

#[test]
fn a_coroutine_asleep_on_a_timer_is_small() {
    assert_small("asleep", sleeper);
}

#[test]
fn a_coroutine_on_a_repeating_timer_is_small() {
    assert_small("repeating", repeater);
}

#[test]
fn a_future_moves_into_the_box_of_an_earlier_one_of_its_type() {
    async fn brief(_: u32) {
        wait::next_frame().await;
    }
    let scheduler = crowd(2000, 3, brief);
    let wave = || {
        (0..2000).for_each(|index| _ = scheduler.spawn(brief(index)));
        (0..3).for_each(|_| scheduler.tick(DELTA));
        assert_eq!(scheduler.count(), 0);
    };
    // The queues pass their buffers around, so each has to have grown once.
    (0..4).for_each(|_| wave());
    assert_eq!(measure(wave).count_total, 0);
}

#[test]
fn a_large_box_is_not_kept() {
    let scheduler = crowd(1, 1, |_| async {});
    let large = || {
        let data = std::hint::black_box([1_u8; 10_000]);
        scheduler.spawn(async move { _ = std::hint::black_box(data) });
        scheduler.tick(DELTA);
    };
    assert!(measure(large).bytes_current < 10_000);
}

#[test]
fn starts_and_stops_leave_nothing_behind_even_without_frames() {
    let (scheduler, owner) = (crowd(10, 1, sleeper), Owner::new());
    let churn = || {
        for index in 0..COUNT {
            let build = || scheduler.build().owner(owner.clone());
            build().spawn(stepper(index)).stop();
            build().at_once().spawn(stepper(index)).stop();
            build().replacing("brain").at_once().spawn(sleeper(index));
        }
    };
    churn();
    assert_eq!(measure(churn).bytes_current, 0);
}
