//! Runs a program on the scheduler, and logs what its code sees.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Poll, Waker};

use godot_coroutines_core::embed::described;
use godot_coroutines_core::wait::{self, Either};
use godot_coroutines_core::{Channel, Coroutine, Guard, Lock, Owner, Scheduler, current, on_exit};

use super::event::{Event, Gift, Id};
use super::program::{
    Action, CAPACITIES, Change, DELTA, FLAGS, Item, Launch, Line, MAX_COROUTINES, OWNERS, PERMITS,
    Program, SIGNALS, Start, Wait,
};
use crate::real::Game;

struct Stage {
    scheduler: Scheduler,
    game: Game,
    owners: [Owner; OWNERS],
    scripts: Vec<Vec<Line>>,
    max_coroutines: usize,
    /// `None` until the call that starts it has returned, or its first step has begun.
    coroutines: RefCell<Vec<Option<Coroutine>>>,
    flags: [Cell<bool>; FLAGS],
    signals: [RefCell<Vec<Rc<Listener>>>; SIGNALS],
    locks: [Lock; PERMITS.len()],
    channels: [Channel<u32>; CAPACITIES.len()],
    last_value: Cell<u32>,
    events: RefCell<Vec<Event>>,
}

#[derive(Default)]
struct Listener {
    has_heard: Cell<bool>,
    waker: Cell<Option<Waker>>,
}

/// Runs its code when it is dropped, unless that has been taken.
struct OnDrop(Option<Box<dyn FnOnce()>>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|code| code());
    }
}

/// The release is logged first.
type Permit = (OnDrop, Guard);

type Running = Pin<Box<dyn Future<Output = Option<Permit>>>>;

