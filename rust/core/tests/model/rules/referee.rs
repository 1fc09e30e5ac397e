//! Reads the log of a run, and names the first event that breaks a rule of the manual.

use super::event::{Event, Gift, Id};
use super::program::{Action, Change, Item, Launch, Start};
use super::state::{Entry, Finished, Routine, State};

/// Far more than a script has waits. Only a coroutine that spins gets there.
const MAX_STEPS: usize = 200;

type Verdict = Result<(), String>;

macro_rules! require {
    ($rule:expr, $($otherwise:tt)*) => {
        let holds: bool = $rule;
        if !holds {
            return Err(format!($($otherwise)*));
        }
    };
}

#[derive(Default)]
pub struct Referee {
    state: State,
    last_ticket: usize,
}

impl Referee {
    pub fn see(&mut self, event: &Event) -> Verdict {
        match *event {
            Event::TickBegins => self.begin_tick(),
            Event::TickEnds(ref lengths) => self.end_tick(lengths)?,
            Event::Does(action) => self.follow(action),
            Event::SkipReturns(root) => self.end_skip(root)?,
            Event::Starts(start, parent) => self.start(start, parent),
            Event::StepBegins(id) => self.begin_step(id)?,
            Event::StepEnds(id, has_returned) => {
                self.state.all[id].is_on_stack = false;
                self.state.all[id].only_judges = false;
                if has_returned || self.state.all[id].is_stopping {
                    self.stop(id);
                }
            }
            Event::CleanedUp(id) => self.clean_up(id)?,
            Event::Waits(id, ref items) => {
                self.state.all[id].entries = items.iter().map(|&it| entry(it)).collect();
            }
            Event::ItemBegins(id, index) => {
                self.last_ticket += 1;
                self.state.all[id].entries[index].ticket = Some(self.last_ticket);
            }
            Event::ItemChecks(id, index) => {
                require!(!self.state.all[id].only_judges, "it is held");
                let entry = &mut self.state.all[id].entries[index];
                entry.frame = Finished::No;
                entry.has_heard = matches!(entry.item, Item::Until(it) if self.state.flags[it]);
            }
            Event::ItemEnds(id, index, gift) => self.win(id, index, gift)?,
            Event::ItemDropped(id, index) => self.drop_item(id, index)?,
            Event::GoesOn(id, index) => {
                let routine = &mut self.state.all[id];
                require!(!routine.only_judges, "it is held");
                let winner = routine.winner.take();
                require!(winner == Some(index), "the winner was {winner:?}");
                let is_left = routine.entries.drain(..).any(|it| it.ticket.is_some());
                require!(!is_left, "a loser has not been dropped");
            }
            Event::Releases(lock) => self.state.holders[lock] -= 1,
            Event::TriedToSend(channel, value, is_sent) => {
                self.try_send(channel, value, is_sent)?
            }
        }
        self.note_freezes();
        Ok(())
    }

    fn note_freezes(&mut self) {
        for id in 0..self.state.all.len() {
            if !self.state.all[id].has_ended && self.state.is_frozen(id) {
                self.state.all[id].is_steady = false;
                for index in 0..self.state.all[id].entries.len() {
                    let has_finished = self.state.finished(id, index) != Finished::No;
                    let entry = &mut self.state.all[id].entries[index];
                    entry.frame = entry.frame.min(Finished::Maybe);
                    entry.is_early |= match entry.item {
                        Item::NextFrame | Item::Until(_) => entry.has_heard,
                        Item::Acquire(_) | Item::Send(..) | Item::Receive(_) => true,
                        _ => has_finished,
                    };
                }
            }
        }
    }

    fn start(&mut self, start: Start, parent: Option<Id>) {
        self.state.all.push(Routine {
            start,
            parent,
            speed: 1.0,
            is_paused: false,
            skip_root: parent.and_then(|it| self.state.all[it].skip_root),
            has_stepped: false,
            steps_in_frame: 0,
            is_steady: true,
            is_on_stack: false,
            only_judges: false,
            is_stopping: false,
            has_ended: false,
            is_cleaned_up: false,
            entries: Vec::new(),
            winner: None,
        });
    }

