//! The control that the monitor and the editor's tab share. It passes a user's clicks to its parts.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::node::{AutoTranslateMode, ProcessMode};
use godot::classes::notify::ContainerNotification;
use godot::classes::{IMarginContainer, MarginContainer};
use godot::prelude::*;

use super::fit::Fit;
use super::parts::Parts;
use super::protocol::{Command, Feed, Link, Snapshot};
use crate::engine::frame::{self, Moment};
use crate::raw::{Connection, Event, Hears};

/// The view asks again if no answer has come in this time.
const PATIENCE: Duration = Duration::from_secs(5);

/// A handler gets the first argument of a control's signal.
pub type Handler = fn(&mut Parts, &Variant) -> Next;

/// A handler leaves this to be done once nothing is borrowed. A command runs cleanups, which may
/// free the view.
pub enum Next {
    Nothing,
    Ask(Command),
    Follow(Link),
}

pub const REFRESH: Next = Next::Ask(Command::None);

#[derive(GodotClass)]
#[class(init, internal, tool, base = MarginContainer)]
pub struct CoroutineView {
    /// A copy of a view has no parts, and neither has a view after a reload of the extension.
    parts: Option<Parts>,
    /// The view in a monitor fits that monitor, which is its parent, to the window.
    fit: Option<Rc<Fit>>,
    connections: Vec<Connection>,
    base: Base<MarginContainer>,
}

impl CoroutineView {
    pub fn new(feed: Rc<dyn Feed>, fit: Option<Rc<Fit>>) -> Gd<Self> {
        let mut view = Self::new_alloc();
        view.set_name("Coroutines");
        view.set_process_mode(ProcessMode::ALWAYS);
        view.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        let parts = Parts::build(view.clone().upcast(), feed);
        let id = view.instance_id();
        let connect = |(signal, handler)| Self::connect(id, signal, handler);
        view.bind_mut().connections = parts.handlers().into_iter().map(connect).collect();
        view.bind_mut().parts = Some(parts);
        view.bind_mut().fit = fit;
        view
    }

    /// Handlers are deferred, because a tree emits while it is updated, and must not change in a click.
    fn connect(view: InstanceId, signal: Signal, handler: Handler) -> Connection {
        let hear = move |event| {
            if let Event::Fired(emission) = event {
                let argument = emission.as_slice().first().cloned().unwrap_or_default();
                frame::at(Moment::Deferred, move || {
                    Self::handle(view, handler, &argument)
                });
            }
        };
        Connection::new(signal, None, Hears::Lasting, Some(Rc::new(hear)))
    }

    fn handle(view: InstanceId, handler: Handler, argument: &Variant) {
        let Ok(mut this) = Gd::<Self>::try_from_instance_id(view) else {
            return;
        };
        let mut bound = this.bind_mut();
        let Some(parts) = &mut bound.parts else {
            return;
        };
        let feed = parts.feed.clone();
        match handler(parts, argument) {
            Next::Nothing => {}
            Next::Follow(link) => {
                drop(bound);
                feed.follow(&link);
            }
            Next::Ask(command) => {
                parts.due = Instant::now() + PATIENCE;
                let query = parts.next_query(command);
                drop(bound);
                if let Some(snapshot) = feed.ask(&query).filter(|_| this.is_instance_valid()) {
                    this.bind_mut().show(snapshot);
                }
            }
        }
    }

    pub fn show(&mut self, snapshot: Snapshot) {
        if let Some(parts) = &mut self.parts {
            parts.show(snapshot);
        }
    }
}

#[godot_api]
impl IMarginContainer for CoroutineView {
    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        let (id, fit) = (this.instance_id(), this.bind().fit.clone());
        if let Some((fit, monitor)) = fit.zip(this.get_parent_control()) {
            fit.follow_window(monitor);
        }
        Self::handle(id, Parts::on_frame, &Variant::nil());
    }

    fn on_notification(&mut self, what: ContainerNotification) {
        use ContainerNotification as N;
        if matches!(what, N::READY | N::VISIBILITY_CHANGED) {
            let visible = self.base().is_visible_in_tree();
            self.base_mut().set_process(visible);
            if let Some(parts) = &mut self.parts {
                parts.due = Instant::now();
            }
        }
    }
}
