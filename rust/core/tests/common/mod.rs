//! A scheduler with a hand-driven clock, and a trace of what happened in which frame.

// Each test file is a crate of its own, and uses a part of this.
#![allow(dead_code)]

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Deref;
use std::rc::Rc;
use std::task::{Poll, Waker};

use godot_coroutines_core::embed::{Host, Severity, log_through};
use godot_coroutines_core::{Callback, Coroutine, Scheduler, current, on_exit, wait};

pub const DELTA: f64 = 1.0 / 60.0;

/// Makes an `async move` block that has its own clones of the named values.
#[macro_export]
macro_rules! co {
    ([$($name:ident),*] $($body:tt)*) => {{
        $(let $name = $name.clone();)*
        async move { $($body)* }
    }};
}

/// The innermost coroutine.
pub fn me() -> Coroutine {
    current().expect("a coroutine is running")
}

/// Events, each written as `label@frame`.
#[derive(Clone, Default)]
pub struct Trace {
    frame: Rc<Cell<u64>>,
    events: Rc<RefCell<Vec<String>>>,
}

impl Trace {
    pub fn log(&self, label: impl Display) {
        let event = format!("{label}@{}", self.frame.get());
        self.events.borrow_mut().push(event);
    }

    pub fn frame(&self) -> u64 {
        self.frame.get()
    }

    /// The events since the previous call.
    pub fn take(&self) -> String {
        self.events.take().join(" ")
    }

    /// Logs when the current coroutine is cleaned up.
    pub fn on_exit(&self, label: impl Display + 'static) {
        let trace = self.clone();
        on_exit(move || trace.log(label));
    }

    /// Logs when the returned value is dropped.
    pub fn on_drop(&self, label: &'static str) -> OnDrop {
        let trace = self.clone();
        OnDrop::new(move || trace.log(label))
    }

    /// Awaits `wait`, then logs.
    pub fn after<F: IntoFuture>(
        &self,
        wait: F,
        label: &'static str,
    ) -> impl Future<Output = ()> + use<F> {
        let trace = self.clone();
        async move {
            wait.await;
            trace.log(label);
        }
    }

    /// Logs in every frame.
    pub fn ticker(&self, label: &'static str) -> impl Future<Output = ()> + use<> {
        let trace = self.clone();
        async move {
            loop {
                trace.log(label);
                wait::next_frame().await;
            }
        }
    }

    /// Logs `+label` in its first step and `-label` in its cleanup, and never ends by itself.
    pub fn idler(&self, label: &'static str) -> impl Future<Output = ()> + use<> {
        let trace = self.clone();
        async move {
            trace.log(format!("+{label}"));
            trace.on_exit(format!("-{label}"));
            std::future::pending().await
        }
    }
}

pub struct OnDrop(Option<Box<dyn FnOnce()>>);

impl OnDrop {
    pub fn new(code: impl FnOnce() + 'static) -> Self {
        Self(Some(Box::new(code)))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().expect("it is dropped once")();
    }
}

/// Counts the polls and drops of the futures that it watches.
#[derive(Clone, Default)]
pub struct Probe(Rc<(Cell<u32>, Cell<u32>)>);

impl Probe {
    pub fn watch<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        let (counts, mut future) = (self.0.clone(), Box::pin(future));
        let dropped = self.0.clone();
        let guard = OnDrop::new(move || dropped.1.update(|drops| drops + 1));
        std::future::poll_fn(move |cx| {
            let _owned = &guard;
            counts.0.update(|polls| polls + 1);
            future.as_mut().poll(cx)
        })
    }

    pub fn polls_and_drops(&self) -> (u32, u32) {
        (self.0.0.get(), self.0.1.get())
    }
}

/// A foreign future that ends once it has been opened.
#[derive(Clone, Default)]
pub struct Gate(Rc<(Cell<bool>, RefCell<Vec<Waker>>)>);

impl Gate {
    pub fn open(&self) {
        self.0.0.set(true);
        self.rattle();
    }

    /// Wakes its waiters for nothing.
    pub fn rattle(&self) {
        self.0.1.take().into_iter().for_each(Waker::wake);
    }

    pub fn wait(&self) -> impl Future<Output = ()> + use<> {
        let gate = self.0.clone();
        std::future::poll_fn(move |cx| {
            if gate.0.get() {
                return Poll::Ready(());
            }
            gate.1.borrow_mut().push(cx.waker().clone());
            Poll::Pending
        })
    }
}

