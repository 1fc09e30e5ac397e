//! The `CoroutineMonitor` control.

use std::rc::Rc;

use godot::classes::node::InternalMode;
use godot::classes::notify::ContainerNotification;
use godot::classes::{ClassDb, IPanelContainer, PanelContainer};
use godot::prelude::*;

use super::inspector::Inspector;
use super::protocol::{Command, Feed, Query, Snapshot};
use super::remote;
use super::view::CoroutineView;
use crate::api::CoroutineRunner;
use crate::engine::report;

/// A control that lists a game's coroutines, as the editor's Debugger does.
#[derive(GodotClass)]
#[class(init, tool, base = PanelContainer)]
pub struct CoroutineMonitor {
    #[export]
    #[var(get, set)]
    runner: PhantomVar<Option<Gd<CoroutineRunner>>>,
    /// An id, because the runner may be freed first.
    watched: Option<InstanceId>,
    base: Base<PanelContainer>,
}

#[godot_api]
impl CoroutineMonitor {
    /// The one runner that it watches, unless it watches all or that one has been freed.
    #[func]
    pub fn get_runner(&self) -> Option<Gd<CoroutineRunner>> {
        Gd::try_from_instance_id(self.watched?).ok()
    }

    /// Makes it watch one runner, or all.
    #[func]
    pub fn set_runner(&mut self, runner: Option<Gd<CoroutineRunner>>) {
        self.watched = runner.map(|runner| runner.instance_id_unchecked());
        if self.view().is_some() {
            self.rebuild();
        }
    }
}

impl CoroutineMonitor {
    fn view(&self) -> Option<Gd<CoroutineView>> {
        let children = self.base().get_children_ex().include_internal(true).done();
        children
            .iter_shared()
            .find_map(|child| child.try_cast().ok())
    }

    fn rebuild(&mut self) {
        // An engine that was built with `disable_advanced_gui` has none.
        if !ClassDb::singleton().class_exists("Tree") {
            return report::error("CoroutineMonitor: this build of Godot lacks the class Tree");
        }
        let view = CoroutineView::new(Rc::new(Inspector::new(self.watched)));
        let old = self.view();
        let mut base = self.base_mut();
        if let Some(mut old) = old {
            // It may be on the call stack, stopping a coroutine.
            base.remove_child(&old);
            old.queue_free();
        }
        base.add_child_ex(&view)
            .internal(InternalMode::FRONT)
            .done();
    }
}

#[godot_api]
impl IPanelContainer for CoroutineMonitor {
    // The view is made this late because a scene may be instantiated on another thread.
    fn on_notification(&mut self, what: ContainerNotification) {
        match what {
            ContainerNotification::ENTER_TREE if self.view().is_none() => self.rebuild(),
            ContainerNotification::EXTENSION_RELOADED if self.view().is_some() => self.rebuild(),
            _ => {}
        }
    }
}

impl Feed for Inspector {
    fn ask(&self, query: &Query, command: Option<Command>) -> Option<Snapshot> {
        Some(self.answer(query, command))
    }

    fn can_open_scripts(&self) -> bool {
        remote::is_connected()
    }

    fn open_script(&self, file: &str, line: i32) {
        remote::open_script(file, line);
    }
}
