//! Pauses, holds and speeds: how they pass from parents to children, and what they do to a clock.

use std::rc::Rc;

use super::skip::{self, Due};
use super::{Coroutine, Flag, ProcessMode, Task};
use crate::clock::Nanos;
use crate::state::{Callback, State};
use crate::timer;

const DERIVED: Flag = Flag::SUSPENDED
    .union(Flag::HELD)
    .union(Flag::SCALED)
    .union(Flag::UNSCALED)
    .union(Flag::FROZEN)
    .union(Flag::IN_RACE)
    .union(Flag::FORWARDED);

/// The product of a coroutine's speed, its ancestors' and its scheduler's.
pub fn speed(coroutine: &Coroutine) -> f64 {
    coroutine.0.speed()
}

/// Says what is wrong with a factor on game time, if anything.
pub fn check_speed(speed: f64) -> Result<(), String> {
    if speed.is_finite() && speed >= 0.0 {
        Ok(())
    } else {
        Err(format!("it must be finite and not negative: {speed}"))
    }
}

/// Works out anew what these tasks and their descendants derive from their surroundings.
pub(crate) fn refresh(mut tasks: Vec<Rc<Task>>) {
    let (mut hooks, mut thawed_items) = (Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(task) = tasks.get(next).cloned() {
        next += 1;
        if task.state.get() != State::Running {
            tasks.extend(task.pass_on());
            continue;
        }
        let new_mode = task.update_mode();
        let (flags, scale) = task.derive();
        let before = task.flags.get();
        if flags == before & DERIVED && scale == task.scale() && !new_mode {
            continue;
        }
        task.retime(|now| {
            task.apply(flags, scale);
            now
        });
        if (flags ^ before).contains(Flag::HELD) {
            task.note_hold();
        }
        let entry = task.touch();
        let frozen = task.has(Flag::FROZEN);
        let was_frozen = before.intersects(Flag::SUSPENDED | Flag::HELD);
        // A step sets a skip going again that has come to a stand.
        if was_frozen && task.has(Flag::KEPT | Flag::DEFERRED | Flag::SKIPPING) && task.may_step() {
            task.lane().incoming.push(&task, entry);
            skip::run_of(&task)
                .iter()
                .for_each(|run| _ = run.schedule(&task, 1, Due::NextFrame));
        }
        if was_frozen && !frozen && task.has(Flag::IN_RACE) {
            thawed_items.push(task.clone());
        }
        let is_forwarded = (flags - before).contains(Flag::FORWARDED);
        if is_forwarded && task.has(Flag::STEPPED) {
            task.wake();
        }
        if let Some(extra) = task.extra() {
            tasks.extend(extra.children.iter().cloned());
            if frozen != before.contains(Flag::FROZEN) || is_forwarded {
                hooks.extend(
                    extra
                        .freeze_hooks
                        .iter()
                        .map(|(_, hook)| (hook.clone(), frozen)),
                );
            }
        }
    }
    thawed_items.iter().for_each(|task| task.wake_judges());
    for (hook, frozen) in hooks {
        hook(frozen);
    }
}

impl Task {
    /// Has its waits look at it again, also those in a group, which a wake-up does not reach.
    pub(super) fn call_freeze_hooks(&self) {
        let extra = self.extra();
        let hooks = extra.iter().flat_map(|extra| &extra.freeze_hooks);
        let hooks: Vec<_> = hooks.map(|(_, hook)| hook.clone()).collect();
        drop(extra);
        hooks.iter().for_each(|hook| hook(self.has(Flag::FROZEN)));
    }

    /// An ended task keeps its children while one of its descendants is on the call stack, and they
    /// go on deriving from it. Gives those children.
    fn pass_on(&self) -> Vec<Rc<Task>> {
        let children = match self.extra().filter(|_| self.is_done()) {
            Some(extra) => extra.children.to_vec(),
            None => Vec::new(),
        };
        if !children.is_empty() {
            self.update_mode();
            let (flags, scale) = self.derive();
            self.apply(flags | Flag::FROZEN, scale);
        }
        children
    }

    fn derive(&self) -> (Flag, f64) {
        let extra = self.extra();
        let parent = extra.as_ref().and_then(|extra| extra.parent.as_deref());
        let inherited = |flag| parent.is_some_and(|parent| parent.has(flag));
        let held = self.is_held(self.holding().mode, parent);
        let suspended = self.has(Flag::PAUSED) || inherited(Flag::SUSPENDED);
        let own_speed = extra
            .as_ref()
            .and_then(|extra| extra.speed_scale)
            .unwrap_or(1.0);
        let scale = (own_speed * parent.map_or(1.0, Task::scale)).min(f64::MAX);
        let flags = [
            (Flag::SUSPENDED, suspended),
            (Flag::HELD, held),
            (Flag::FROZEN, suspended || held || !self.has(Flag::STEPPED)),
            (
                Flag::IN_RACE,
                self.has(Flag::ITEM) || inherited(Flag::IN_RACE),
            ),
            (
                Flag::FORWARDED,
                inherited(Flag::FORWARDED) || extra.iter().any(|it| !it.forwards.is_empty()),
            ),
            (Flag::SCALED, scale != 1.0),
            (
                Flag::UNSCALED,
                self.has(Flag::IGNORES_TIME_SCALE) || inherited(Flag::UNSCALED),
            ),
        ];
        let set = flags
            .into_iter()
            .filter_map(|(flag, on)| on.then_some(flag));
        (set.collect(), scale)
    }

    fn apply(&self, flags: Flag, scale: f64) {
        self.flags.update(|old| (old - DERIVED) | flags);
        if self.has(Flag::SCALED) {
            self.extra_mut().scale = scale;
        }
    }

    /// [`refresh`] for a task that has neither stepped nor children.
    #[inline]
    pub fn inherit(&self) {
        if !self.has_extra() && !self.has(Flag::PAUSED | Flag::IGNORES_TIME_SCALE) {
            return self.set(Flag::HELD, self.is_held(ProcessMode::Inherit, None));
        }
        self.update_mode();
        let (flags, scale) = self.derive();
        self.apply(flags, scale);
        if self.has(Flag::HELD) && self.parent().is_some_and(|it| it.holding().self_made) {
            self.extra_mut().holding.self_made = true;
        }
    }

    /// Lets `change` alter how the task's clock runs. It is given the game time, and returns the
    /// one to go on from; timers keep what they have left.
    pub fn retime(&self, change: impl FnOnce(Nanos) -> Nanos) {
        if self.has(Flag::SKIPPING) {
            self.catch_up_with_skip();
        }
        timer::park_all(self);
        let now = change(self.now());
        self.set_now(now);
        timer::arm_all(self);
    }

    pub fn set_callback(self: &Rc<Self>, callback: Callback) {
        if self.state.get() != State::Running {
            return self.callback.set(callback);
        }
        let old = self.callback.get();
        if old == callback {
            return;
        }
        self.retime(|now| {
            self.callback.set(callback);
            now
        });
        timer::move_early(self, old);
        refresh(vec![self.clone()]);
        // Its places in the old lane's queues lapse; one poll in the new lane makes up for them.
        self.core
            .arena
            .with_body(self.slot, |body| body.renew(true));
        if self.has(Flag::WOKEN) {
            self.set(Flag::WOKEN, false);
            self.wake();
        } else if self.is_on_stack() {
            crate::context::CONTEXT.with(|context| context.close_shortcuts());
        } else {
            self.request_next_frame();
        }
    }
}
