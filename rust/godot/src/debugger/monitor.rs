//! The `CoroutineMonitor` control.

use std::rc::Rc;

use godot::builtin::Side;
use godot::classes::node::InternalMode;
use godot::classes::notify::ContainerNotification;
use godot::classes::{ClassDb, IPanelContainer, PanelContainer};
use godot::prelude::*;

use super::fit::Fit;
use super::inspector::Inspector;
use super::protocol::{Feed, Link, Query, Snapshot};
use super::remote;
use super::view::CoroutineView;
use crate::api::CoroutineRunner;
use crate::engine::report;

/// At least this many pixels lie between the panel's edge and the view.
const PADDING: f32 = 6.0;

/// A control that lists a game's coroutines, as the editor's Debugger does.
#[derive(GodotClass)]
#[class(init, tool, base = PanelContainer)]
pub struct CoroutineMonitor {
    #[export]
    #[var(get, set)]
    runner: PhantomVar<Option<Gd<CoroutineRunner>>>,
    /// The runner is known by its id, because it may be freed before the monitor.
    watched: Option<InstanceId>,
    fit: Rc<Fit>,
    base: Base<PanelContainer>,
}

#[godot_api]
impl CoroutineMonitor {
    /// Gives the one runner that the monitor watches, unless it watches all or that runner is freed.
    #[func]
    pub fn get_runner(&self) -> Option<Gd<CoroutineRunner>> {
        Gd::try_from_instance_id(self.watched?).ok()
    }

    /// Makes the monitor watch one runner, or all.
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

    /// Adds the margins that the theme's panel lacks. The default theme's panel has none.
    fn pad(&self, mut view: Gd<CoroutineView>) {
        let panel = self.base().get_theme_stylebox("panel");
        for (side, name) in [
            (Side::LEFT, "margin_left"),
            (Side::TOP, "margin_top"),
            (Side::RIGHT, "margin_right"),
            (Side::BOTTOM, "margin_bottom"),
        ] {
            let own = panel.as_ref().map_or(0.0, |it| it.get_margin(side));
            view.add_theme_constant_override(name, (PADDING - own).max(0.0) as i32);
        }
    }

    fn rebuild(&mut self) {
        // An engine that was built with `disable_advanced_gui` has no Tree.
        if !ClassDb::singleton().class_exists("Tree") {
            return report::error("CoroutineMonitor: this build of Godot lacks the class Tree");
        }
        let inspector = Rc::new(Inspector::new(self.watched));
        let view = CoroutineView::new(inspector, Some(self.fit.clone()));
        self.pad(view.clone());
        let old = self.view();
        let mut base = self.base_mut();
        if let Some(mut old) = old {
            // The old view may be on the call stack, stopping a coroutine.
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
            ContainerNotification::THEME_CHANGED => {
                if let Some(view) = self.view() {
                    self.pad(view);
                }
            }
            _ => {}
        }
    }
}

impl Feed for Inspector {
    fn ask(&self, query: &Query) -> Option<Snapshot> {
        Some(self.answer(query))
    }

    fn has_editor(&self) -> bool {
        remote::is_connected()
    }

    fn follow(&self, link: &Link) {
        remote::follow(link);
    }
}