    fn follow(&mut self, action: Action) {
        let state = &mut self.state;
        match action {
            Action::Change(id, _) if state.all[id].has_ended => {}
            Action::Change(id, Change::Pause) => state.all[id].is_paused = true,
            Action::Change(id, Change::Resume) => state.all[id].is_paused = false,
            Action::Change(id, Change::Speed(speed)) => state.all[id].speed = speed,
            Action::Change(id, Change::Mode(mode)) => state.all[id].start.mode = mode,
            Action::Change(id, Change::Stop) => self.stop(id),
            Action::Change(id, Change::Skip) => {
                let is_new = !state.all[id].is_skipping();
                for member in state.tree(id).into_iter().filter(|_| is_new) {
                    state.all[member].skip_root = Some(id);
                }
            }
            Action::PauseGame(paused) => state.is_game_paused = paused,
            Action::HoldOwner(owner, held) => state.held_owners[owner] = held,
            Action::SetFlag(flag, on) => state.flags[flag] = on,
            Action::Close(channel) => state.pipes[channel].is_closed = true,
            Action::Emit(signal) => {
                for entry in state.all.iter_mut().flat_map(|it| &mut it.entries) {
                    let listens = matches!(entry.item, Item::Signal(it) if it == signal);
                    entry.has_heard |= listens && entry.ticket.is_some();
                }
            }
            // Each has an event of its own.
            Action::Start(_) | Action::TrySend(_) => {}
        }
    }

    fn stop(&mut self, id: Id) {
        let routine = &mut self.state.all[id];
        if routine.is_on_stack {
            routine.is_stopping = true;
            return;
        }
        routine.has_ended = true;
        for child in id..self.state.all.len() {
            if self.state.all[child].parent == Some(id) {
                self.stop(child);
            }
        }
    }

    fn clean_up(&mut self, id: Id) -> Verdict {
        self.state.all[id].is_cleaned_up = true;
        require!(self.state.all[id].has_ended, "nothing has ended it");
        for other in self.state.tree(id) {
            let is_cleaned_up = self.state.all[other].is_cleaned_up;
            require!(is_cleaned_up, "its descendant {other} has to go first");
        }
        Ok(())
    }

    fn begin_step(&mut self, id: Id) -> Verdict {
        let (state, routine) = (&self.state, &self.state.all[id]);
        require!(!routine.has_ended, "it has ended");
        let only_judges = state.is_frozen(id) && !state.is_suspended(id) && state.races_a_child(id);
        if routine.has_stepped || routine.start.launch != Launch::AtOnce {
            require!(only_judges || !state.is_frozen(id), "it is paused or held");
            require!(state.lost(id) != Finished::Yes, "it has lost a race");
        }
        let ahead = state.ahead_in_queue(id);
        require!(ahead.is_none(), "{ahead:?} is ahead in its queue");
        let routine = &mut self.state.all[id];
        routine.steps_in_frame += 1;
        require!(routine.steps_in_frame < MAX_STEPS, "it spins");
        (routine.has_stepped, routine.is_on_stack) = (true, true);
        routine.only_judges = only_judges;
        Ok(())
    }

    fn win(&mut self, id: Id, index: usize, gift: Gift) -> Verdict {
        let (state, routine) = (&self.state, &self.state.all[id]);
        require!(routine.winner.is_none(), "the race has a winner already");
        require!(!routine.is_stopping, "it was stopped from inside");
        require!(!state.is_suspended(id), "it was paused from inside");
        let has_finished = state.finished(id, index) != Finished::No;
        require!(has_finished, "the item has not finished");
        for earlier in (0..index).filter(|_| !routine.entries[index].is_early) {
            let is_tie = state.finished(id, earlier) == Finished::Yes;
            require!(!is_tie, "the tie should have gone to item {earlier}");
        }
        let due = match routine.entries[index].item {
            Item::Acquire(lock) => {
                self.state.holders[lock] += 1;
                Gift::Nothing
            }
            Item::Send(channel, _) if state.pipes[channel].is_closed => Gift::Closed,
            Item::Send(channel, value) => {
                self.state.pipes[channel].values.push_back(value);
                Gift::Nothing
            }
            Item::Receive(channel) => {
                (self.state.pipes[channel].values.pop_front()).map_or(Gift::Closed, Gift::Value)
            }
            _ => Gift::Nothing,
        };
        require!(gift == due, "it should have given {due:?}");
        self.state.all[id].winner = Some(index);
        self.state.all[id].entries[index].ticket = None;
        Ok(())
    }

    /// The limit of a timeout logs nothing, so its win shows in the drop of the item.
    fn drop_item(&mut self, id: Id, index: usize) -> Verdict {
        let routine = &self.state.all[id];
        if !routine.has_ended && routine.winner.is_none() {
            let last = routine.entries.len() - 1;
            let is_limited = matches!(routine.entries[last].item, Item::Limit(_));
            require!(is_limited, "no rival has won");
            self.win(id, last, Gift::Nothing)?;
        }
        self.state.all[id].entries[index].ticket = None;
        Ok(())
    }

