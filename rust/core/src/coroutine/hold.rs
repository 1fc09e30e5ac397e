//! What holds a coroutine: its process mode, or else its owner, its parent and its scheduler.

use std::rc::Rc;

use super::{Coroutine, Flag, Task, refresh};
use crate::owner::Owner;
use crate::scheduler::{Core, Spawner};
use crate::state::{Callback, State};
use crate::{context, timer};

/// When a coroutine is held. The values are those of Godot's `Node.ProcessMode`.
///
/// All but [`Self::Inherit`] decide alone, whatever the coroutine's owner does. Without an engine,
/// the game is never paused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ProcessMode {
    /// The coroutine takes its parent's mode. If that is `Inherit` too, the coroutine is held with
    /// its owner and its parent.
    #[default]
    Inherit = 0,
    /// The coroutine is held while the game is paused.
    Pausable = 1,
    /// The coroutine is held unless the game is paused.
    WhenPaused = 2,
    /// The coroutine is never held.
    Always = 3,
    /// The coroutine is always held.
    Disabled = 4,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Holding {
    pub own_mode: ProcessMode,
    /// This is the task's own mode, or else the mode that it inherits.
    pub mode: ProcessMode,
    /// The coroutine's present hold began in its own step.
    pub self_made: bool,
}

impl Core {
    /// Asks the host whether the game is paused, once some coroutine's mode depends on that.
    #[inline]
    pub fn follow_pause(&self) {
        if let Some(before) = self.game_paused.get()
            && self.host.is_paused() != before
        {
            self.game_paused.set(Some(!before));
            refresh(self.arena.tasks());
        }
    }

    fn is_game_paused(&self) -> bool {
        let paused = self
            .game_paused
            .get()
            .unwrap_or_else(|| self.host.is_paused());
        self.game_paused.set(Some(paused));
        paused
    }
}

impl Task {
    pub fn holding(&self) -> Holding {
        self.extra().map(|extra| extra.holding).unwrap_or_default()
    }

    #[inline]
    pub(super) fn is_held(&self, mode: ProcessMode, parent: Option<&Task>) -> bool {
        let by_owner = || self.with_owner(Owner::held).flatten();
        match mode {
            _ if self.core.paused.get() => true,
            ProcessMode::Inherit => {
                self.callback.get() != Callback::Manual
                    && (self.core.holds_all.get()
                        || parent.is_some_and(|parent| parent.has(Flag::HELD))
                        || by_owner().unwrap_or(parent.is_none() && self.core.holds_unowned.get()))
            }
            ProcessMode::Pausable => self.core.is_game_paused(),
            ProcessMode::WhenPaused => !self.core.is_game_paused(),
            ProcessMode::Always => false,
            ProcessMode::Disabled => true,
        }
    }

    /// This is called after a hold has begun or ended.
    pub(super) fn note_hold(self: &Rc<Self>) {
        let is_running = || context::running().is_some_and(|it| Rc::ptr_eq(&it, self));
        if self.has(Flag::HELD) && !self.core.paused.get() && self.is_on_stack() && is_running() {
            self.extra_mut().holding.self_made = true;
        } else {
            self.with_extra(|extra| extra.holding.self_made = false);
        }
    }

    /// Tells why a held task is held, unless the hold comes from its parent.
    fn own_hold(&self) -> Option<String> {
        let (holding, host) = (self.holding(), &self.core.host);
        match holding.own_mode {
            _ if self.core.paused.get() => {
                Some(format!("the {} is paused", host.names().scheduler))
            }
            ProcessMode::Pausable | ProcessMode::WhenPaused | ProcessMode::Disabled => {
                Some(host.describe_mode(holding.own_mode))
            }
            _ if holding.mode != ProcessMode::Inherit => None,
            _ if self.core.holds_all.get() => Some(host.describe_hold(None)),
            _ => {
                let owner = self.owner().filter(|owner| owner.held() == Some(true));
                let is_own = owner.is_some() || self.parent().is_none();
                is_own.then(|| host.describe_hold(owner.as_ref()))
            }
        }
    }
}

impl Spawner {
    /// Tells whether the scheduler holds all its coroutines.
    pub fn is_paused(&self) -> bool {
        self.0.paused.get()
    }

    /// Holds every coroutine, whatever its owner, process mode or callback. One that starts
    /// meanwhile still takes its first step.
    pub fn set_paused(&self, paused: bool) {
        if self.0.paused.replace(paused) != paused {
            self.0.follow_pause();
            let tasks = self.0.arena.tasks();
            refresh(tasks.clone());
            // `refresh` sees no change in a task that is held for another cause too.
            tasks.iter().for_each(Task::announce_change);
        }
    }
}

impl Coroutine {
    /// Gives the coroutine's own process mode.
    pub fn process_mode(&self) -> ProcessMode {
        self.0.holding().own_mode
    }

    /// Decides when the coroutine is held, and its descendants that inherit the mode. A coroutine
    /// may set its own mode.
    pub fn set_process_mode(&self, mode: ProcessMode) {
        self.0.core.follow_pause();
        self.0.extra_mut().holding.own_mode = mode;
        self.refresh();
    }
}

#[doc(hidden)]
impl Spawner {
    /// Gives the live coroutines that have taken a step and are held, in start order.
    pub fn held(&self) -> Vec<Coroutine> {
        let mut tasks = self.0.arena.tasks();
        tasks.retain(|it| it.has(Flag::HELD) && it.has(Flag::STEPPED) && !it.has(Flag::OWN_PAUSE));
        self.live_among(tasks)
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives the cause of a hold, or of a pause through an ancestor, in words. It is empty if there
    /// is neither.
    pub fn held_by(&self) -> String {
        if self.state() != State::Running || !self.0.has(Flag::HELD | Flag::PAUSED) {
            return String::new();
        }
        let line = || std::iter::successors(Some(self.0.clone()), |task| task.parent());
        let Some((task, cause)) = (line().take_while(|task| task.has(Flag::HELD)))
            .find_map(|task| task.own_hold().map(|cause| (task, cause)))
        else {
            let paused = line().find(|task| task.has(Flag::OWN_PAUSE));
            let name = paused.map(|task| task.name()).unwrap_or_default();
            return format!("the parent \"{name}\" is paused");
        };
        if Rc::ptr_eq(&task, &self.0) {
            cause
        } else {
            format!("{cause} (through the parent \"{}\")", task.name())
        }
    }

    /// Tells whether the coroutine's hold began in its own step.
    pub fn held_itself(&self) -> bool {
        self.0.holding().self_made
    }

    /// Gives the coroutine's own process mode, or else the one that it inherits.
    pub fn effective_mode(&self) -> ProcessMode {
        self.0.holding().mode
    }

    /// Gives the seconds after which the coroutine would step if its hold ended now, which are 0 if
    /// a step is owed. A timer counts only under a hold that the coroutine has made itself.
    pub fn due_in(&self) -> Option<f64> {
        let task = &self.0;
        if task.has(Flag::PAUSED) || task.core.paused.get() {
            None
        } else if task.has(Flag::KEPT | Flag::DEFERRED) {
            Some(0.0)
        } else {
            timer::shortest_parked(task).filter(|_| task.holding().self_made)
        }
    }
}