#[derive(Default)]
struct Engine {
    /// The number of the present frame, for an engine that tells it.
    frame: Option<Rc<Cell<u64>>>,
    physics_frame: Cell<u64>,
    flushes: Cell<u32>,
}

thread_local! {
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct FakeHost(Rc<Engine>);

impl Host for FakeHost {
    fn frame(&self, callback: Callback) -> Option<u64> {
        let frame = self.0.frame.as_ref()?;
        match callback {
            Callback::Idle => Some(frame.get()),
            Callback::Physics => Some(self.0.physics_frame.get()),
            Callback::Manual => None,
        }
    }

    fn request_flush(&self) {
        self.0.flushes.update(|count| count + 1);
    }
}

/// The points of an engine frame at which game code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    BeforePhysics,
    BeforeIdle,
    AfterIdle,
}

/// Fails its test if an error was logged that the test did not take.
pub struct Rig {
    pub scheduler: Rc<Scheduler>,
    trace: Trace,
    engine: Rc<Engine>,
}

/// A scheduler whose frames last from one tick to the next.
pub fn rig() -> (Rig, Trace) {
    Rig::with(Engine::default(), Trace::default())
}

/// A scheduler in an engine that numbers its frames.
pub fn hosted_rig() -> (Rig, Trace) {
    let trace = Trace::default();
    let engine = Engine {
        frame: Some(trace.frame.clone()),
        ..Engine::default()
    };
    Rig::with(engine, trace)
}

impl Rig {
    fn with(engine: Engine, trace: Trace) -> (Self, Trace) {
        log_through(|severity, message| {
            if severity == Severity::Error {
                ERRORS.with_borrow_mut(|errors| errors.push(message.to_owned()));
            }
        });
        let engine = Rc::new(engine);
        let rig = Self {
            scheduler: Rc::new(Scheduler::with_host(Box::new(FakeHost(engine.clone())))),
            trace: trace.clone(),
            engine,
        };
        (rig, trace)
    }

    /// Starts a coroutine and takes its first step.
    pub fn start<F: Future<Output: 'static> + 'static>(
        &self,
        future: F,
    ) -> godot_coroutines_core::Handle<F::Output> {
        self.build().at_once().spawn(future)
    }

    pub fn run(&self, frames: u64) {
        self.run_at(frames, DELTA, 1.0);
    }

    pub fn run_at(&self, frames: u64, delta: f64, time_scale: f64) {
        (0..frames).for_each(|_| self.frame(delta, time_scale, |_| ()));
    }

    /// One frame, in which `code` runs at `phase`.
    pub fn run_with(&self, phase: Phase, code: impl FnOnce()) {
        let mut code = Some(code);
        self.frame(DELTA, 1.0, |now| {
            if let Some(code) = code.take_if(|_| now == phase) {
                code();
            }
        });
    }

    fn frame(&self, delta: f64, time_scale: f64, mut game: impl FnMut(Phase)) {
        self.trace.frame.update(|frame| frame + 1);
        self.engine.physics_frame.update(|frame| frame + 1);
        game(Phase::BeforePhysics);
        self.run_tick(Callback::Physics, delta * time_scale, delta);
        game(Phase::BeforeIdle);
        self.run_tick(Callback::Idle, delta * time_scale, delta);
        game(Phase::AfterIdle);
        self.flush();
    }

    /// An engine frame in which the scheduler is not called.
    pub fn miss_frame(&self, game: impl FnOnce()) {
        self.trace.frame.update(|frame| frame + 1);
        self.engine.physics_frame.update(|frame| frame + 1);
        game();
    }

    pub fn flush_requests(&self) -> u32 {
        self.engine.flushes.take()
    }

    /// Takes the logged errors, which must contain these texts, one each.
    #[track_caller]
    pub fn expect_errors(&self, texts: &[&str]) {
        let errors = ERRORS.take();
        let matching = errors.iter().zip(texts).all(|(e, text)| e.contains(text));
        assert!(
            matching && errors.len() == texts.len(),
            "expected {texts:?}, got {errors:?}"
        );
    }
}

impl Deref for Rig {
    type Target = Scheduler;

    fn deref(&self) -> &Scheduler {
        &self.scheduler
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close();
            self.expect_errors(&[]);
        }
    }
}