    fn try_send(&mut self, channel: usize, value: u32, is_sent: bool) -> Verdict {
        let has_room = match self.state.pipes[channel].is_closed {
            true => Finished::No,
            false => self.state.is_served(Item::Send(channel, value), None, None),
        };
        let wrong = if is_sent { Finished::No } else { Finished::Yes };
        require!(has_room != wrong, "whether it had room: {has_room:?}");
        let values = &mut self.state.pipes[channel].values;
        values.extend(is_sent.then_some(value));
        Ok(())
    }

    fn begin_tick(&mut self) {
        for id in 0..self.state.all.len() {
            let (is_frozen, speed) = (self.state.is_frozen(id), self.state.speed(id));
            let routine = &mut self.state.all[id];
            (routine.is_steady, routine.steps_in_frame) = (!is_frozen, 0);
            for entry in &mut routine.entries {
                entry.frame = Finished::Yes;
                entry.left -= match entry.item {
                    _ if is_frozen => 0.0,
                    Item::Limit(_) => speed,
                    _ if routine.skip_root.is_some() => 0.0,
                    Item::Seconds(_) => speed,
                    _ => 1.0,
                };
            }
        }
    }

    /// Nobody is left waiting who could go on.
    fn end_tick(&self, lengths: &[usize]) -> Verdict {
        let state = &self.state;
        let expected: Vec<_> = state.pipes.iter().map(|it| it.values.len()).collect();
        require!(lengths == expected, "the channels should hold {expected:?}");
        for (id, routine) in state.all.iter().enumerate() {
            let is_late = routine.has_ended && !routine.is_cleaned_up;
            require!(!is_late, "{id} has ended, and has not been cleaned up");
            if !self.is_free(id) {
                continue;
            }
            let has_begun = routine.has_stepped || state.ahead_in_queue(id).is_some();
            require!(has_begun, "{id} has not taken its first step");
            require!(
                routine.winner.is_none(),
                "{id} has not gone on with its winner"
            );
            self.check_skipped(id)?;
            for (index, entry) in routine.entries.iter().enumerate() {
                let is_due = state.finished(id, index) == Finished::Yes;
                require!(!is_due, "{id} is stranded: its item {index} has finished");
                let is_unasked =
                    matches!(entry.item, Item::Until(_)) && entry.frame == Finished::Yes;
                require!(!is_unasked, "{id} has not called its predicate {index}");
            }
        }
        Ok(())
    }

    /// An item may stand back for a racer that the skip does not include, until that has stepped.
    fn end_skip(&self, root: Id) -> Verdict {
        if (self.state.line(root).skip(1)).any(|it| self.state.races_a_child(it)) {
            return Ok(());
        }
        let tree = self.state.tree(root).into_iter();
        (tree.filter(|&id| self.is_free(id))).try_for_each(|id| self.check_skipped(id))
    }

    fn check_skipped(&self, id: Id) -> Verdict {
        let routine = &self.state.all[id];
        let is_timed = |it: &Entry| {
            matches!(
                it.item,
                Item::NextFrame | Item::Frames(_) | Item::Seconds(_)
            )
        };
        let is_hurried = routine
            .skip_root
            .is_some_and(|it| self.state.needs_clock(it, routine.skip_root));
        let takes_time = is_hurried && routine.entries.iter().any(is_timed);
        require!(!takes_time, "{id} is being skipped, and waits for time");
        Ok(())
    }

    /// Nothing has kept it from stepping in this frame. A loser may wait for a racer that has just
    /// been released, and so steps in the next frame, but never for one that is held.
    fn is_free(&self, id: Id) -> bool {
        let (state, routine) = (&self.state, &self.state.all[id]);
        let is_released = |it: Id| !state.all[it].is_steady && !state.is_frozen(it);
        let stands_back = state.lost(id) != Finished::No && state.line(id).any(is_released);
        routine.is_steady && !routine.has_ended && !stands_back
    }
}

fn entry(item: Item) -> Entry {
    Entry {
        item,
        ticket: None,
        left: match item {
            Item::Frames(count) => count.into(),
            Item::Seconds(length) | Item::Limit(length) => length,
            _ => 0.0,
        },
        frame: Finished::No,
        has_heard: false,
        is_early: false,
    }
}
