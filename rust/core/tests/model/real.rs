//! Runs a program on the scheduler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot_coroutines_core::embed::Host;
use godot_coroutines_core::{Coroutine, Owner, Scheduler, current, on_scope_exit, wait};

use crate::program::{Action, Change, DELTA, Frame, Line, MAX_COROUTINES, OWNERS, Program, Start};

/// Whether it is paused.
#[derive(Clone, Default)]
pub struct Game(Rc<Cell<bool>>);

impl Game {
    pub fn scheduler(&self) -> Scheduler {
        Scheduler::with_host(Box::new(self.clone()))
    }

    pub fn pause(&self, scheduler: &Scheduler, paused: bool) {
        self.0.set(paused);
        scheduler.set_holds(false, false);
    }
}

impl Host for Game {
    fn is_paused(&self) -> bool {
        self.0.get()
    }
}

struct World {
    scheduler: Scheduler,
    game: Game,
    owners: [Owner; OWNERS],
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
                    Change::Mode(mode) => target.set_process_mode(mode),
                    Change::DrivesSources(on) => target.set_drives_sources(on),
                }
            }
            Action::PauseGame(paused) => self.game.pause(&self.scheduler, paused),
            Action::HoldOwner(owner, held) => self.owners[owner].set_held(held),
            Action::StopOwnedBy(owner) => {
                Coroutine::stop_together(self.scheduler.owned_by(&self.owners[owner]));
            }
        }
    }

    fn start(self: &Rc<Self>, start: Start) {
        let id = self.coroutines.borrow().len();
        if id == MAX_COROUTINES {
            return;
        }
        let mut builder = self
            .scheduler
            .build()
            .owner(self.owners[start.owner].clone())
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
        let mut _guard = None;
        for (number, &line) in self.scripts[script].iter().enumerate() {
            self.frame.borrow_mut().lines.push((id, number));
            match line {
                Line::Do(action) => self.act(action),
                Line::NextFrame => _ = wait::next_frame().await,
                Line::Frames(count) => wait::frames(count).await,
                Line::Seconds(seconds) => wait::seconds(seconds).await,
                Line::Interval(period) => wait::interval_catching_up(period).await,
                Line::Timeout(count, limit) => {
                    if wait::timeout(limit, wait::frames(count)).await.is_none() {
                        self.frame.borrow_mut().timeouts.push(id);
                    }
                }
                Line::Guard => {
                    let world = self.clone();
                    let release = move || world.frame.borrow_mut().releases.push((id, number));
                    _guard = Some(on_scope_exit(release));
                }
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
    let game = Game::default();
    let world = Rc::new(World {
        scheduler: game.scheduler(),
        game,
        owners: Default::default(),
        scripts: program.scripts.clone(),
        coroutines: RefCell::default(),
        frame: RefCell::default(),
        undropped: Cell::new(0),
    });
    let (scheduler, mut frames) = (&world.scheduler, Vec::new());
    for actions in &program.frames {
        actions.iter().for_each(|&action| world.act(action));
        scheduler.tick(DELTA);
        let mut frame = world.frame.take();
        frame.drops.sort_unstable();
        frame.releases.sort_unstable();
        frame.live = scheduler.count();
        frame.driving = scheduler
            .coroutines()
            .iter()
            .map(Coroutine::drives_sources)
            .collect();
        frames.push(frame);
    }
    scheduler.close();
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
