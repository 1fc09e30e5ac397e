//! One frame of one lane: advance the clocks, gather what is due, and step it in order.

use std::rc::Rc;

use super::arena::Entry;
use super::batch::Batch;
use super::lane::{BeforeTick, Lane};
use super::{Core, queue, step};
use crate::context::CONTEXT;
use crate::coroutine::{Flag, Task};
use crate::report;
use crate::state::Callback;
use crate::timer::{self, Measure};

/// One frame serves this many queued wake-ups.
const MAX_WAKEUPS: u32 = 100_000;

/// First steps are no wake-ups, so a crowd may be spawned at once. But an endless chain of spawns
/// has to meet the limit too: they count after this many rounds.
const FREE_ROUNDS: u32 = 8;

impl Core {
    /// `delta` and `unscaled` are the frame's length with and without the engine's time scale.
    /// Gives `false` if the call was refused.
    pub(crate) fn tick(self: &Rc<Self>, callback: Callback, delta: f64, unscaled: f64) -> bool {
        let lane = self.lane(callback);
        let call = ["physics_tick", "tick", "advance"][callback as usize];
        if !(delta.is_finite() && delta >= 0.0 && unscaled.is_finite() && unscaled >= 0.0) {
            self.misuse(
                call,
                &format!("delta must be finite and not negative: {delta}"),
            );
            return false;
        }
        if lane.ticking.replace(true) {
            self.misuse(call, "it was called from a coroutine that it is stepping");
            return false;
        }
        self.follow_pause();
        let stamp = self
            .host
            .frame(callback)
            .map_or(lane.stamp.get() + 1, |frame| frame + 1);
        lane.stamp.set(stamp);
        lane.up_to_date.set(true);
        lane.budget.enter_frame(stamp);
        let overflow = lane.overflow.take();
        lane.budget
            .wakeups
            .update(|count| count.saturating_add(overflow));
        lane.serial.set(CONTEXT.with(|context| {
            context.last_serial.update(|serial| serial + 1);
            context.last_serial.get()
        }));

        // What was begun before the tick of an earlier frame, which then had no tick, counts this
        // tick.
        let mut before_tick = lane.before_tick.take();
        let overdue = before_tick.partition_point(|&(begun, _)| begun != stamp);
        before_tick
            .drain(..overdue)
            .for_each(|(begun, item)| self.begin(callback, begun, item));
        lane.ticks.update(|ticks| ticks + 1);
        lane.clock(false).advance(delta * self.speed_scale.get());
        lane.clock(true).advance(unscaled * self.speed_scale.get());

        self.inbox.drain(|slot| self.wake_slot(slot));
        for measure in [
            Measure::Frames,
            Measure::Game,
            Measure::Unscaled,
            Measure::Real,
        ] {
            timer::fire_due(self, callback, measure);
        }
        let mut batch = self.gather(callback);
        before_tick
            .drain(..)
            .for_each(|(begun, item)| self.begin(callback, begun, item));
        before_tick.append(&mut lane.before_tick.borrow_mut());
        *lane.before_tick.borrow_mut() = before_tick;

        lane.budget.rest();
        if self.limits.get().any() || !lane.carried.borrow().is_empty() {
            lane.carried.borrow_mut().extend(batch.drain(..));
            self.run_carried(callback);
        } else if !batch.is_empty() {
            Batch::run(self, |steps| steps.step_all(callback, &mut batch));
        }
        *lane.ready.borrow_mut() = batch;
        self.drain(callback);
        if !self.postponed_skips.borrow().is_empty() {
            self.play_postponed_skips();
            self.drain(callback);
        }
        if callback == Callback::Manual {
            self.end_frame(callback);
        }
        lane.budget.rest();
        lane.up_to_date.set(false);
        lane.ticking.set(false);
        true
    }

    fn begin(&self, callback: Callback, stamp: u64, item: BeforeTick) {
        match item {
            BeforeTick::Clock(task) => {
                let here = |task: &Rc<Task>| !task.is_done() && task.callback.get() == callback;
                if let Some(task) = task.upgrade().filter(here) {
                    task.retime(|_| 0);
                }
            }
            BeforeTick::Timer(task, index) => {
                if let Some(task) = task.upgrade() {
                    timer::begin(&task, index, callback, stamp);
                }
            }
            BeforeTick::NextFrame(entry) => {
                if let Some(task) = self.arena.resolve(entry) {
                    self.lane(callback).incoming.push(&task, entry);
                }
            }
        }
    }

    /// Gives everything that is due in this tick, in order.
    fn gather(&self, callback: Callback) -> Vec<Entry> {
        let lane = self.lane(callback);
        let mut ready = lane.ready.take();
        if lane.reorder.take() {
            self.sorter.borrow_mut().sort(&self.arena, &mut ready);
        }
        for queue in [&lane.incoming, &lane.woken]
            .into_iter()
            .filter(|queue| !queue.is_empty())
        {
            let mut new = self.spare.take();
            if !queue.move_to(&mut new) {
                self.sorter.borrow_mut().sort(&self.arena, &mut new);
            }
            queue::merge(&self.arena, &mut ready, &mut new);
            self.spare.set(new);
        }
        ready
    }

