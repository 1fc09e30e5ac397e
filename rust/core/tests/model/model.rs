//! The rules, restated with no queue, heap or clock: every coroutine is scanned all the time.

use std::cmp::Reverse;

use crate::program::{Action, Change, DELTA, Frame, Line, MAX_COROUTINES, Program, Start};

#[derive(Clone, Copy, Default)]
enum Wait {
    /// Only for its turn.
    #[default]
    Nothing,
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
    wait: Wait,
    paused: bool,
    /// It or an ancestor is paused.
    suspended: bool,
    /// It has a turn later in this frame.
    soon: bool,
    next_frame: bool,
    /// It was suspended when its turn came, and has not stepped since.
    missed: bool,
    on_stack: bool,
    stopping: bool,
    done: bool,
    dropped: bool,
}

struct Model<'a> {
    scripts: &'a [Vec<Line>],
    all: Vec<Routine>,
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
                }
                self.settle();
            }
        }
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
            }
        }
        for id in 0..self.all.len() {
            if self.all[id].done {
                continue;
            }
            let inherited = self.all[id]
                .parent
                .is_some_and(|parent| self.all[parent].suspended);
            let released =
                matches!(self.all[id].wait, Wait::Join(other) if self.all[other].dropped);
            let routine = &mut self.all[id];
            let suspended = routine.paused || inherited;
            routine.next_frame |= routine.missed && routine.suspended && !suspended;
            routine.suspended = suspended;
            if released {
                routine.wake();
            }
        }
    }

    fn speed(&self, id: usize) -> f64 {
        self.all[id].speed * self.all[id].parent.map_or(1.0, |parent| self.speed(parent))
    }

    fn step(&mut self, id: usize) {
        self.frame.polls.push(id);
        let routine = &mut self.all[id];
        (routine.missed, routine.next_frame, routine.on_stack) = (false, false, true);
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
            match line {
                Line::Do(action) => {
                    self.act(action, Some(id));
                    continue;
                }
                Line::NextFrame => self.all[id].next_frame = true,
                Line::Frames(count) => self.all[id].wait = Wait::Frames(count.max(1)),
                Line::Seconds(0.0) => self.all[id].wait = Wait::Frames(1),
                Line::Seconds(seconds) => self.all[id].wait = Wait::Seconds(seconds),
                Line::Join(target) => {
                    let other = target % self.all.len();
                    let goes_on = !self.all[id].stopping && !self.all[id].suspended;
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
            match routine.wait {
                _ if routine.suspended => {}
                Wait::Frames(1) => routine.wake(),
                Wait::Frames(left) => routine.wait = Wait::Frames(left - 1),
                Wait::Seconds(left) if left <= passed => routine.wake(),
                Wait::Seconds(left) => routine.wait = Wait::Seconds(left - passed),
                Wait::Nothing | Wait::Join(_) => {}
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
                    routine if routine.suspended => routine.missed = true,
                    _ => self.step(id),
                }
            }
        }
    }
}

impl Routine {
    fn wake(&mut self) {
        self.wait = Wait::Nothing;
        if self.suspended {
            self.missed = true
        } else {
            self.soon = true
        }
    }
}

pub fn run(program: &Program) -> Vec<Frame> {
    let mut model = Model {
        scripts: &program.scripts,
        all: Vec::new(),
        frame: Frame::default(),
    };
    let frames = program.frames.iter().map(|actions| {
        actions.iter().for_each(|&action| model.act(action, None));
        model.tick();
        model.frame.drops.sort_unstable();
        model.frame.live = model.all.iter().filter(|routine| !routine.done).count();
        std::mem::take(&mut model.frame)
    });
    frames.collect()
}
