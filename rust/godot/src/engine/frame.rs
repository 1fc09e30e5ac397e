//! The moments of a frame, and the work that waits for one of them.
//!
//! The engine plays a frame in this order:
//!
//! ```text
//! input handlers, and the notifications of windows
//! the engine reads its time scale and tick rate
//! XR interfaces                                      `start`, in a fast-forward
//! each physics tick:
//!     contacts, such as `body_entered`
//!     `physics_frame`                                FrameSignal::Physics
//!     `_physics_process`, then deferred calls        Moment::Deferred
//!     physics timers and tweens, queued frees
//!     the physics step, between deferred calls       Moment::Deferred
//! `process_frame`                                    FrameSignal::Process, Moment::NextFrame
//! `_process`, between deferred calls                 Moment::Deferred
//! timers                                             Moment::Timers
//! tweens, queued frees, then deferred calls          Moment::Deferred
//! navigation callbacks
//! drawing, and screen notifiers                      FrameSignal::PostDraw
//! `on_main_loop_frame`                               `end`
//! the continuations of C#'s tasks, then the wait for `max_fps`
//! ```

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::classes::RenderingServer;
use godot::prelude::*;

use super::STATE;
use super::time::Clock;
use crate::raw::{self, Connection, Status};

/// A signal that comes in every frame. A frozen coroutine awaits such a signal anew.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameSignal {
    Process,
    Physics,
    PostDraw,
}

/// A moment that is still to come, for work that is put off.
#[derive(Clone, Copy)]
pub enum Moment {
    /// The work runs among the engine's next deferred calls.
    Deferred,
    /// The work runs after every deferred call that has been made so far.
    AfterDeferred,
    /// The work runs when the tree next runs its timers, after those that exist by now.
    Timers,
    /// The work runs as the next `_process` phase begins.
    NextFrame,
}

type Work = Box<dyn FnOnce()>;

pub(super) struct Frames {
    on_frame: fn(FrameSignal),
    /// Each [`FrameSignal`] is here with its emitter, once there is a tree.
    signals: RefCell<Vec<(Signal, Option<InstanceId>)>>,
    /// All this work shares one deferred call, which has been made if `is_scheduled` is set.
    deferred: DeferredWork,
    is_scheduled: Cell<bool>,
    /// Each piece of this work has a deferred call of its own.
    after_deferred: DeferredWork,
    /// Each piece of the work of [`Moment::Timers`] is connected to a timer of no length.
    markers: RefCell<Vec<Connection>>,
    next_frame: RefCell<Vec<Work>>,
    /// This many frames have started since the latest call of [`end`].
    unended: Cell<u8>,
}

struct DeferredWork {
    queue: RefCell<VecDeque<Work>>,
    /// This Callable emits a signal, which runs the work. So the engine's queue never holds a
    /// function of ours, which a reload of the extension would leave dangling.
    trigger: Callable,
}

impl DeferredWork {
    fn new(anchor: &Gd<Object>, name: &str, hook: raw::HookFunction) -> Self {
        let signal = super::add_signal(anchor, name);
        signal.connect(&raw::hook(hook));
        Self {
            queue: RefCell::default(),
            trigger: (anchor.callable("emit_signal")).bind(&[name.to_variant()]),
        }
    }

    fn pop(&self) -> Option<Work> {
        self.queue.borrow_mut().pop_front()
    }
}

/// These are the hooks on `Process` and `Physics`. Callables that are made from one function are
/// equal.
static HOOKS: [raw::HookFunction; 2] = [
    |_| hear(FrameSignal::Process),
    |_| hear(FrameSignal::Physics),
];

impl Frames {
    pub fn new(anchor: &Gd<Object>, on_frame: fn(FrameSignal)) -> Self {
        Self {
            on_frame,
            signals: RefCell::default(),
            deferred: DeferredWork::new(anchor, "deferred", |_| {
                run_later();
                None
            }),
            is_scheduled: Cell::new(false),
            after_deferred: DeferredWork::new(anchor, "after_deferred", |_| {
                run(STATE.if_open()?.frames.after_deferred.pop()?);
                None
            }),
            markers: RefCell::default(),
            next_frame: RefCell::default(),
            unended: Cell::new(0),
        }
    }

