//! The timers of a coroutine that is being skipped.

use std::rc::Rc;

use super::{Delay, Measure, Status, Timer, arm, fire, for_each, now, park, read, write};
use crate::clock::{self, NEVER, Nanos};
use crate::coroutine::{Task, skip};
use crate::state::Callback;

/// The game time that a timer in no heap stands for.
fn length(task: &Task, timer: Timer) -> Nanos {
    match timer.kind {
        _ if timer.at == NEVER => 0,
        Delay::Seconds | Delay::Deadline => timer.at.saturating_add(clock::SLACK),
        Delay::OwnFrames | Delay::Frames | Delay::PhysicsFrames => clock::scale(
            clock::to_nanos(timer.at as f64 * clock::SKIP_DELTA),
            task.scale(),
        ),
        Delay::RealSeconds => {
            let left = timer.at - now(&task.core, (Callback::Idle, Measure::Real));
            clock::scale(left.max(0), task.scale())
        }
        Delay::EndOfFrame | Delay::Timeout | Delay::RealTimeout => 0,
    }
}

/// Hands a timer over to its task's skip, unless it is a timeout.
pub(super) fn hand_over(task: &Rc<Task>, index: u32) {
    let timer = read(task, index);
    if timer.kind.is_timeout() || timer.status == Status::Fired {
        return;
    }
    park(task, index);
    let timer = read(task, index);
    let seconds = clock::to_seconds(length(task, timer) - clock::SLACK) / task.scale();
    // A coroutine at speed 0 is skipped too.
    let frames = if seconds.is_finite() {
        (seconds / clock::SKIP_DELTA).ceil()
    } else {
        0.0
    };
    let sits_out = skip::schedule(task, frames as u64, skip::Due::Timer(index)) as u32;
    write(
        task,
        index,
        Timer {
            status: Status::Skipped,
            sits_out,
            ..timer
        },
    );
}

pub(crate) fn hand_over_all(task: &Rc<Task>) {
    for_each(task, |index| hand_over(task, index));
}

/// Fires a timer if it is still the one that was due in this frame of the skip, and moves the
/// task's game time over it.
pub(crate) fn fire_skipped(task: &Task, index: u32, frame: u64) -> bool {
    let timer = read(task, index);
    let due = timer.status == Status::Skipped && timer.sits_out == frame as u32;
    if due {
        if timer.kind != Delay::RealSeconds {
            let skipped = length(task, timer);
            task.retime(|now| now.saturating_add(skipped));
        }
        fire(task, index, task.now() - clock::SLACK);
    }
    due
}

/// Lets a task's timers run normally again.
pub(crate) fn take_back_all(task: &Task) {
    for_each(task, |index| {
        let timer = read(task, index);
        if timer.status == Status::Skipped {
            write(
                task,
                index,
                Timer {
                    status: Status::Parked,
                    ..timer
                },
            );
            arm(task, index);
        }
    });
}
