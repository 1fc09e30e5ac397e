//! The ways in which the game's code can run while our settings are in place, and our hook on each.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Engine, GDScript, InputEvent};
use godot::prelude::*;

use super::{Session, with};
use crate::engine::{self, frame};
use crate::raw::{self, Connection, Event, Hears, Status};

/// Events of these classes may come in every frame, as may a repeated key.
const STREAMS: [&str; 4] = [
    "InputEventMouseMotion",
    "InputEventScreenDrag",
    "InputEventJoypadMotion",
    "InputEventGesture",
];

/// The engine caches each compiled script for good, so all fast-forwards share these.
pub struct Scripts {
    /// An engine that was built without XR has no interface.
    pub interface: Option<Interface>,
    input_relay: Gd<GDScript>,
}

impl Scripts {
    pub fn new() -> Self {
        Self {
            interface: Interface::new(),
            input_relay: compile(include_str!("input_relay.gd")),
        }
    }
}

fn compile(source: &str) -> Gd<GDScript> {
    let mut script = GDScript::new_gd();
    script.set_source_code(source);
    script.reload();
    script
}

/// An XR interface of ours, which tells when a frame starts.
pub struct Interface {
    server: Gd<Object>,
    ours: Variant,
}

impl Interface {
    fn new() -> Option<Self> {
        let engine = Engine::singleton();
        let server = (engine.has_singleton("XRServer")).then(|| engine.get_singleton("XRServer"));
        let server = server??;
        let mut script = compile(include_str!("frame_start.gd"));
        let ours = script.try_call("new", &[]).ok()?;
        let began = Signal::from_object_signal(&ours.try_to::<Gd<Object>>().ok()?, "began");
        began.connect(&raw::hook(|_| {
            frame::start();
            None
        }));
        Some(Self { server, ours })
    }

    /// The server tells the game of the change, so this runs user code.
    pub fn set_listed(&self, is_listed: bool) {
        if is_listed != self.all().any(|it| it == self.ours) {
            let method = if is_listed { "add" } else { "remove" };
            let ours = std::slice::from_ref(&self.ours);
            (self.server.clone()).call(&format!("{method}_interface"), ours);
        }
    }

    pub fn is_another_active(&self) -> bool {
        let mut others = self.all().filter(|it| *it != self.ours);
        others.any(|it| it.call("is_initialized", &[]).booleanize())
    }

    fn all(&self) -> impl Iterator<Item = Variant> {
        let mut server = self.server.clone();
        let count = server.call("get_interface_count", &[]).try_to();
        (0..count.unwrap_or(0)).map(move |it: i64| server.call("get_interface", &[it.to_variant()]))
    }
}

/// Gives the game's own settings to the handlers of input events.
///
/// After a press or a release, the next frame simply has the normal pace. That would end the hurry
/// for as long as a mouse or a stick moves, so such events pass through a relay, which tells when
/// our settings can return.
pub struct Input {
    _window_input: Option<Connection>,
    relay: Cell<Option<InstanceId>>,
}

impl Input {
    pub fn new() -> Self {
        let input = engine::root().map(|root| Signal::from_object_signal(&root, "window_input"));
        let hear = |event| with(|session| Self::hear(session, event));
        let connect = |input| Connection::new(input, None, Hears::Lasting, Some(Rc::new(hear)));
        Self {
            _window_input: input.map(connect),
            relay: Cell::new(None),
        }
    }

    /// The tree tells the game of the new node, so this runs user code.
    pub fn add_relay(&self, scripts: &Scripts) {
        if self.relay().is_none()
            && let Some(mut root) = engine::root()
        {
            let mut relay = Node::new_alloc();
            relay.set_script(&scripts.input_relay);
            relay.set_name("CoroutineInputRelay");
            relay.set_process_mode(ProcessMode::ALWAYS);
            Signal::from_object_signal(&relay, "handled").connect(&raw::hook(|_| {
                with(Session::put_in_place);
                None
            }));
            self.relay.set(Some(relay.instance_id()));
            root.add_child_ex(&relay)
                .internal(InternalMode::BACK)
                .done();
        }
    }

    fn relay(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.relay.get()?).ok()
    }

    fn hear(session: &Session, event: Event) {
        if let Event::Fired(emission) = event
            && let Ok(event) = emission.into_value().try_to::<Gd<InputEvent>>()
        {
            let was_in_place = session.ours.take().is_some();
            let streams = event.is_echo() || STREAMS.iter().any(|class| event.is_class(*class));
            if let Some(mut relay) = session.input.relay() {
                relay.set("is_armed", &(was_in_place && streams).to_variant());
            }
        }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if let Some(mut relay) = self.relay() {
            relay.queue_free();
        }
    }
}

/// Brings the game's settings back if no further frame comes. A tree that is closing frees what is
/// queued before any node leaves the tree.
pub struct Quit {
    marker: InstanceId,
    freed: Option<Connection>,
}

impl Quit {
    pub fn new() -> Self {
        let marker = Object::new_alloc();
        let id = marker.instance_id();
        let freed = engine::watch(id, Some(Rc::new(|_| with(Session::put_back))));
        match engine::tree() {
            Some(mut tree) => tree.queue_delete(&marker),
            None => marker.free(),
        }
        Self {
            marker: id,
            freed: Some(freed),
        }
    }
}

impl Drop for Quit {
    /// On the web, a tree that closes leaves what is queued, which would be a leak.
    fn drop(&mut self) {
        let status = self.freed.take().map(|freed| freed.status());
        if status == Some(Status::Open)
            && let Ok(marker) = Gd::<Object>::try_from_instance_id(self.marker)
        {
            marker.free();
        }
    }
}
