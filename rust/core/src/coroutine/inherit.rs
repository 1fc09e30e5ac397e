//! Pauses, holds and speeds: how they pass from parents to children, and what they do to a clock.

use std::rc::Rc;

use super::skip::{self, Due};
use super::{Coroutine, Flag, ProcessMode, Task};
use crate::clock::Nanos;
use crate::state::{Callback, State};
use crate::timer;

/// A task has these flags whenever its parent has.
const PASSED_DOWN: Flag = Flag::PAUSED.union(Flag::UNSCALED).union(Flag::IN_RACE);
const DERIVED: Flag = PASSED_DOWN
    .union(Flag::HELD)
    .union(Flag::SCALED)
    .union(Flag::FROZEN);

/// What a task derives from its own settings, its parent, its owner and its scheduler.
#[derive(PartialEq)]
struct Inherited {
    /// These are among [`DERIVED`].
    flags: Flag,
    mode: ProcessMode,
    scale: f64,
}

/// Calls a closure whenever a coroutine starts, freezes or thaws, is paused or resumed, changes its
/// speed, joins or leaves a skip, has `drives_sources` switched, or has ended and been cleaned up.
/// The closure is told whether the coroutine is frozen, and may be called when nothing has changed.
pub struct ChangeHook(Coroutine, usize);

impl ChangeHook {
    /// Gives the coroutine that is watched.
    pub fn coroutine(&self) -> &Coroutine {
        &self.0
    }
}

impl Drop for ChangeHook {
    fn drop(&mut self) {
        let _hook = self.0.0.extra_mut().change_hooks.remove(self.1);
    }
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
    let (mut changed, mut thawed_items) = (Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(task) = tasks.get(next).cloned() {
        next += 1;
        if task.state.get() != State::Running {
            tasks.extend(task.pass_on());
            continue;
        }
        let (inherited, before) = (task.derive(), task.flags.get());
        if inherited == task.inherited() {
            continue;
        }
        let (flags, has_new_speed) = (inherited.flags, inherited.scale != task.scale());
        task.retime(|now| {
            task.apply(inherited);
            now
        });
        if (flags ^ before).contains(Flag::HELD) {
            task.note_hold();
        }
        let entry = task.touch();
        let frozen = task.has(Flag::FROZEN);
        let was_frozen = before.intersects(Flag::PAUSED | Flag::HELD);
        // A step sets a skip going again that has come to a stand.
        if was_frozen && task.has(Flag::KEPT | Flag::DEFERRED | Flag::SKIPPING) && task.may_step() {
            task.lane().incoming.push(&task, entry);
            if let Some(skip) = skip::clock_of(&task) {
                skip.schedule(&task, 1, Due::NextFrame);
            }
        }
        if was_frozen && !frozen && task.has(Flag::IN_RACE) {
            thawed_items.push(task.clone());
        }
        if let Some(extra) = task.extra() {
            tasks.extend(extra.children.iter().cloned());
        }
        if (flags ^ before).intersects(Flag::FROZEN | Flag::PAUSED) || has_new_speed {
            changed.push(task);
        }
    }
    thawed_items.iter().for_each(|task| task.wake_held_racers());
    changed.iter().for_each(Task::announce_change);
}

impl Task {
    /// Tells the task's record and its hooks. A record that hears costs a plain `await` no hook.
    pub fn announce_change(self: &Rc<Self>) {
        if self.has(Flag::STEPPED)
            && !self.is_done()
            && let Some(record) = self.record()
        {
            record.changed(&Coroutine(self.clone()));
        }
        self.call_change_hooks();
    }

    /// Has the task's waits look at the task again, also the waits in a group, which a wake-up does
    /// not reach.
    pub fn call_change_hooks(&self) {
        let Some(extra) = self.extra().filter(|it| !it.change_hooks.is_empty()) else {
            return;
        };
        let hooks: Vec<_> = extra.change_hooks.iter().map(|it| it.1.clone()).collect();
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
            self.apply(self.derive());
            self.set(Flag::FROZEN, true);
        }
        children
    }

    fn inherited(&self) -> Inherited {
        Inherited {
            flags: self.flags.get() & DERIVED,
            mode: self.holding().mode,
            scale: self.scale(),
        }
    }

