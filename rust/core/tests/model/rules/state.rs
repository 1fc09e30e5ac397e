//! What the referee knows, and what follows from it.

use std::collections::VecDeque;

use godot_coroutines_core::ProcessMode;

use super::event::Id;
use super::program::{CAPACITIES, FLAGS, Item, Launch, OWNERS, PERMITS, Start};

/// Whether an item has finished. With `Maybe`, the manual allows both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finished {
    No,
    Maybe,
    Yes,
}

impl Finished {
    fn between(surely: bool, possibly: bool) -> Self {
        match (surely, possibly) {
            (true, _) => Self::Yes,
            (false, true) => Self::Maybe,
            (false, false) => Self::No,
        }
    }
}

pub struct Entry {
    pub item: Item,
    /// Orders the waiters of a lock or a channel. `None` before it has begun, and once it is gone.
    pub ticket: Option<usize>,
    /// The frames or the time that it has left.
    pub left: f64,
    /// Whether its frame has come. It is `Maybe` once a pause or a hold has got in between.
    pub frame: Finished,
    /// Its signal was emitted, or its predicate has given true.
    pub has_heard: bool,
    /// It may have been woken before a pause or a hold was over, and is then in no tie.
    pub is_early: bool,
}

pub struct Routine {
    pub start: Start,
    pub parent: Option<Id>,
    pub speed: f64,
    pub is_paused: bool,
    /// The coroutine is in the skip that was called on this one.
    pub skip_root: Option<Id>,
    pub has_stepped: bool,
    pub steps_in_frame: usize,
    /// It has not been paused or held since the latest tick began.
    pub is_steady: bool,
    pub is_on_stack: bool,
    /// It is held, and is polled only so that its race is decided.
    pub only_judges: bool,
    /// It was stopped from inside.
    pub is_stopping: bool,
    pub has_ended: bool,
    pub is_cleaned_up: bool,
    pub entries: Vec<Entry>,
    /// Set while the losers are being dropped.
    pub winner: Option<usize>,
}

impl Routine {
    pub fn is_skipping(&self) -> bool {
        self.skip_root.is_some()
    }
}

#[derive(Default)]
pub struct Pipe {
    pub values: VecDeque<u32>,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct State {
    pub all: Vec<Routine>,
    pub is_game_paused: bool,
    pub held_owners: [bool; OWNERS],
    pub flags: [bool; FLAGS],
    pub holders: [usize; PERMITS.len()],
    pub pipes: [Pipe; CAPACITIES.len()],
}

impl State {
    /// It and its ancestors.
    pub fn line(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&it| self.all[it].parent)
    }

    /// It and its descendants.
    pub fn tree(&self, root: Id) -> Vec<Id> {
        let ids = root..self.all.len();
        ids.filter(|&id| self.line(id).any(|it| it == root))
            .collect()
    }

    pub fn speed(&self, id: Id) -> f64 {
        self.line(id).map(|it| self.all[it].speed).product()
    }

    pub fn is_suspended(&self, id: Id) -> bool {
        self.line(id).any(|it| self.all[it].is_paused)
    }

    /// Paused or held. No hold delays a first step.
    pub fn is_frozen(&self, id: Id) -> bool {
        let starts = || self.line(id).map(|it| self.all[it].start);
        let by_owner = starts().any(|it| self.held_owners[it.owner]);
        let mode = (starts().map(|it| it.mode)).find(|&it| it != ProcessMode::Inherit);
        let is_held = mode.map_or(by_owner, |it| crate::model::holds(it, self.is_game_paused));
        self.is_suspended(id) || (is_held && self.all[id].has_stepped)
    }

    /// Whether it has a child among its items, or had one in the race that it has yet to leave.
    pub fn races_a_child(&self, id: Id) -> bool {
        let is_child = |other: Id| self.all[other].parent == Some(id);
        (self.all[id].entries.iter()).any(|it| matches!(it.item, Item::Join(it) if is_child(it)))
    }

    /// Tells whether a coroutine of this skip waits for time or in a line, also through joins.
    pub fn needs_clock(&self, id: Id, skip_root: Option<Id>) -> bool {
        let (mut open, mut seen) = (vec![id], vec![id]);
        while let Some(id) = open.pop() {
            let routine = &self.all[id];
            if routine.skip_root != skip_root || routine.has_ended || self.is_frozen(id) {
                continue;
            }
            for entry in &routine.entries {
                match entry.item {
                    Item::Join(other) if !seen.contains(&other) => {
                        seen.push(other);
                        open.push(other);
                    }
                    Item::Join(_) | Item::Signal(_) | Item::Until(_) | Item::Limit(_) => {}
                    _ => return true,
                }
            }
        }
        false
    }

    /// An earlier coroutine of its queue that has not been cleaned up.
    pub fn ahead_in_queue(&self, id: Id) -> Option<Id> {
        let queue = |it: Id| {
            let start = self.all[it].start;
            (start.launch == Launch::Enqueued).then_some(start.owner)
        };
        let own = queue(id)?;
        (0..id).find(|&it| queue(it) == Some(own) && !self.all[it].is_cleaned_up)
    }