    /// Takes at least one step, so that no budget is too small to make progress.
    fn run_carried(self: &Rc<Self>, callback: Callback) {
        let lane = self.lane(callback);
        let mut stepped = false;
        while lane.budget.lasts(self.limits.get()) || !stepped {
            let Some(entry) = lane.carried.borrow_mut().pop_front() else {
                break;
            };
            stepped |= self.run_entry(callback, entry);
        }
    }

    fn run_entry(&self, callback: Callback, entry: Entry) -> bool {
        let Some(task) = self.arena.resolve(entry).filter(|task| task.may_step()) else {
            return false;
        };
        self.lane(callback).budget.count_step();
        step::step(&task);
        true
    }

    /// Steps the woken tasks in rounds, so that a task that keeps waking itself starves nobody.
    pub(super) fn drain(self: &Rc<Self>, callback: Callback) {
        let lane = self.lane(callback);
        if lane.woken.is_empty() {
            return;
        }
        let mut round = self.spare.take();
        while !lane.woken.is_empty() {
            lane.budget.rounds.update(|count| count.saturating_add(1));
            if !lane.woken.move_to(&mut round) {
                self.sorter.borrow_mut().sort(&self.arena, &mut round);
            }
            Batch::run(self, |batch| self.run_round(batch, lane, &round));
            round.clear();
        }
        self.spare.set(round);
    }

    fn run_round(&self, batch: &mut Batch<'_>, lane: &Lane, round: &[Entry]) {
        let chained = lane.budget.rounds.get() > FREE_ROUNDS;
        for &entry in round {
            let Some(task) = batch.resolve(entry) else {
                continue;
            };
            if task.has(Flag::STEPPED) || chained {
                lane.budget.wakeups.update(|count| count.saturating_add(1));
            }
            if lane.budget.wakeups.get() > MAX_WAKEUPS {
                self.report_flood();
                lane.overflow.update(|count| count + 1);
                lane.incoming.push(&task, entry);
            } else if self.limits.get().any() && !lane.budget.lasts(self.limits.get()) {
                lane.carried.borrow_mut().push_back(entry);
            } else if task.may_step() {
                lane.budget.count_step();
                match batch.step(&task) {
                    Some(entry) => task.queue_next_frame(entry),
                    None => task.recycle(),
                }
            }
        }
    }

    #[cold]
    fn report_flood(&self) {
        if !self.flood_reported.replace(true) {
            report::error(&format!(
                "{}: more than {MAX_WAKEUPS} queued wake-ups in one frame; the rest move to the \
                 next. Do coroutines wake each other without end?",
                self.host.names().scheduler
            ));
        }
    }

    /// Serves the wake-ups that came after the ticks, then the end-of-frame waits.
    pub(crate) fn flush(self: &Rc<Self>) {
        self.follow_pause();
        self.inbox.drain(|slot| self.wake_slot(slot));
        self.drain_automatic();
        self.play_postponed_skips();
        self.drain_automatic();
        self.end_frame(Callback::Idle);
    }

    fn drain_automatic(self: &Rc<Self>) {
        let pending = |callback: &Callback| !self.lane(*callback).woken.is_empty();
        while let Some(callback) = [Callback::Physics, Callback::Idle]
            .into_iter()
            .find(pending)
        {
            let (lane, stamp) = (self.lane(callback), self.stamp(callback));
            let outer = lane.up_to_date.replace(stamp == lane.stamp.get());
            lane.budget.enter_frame(stamp);
            lane.budget.rest();
            self.drain(callback);
            lane.budget.rest();
            lane.up_to_date.set(outer);
        }
    }

    /// These steps stand outside the budget: in any later frame they would be of no use.
    fn end_frame(self: &Rc<Self>, callback: Callback) {
        let lane = self.lane(callback);
        lane.frame_ends.update(|ends| ends + 1);
        if lane.timers[Measure::FrameEnds as usize].is_empty() {
            return;
        }
        let outer = CONTEXT.with(|context| context.ending_frame[callback as usize].replace(true));
        let mut due = self.spare.take();
        timer::collect_due(self, callback, Measure::FrameEnds, |_, entry| {
            due.push(entry)
        });
        self.sorter.borrow_mut().sort(&self.arena, &mut due);
        for entry in due.drain(..) {
            self.run_entry(callback, entry);
        }
        self.spare.set(due);
        match callback {
            Callback::Manual => self.drain(callback),
            _ => self.drain_automatic(),
        }
        CONTEXT.with(|context| context.ending_frame[callback as usize].set(outer));
    }

    pub(crate) fn needs_flush(&self) -> bool {
        let idle = self.lane(Callback::Idle);
        !(idle.woken.is_empty()
            && self.postponed_skips.borrow().is_empty()
            && idle.timers[Measure::FrameEnds as usize].is_empty()
            && self.lane(Callback::Physics).woken.is_empty())
    }
}