    fn derive(&self) -> Inherited {
        let extra = self.extra();
        let (parent, own_mode, own_speed) = extra.as_ref().map_or_else(Default::default, |it| {
            (it.parent.as_deref(), it.holding.own_mode, it.speed_scale)
        });
        let mode = match (own_mode, parent) {
            (ProcessMode::Inherit, Some(parent)) => parent.holding().mode,
            _ => own_mode,
        };
        let scale = (own_speed.unwrap_or(1.0) * parent.map_or(1.0, Task::scale)).min(f64::MAX);
        let mut flags = parent.map_or(Flag::empty(), |it| it.flags.get() & PASSED_DOWN);
        let mut add = |flag, on: bool| flags |= if on { flag } else { Flag::empty() };
        add(Flag::PAUSED, self.has(Flag::OWN_PAUSE));
        add(Flag::IN_RACE, self.has(Flag::ITEM));
        add(Flag::UNSCALED, self.has(Flag::IGNORES_TIME_SCALE));
        add(Flag::SCALED, scale != 1.0);
        add(Flag::HELD, self.is_held(mode, parent));
        let is_frozen = flags.intersects(Flag::PAUSED | Flag::HELD) || !self.has(Flag::STEPPED);
        flags.set(Flag::FROZEN, is_frozen);
        Inherited { flags, mode, scale }
    }

    /// A task with a mode or a speed has it from its own settings or from a parent, and so has an
    /// `Extra` already.
    fn apply(&self, inherited: Inherited) {
        self.flags.update(|old| (old - DERIVED) | inherited.flags);
        self.with_extra(|extra| {
            (extra.holding.mode, extra.scale) = (inherited.mode, inherited.scale)
        });
    }

    /// Does what [`refresh`] does, for a task that has neither stepped nor children.
    #[inline]
    pub fn inherit(&self) {
        if !self.has_extra() && !self.has(Flag::OWN_PAUSE | Flag::IGNORES_TIME_SCALE) {
            return self.set(Flag::HELD, self.is_held(ProcessMode::Inherit, None));
        }
        self.apply(self.derive());
        if self.has(Flag::HELD) && self.parent().is_some_and(|it| it.holding().self_made) {
            self.extra_mut().holding.self_made = true;
        }
    }

    /// Lets `change` alter how the task's clock runs. `change` is given the game time, and returns
    /// the time to go on from. Timers keep what they have left.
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
        timer::move_before_tick(self, old);
        refresh(vec![self.clone()]);
        // The task's places in the old lane's queues lapse. One poll in the new lane makes up for
        // them.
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

// `Coroutine` is the Godot crate's handle too, and only this crate can give it a method.
impl Coroutine {
    /// Tells whether the engine's timers, tweens, animations and sounds are paused, scaled and
    /// skipped with the coroutine while it awaits their signals. This has no effect without an engine.
    /// It is on by default.
    pub fn drives_sources(&self) -> bool {
        self.0.has(Flag::DRIVES_SOURCES)
    }

    /// Sets [`Self::drives_sources`] for the coroutine and its descendants. Later children inherit it.
    pub fn set_drives_sources(&self, on: bool) {
        let mut changed = skip::tree(&self.0);
        changed.retain(|task| task.has(Flag::DRIVES_SOURCES) != on);
        self.0.set(Flag::DRIVES_SOURCES, on);
        changed
            .iter()
            .for_each(|task| task.set(Flag::DRIVES_SOURCES, on));
        changed.iter().for_each(Task::announce_change);
    }

    /// Gives the product of the coroutine's speed, its ancestors' and its scheduler's.
    #[doc(hidden)]
    pub fn speed(&self) -> f64 {
        self.0.speed()
    }

    /// Tells whether the coroutine is not frozen, has a speed of 1, and is in no skip.
    #[doc(hidden)]
    #[inline]
    pub fn is_at_normal_pace(&self) -> bool {
        !self.0.has(Flag::FROZEN | Flag::SKIPPING) && self.0.speed() == 1.0
    }

    /// Tells whether the coroutine, an ancestor or its scheduler has been paused.
    #[doc(hidden)]
    pub fn is_paused_by_call(&self) -> bool {
        self.0.has(Flag::PAUSED) || self.0.core.paused.get()
    }

    /// `hook` must run no user code.
    #[doc(hidden)]
    pub fn on_change(&self, hook: Rc<dyn Fn(bool)>) -> ChangeHook {
        ChangeHook(self.clone(), self.0.extra_mut().change_hooks.insert(hook))
    }
}