impl Stage {
    fn log(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    fn log_on_drop(self: &Rc<Self>, event: Event) -> OnDrop {
        let stage = self.clone();
        OnDrop(Some(Box::new(move || stage.log(event))))
    }

    fn target(&self, target: usize) -> Option<(Id, Coroutine)> {
        let all = self.coroutines.borrow();
        let id = target.checked_rem(all.len())?;
        Some((id, all[id].clone()?))
    }

    fn new_value(&self) -> u32 {
        self.last_value.update(|value| value + 1);
        self.last_value.get()
    }

    fn act(self: &Rc<Self>, action: Action) {
        if !matches!(action, Action::Change(..)) {
            self.log(Event::Does(action));
        }
        match action {
            Action::Start(start) => _ = self.start(start, None),
            Action::Change(target, change) => self.change(target, change),
            Action::PauseGame(paused) => self.game.pause(&self.scheduler, paused),
            Action::HoldOwner(owner, held) => self.owners[owner].set_held(held),
            Action::SetFlag(flag, on) => self.flags[flag].set(on),
            Action::Close(channel) => self.channels[channel].close(),
            Action::Emit(signal) => {
                for listener in self.signals[signal].take() {
                    listener.has_heard.set(true);
                    listener.waker.take().into_iter().for_each(Waker::wake);
                }
            }
            Action::TrySend(channel) => {
                let value = self.new_value();
                let is_sent = self.channels[channel].try_send(value).is_ok();
                self.log(Event::TriedToSend(channel, value, is_sent));
            }
        }
    }

    fn change(&self, target: usize, change: Change) {
        let Some((id, target)) = self.target(target) else {
            return;
        };
        self.log(Event::Does(Action::Change(id, change)));
        match change {
            Change::Pause => target.pause(),
            Change::Resume => target.resume(),
            Change::Stop => target.stop(),
            Change::Speed(speed) => target.set_speed_scale(speed),
            Change::Mode(mode) => target.set_process_mode(mode),
            Change::Skip => {
                let is_new = current().is_none() && !target.is_skipping();
                target.skip();
                if is_new {
                    self.log(Event::SkipReturns(id));
                }
            }
        }
    }

    fn start(self: &Rc<Self>, start: Start, parent: Option<Id>) -> Option<Id> {
        let id = self.coroutines.borrow().len();
        if id == self.max_coroutines {
            return None;
        }
        self.coroutines.borrow_mut().push(None);
        self.log(Event::Starts(start, parent));
        let builder = (self.scheduler.build())
            .owner(self.owners[start.owner].clone())
            .priority(start.priority)
            .process_mode(start.mode);
        let builder = match parent {
            Some(_) => builder.child(),
            None => builder,
        };
        let builder = match start.launch {
            Launch::AtOnce => builder.at_once(),
            Launch::Later => builder,
            Launch::Enqueued => builder.enqueued("queue"),
        };
        // It goes with the future if that never steps, and else with the last cleanup.
        let mut last_word = Some(self.log_on_drop(Event::CleanedUp(id)));
        let (stage, mut body) = (self.clone(), Box::pin(self.clone().body(id, start.script)));
        let handle = builder.spawn(poll_fn(move |cx| {
            if let Some(last_word) = last_word.take() {
                stage.coroutines.borrow_mut()[id] = current();
                on_exit(move || drop(last_word));
            }
            stage.log(Event::StepBegins(id));
            let polled = body.as_mut().poll(cx);
            stage.log(Event::StepEnds(id, polled.is_ready()));
            polled
        }));
        self.coroutines.borrow_mut()[id] = Some(handle.untyped());
        Some(id)
    }

    async fn body(self: Rc<Self>, id: Id, script: usize) {
        let mut permit = None;
        for line in &self.scripts[script] {
            match *line {
                Line::Do(action) => self.act(action),
                Line::StartChild(start) => _ = self.start(start, Some(id)),
                Line::OnExit(action) => {
                    let stage = self.clone();
                    on_exit(move || stage.act(action));
                }
                Line::Wait(ref wait) => permit = self.wait(id, wait, permit.take()).await,
            }
        }
    }

    async fn wait(
        self: &Rc<Self>,
        id: Id,
        wait: &Wait,
        mut held: Option<Permit>,
    ) -> Option<Permit> {
        let written = match *wait {
            Wait::Alone(item) | Wait::Timeout(item, _) => vec![item],
            Wait::Race(a, b) => vec![a, b],
            Wait::Any(ref items) => items.clone(),
        };
        held.take_if(|_| written.iter().any(|it| matches!(it, Item::Acquire(_))));
        let (mut items, mut running) = (Vec::new(), Vec::new());
        for (index, &item) in written.iter().enumerate() {
            let made = self.make(id, item);
            items.push(made);
            running.push(self.watch(id, index, made, matches!(item, Item::Child(_))));
        }
        if let Wait::Timeout(_, limit) = *wait {
            items.push(Item::Limit(limit));
        }
        self.log(Event::Waits(id, items));
        let (index, permit) = match *wait {
            Wait::Alone(_) => (0, running.remove(0).await),
            Wait::Any(_) => wait::any(running).await,
            Wait::Race(..) => match wait::race(running.remove(0), running.remove(0)).await {
                Either::First(permit) => (0, permit),
                Either::Second(permit) => (1, permit),
            },
            Wait::Timeout(_, limit) => {
                let limited = wait::timeout(limit * DELTA, running.remove(0)).await;
                limited.map_or((1, None), |permit| (0, permit))
            }
        };
        self.log(Event::GoesOn(id, index));
        permit
    }

    /// Starts a child, finds a target or chooses a value. Where that cannot be, it is a frame.
    fn make(self: &Rc<Self>, id: Id, item: Item) -> Item {
        let other = match item {
            Item::Child(start) => self.start(start, Some(id)),
            Item::Join(target) => self.target(target).map(|it| it.0).filter(|&it| it != id),
            Item::Send(channel, _) => return Item::Send(channel, self.new_value()),
            _ => return item,
        };
        other.map_or(Item::NextFrame, Item::Join)
    }

    fn watch(self: &Rc<Self>, id: Id, index: usize, item: Item, is_child: bool) -> Running {
        let stage = self.clone();
        let mut dropped = OnDrop(Some(Box::new(move || {
            stage.log(Event::ItemDropped(id, index));
            if let (Item::Join(child), true) = (item, is_child) {
                stage.change(child, Change::Stop);
            }
        })));
        let stage = self.clone();
        Box::pin(async move {
            let dropped = &mut dropped;
            stage.log(Event::ItemBegins(id, index));
            let mut permit = None;
            let gift = stage.run_item((id, index), item, &mut permit).await;
            dropped.0 = None;
            stage.log(Event::ItemEnds(id, index, gift));
            permit
        })
    }

    async fn run_item(
        self: &Rc<Self>,
        (id, index): (Id, usize),
        item: Item,
        permit: &mut Option<Permit>,
    ) -> Gift {
        match item {
            Item::NextFrame => _ = wait::next_frame().await,
            Item::Frames(count) => wait::frames(count.into()).await,
            Item::Seconds(length) => wait::seconds(length * DELTA).await,
            Item::Signal(signal) => described("a signal", self.hear(signal)).await,
            Item::Join(other) => _ = self.target(other).expect("it was found").1.ended().await,
            Item::Until(flag) => {
                let predicate = || {
                    self.log(Event::ItemChecks(id, index));
                    self.flags[flag].get()
                };
                wait::until(predicate).await;
            }
            Item::Acquire(lock) => {
                let guard = self.locks[lock].acquire().await;
                *permit = Some((self.log_on_drop(Event::Releases(lock)), guard));
            }
            Item::Send(channel, value) => {
                let sent = self.channels[channel].send(value).await;
                return sent.map_or(Gift::Closed, |()| Gift::Nothing);
            }
            Item::Receive(channel) => {
                let received = self.channels[channel].receive().await;
                return received.map_or(Gift::Closed, Gift::Value);
            }
            Item::Limit(_) | Item::Child(_) => unreachable!("{item:?} is not awaited as such"),
        }
        Gift::Nothing
    }

    async fn hear(&self, signal: usize) {
        let listener = Rc::<Listener>::default();
        self.signals[signal].borrow_mut().push(listener.clone());
        let deaf = listener.clone();
        let _disconnect = OnDrop(Some(Box::new(move || deaf.waker.set(None))));
        poll_fn(|cx| match listener.has_heard.get() {
            true => Poll::Ready(()),
            false => {
                listener.waker.set(Some(cx.waker().clone()));
                Poll::Pending
            }
        })
        .await;
    }
}

pub fn run(program: &Program) -> Vec<Event> {
    run_up_to(program, MAX_COROUTINES)
}

pub fn run_up_to(program: &Program, max_coroutines: usize) -> Vec<Event> {
    let game = Game::default();
    let stage = Rc::new(Stage {
        scheduler: game.scheduler(),
        game,
        owners: Default::default(),
        scripts: program.scripts.clone(),
        max_coroutines,
        coroutines: RefCell::default(),
        flags: Default::default(),
        signals: Default::default(),
        locks: PERMITS.map(Lock::new),
        channels: CAPACITIES.map(Channel::new),
        last_value: Cell::new(0),
        events: RefCell::default(),
    });
    for actions in &program.frames {
        actions.iter().for_each(|&action| stage.act(action));
        stage.log(Event::TickBegins);
        stage.scheduler.tick(DELTA);
        let lengths = stage.channels.iter().map(Channel::len).collect();
        stage.log(Event::TickEnds(lengths));
    }
    let events = stage.events.take();
    // A cleanup may start another.
    while stage.scheduler.stop_all() > 0 {}
    let coroutines = stage.coroutines.take();
    let errors: Vec<_> = (coroutines.iter().flatten().filter_map(Coroutine::error)).collect();
    assert!(errors.is_empty(), "{errors:?}");
    events
}
