//! The control that the monitor and the editor's tab share, and what a user can do in it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::node::{AutoTranslateMode, ProcessMode};
use godot::classes::notify::ContainerNotification;
use godot::classes::{IMarginContainer, MarginContainer};
use godot::prelude::*;

use super::fit::Fit;
use super::parts::Parts;
use super::protocol::{Column, Command, Feed, Snapshot, script_line};

/// When to ask again if no answer has come.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(GodotClass)]
#[class(init, internal, tool, base = MarginContainer)]
pub struct CoroutineView {
    /// `None` in a copy, and after a reload of the extension.
    parts: Option<Parts>,
    /// In a monitor, which is its parent.
    fit: Option<Rc<Fit>>,
    base: Base<MarginContainer>,
}

impl CoroutineView {
    pub fn new(feed: Rc<dyn Feed>, fit: Option<Rc<Fit>>) -> Gd<Self> {
        let mut view = Self::new_alloc();
        view.set_name("Coroutines");
        view.set_process_mode(ProcessMode::ALWAYS);
        view.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        let parts = Parts::build(view.clone().upcast(), feed);
        view.bind_mut().parts = Some(parts);
        view.bind_mut().fit = fit;
        view
    }

    pub fn show(&mut self, snapshot: Snapshot) {
        if let Some(parts) = &mut self.parts {
            parts.show(snapshot);
        }
    }

    fn with<R>(this: &mut Gd<Self>, using: impl FnOnce(&mut Parts) -> R) -> Option<R> {
        this.bind_mut().parts.as_mut().map(using)
    }

    /// A command runs cleanups, which may free this view, so nothing is borrowed meanwhile.
    fn ask(mut this: Gd<Self>, command: Option<Command>) {
        let asking = Self::with(&mut this, |parts| {
            parts.due = Instant::now() + PATIENCE;
            (parts.feed.clone(), parts.next_query())
        });
        let answer = asking.and_then(|(feed, query)| feed.ask(&query, command));
        if let Some(snapshot) = answer.filter(|_| this.is_instance_valid()) {
            this.bind_mut().show(snapshot);
        }
    }

    fn act_on_selected(mut this: Gd<Self>, command: fn(u64) -> Command) {
        let selected = Self::with(&mut this, |parts| parts.live.selected().map(|row| row.id));
        if let Some(id) = selected.flatten() {
            Self::ask(this, Some(command(id)));
        }
    }

    fn open(mut this: Gd<Self>, place: impl FnOnce(&Parts) -> Option<String>) {
        let found = Self::with(&mut this, |parts| (parts.feed.clone(), place(parts)));
        if let Some((feed, Some(place))) = found
            && let Some((file, line)) = script_line(&place)
        {
            feed.open_script(file, line);
        }
    }
}

#[godot_api]
impl CoroutineView {
    #[func(gd_self)]
    fn _on_pause(this: Gd<Self>) {
        Self::act_on_selected(this, Command::Pause);
    }

    #[func(gd_self)]
    fn _on_resume(this: Gd<Self>) {
        Self::act_on_selected(this, Command::Resume);
    }

    #[func(gd_self)]
    fn _on_stop(this: Gd<Self>) {
        Self::act_on_selected(this, Command::Stop);
    }

    #[func(gd_self)]
    fn _on_clear(this: Gd<Self>) {
        Self::ask(this, Some(Command::ClearFailures));
    }

    #[func(gd_self)]
    fn _on_profile(this: Gd<Self>, on: bool) {
        Self::ask(this, Some(Command::Profile(on)));
    }

    #[func(gd_self)]
    fn _on_filter(mut this: Gd<Self>, text: String) {
        Self::with(&mut this, |parts| {
            (parts.query.filter, parts.query.pinned) = (text, false);
            // Where snapshots are slow, one serves several keystrokes.
            parts.due = Instant::now() + parts.cost * 4;
        });
    }

    #[func(gd_self)]
    fn _on_title(mut this: Gd<Self>, column: i64, _button: i64) {
        if let Some(column) = Column::at(column) {
            Self::with(&mut this, |parts| parts.sort_by(column));
            Self::ask(this, None);
        }
    }

    #[func(gd_self)]
    fn _on_selected(mut this: Gd<Self>, failed: bool) {
        if Self::with(&mut this, |parts| parts.follow_selection(failed)) == Some(true) {
            Self::ask(this, None);
        }
    }

    #[func(gd_self)]
    fn _on_fold(mut this: Gd<Self>, on: bool) {
        Self::with(&mut this, |parts| parts.fold = Some(on));
        Self::ask(this, None);
    }

    #[func(gd_self)]
    fn _on_detail_clicked(mut this: Gd<Self>, _at: Vector2, _button: i64) {
        match Self::with(&mut this, Parts::follow_link) {
            Some(true) => Self::ask(this, None),
            _ => Self::open(this, |parts| parts.details.selected_place()),
        }
    }

    #[func(gd_self)]
    fn _on_clicked(mut this: Gd<Self>, _at: Vector2, _button: i64, failed: bool) {
        Self::with(&mut this, |parts| {
            let owner = parts.list(failed).clicked_owner();
            owner
                .into_iter()
                .for_each(|id| parts.feed.select_object(id));
        });
        Self::open(this, |parts| parts.list(failed).clicked_place());
    }

    #[func(gd_self)]
    fn _on_activated(this: Gd<Self>, failed: bool) {
        Self::open(this, |parts| parts.list(failed).selected_place());
    }
}

#[godot_api]
impl IMarginContainer for CoroutineView {
    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _delta: f64) {
        let (fit, monitor) = (this.bind().fit.clone(), this.get_parent_control());
        if let Some((fit, monitor)) = fit.zip(monitor) {
            fit.follow_window(monitor);
        }
        if this.is_instance_valid()
            && Self::with(&mut this, |parts| parts.due <= Instant::now()) == Some(true)
        {
            Self::ask(this, None);
        }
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
