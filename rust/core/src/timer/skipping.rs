//! The timers of a coroutine that is being skipped. They are armed on the skip's agenda.

use super::{Delay, Status, Timer, fire, read, real_now, set_status, write};
use crate::clock::{self, NEVER, SKIP_DELTA};
use crate::coroutine::Task;
use crate::coroutine::skip::{Due, SkipClock};

fn counts_game_time(timer: Timer) -> bool {
    timer.at != NEVER && matches!(timer.kind, Delay::Seconds | Delay::Deadline)
}

/// Tells how many of a skip's frames a timer in no heap takes.
fn frames(task: &Task, timer: Timer) -> u64 {
    let frames = |nanos, delta: f64| (clock::to_seconds(nanos) / delta).ceil() as u64;
    match timer.kind {
        _ if timer.at == NEVER => 1,
        Delay::Seconds | Delay::Deadline => frames(timer.at, task.skip_delta()),
        Delay::RealSeconds => frames(timer.at - real_now(&task.core), SKIP_DELTA),
        _ => timer.at as u64,
    }
    .max(1)
}

pub(super) fn hand_over(task: &Task, index: u32, skip: &SkipClock) {
    let (mut timer, Some(task)) = (read(task, index), task.core.arena.task(task.slot)) else {
        return;
    };
    timer.sits_out = skip.schedule(&task, frames(&task, timer), Due::Timer(index)) as u32;
    timer.status = Status::Skipped;
    write(&task, index, timer);
}

/// Parks a timer with what it has left at this frame of its skip.
pub(super) fn take_back(task: &Task, index: u32, frame: u64) {
    let timer = read(task, index);
    let left = timer
        .sits_out
        .wrapping_sub(frame as u32)
        .cast_signed()
        .max(1) as u64;
    let at = match timer.kind {
        _ if timer.at == NEVER => NEVER,
        Delay::Seconds | Delay::Deadline => {
            let passed = frames(task, timer).saturating_sub(left) as f64 * task.skip_delta();
            (timer.at - clock::to_nanos(passed)).max(1)
        }
        Delay::RealSeconds => real_now(&task.core) + clock::to_nanos(left as f64 * SKIP_DELTA),
        _ => left as i64,
    };
    set_status(task, index, Status::Parked, at);
}

/// Tells whether a timer is still the one that was put on the agenda for this frame.
pub(crate) fn is_due(task: &Task, index: u32, frame: u64) -> bool {
    let timer = read(task, index);
    timer.status == Status::Skipped && timer.sits_out == frame as u32
}

/// With `hurried`, the timer may have been given fewer frames than it takes.
pub(crate) fn fire_skipped(task: &Task, index: u32, hurried: bool) {
    let timer = read(task, index);
    if timer.at == NEVER || timer.kind == Delay::RealSeconds {
        // Neither an endless wait nor real time stands for any amount of game time.
        task.forget_skipped_frames();
    }
    let before = task.now();
    task.catch_up_with_skip();
    let mut late = 0;
    if counts_game_time(timer) && hurried {
        task.set_now(task.now().max(before.saturating_add(timer.at)));
    } else if counts_game_time(timer) {
        late = clock::to_nanos(frames(task, timer) as f64 * task.skip_delta()) - timer.at;
    }
    fire(task, index, task.now() - late.max(0));
}
