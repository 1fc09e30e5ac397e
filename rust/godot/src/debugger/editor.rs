//! The "Coroutines" tab of the editor's Debugger: one for each session.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{
    EditorDebuggerPlugin, EditorDebuggerSession, EditorInterface, EditorPlugin,
    IEditorDebuggerPlugin, IEditorPlugin, Os, ResourceLoader, Script,
};
use godot::prelude::*;

use super::protocol::{Command, Feed, Link, Query, Row, Snapshot, script_line};
use super::view::CoroutineView;
use super::wire::{self, Wire};
use crate::raw::{Connection, Event, Hears};

/// The editor makes this plugin by itself, and keeps it for as long as the extension is loaded.
#[derive(GodotClass)]
#[class(init, internal, tool, base = EditorPlugin)]
struct CoroutineEditorPlugin {
    debugger: Option<Gd<CoroutineDebuggerPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for CoroutineEditorPlugin {
    fn enter_tree(&mut self) {
        let debugger = CoroutineDebuggerPlugin::new_gd();
        self.base_mut().add_debugger_plugin(&debugger);
        self.debugger = Some(debugger);
    }

    fn exit_tree(&mut self) {
        let Some(mut debugger) = self.debugger.take() else {
            return;
        };
        self.base_mut().remove_debugger_plugin(&debugger);
        // The editor only queues the views, and after a reload their successors need their name.
        let tabs = std::mem::take(&mut debugger.bind_mut().tabs);
        let views = tabs.into_iter().filter_map(|tab| tab.view());
        views
            .filter(|view| view.is_queued_for_deletion())
            .for_each(Gd::free);
    }
}

#[derive(GodotClass)]
#[class(init, internal, tool, base = EditorDebuggerPlugin)]
struct CoroutineDebuggerPlugin {
    /// A session's id is the index of its tab.
    tabs: Vec<Rc<Tab>>,
    connections: Vec<Connection>,
    base: Base<EditorDebuggerPlugin>,
}

#[godot_api]
impl IEditorDebuggerPlugin for CoroutineDebuggerPlugin {
    fn setup_session(&mut self, session_id: i32) {
        let Some(mut session) = self.base().get_session(session_id) else {
            return;
        };
        let tab = Rc::new(Tab {
            running: Cell::new(session.is_active()),
            session: session.clone(),
            view: Cell::new(None),
            failures: RefCell::default(),
        });
        for (signal, running) in [("started", true), ("stopped", false)] {
            let (signal, tab) = (Signal::from_object_signal(&session, signal), tab.clone());
            let hear = Rc::new(move |event| {
                if let Event::Fired(_) = event {
                    tab.set_running(running);
                }
            });
            self.connections
                .push(Connection::new(signal, None, Hears::Lasting, Some(hear)));
        }
        let view = CoroutineView::new(tab.clone(), None);
        tab.view.set(Some(view.instance_id()));
        session.add_session_tab(&view);
        self.tabs.push(tab);
    }

    fn has_capture(&self, capture: GString) -> bool {
        capture == wire::CAPTURE
    }

    fn capture(&mut self, message: GString, data: VarArray, session_id: i32) -> bool {
        let Some(tab) = self.tabs.get(session_id as usize) else {
            return false;
        };
        let handled = match message.to_string().as_str() {
            wire::SNAPSHOT => Snapshot::from_message(&data).map(|snapshot| tab.show(snapshot)),
            wire::LINK => Link::from_message(&data).map(|link| tab.follow(&link)),
            _ => None,
        };
        handled.is_some()
    }
}

struct Tab {
    session: Gd<EditorDebuggerSession>,
    view: Cell<Option<InstanceId>>,
    running: Cell<bool>,
    /// The failures stay on show after the game has ended.
    failures: RefCell<Vec<Row>>,
}

impl Tab {
    fn view(&self) -> Option<Gd<CoroutineView>> {
        Gd::try_from_instance_id(self.view.get()?).ok()
    }

    fn show(&self, snapshot: Snapshot) {
        self.failures.replace(snapshot.failures.clone());
        if let Some(mut view) = self.view() {
            view.bind_mut().show(snapshot);
        }
    }

    fn set_running(&self, running: bool) {
        self.running.set(running);
        if !running {
            return self.show(self.without_game());
        }
        self.failures.take();
        if is_profiling() {
            // A game on another device has not inherited the variable.
            self.ask(&Query {
                command: Command::BeginProfiling,
                ..Query::default()
            });
        }
    }

    fn send(&self, message: &str, data: &VarArray) {
        self.session
            .clone()
            .send_message_ex(message)
            .data(data)
            .done();
    }

    fn without_game(&self) -> Snapshot {
        Snapshot {
            failures: self.failures.borrow().clone(),
            profiling: is_profiling(),
            no_game: true,
            ..Snapshot::default()
        }
    }
}

fn is_profiling() -> bool {
    Os::singleton().has_environment(wire::PROFILE_VARIABLE)
}

impl Feed for Tab {
    fn ask(&self, query: &Query) -> Option<Snapshot> {
        let os = Os::singleton();
        match query.command {
            Command::BeginProfiling => os.set_environment(wire::PROFILE_VARIABLE, "1"),
            Command::EndProfiling => os.unset_environment(wire::PROFILE_VARIABLE),
            Command::ClearFailures => _ = self.failures.take(),
            _ => {}
        }
        if !self.running.get() {
            return Some(self.without_game());
        }
        self.send(wire::QUERY, &query.to_message());
        None
    }

    fn has_editor(&self) -> bool {
        true
    }

    fn follow(&self, link: &Link) {
        if link.object != 0 && self.running.get() {
            // The game's answer to this message of the engine selects the object in the editor.
            self.send(
                "scene:inspect_objects",
                &varray![&link.object.to_message(), true],
            );
        }
        let Some((file, line)) = script_line(&link.place) else {
            return;
        };
        let mut loader = ResourceLoader::singleton();
        let mut load = |path| loader.exists(path).then(|| loader.load(path)).flatten();
        // A built-in script can only be found while the scene that holds it is loaded.
        let _scene = file.split_once("::").and_then(|(scene, _)| load(scene));
        if let Some(script) = load(file).and_then(|found| found.try_cast::<Script>().ok()) {
            let mut editor = EditorInterface::singleton();
            editor.edit_script_ex(&script).line(line).done();
            editor.set_main_screen_editor("Script");
        }
    }
}