    /// Whether the item would end if its coroutine stepped now.
    pub fn finished(&self, id: Id, index: usize) -> Finished {
        let (routine, entry) = (&self.all[id], &self.all[id].entries[index]);
        let hurried = Finished::between(false, routine.is_skipping());
        match entry.item {
            _ if routine.only_judges && needs_a_turn(entry.item) => {
                Finished::between(false, entry.has_heard)
            }
            Item::NextFrame if routine.is_skipping() => Finished::Maybe,
            Item::NextFrame => entry.frame,
            Item::Frames(_) | Item::Seconds(_) if entry.left > 0.0 => hurried,
            Item::Frames(_) | Item::Seconds(_) => Finished::Yes,
            Item::Limit(_) => Finished::between(entry.left <= 0.0, false),
            Item::Signal(_) | Item::Until(_) if entry.has_heard => Finished::Yes,
            Item::Until(flag) if self.flags[flag] => entry.frame,
            Item::Signal(_) | Item::Until(_) => Finished::No,
            Item::Join(other) => Finished::between(self.all[other].is_cleaned_up, false),
            Item::Acquire(_) | Item::Send(..) | Item::Receive(_) => {
                self.is_served(entry.item, entry.ticket, Some(id))
            }
            Item::Child(_) => unreachable!("a child is logged as a join"),
        }
    }

    /// Whether a lock or a channel has something for the waiter with this ticket, or for a newcomer.
    pub fn is_served(&self, item: Item, ticket: Option<usize>, id: Option<Id>) -> Finished {
        let is_ahead = |_, other| ticket.is_none_or(|own| other < own);
        let (fewest_ahead, most_ahead) = self.waiters(item, is_ahead);
        // What there is for the whole line, at least and at most.
        let (least, most) = match item {
            Item::Acquire(lock) => [PERMITS[lock] - self.holders[lock]; 2].into(),
            Item::Send(channel, _) if self.pipes[channel].is_closed => return Finished::Yes,
            Item::Send(channel, _) => {
                // A race does not have to serve itself.
                let fewest = self.waiters(Item::Receive(channel), |it, _| Some(it) != id);
                let most = self.waiters(Item::Receive(channel), |_, _| true);
                let room = |receivers: usize| match CAPACITIES[channel] {
                    0 => receivers.saturating_sub(self.pipes[channel].values.len()),
                    capacity => capacity - self.pipes[channel].values.len(),
                };
                (room(fewest.0), room(most.1))
            }
            Item::Receive(channel) => match &self.pipes[channel] {
                pipe if pipe.is_closed && pipe.values.is_empty() => return Finished::Yes,
                pipe => [pipe.values.len(); 2].into(),
            },
            _ => unreachable!("{item:?} has no line"),
        };
        let is_next = matches!(item, Item::Acquire(_)) || fewest_ahead == 0;
        Finished::between(least > 0 && most_ahead == 0, most > fewest_ahead && is_next)
    }

    /// How many wait in the line of `item` and are not passed over, at least and at most. One that
    /// has been stopped or has lost is in doubt until it is dropped.
    fn waiters(&self, item: Item, counts: impl Fn(Id, usize) -> bool) -> (usize, usize) {
        let (mut fewest, mut most) = (0, 0);
        for (id, routine) in self.all.iter().enumerate() {
            for entry in &routine.entries {
                let is_same = match (item, entry.item) {
                    (Item::Acquire(a), Item::Acquire(b))
                    | (Item::Send(a, _), Item::Send(b, _))
                    | (Item::Receive(a), Item::Receive(b)) => a == b,
                    _ => false,
                };
                if is_same && entry.ticket.is_some_and(|ticket| counts(id, ticket)) {
                    let is_going = routine.has_ended || routine.is_stopping;
                    let is_active = !self.is_frozen(id);
                    fewest += usize::from(is_active && !is_going && self.lost(id) == Finished::No);
                    most += usize::from(is_active || routine.has_ended);
                }
            }
        }
        (fewest, most)
    }

    /// Whether it or an ancestor is an item whose rival has really finished.
    pub fn lost(&self, id: Id) -> Finished {
        let mut lost = Finished::No;
        for child in self.line(id) {
            let Some(racer) = self.all[child].parent else {
                break;
            };
            let entries = &self.all[racer].entries;
            let is_own = |it: &Entry| matches!(it.item, Item::Join(other) if other == child);
            if entries.iter().any(|it| is_own(it) && it.ticket.is_some()) {
                let rivals = (0..entries.len()).filter(|&index| !is_own(&entries[index]));
                lost = rivals.fold(lost, |lost, index| lost.max(self.beats(racer, index)));
            }
        }
        lost
    }

    /// Whether the item keeps its rivals from stepping.
    fn beats(&self, racer: Id, index: usize) -> Finished {
        let (routine, entry) = (&self.all[racer], &self.all[racer].entries[index]);
        match entry.item {
            _ if routine.winner == Some(index) => Finished::Yes,
            _ if entry.ticket.is_none() && !matches!(entry.item, Item::Limit(_)) => Finished::No,
            Item::Join(other) => Finished::between(self.all[other].has_ended, false),
            item if needs_a_turn(item) => Finished::No,
            _ => self.finished(racer, index),
        }
    }
}

/// Whether the item finishes only in a step of its coroutine, rather than by an event.
fn needs_a_turn(item: Item) -> bool {
    use Item::{Acquire, NextFrame, Receive, Send, Until};
    matches!(
        item,
        NextFrame | Until(_) | Acquire(_) | Send(..) | Receive(_)
    )
}
