//! Runs a program on the scheduler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot_coroutines_core::{Coroutine, Scheduler, Spawner, current, wait};

use crate::program::{Action, Change, DELTA, Frame, Line, MAX_COROUTINES, Program, Start};

struct World {
    spawner: Spawner,
    scripts: Vec<Vec<Line>>,
    coroutines: RefCell<Vec<Coroutine>>,
    frame: RefCell<Frame>,
    undropped: Cell<usize>,
}

/// Records the drop of the future that owns it.
struct Tracked(Rc<World>, usize);

impl Drop for Tracked {
    fn drop(&mut self) {
        self.0.frame.borrow_mut().drops.push(self.1);
        self.0.undropped.update(|count| count - 1);
    }
}

impl World {
    fn target(&self, target: usize) -> Option<Coroutine> {
        let all = self.coroutines.borrow();
        Some(all[target.checked_rem(all.len())?].clone())
    }

    fn act(self: &Rc<Self>, action: Action) {
        match action {
            Action::Start(start) => self.start(start),
            Action::Change(target, change) => {
                let Some(target) = self.target(target) else {
                    return;
                };
                match change {
                    Change::Pause => target.pause(),
                    Change::Resume => target.resume(),
                    Change::Stop => target.stop(),
                    Change::Priority(priority) => target.set_priority(priority),
                    Change::Speed(speed) => target.set_speed_scale(speed),
                }
            }
        }
    }

    fn start(self: &Rc<Self>, start: Start) {
        let id = self.coroutines.borrow().len();
        if id == MAX_COROUTINES {
            return;
        }
        let mut builder = self
            .spawner
            .build()
            .priority(start.priority)
            .speed_scale(start.speed);
        if start.at_once {
            builder = builder.at_once();
        }
        if start.child && current().is_some() {
            builder = builder.child();
        }
        self.undropped.update(|count| count + 1);
        let tracked = Tracked(self.clone(), id);
        let mut body = Box::pin(self.clone().body(id, start.script));
        let handle = builder.create(std::future::poll_fn(move |cx| {
            let Tracked(world, id) = &tracked;
            world.frame.borrow_mut().polls.push(*id);
            body.as_mut().poll(cx)
        }));
        self.coroutines.borrow_mut().push(Coroutine::clone(&handle));
        handle.start();
    }

    async fn body(self: Rc<Self>, id: usize, script: usize) {
        for (number, &line) in self.scripts[script].iter().enumerate() {
            self.frame.borrow_mut().lines.push((id, number));
            match line {
                Line::Do(action) => self.act(action),
                Line::NextFrame => _ = wait::next_frame().await,
                Line::Frames(count) => wait::frames(count).await,
                Line::Seconds(seconds) => wait::seconds(seconds).await,
                Line::Join(target) => {
                    if let Some(other) = self
                        .target(target)
                        .filter(|other| Some(other) != current().as_ref())
                    {
                        _ = other.ended().await;
                    }
                }
            }
        }
    }
}

pub fn run(program: &Program) -> Vec<Frame> {
    let scheduler = Scheduler::new();
    let world = Rc::new(World {
        spawner: scheduler.spawner(),
        scripts: program.scripts.clone(),
        coroutines: RefCell::default(),
        frame: RefCell::default(),
        undropped: Cell::new(0),
    });
    let mut frames = Vec::new();
    for actions in &program.frames {
        actions.iter().for_each(|&action| world.act(action));
        scheduler.tick(DELTA);
        let mut frame = world.frame.take();
        frame.drops.sort_unstable();
        frame.live = scheduler.count();
        frames.push(frame);
    }
    drop(scheduler);
    assert_eq!(world.undropped.get(), 0, "futures outlive their scheduler");
    let errors: Vec<_> = world
        .coroutines
        .borrow()
        .iter()
        .filter_map(Coroutine::error)
        .collect();
    assert!(errors.is_empty(), "{errors:?}");
    frames
}
