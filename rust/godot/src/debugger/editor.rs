//! The "Coroutines" tab of the editor's Debugger: one for each session.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{
    EditorDebuggerPlugin, EditorDebuggerSession, EditorInterface, EditorPlugin,
    IEditorDebuggerPlugin, IEditorPlugin, Os, ResourceLoader, Script,
};
use godot::prelude::*;

use super::protocol::{Command, Feed, Query, Row, Snapshot};
use super::view::CoroutineView;
use super::wire;

/// The editor makes one by itself for as long as the extension is loaded.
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
        // The editor only queues them, and after a reload their successors need their name.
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
    /// By session id.
    tabs: Vec<Rc<Tab>>,
    base: Base<EditorDebuggerPlugin>,
}

#[godot_api]
impl CoroutineDebuggerPlugin {
    #[func]
    fn _on_session(&self, session_id: i32, running: bool) {
        if let Some(tab) = self.tabs.get(session_id as usize) {
            tab.set_running(running);
        }
    }
}

#[godot_api]
impl IEditorDebuggerPlugin for CoroutineDebuggerPlugin {
    fn setup_session(&mut self, session_id: i32) {
        let Some(mut session) = self.base().get_session(session_id) else {
            return;
        };
        for (signal, running) in [("started", true), ("stopped", false)] {
            let callable = self.base().callable("_on_session");
            session.connect(signal, &callable.bind(vslice![session_id, running]));
        }
        let tab = Rc::new(Tab {
            running: Cell::new(session.is_active()),
            session: session.clone(),
            view: Cell::new(None),
            failures: RefCell::default(),
        });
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
            wire::SNAPSHOT => wire::read_snapshot(&data).map(|snapshot| tab.show(snapshot)),
            wire::OPEN => wire::read_open(&data).map(|(file, line)| tab.open_script(&file, line)),
            wire::SELECT => wire::read_select(&data).map(|id| tab.select_object(id)),
            _ => None,
        };
        handled.is_some()
    }
}

struct Tab {
    session: Gd<EditorDebuggerSession>,
    view: Cell<Option<InstanceId>>,
    running: Cell<bool>,
    /// They stay on show after the game has ended.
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
            self.ask(&Query::default(), Some(Command::Profile(true)));
        }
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
    fn ask(&self, query: &Query, command: Option<Command>) -> Option<Snapshot> {
        let os = Os::singleton();
        match command {
            Some(Command::Profile(true)) => os.set_environment(wire::PROFILE_VARIABLE, "1"),
            Some(Command::Profile(false)) => os.unset_environment(wire::PROFILE_VARIABLE),
            Some(Command::ClearFailures) => _ = self.failures.take(),
            _ => {}
        }
        if !self.running.get() {
            return Some(self.without_game());
        }
        let (mut session, data) = (self.session.clone(), wire::write_ask(query, command));
        session.send_message_ex(wire::ASK).data(&data).done();
        None
    }

    fn has_editor(&self) -> bool {
        true
    }

    fn select_object(&self, id: u64) {
        if self.running.get() {
            let (mut session, data) = (self.session.clone(), wire::write_inspect(id));
            session.send_message_ex(wire::INSPECT).data(&data).done();
        }
    }

    fn open_script(&self, file: &str, line: i32) {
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
