//! The first and the last moment of a frame.
//!
//! An extension's own callback for each frame belongs to whoever has the entry point, which may be
//! a game that links this crate. So these moments are found by other means.

use std::rc::Rc;

use godot::classes::{Engine, GDScript, InputEvent, SceneTreeTimer};
use godot::prelude::*;

use super::{FastForward, with};
use crate::engine;
use crate::engine::frame::{self, Moment};
use crate::raw::{self, Connection, Event, Hears, Status};

/// How many generations of deferred calls, each made by the one before, come before a frame's end.
const GENERATIONS: u32 = 8;

/// Longer than any frame.
const STOPWATCH: f64 = 1e6;

/// Events that may come in every frame.
const STREAMS: [&str; 4] = [
    "InputEventMouseMotion",
    "InputEventScreenDrag",
    "InputEventJoypadMotion",
    "InputEventGesture",
];

/// Waits for the frame's timers. The next deferred calls come after its tweens and queued frees.
pub struct FrameEnd {
    stopwatch: Gd<SceneTreeTimer>,
}

impl FrameEnd {
    pub fn new() -> Option<Self> {
        let stopwatch = engine::new_unscaled_timer(STOPWATCH)?;
        frame::at(Moment::Timers, || defer(GENERATIONS));
        Some(Self { stopwatch })
    }

    /// The frame's length by the engine's own clock, which `--fixed-fps` parts from the wall's.
    pub fn length(&self) -> f64 {
        STOPWATCH - self.stopwatch.get_time_left()
    }
}

impl Drop for FrameEnd {
    fn drop(&mut self) {
        self.stopwatch.set_time_left(0.0);
    }
}

fn defer(generations: u32) {
    match generations {
        0 => with(FastForward::end_frame),
        _ => frame::at(Moment::AfterDeferred, move || defer(generations - 1)),
    }
}

/// Brings the game's settings back for the code that runs before the tree's frame signals.
pub struct FrameStart {
    _input: Option<Connection>,
    /// The XR server and an interface of ours, unless the engine was built without XR.
    interface: Option<(Gd<Object>, Variant)>,
}

impl FrameStart {
    pub fn new() -> Self {
        let root = engine::root();
        let input = root.map(|root| Signal::from_object_signal(&root, "window_input"));
        Self {
            _input: input.map(|input| {
                Connection::new(input, None, Hears::Lasting, Some(Rc::new(hear_input)))
            }),
            interface: add_interface(),
        }
    }
}

impl Drop for FrameStart {
    fn drop(&mut self) {
        if let Some((mut server, interface)) = self.interface.take() {
            server.call("remove_interface", &[interface]);
        }
    }
}

fn add_interface() -> Option<(Gd<Object>, Variant)> {
    let engine = Engine::singleton();
    let mut server =
        (engine.has_singleton("XRServer")).then(|| engine.get_singleton("XRServer"))??;
    let mut script = GDScript::new_gd();
    script.set_source_code(include_str!("frame_start.gd"));
    script.reload();
    let interface = script.try_call("new", &[]).ok()?;
    let began = Signal::from_object_signal(&interface.try_to::<Gd<Object>>().ok()?, "began");
    began.connect(&raw::hook(|_| {
        frame::start();
        None
    }));
    server.call("add_interface", std::slice::from_ref(&interface));
    Some((server, interface))
}

/// Input is handled between two frames, and nothing tells when its handlers are done. So for them
/// to have the game's settings, the next frame has to have those too.
fn hear_input(event: Event) {
    let Event::Fired(emission) = event else {
        return;
    };
    let event = emission.into_value().try_to::<Gd<InputEvent>>().ok();
    let streams = |it: &Gd<InputEvent>| it.is_echo() || STREAMS.iter().any(|&of| it.is_class(of));
    if event.is_some_and(|event| !streams(&event)) {
        with(FastForward::put_back);
    }
}

/// Brings the game's settings back if no further frame comes. A tree that is closing frees what is
/// queued before any node leaves it.
pub struct Quit {
    marker: InstanceId,
    freed: Option<Connection>,
}

impl Quit {
    pub fn new() -> Self {
        let marker = Object::new_alloc();
        let id = marker.instance_id();
        let freed = Some(engine::watch(
            id,
            Some(Rc::new(|_| with(FastForward::put_back))),
        ));
        match engine::tree() {
            Some(mut tree) => tree.queue_delete(&marker),
            None => marker.free(),
        }
        Self { marker: id, freed }
    }
}

impl Drop for Quit {
    /// On the web, a tree that closes leaves what is queued, which would be a leak.
    fn drop(&mut self) {
        if self
            .freed
            .take()
            .is_some_and(|it| it.status() == Status::Open)
        {
            let marker = Gd::<Object>::try_from_instance_id(self.marker);
            marker.into_iter().for_each(Gd::free);
        }
    }
}
