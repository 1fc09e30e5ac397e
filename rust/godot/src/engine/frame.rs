//! The signals that come every frame, and our hook on them.

use std::cell::RefCell;

use godot::classes::RenderingServer;
use godot::prelude::*;

use super::STATE;
use crate::raw;

/// A frozen coroutine awaits these anew.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameSignal {
    Process,
    Physics,
    PostDraw,
}

/// A moment that is still to come, for work that is put off.
#[derive(Clone, Copy)]
pub enum Moment {
    /// Among the engine's next deferred calls.
    Deferred,
    /// After every deferred call that has been made so far.
    AfterDeferred,
    /// As the next `_process` phase begins.
    NextFrame,
}

/// Runs `work` at that moment. This call itself runs no user code.
pub fn at(moment: Moment, work: impl FnOnce() + 'static) {
    match moment {
        Moment::Deferred => super::later::later(work),
        Moment::AfterDeferred => super::later::after_deferred(work),
        Moment::NextFrame => super::later::next_frame(work),
    }
}

pub(super) struct Hooks {
    on_frame: fn(FrameSignal),
    /// With their emitters. Indexed by [`FrameSignal`], once there is a tree.
    signals: RefCell<Vec<(Signal, Option<InstanceId>)>>,
}

/// For `Process` and `Physics`. Equal Callables are made from the same functions.
static HOOKS: [raw::HookFunction; 2] = [
    |_| begin(FrameSignal::Process),
    |_| begin(FrameSignal::Physics),
];

impl Hooks {
    pub fn new(on_frame: fn(FrameSignal)) -> Self {
        Self {
            on_frame,
            signals: RefCell::default(),
        }
    }

    pub fn disconnect(&self) {
        for ((signal, _), hook) in self.signals.take().iter().zip(HOOKS) {
            if raw::emitter(signal).is_some() {
                raw::try_disconnect(signal, &raw::hook(hook));
            }
        }
    }
}

/// Connects to the frame signals, as soon as there is a tree.
pub fn connect() {
    let state = STATE.get();
    if !state.phase.get().has_frames() || !state.hooks.signals.borrow().is_empty() {
        return;
    }
    let Some(tree) = super::tree() else { return };
    let signals = vec![
        Signal::from_object_signal(&tree, "process_frame"),
        Signal::from_object_signal(&tree, "physics_frame"),
        Signal::from_object_signal(&RenderingServer::singleton(), "frame_post_draw"),
    ];
    for (signal, hook) in signals.iter().zip(HOOKS) {
        signal.connect(&raw::hook(hook));
    }
    let emitters: Vec<_> = signals.iter().map(raw::emitter).collect();
    let signals = signals.into_iter().zip(emitters).collect();
    state.hooks.signals.replace(signals);
}

impl FrameSignal {
    #[inline]
    pub fn of(signal: &Signal, emitter: InstanceId) -> Option<Self> {
        let state = STATE.get();
        let index = state
            .hooks
            .signals
            .borrow()
            .iter()
            .position(|it| it.1 == Some(emitter) && it.0 == *signal)?;
        Some([Self::Process, Self::Physics, Self::PostDraw][index])
    }
}

fn begin(frame: FrameSignal) -> Option<Variant> {
    let state = STATE.get();
    state.pace.begin_frame();
    (state.time.borrow_mut()).sample(&state.engine, state.pace.played());
    raw::deliver_mail();
    if frame == FrameSignal::Process {
        state.queues.run_next_frame();
    }
    (state.hooks.on_frame)(frame);
    None
}
