//! Timers: each lives in its task, and has an entry in one heap while it runs.
//!
//! A heap entry is never removed. It counts only if the timer that it points to is still armed, in
//! that heap, for that deadline; a heap that is mostly dead entries is rebuilt.

pub(crate) mod skipping;
mod started;

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::task::Waker;

pub(crate) use self::started::StartedTimer;
use crate::clock::{self, NEVER, Nanos};
use crate::coroutine::{Flag, Task, skip};
use crate::inspect::Label;
use crate::scheduler::{BeforeTick, Core, Entry};
use crate::state::Callback;

/// What a wait counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Delay {
    #[default]
    Seconds,
    /// These seconds end at a fixed moment of game time, so their timer never sits out a tick.
    Deadline,
    /// These are seconds that no skip shortens.
    Timeout,
    RealSeconds,
    /// These are real seconds that no skip shortens.
    RealTimeout,
    /// These are frames of the task's own callback.
    OwnFrames,
    Frames,
    PhysicsFrames,
    EndOfFrame,
}

impl Delay {
    /// Gives the kind of the wait's label.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Seconds => "seconds",
            Self::Deadline => "interval",
            Self::Timeout => "timeout",
            Self::RealSeconds | Self::RealTimeout => "real seconds",
            Self::OwnFrames | Self::Frames => "frames",
            Self::PhysicsFrames => "physics frames",
            Self::EndOfFrame => "end of frame",
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::RealSeconds | Self::RealTimeout)
    }

    pub fn is_timeout(self) -> bool {
        matches!(self, Self::Timeout | Self::RealTimeout)
    }
}

/// The clock that a lane's heap runs on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Measure {
    #[default]
    Game,
    Unscaled,
    Real,
    Frames,
    FrameEnds,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Free,
    /// The timer waits for this frame's tick to pass; `at` is its length.
    BeforeTick,
    /// The timer is in no heap; `at` is what remains, or the deadline of a real-time wait.
    Parked,
    /// `at` is the timer's deadline on the heap's clock.
    Armed,
    /// The timer is as if `Parked`, but a skip will fire it in the frame that `sits_out` names.
    Skipped,
    /// `at` is the task's game time at the deadline.
    Fired,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Timer {
    at: i64,
    kind: Delay,
    status: Status,
    /// This is the heap that the timer is armed in.
    heap: (Callback, Measure),
    /// Before the tick, these are the low bits of the stamp of the frame that the timer sits out.
    sits_out: u32,
}

pub(crate) struct ExtraTimer {
    timer: Timer,
    waker: Option<Waker>,
}

/// This is the index of the timer that lies in the task itself.
const INLINE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Deadline {
    at: i64,
    slot: u32,
    index: u32,
}

#[derive(Default)]
pub(crate) struct TimerQueue {
    heap: RefCell<BinaryHeap<Reverse<Deadline>>>,
    armed: Cell<usize>,
}

impl TimerQueue {
    pub fn is_empty(&self) -> bool {
        self.armed.get() == 0
    }
}

fn read(task: &Task, index: u32) -> Timer {
    if index == INLINE {
        return task.timer.get();
    }
    let extra = task.extra();
    extra
        .and_then(|extra| Some(extra.timers.get(index as usize)?.timer))
        .unwrap_or_default()
}

fn write(task: &Task, index: u32, timer: Timer) {
    match index {
        INLINE => task.timer.set(timer),
        _ => task.extra_mut().timers[index as usize].timer = timer,
    }
}

/// Gives a timer another status, and the number that `at` means in that status.
fn set_status(task: &Task, index: u32, status: Status, at: i64) {
    let mut timer = read(task, index);
    (timer.status, timer.at) = (status, at);
    write(task, index, timer);
}

fn for_each(task: &Task, mut visit: impl FnMut(u32)) {
    if task.timer.get().status != Status::Free {
        visit(INLINE);
    }
    if let Some(extra) = task.extra().filter(|extra| !extra.timers.is_empty()) {
        let indices: Vec<_> = extra.timers.iter().map(|(index, _)| index as u32).collect();
        drop(extra);
        indices.into_iter().for_each(visit);
    }
}

fn lane_for(own: Callback, kind: Delay) -> Callback {
    match kind {
        _ if own == Callback::Manual => own,
        Delay::Frames | Delay::EndOfFrame => Callback::Idle,
        Delay::PhysicsFrames => Callback::Physics,
        _ => own,
    }
}

fn heap_for(task: &Task, kind: Delay) -> (Callback, Measure) {
    let measure = match kind {
        Delay::RealSeconds | Delay::RealTimeout => Measure::Real,
        Delay::OwnFrames | Delay::Frames | Delay::PhysicsFrames => Measure::Frames,
        Delay::EndOfFrame => Measure::FrameEnds,
        _ if task.has(Flag::UNSCALED) => Measure::Unscaled,
        _ => Measure::Game,
    };
    (lane_for(task.callback.get(), kind), measure)
}

