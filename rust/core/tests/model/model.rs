//! The rules, restated with no queue, heap or clock: every coroutine is scanned all the time.

use std::cmp::Reverse;

use godot_coroutines_core::ProcessMode;

use crate::program::{Action, Change, DELTA, Frame, Line, MAX_COROUTINES, OWNERS, Program, Start};

#[derive(Clone, Copy, Default)]
enum Wait {
    /// Only for its turn.
    #[default]
    Nothing,
    /// For what has happened already, after a stop or a pause from inside.
    Yield,
    Frames(u64),
    Seconds(f64),
    Join(usize),
}

#[derive(Default)]
struct Routine {
    script: usize,
    line: usize,
    parent: Option<usize>,
    priority: i32,
    speed: f64,
    owner: usize,
    mode: ProcessMode,
    drives_sources: bool,
    wait: Wait,
    /// The frames that the item of its timeout has left.
    item: Option<u64>,
    /// Its game time, and that of its latest interval's deadline.
    now: f64,
    deadline: Option<f64>,
    /// The line that made its guard.
    guard: Option<usize>,
    stepped: bool,
    paused: bool,
    /// It or an ancestor is paused.
    suspended: bool,
    /// It is suspended, or held after its first step.
    frozen: bool,
    /// It has a turn later in this frame.
    soon: bool,
    next_frame: bool,
    /// It was frozen when its turn came, and has not stepped since.
    missed: bool,
    on_stack: bool,
    stopping: bool,
    done: bool,
    dropped: bool,
}

struct Model<'a> {
    scripts: &'a [Vec<Line>],
    all: Vec<Routine>,
    game_paused: bool,
    held_owners: [bool; OWNERS],
    frame: Frame,
}