    pub fn disconnect(&self) {
        self.markers.take();
        for ((signal, _), hook) in self.signals.take().iter().zip(HOOKS) {
            if raw::emitter(signal).is_some() {
                raw::try_disconnect(signal, &raw::hook(hook));
            }
        }
    }
}

/// Runs `work` at that moment. This call itself runs no user code.
pub fn at(moment: Moment, work: impl FnOnce() + 'static) {
    let Some(state) = STATE.if_open() else { return };
    let (frames, work): (_, Work) = (&state.frames, Box::new(work));
    match moment {
        Moment::Deferred => {
            frames.deferred.queue.borrow_mut().push_back(work);
            if !frames.is_scheduled.replace(true) {
                frames.deferred.trigger.call_deferred(&[]);
            }
        }
        Moment::AfterDeferred => {
            frames.after_deferred.queue.borrow_mut().push_back(work);
            frames.after_deferred.trigger.call_deferred(&[]);
        }
        Moment::Timers => {
            if let Some(timer) = super::new_unscaled_timer(0.0) {
                let timeout = Signal::from_object_signal(&timer, "timeout");
                let marker = Connection::at_next(timeout, work);
                frames.markers.borrow_mut().push(marker);
            }
        }
        Moment::NextFrame => frames.next_frame.borrow_mut().push(work),
    }
}

/// Runs the work of [`Moment::Deferred`] now. At shutdown, the engine makes no more deferred calls.
pub fn run_later() {
    if let Some(state) = STATE.if_open() {
        while let Some(work) = state.frames.deferred.pop() {
            run(work);
        }
        state.frames.is_scheduled.set(false);
    }
}

/// A panic has been logged by the panic hook, and must not leave a queue stuck.
fn run(work: Work) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}

/// Connects to the frame signals, as soon as there is a tree.
pub fn connect() {
    let state = STATE.get();
    if !state.phase.get().has_frames() || !state.frames.signals.borrow().is_empty() {
        return;
    }
    let Some(tree) = super::tree() else { return };
    let signals = [
        Signal::from_object_signal(&tree, "process_frame"),
        Signal::from_object_signal(&tree, "physics_frame"),
        Signal::from_object_signal(&RenderingServer::singleton(), "frame_post_draw"),
    ];
    for (signal, hook) in signals.iter().zip(HOOKS) {
        signal.connect(&raw::hook(hook));
    }
    let with_emitters = signals.map(|signal| (signal.clone(), raw::emitter(&signal)));
    state.frames.signals.replace(with_emitters.into());
    state.clock.replace(Clock::new(&state.engine));
}

impl FrameSignal {
    #[inline]
    pub fn of(signal: &Signal, emitter: InstanceId) -> Option<Self> {
        let state = STATE.get();
        let signals = state.frames.signals.borrow();
        let index = (signals.iter()).position(|it| it.1 == Some(emitter) && it.0 == *signal)?;
        Some([Self::Process, Self::Physics, Self::PostDraw][index])
    }
}

/// Each of our hooks calls this function first, since any of them may be the first of a frame.
pub(super) fn start() {
    let Some(state) = STATE.if_open() else { return };
    if state.clock.borrow_mut().start_frame(&state.engine) {
        let stretch = state.fast_forward.start_frame();
        state.clock.borrow_mut().stretch = stretch;
        let unended = &state.frames.unended;
        unended.set(unended.get().saturating_add(1));
    }
}

/// The extension's entry point calls this function, as the last thing in each frame.
pub fn end() {
    if let Some(state) = STATE.if_open() {
        state.frames.unended.set(0);
        state.fast_forward.end_frame();
    }
}

/// Tells whether a whole frame has passed without a call of [`end`]. A Rust game may not forward
/// that hook.
pub fn misses_ends() -> bool {
    STATE.get().frames.unended.get() > 1
}

fn hear(signal: FrameSignal) -> Option<Variant> {
    start();
    let state = STATE.get();
    state.clock.borrow_mut().begin(signal);
    raw::deliver_mail();
    if signal == FrameSignal::Process {
        let is_open = |marker: &Connection| marker.status() == Status::Open;
        state.frames.markers.borrow_mut().retain(is_open);
        state.frames.next_frame.take().into_iter().for_each(run);
    }
    (state.frames.on_frame)(signal);
    None
}