fn now(core: &Core, (callback, measure): (Callback, Measure)) -> i64 {
    let lane = core.lane(callback);
    match measure {
        Measure::Game => lane.clock(false).now(),
        Measure::Unscaled => lane.clock(true).now(),
        Measure::Real => core.epoch.elapsed().as_nanos() as i64,
        Measure::Frames => lane.ticks.get(),
        Measure::FrameEnds => lane.frame_ends.get(),
    }
}

fn real_now(core: &Core) -> i64 {
    now(core, (Callback::Idle, Measure::Real))
}

fn queue(core: &Core, (callback, measure): (Callback, Measure)) -> &TimerQueue {
    &core.lane(callback).timers[measure as usize]
}

fn target(core: &Core, heap: (Callback, Measure), deadline: Deadline) -> Option<Rc<Task>> {
    core.arena.task(deadline.slot).filter(|task| {
        let timer = read(task, deadline.index);
        timer.status == Status::Armed && timer.at == deadline.at && timer.heap == heap
    })
}

/// Puts a parked timer into its heap, or on its skip's agenda, unless its clock stands.
fn arm(task: &Task, index: u32) {
    let mut timer = read(task, index);
    if let Some(skip) = skip::clock_of(task)
        && !task.has(Flag::FROZEN)
        && !timer.kind.is_timeout()
    {
        if matches!(timer.status, Status::Parked | Status::BeforeTick) {
            skipping::hand_over(task, index, &skip);
        }
        return;
    }
    if timer.status != Status::Parked || timer.at == NEVER || task.is_done() {
        return;
    }
    let core = &task.core;
    let heap = heap_for(task, timer.kind);
    let at = match heap.1 {
        Measure::Real => timer.at,
        _ if task.has(Flag::FROZEN) => return,
        Measure::Frames | Measure::FrameEnds => now(core, heap).saturating_add(timer.at),
        Measure::Game | Measure::Unscaled => {
            let length = clock::scale(timer.at, 1.0 / task.scale());
            // At a speed of 0, or nearly 0, what remains could not be worked out again.
            let Some(at) = now(core, heap).checked_add(length.max(1)) else {
                return;
            };
            if length == NEVER {
                return;
            }
            at
        }
    };
    (timer.status, timer.at, timer.heap) = (Status::Armed, at, heap);
    write(task, index, timer);
    let queue = queue(core, heap);
    queue.armed.update(|armed| armed + 1);
    let mut entries = queue.heap.borrow_mut();
    if entries.len() == entries.capacity() {
        if entries.len() > 2 * queue.armed.get() + 64 {
            let mut live = std::mem::take(&mut *entries).into_vec();
            live.retain(|deadline| target(core, heap, deadline.0).is_some());
            live.sort_unstable();
            live.dedup();
            *entries = live.into();
        }
        let quarter = (entries.len() / 4).max(4);
        entries.reserve_exact(quarter);
    }
    entries.push(Reverse(Deadline {
        at,
        slot: task.slot,
        index,
    }));
    drop(entries);
    if heap == (Callback::Idle, Measure::FrameEnds) {
        core.host.request_flush();
    }
}

/// Gives what an armed timer has left, in the task's own units.
fn remaining(task: &Task, timer: Timer) -> i64 {
    match timer.heap.1 {
        Measure::Real => timer.at,
        Measure::Frames | Measure::FrameEnds => timer.at - now(&task.core, timer.heap),
        _ => clock::scale(timer.at - now(&task.core, timer.heap), task.scale()),
    }
}

fn park(task: &Task, index: u32) {
    let timer = read(task, index);
    if timer.status == Status::Skipped {
        skipping::take_back(
            task,
            index,
            skip::skip_of(task).map_or(0, |skip| skip.frame()),
        );
    } else if timer.status == Status::Armed {
        queue(&task.core, timer.heap)
            .armed
            .update(|armed| armed - 1);
        set_status(task, index, Status::Parked, remaining(task, timer));
    }
}

/// Takes a task's timers out of their heaps, before its clock changes.
#[inline]
pub(crate) fn park_all(task: &Task) {
    if task.timer.get().status == Status::Free && !task.has_extra() {
        return;
    }
    for_each(task, |index| park(task, index));
}

pub(crate) fn arm_all(task: &Task) {
    for_each(task, |index| arm(task, index));
}

/// Arms a timer that is in no heap, or has it sit out the tick of the frame with this stamp.
fn schedule(task: &Rc<Task>, index: u32, before_tick: Option<u64>) {
    let mut timer = read(task, index);
    timer.status = before_tick.map_or(Status::Parked, |_| Status::BeforeTick);
    timer.sits_out = before_tick.unwrap_or_default() as u32;
    write(task, index, timer);
    match before_tick {
        Some(stamp) => {
            let lane = task.core.lane(heap_for(task, timer.kind).0);
            let item = BeforeTick::Timer(Rc::downgrade(task), index);
            lane.push_before_tick(&task.core.arena, stamp, item);
        }
        None => arm(task, index),
    }
}

