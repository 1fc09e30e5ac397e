//! What happens once a frame, whichever runners there are: the frame signals, the unscaled delta,
//! and work that is put off until the engine's next deferred calls.

use std::cell::Cell;
use std::collections::VecDeque;

use godot::classes::{Engine, RenderingServer, SceneTree, SceneTreeTimer};
use godot::prelude::*;

use crate::local::local;
pub use crate::raw::{physics_frames, process_frames};
use crate::{link, owner, raw, runner, script, wait};

/// The signals that come every frame. A frozen coroutine awaits these anew.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameSignal {
    Process,
    Physics,
    PostDraw,
}

local!(
    /// Our connections to the frame signals, indexed by [`FrameSignal`].
    HOOKS: Vec<(Signal, Callable)> = Vec::new()
);

thread_local! {
    /// The main loop is about to go, so nothing connects to it any more.
    static CLOSED: Cell<bool> = const { Cell::new(false) };
}

local!(ENGINE: Gd<Engine> = Engine::singleton());

pub fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// Connects to the frame signals, as soon as there is a tree.
pub fn connect() {
    if CLOSED.get() || HOOKS.with(|hooks| !hooks.is_empty()) {
        return;
    }
    let Some(tree) = tree() else { return };
    let server = RenderingServer::singleton();
    let hooks = vec![
        (
            Signal::from_object_signal(&tree, "process_frame"),
            raw::hook(|_| on_process_frame()),
        ),
        (
            Signal::from_object_signal(&tree, "physics_frame"),
            raw::hook(|_| on_physics_frame()),
        ),
        (
            Signal::from_object_signal(&server, "frame_post_draw"),
            raw::hook(|_| script::frame_signals::emit(FrameSignal::PostDraw)),
        ),
    ];
    for (signal, hook) in &hooks {
        signal.connect(hook);
    }
    HOOKS.with(|stored| *stored = hooks);
}

pub fn open() {
    CLOSED.set(false);
}

pub fn is_closed() -> bool {
    CLOSED.get()
}

pub fn disconnect() {
    CLOSED.set(true);
    for (signal, hook) in HOOKS.take().unwrap_or_default() {
        if raw::emitter(&signal).is_some() {
            raw::try_disconnect(&signal, &hook);
        }
    }
    TIME.take();
}

impl FrameSignal {
    const ALL: [Self; 3] = [Self::Process, Self::Physics, Self::PostDraw];

    pub fn of(signal: &Signal) -> Option<Self> {
        HOOKS
            .with(|hooks| hooks.iter().position(|(known, _)| known == signal))
            .map(|i| Self::ALL[i])
    }
}

fn on_physics_frame() {
    begin_frame();
    script::frame_signals::emit(FrameSignal::Physics);
    runner::follow_priorities(true);
}

fn on_process_frame() {
    begin_frame();
    script::trail::begin_frame();
    script::graveyard::sweep();
    wait::reap_abandoned();
    NEXT_FRAME
        .take()
        .into_iter()
        .flatten()
        .for_each(|work| work());
    runner::tick_detached();
    script::frame_signals::emit(FrameSignal::Process);
    runner::follow_priorities(false);
}

fn begin_frame() {
    let frame = process_frames();
    TIME.with(|time| time.sample(frame));
    // What has happened unseen: on other threads, and to owners that are not watched yet.
    link::deliver_mail();
    owner::verify();
}

/// The engine scales a frame's delta by the time scale that it had when the frame began, and does
/// not tell the unscaled one.
#[derive(Default)]
struct Time {
    frame: Option<u64>,
    scale: f64,
    unscaled: f64,
    /// Measures frames while the scale is 0, where there is no delta to divide.
    stopwatch: Option<Gd<SceneTreeTimer>>,
}

local!(TIME: Time = Time { scale: 1.0, unscaled: 1.0 / 60.0, ..Time::default() });

impl Time {
    const STOPWATCH: f64 = 1000.0;

    fn sample(&mut self, frame: u64) {
        if self.frame.replace(frame) == Some(frame) {
            return;
        }
        self.scale = ENGINE.with(|engine| engine.get_time_scale());
        if let Some(stopwatch) = &mut self.stopwatch {
            self.unscaled = Self::STOPWATCH - stopwatch.get_time_left();
            stopwatch.set_time_left(if self.scale > 0.0 {
                0.0
            } else {
                Self::STOPWATCH
            });
        }
        if self.scale > 0.0 {
            self.stopwatch = None;
        } else if self.stopwatch.is_none() {
            self.stopwatch = tree().and_then(|mut tree| {
                tree.create_timer_ex(Self::STOPWATCH)
                    .ignore_time_scale(true)
                    .done()
            });
        }
    }
}

/// This frame's delta without `Engine.time_scale`.
pub fn unscaled_delta(delta: f64) -> f64 {
    TIME.with(|time| {
        if time.scale > 0.0 {
            time.unscaled = delta / time.scale;
        }
        time.unscaled
    })
}

pub fn unscaled_physics_delta() -> f64 {
    1.0 / f64::from(ENGINE.with(|engine| engine.get_physics_ticks_per_second()))
}

local!(NEXT_FRAME: Vec<Box<dyn FnOnce()>> = Vec::new());

/// Runs `work` when the next `_process` phase begins.
pub fn next_frame(work: impl FnOnce() + 'static) {
    NEXT_FRAME.with(|queue| queue.push(Box::new(work)));
}

struct Later {
    work: VecDeque<Box<dyn FnOnce()>>,
    scheduled: bool,
    /// Emits a signal that runs the work. The engine's queue never holds a function of ours, which
    /// a reload of the extension would leave dangling.
    trigger: Callable,
}

local!(LATER: Later = {
    let signal = link::new_signal("deferred");
    signal.connect(&raw::hook(|_| run_later()));
    let anchor = signal.object().expect("the anchor lives until shutdown");
    let trigger = anchor.callable("emit_signal").bind(&[signal.name().to_variant()]);
    Later { work: VecDeque::new(), scheduled: false, trigger }
});

/// Runs `work` among the engine's next deferred calls. It runs no user code itself.
pub fn later(work: impl FnOnce() + 'static) {
    LATER.with(|later| {
        later.work.push_back(Box::new(work));
        if !std::mem::replace(&mut later.scheduled, true) {
            later.trigger.call_deferred(&[]);
        }
    });
}

pub fn run_later() {
    let next = |later: &mut Later| {
        later.scheduled = !later.work.is_empty();
        later.work.pop_front()
    };
    while let Some(work) = LATER.if_made(next).flatten() {
        // A panic has been logged by its hook, and must not leave the queue stuck.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    }
}

pub fn shut_down() {
    disconnect();
    NEXT_FRAME.take();
    LATER.take();
    ENGINE.take();
}