impl Model<'_> {
    fn act(&mut self, action: Action, current: Option<usize>) {
        match action {
            Action::Start(start) => self.start(start, current),
            Action::Change(target, change) => {
                let Some(id) = target.checked_rem(self.all.len()) else {
                    return;
                };
                match change {
                    Change::Pause => self.all[id].paused = true,
                    Change::Resume => self.all[id].paused = false,
                    Change::Stop => self.stop(id),
                    Change::Priority(priority) => self.all[id].priority = priority,
                    Change::Speed(speed) => self.all[id].speed = speed,
                    Change::Mode(mode) => self.all[id].mode = mode,
                    Change::DrivesSources(on) => self.set_drives_sources(id, on),
                }
            }
            Action::PauseGame(paused) => self.game_paused = paused,
            Action::HoldOwner(owner, held) => self.held_owners[owner] = held,
            Action::StopOwnedBy(owner) => {
                for id in 0..self.all.len() {
                    if self.all[id].owner == owner {
                        self.stop(id);
                    }
                }
            }
        }
        self.settle();
    }

    fn start(&mut self, start: Start, current: Option<usize>) {
        let id = self.all.len();
        if id == MAX_COROUTINES {
            return;
        }
        self.all.push(Routine {
            script: start.script,
            parent: current.filter(|_| start.child),
            priority: start.priority,
            speed: start.speed,
            owner: start.owner,
            drives_sources: !start.child || current.is_none_or(|it| self.all[it].drives_sources),
            ..Routine::default()
        });
        self.settle();
        if start.at_once {
            self.step(id)
        } else {
            self.all[id].wake()
        }
    }

    fn children(&self, id: usize) -> Vec<usize> {
        (id..self.all.len())
            .filter(|&other| self.all[other].parent == Some(id))
            .collect()
    }

    fn set_drives_sources(&mut self, id: usize, on: bool) {
        self.all[id].drives_sources = on;
        for child in self.children(id) {
            self.set_drives_sources(child, on);
        }
    }

    fn stop(&mut self, id: usize) {
        if self.all[id].on_stack {
            self.all[id].stopping = true;
        } else {
            self.all[id].done = true;
            self.children(id)
                .into_iter()
                .for_each(|child| self.stop(child));
        }
    }

    /// Works out what follows from a change. A parent always comes before its children.
    fn settle(&mut self) {
        for id in (0..self.all.len()).rev() {
            let due = self.all[id].done && !self.all[id].dropped;
            if due
                && self
                    .children(id)
                    .iter()
                    .all(|&child| self.all[child].dropped)
            {
                self.all[id].dropped = true;
                self.frame.drops.push(id);
                self.replace_guard(id, None);
            }
        }
        for id in 0..self.all.len() {
            if self.all[id].done {
                continue;
            }
            let inherited = self.all[id]
                .parent
                .is_some_and(|parent| self.all[parent].suspended);
            let released = match self.all[id].wait {
                Wait::Join(other) => self.all[other].dropped,
                wait => matches!(wait, Wait::Yield),
            };
            let held = self.is_held(id);
            let routine = &mut self.all[id];
            routine.suspended = routine.paused || inherited;
            let frozen = routine.suspended || (held && routine.stepped);
            routine.next_frame |= routine.missed && routine.frozen && !frozen;
            routine.frozen = frozen;
            if released {
                routine.wake();
            }
        }
    }

    fn is_held(&self, id: usize) -> bool {
        let line = || std::iter::successors(Some(&self.all[id]), |it| Some(&self.all[it.parent?]));
        match (line().map(|it| it.mode)).find(|&mode| mode != ProcessMode::Inherit) {
            None => line().any(|it| self.held_owners[it.owner]),
            Some(mode) => holds(mode, self.game_paused),
        }
    }

    fn replace_guard(&mut self, id: usize, line: Option<usize>) {
        let old = std::mem::replace(&mut self.all[id].guard, line);
        self.frame.releases.extend(old.map(|line| (id, line)));
    }

    fn speed(&self, id: usize) -> f64 {
        self.all[id].speed * self.all[id].parent.map_or(1.0, |parent| self.speed(parent))
    }

    fn step(&mut self, id: usize) {
        self.frame.polls.push(id);
        let routine = &mut self.all[id];
        (routine.missed, routine.next_frame, routine.on_stack) = (false, false, true);
        routine.stepped = true;
        if routine.item.take().is_some_and(|left| left > 0) {
            self.frame.timeouts.push(id);
        }
        let waits = self.run_lines(id);
        self.all[id].on_stack = false;
        if !waits || self.all[id].stopping {
            self.stop(id);
        }
        self.settle();
    }

    /// False if the script has reached its end.
    fn run_lines(&mut self, id: usize) -> bool {
        while let Some(&line) = self.scripts[self.all[id].script].get(self.all[id].line) {
            self.frame.lines.push((id, self.all[id].line));
            self.all[id].line += 1;
            let goes_on = !self.all[id].stopping && !self.all[id].suspended;
            match line {
                Line::Do(action) => {
                    self.act(action, Some(id));
                    continue;
                }
                Line::NextFrame => self.all[id].next_frame = true,
                Line::Frames(count) => self.all[id].wait = Wait::Frames(count.max(1)),
                Line::Seconds(0.0) => self.all[id].wait = Wait::Frames(1),
                Line::Seconds(seconds) => self.all[id].wait = Wait::Seconds(seconds),
                Line::Interval(period) => {
                    let routine = &mut self.all[id];
                    let deadline = routine.deadline.unwrap_or(routine.now) + period;
                    routine.deadline = Some(deadline);
                    routine.wait = match deadline - routine.now {
                        left if left > 0.0 => Wait::Seconds(left),
                        _ if goes_on => continue,
                        _ => Wait::Yield,
                    };
                }
                Line::Timeout(count, limit) => {
                    (self.all[id].item, self.all[id].wait) = (Some(count), Wait::Seconds(limit));
                }
                Line::Guard => {
                    self.replace_guard(id, Some(self.all[id].line - 1));
                    continue;
                }
                Line::Join(target) => {
                    let other = target % self.all.len();
                    if other == id || (self.all[other].dropped && goes_on) {
                        continue;
                    }
                    self.all[id].wait = Wait::Join(other);
                }
            }
            return true;
        }
        false
    }

    fn tick(&mut self) {
        for id in 0..self.all.len() {
            let passed = DELTA * self.speed(id);
            let routine = &mut self.all[id];
            routine.soon |= std::mem::take(&mut routine.next_frame);
            if routine.frozen || !routine.stepped {
                continue;
            }
            routine.now += passed;
            routine.item = routine.item.map(|left| left.saturating_sub(1));
            match routine.wait {
                _ if routine.item == Some(0) => routine.wake(),
                Wait::Frames(1) => routine.wake(),
                Wait::Frames(left) => routine.wait = Wait::Frames(left - 1),
                Wait::Seconds(left) if left <= passed => routine.wake(),
                Wait::Seconds(left) => routine.wait = Wait::Seconds(left - passed),
                Wait::Nothing | Wait::Yield | Wait::Join(_) => {}
            }
        }
        while self.all.iter().any(|routine| routine.soon) {
            let ids = 0..self.all.len();
            let mut round: Vec<_> = ids
                .filter(|&id| std::mem::take(&mut self.all[id].soon))
                .collect();
            round.sort_by_key(|&id| Reverse(self.all[id].priority));
            for id in round {
                match &mut self.all[id] {
                    routine if routine.done => {}
                    routine if routine.frozen => routine.missed = true,
                    _ => self.step(id),
                }
            }
        }
    }
}

impl Routine {
    fn wake(&mut self) {
        self.wait = Wait::Nothing;
        if self.frozen {
            self.missed = true
        } else {
            self.soon = true
        }
    }
}

/// Whether a mode other than the default holds its coroutine.
pub fn holds(mode: ProcessMode, game_paused: bool) -> bool {
    match mode {
        ProcessMode::Pausable => game_paused,
        ProcessMode::WhenPaused => !game_paused,
        mode => mode == ProcessMode::Disabled,
    }
}

pub fn run(program: &Program) -> Vec<Frame> {
    let mut model = Model {
        scripts: &program.scripts,
        all: Vec::new(),
        game_paused: false,
        held_owners: [false; OWNERS],
        frame: Frame::default(),
    };
    let frames = program.frames.iter().map(|actions| {
        actions.iter().for_each(|&action| model.act(action, None));
        model.tick();
        model.frame.drops.sort_unstable();
        model.frame.releases.sort_unstable();
        model.frame.live = model.all.iter().filter(|routine| !routine.done).count();
        let live = model.all.iter().filter(|routine| !routine.done);
        model.frame.driving = live.map(|routine| routine.drives_sources).collect();
        std::mem::take(&mut model.frame)
    });
    frames.collect()
}