/// Starts a timer that has sat out this tick. The index may have passed to another timer since.
pub(crate) fn begin(task: &Rc<Task>, index: u32, callback: Callback, stamp: u64) {
    let timer = read(task, index);
    if timer.status == Status::BeforeTick
        && timer.sits_out == stamp as u32
        && heap_for(task, timer.kind).0 == callback
    {
        schedule(task, index, None);
    }
}

/// This follows a change of callback from `old`, whose tick may never come.
pub(crate) fn move_before_tick(task: &Rc<Task>, old: Callback) {
    for_each(task, |index| {
        let timer = read(task, index);
        let lane = heap_for(task, timer.kind).0;
        if timer.status == Status::BeforeTick && lane != lane_for(old, timer.kind) {
            schedule(task, index, task.core.stamp_before_tick(lane));
        }
    });
}

/// Gives the wakers of the waits that have outlived their task, which another task may be sharing.
pub(crate) fn take_wakers(task: &Task) -> Vec<Waker> {
    let mut extra = task.extra_mut();
    let timers = extra.timers.iter_mut();
    timers.filter_map(|(_, timer)| timer.waker.take()).collect()
}

fn fire(task: &Task, index: u32, deadline: Nanos) {
    task.set(Flag::TIMER_FIRED, true);
    set_status(task, index, Status::Fired, deadline);
    if index != INLINE {
        let waker = task.extra_mut().timers[index as usize].waker.take();
        // Whoever fires a timer queues the step, in the right lane.
        let woken = task.has(Flag::WOKEN);
        task.set(Flag::WOKEN, true);
        if let Some(waker) = waker {
            task.guard_cleanup(|| waker.wake());
        }
        task.set(Flag::WOKEN, woken);
    }
}

/// Fires what is due in one heap, and passes on a place in a queue for each task.
pub(crate) fn collect_due(
    core: &Core,
    callback: Callback,
    measure: Measure,
    mut due: impl FnMut(&Task, Entry),
) {
    let heap = (callback, measure);
    let queue = queue(core, heap);
    if queue.is_empty() {
        return queue.heap.borrow_mut().clear();
    }
    let now = now(core, heap);
    let pop = || {
        let mut entries = queue.heap.borrow_mut();
        if entries.peek()?.0.at <= now {
            entries.pop()
        } else {
            None
        }
    };
    while let Some(Reverse(deadline)) = pop() {
        let Some(task) = target(core, heap, deadline) else {
            continue;
        };
        queue.armed.update(|armed| armed - 1);
        let late = clock::scale(now - deadline.at, task.scale());
        fire(&task, deadline.index, task.now().saturating_sub(late));
        due(&task, task.touch());
    }
}

pub(crate) fn fire_due(core: &Core, callback: Callback, measure: Measure) {
    let incoming = &core.lane(callback).incoming;
    collect_due(core, callback, measure, |task, entry| {
        incoming.push(task, entry)
    });
}

/// Says what the task's first timer has left.
pub(crate) fn label(task: &Task) -> Option<Label> {
    let mut first = None;
    for_each(task, |index| _ = first.get_or_insert(read(task, index)));
    let timer = first.filter(|timer| timer.status != Status::Fired)?;
    let left = if timer.status == Status::Armed {
        remaining(task, timer)
    } else {
        timer.at
    };
    let seconds = |nanos: Nanos| match timer.at {
        NEVER => "(endless)".to_owned(),
        _ => format!("({:.2} s left)", clock::to_seconds(nanos.max(0))),
    };
    let detail = match timer.kind {
        Delay::Seconds | Delay::Deadline | Delay::Timeout => seconds(left),
        Delay::RealSeconds | Delay::RealTimeout => seconds(left - real_now(&task.core)),
        Delay::OwnFrames | Delay::Frames | Delay::PhysicsFrames => format!("({left} left)"),
        Delay::EndOfFrame => return Some(timer.kind.kind().into()),
    };
    Some(Label::named(timer.kind.kind(), detail))
}

/// Gives the seconds that the task's shortest parked timer has left. Real time does not count.
pub(crate) fn shortest_parked(task: &Task) -> Option<f64> {
    let mut shortest: Option<f64> = None;
    for_each(task, |index| {
        let Timer {
            at, kind, status, ..
        } = read(task, index);
        if matches!(status, Status::Parked | Status::BeforeTick) && !kind.is_real() && at != NEVER {
            let left = match kind {
                Delay::Seconds | Delay::Deadline | Delay::Timeout => clock::to_seconds(at),
                _ => at as f64 * clock::SKIP_DELTA,
            };
            shortest = Some(shortest.map_or(left, |it| it.min(left)));
        }
    });
    shortest
}
