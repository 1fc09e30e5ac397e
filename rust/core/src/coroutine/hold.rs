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
    /// Its parent's mode. If that is this one too, it is held with its owner and its parent.
    #[default]
    Inherit = 0,
    /// Held while the game is paused.
    Pausable = 1,
    /// Held unless the game is paused.
    WhenPaused = 2,
    /// Never held.
    Always = 3,
    /// Always held.
    Disabled = 4,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Holding {
    pub own_mode: ProcessMode,
    /// Its own, or else the one that it inherits.
    pub mode: ProcessMode,
    /// Its present hold began in its own step.
    pub self_made: bool,
}

impl Core {
    /// Asks the host whether the game is paused, once some coroutine's mode depends on that.
    #[inline]
    pub fn follow_pause(&self) {
        if let Some(before) = self.paused.get()
            && self.host.is_paused() != before
        {
            self.paused.set(Some(!before));
            refresh(self.arena.tasks());
        }
    }

    fn is_paused(&self) -> bool {
        let paused = self.paused.get().unwrap_or_else(|| self.host.is_paused());
        self.paused.set(Some(paused));
        paused
    }
}

impl Task {
    pub fn holding(&self) -> Holding {
        self.extra().map(|extra| extra.holding).unwrap_or_default()
    }

    /// Works out its mode anew. True if that has changed.
    pub(super) fn update_mode(&self) -> bool {
        let changed = self.with_extra(|extra| {
            let mode = match (extra.holding.own_mode, &extra.parent) {
                (ProcessMode::Inherit, Some(parent)) => parent.holding().mode,
                (own, _) => own,
            };
            std::mem::replace(&mut extra.holding.mode, mode) != mode
        });
        changed == Some(true)
    }

    #[inline]
    pub(super) fn is_held(&self, mode: ProcessMode, parent: Option<&Task>) -> bool {
        let by_owner = || self.with_owner(Owner::held).flatten();
        match mode {
            _ if self.core.stands.get() => true,
            ProcessMode::Inherit => {
                self.callback.get() != Callback::Manual
                    && (self.core.holds_all.get()
                        || parent.is_some_and(|parent| parent.has(Flag::HELD))
                        || by_owner().unwrap_or(parent.is_none() && self.core.holds_unowned.get()))
            }
            ProcessMode::Pausable => self.core.is_paused(),
            ProcessMode::WhenPaused => !self.core.is_paused(),
            ProcessMode::Always => false,
            ProcessMode::Disabled => true,
        }
    }

    /// Comes after a hold has begun or ended.
    pub(super) fn note_hold(self: &Rc<Self>) {
        let is_running = || context::running().is_some_and(|it| Rc::ptr_eq(&it, self));
        if self.has(Flag::HELD) && !self.core.stands.get() && self.is_on_stack() && is_running() {
            self.extra_mut().holding.self_made = true;
        } else {
            self.with_extra(|extra| extra.holding.self_made = false);
        }
    }

    /// It would go on after `seconds`, but for a hold. The host hears of those that may never end.
    #[cold]
    pub fn note_stall(self: &Rc<Self>, seconds: f64) {
        let suspect =
            || self.holding().self_made || self.with_owner(Owner::has_always_held) == Some(true);
        let is_excused = self.has(Flag::HIDDEN | Flag::SUSPENDED) || self.core.stands.get();
        if self.has(Flag::HELD) && !is_excused && suspect() {
            self.core.host.stalled(&Coroutine(self.clone()), seconds);
        }
    }

    /// The cause in words; empty unless it is held, or paused through an ancestor.
    pub fn held_by(self: &Rc<Self>) -> String {
        if self.state.get() != State::Running
            || self.has(Flag::PAUSED)
            || !self.has(Flag::HELD | Flag::SUSPENDED)
        {
            return String::new();
        }
        let line = || std::iter::successors(Some(self.clone()), |task| task.parent());
        let Some((task, cause)) = (line().take_while(|task| task.has(Flag::HELD)))
            .find_map(|task| task.own_hold().map(|cause| (task, cause)))
        else {
            let paused = line().find(|task| task.has(Flag::PAUSED));
            let name = paused.map(|task| task.name()).unwrap_or_default();
            return format!("the parent \"{name}\" is paused");
        };
        match Rc::ptr_eq(&task, self) {
            true => cause,
            false => format!("{cause} (through the parent \"{}\")", task.name()),
        }
    }

    /// Why a held task is, unless that comes from its parent.
    fn own_hold(&self) -> Option<String> {
        let (holding, host) = (self.holding(), &self.core.host);
        match holding.own_mode {
            _ if self.core.stands.get() => Some(format!("the {} is paused", host.class_names().0)),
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
    /// Whether it holds all its coroutines.
    pub fn is_paused(&self) -> bool {
        self.0.stands.get()
    }

    /// Holds every coroutine, whatever its owner, process mode or callback. One that starts
    /// meanwhile still takes its first step.
    pub fn set_paused(&self, paused: bool) {
        if self.0.stands.replace(paused) != paused {
            self.0.follow_pause();
            refresh(self.0.arena.tasks());
        }
    }
}

impl Coroutine {
    /// Its own process mode.
    pub fn process_mode(&self) -> ProcessMode {
        self.0.holding().own_mode
    }

    /// Decides when it is held, and its descendants that inherit. It may set its own.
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
        tasks.retain(|it| it.has(Flag::HELD) && it.has(Flag::STEPPED) && !it.has(Flag::PAUSED));
        self.live_among(tasks)
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives the seconds after which the coroutine would step if its hold ended now, which are 0 if
    /// a step is owed. A timer counts only under a hold that the coroutine has made itself.
    pub fn due_in(&self) -> Option<f64> {
        let task = &self.0;
        if task.has(Flag::SUSPENDED) || task.core.stands.get() {
            None
        } else if task.has(Flag::KEPT | Flag::DEFERRED) {
            Some(0.0)
        } else {
            timer::shortest_parked(task).filter(|_| task.holding().self_made)
        }
    }
}
