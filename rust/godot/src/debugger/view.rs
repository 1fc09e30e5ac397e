//! The controls that the monitor and the editor's tab share.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::control::{FocusMode, SizeFlags};
use godot::classes::node::{AutoTranslateMode, ProcessMode};
use godot::classes::notify::ContainerNotification;
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, CheckButton, Control, HFlowContainer, IVBoxContainer, Label, LineEdit, VBoxContainer,
    VSplitContainer,
};
use godot::prelude::*;

use super::list::{Colors, Heading, Kind, List};
use super::protocol::{Column, Command, Query, Snapshot, script_line};

const SHORTEST_REST: Duration = Duration::from_millis(250);
/// The rest after a snapshot, in multiples of its cost: looking takes a twentieth of a game's time.
const REST_PER_COST: u32 = 20;
/// When to ask again if no answer has come.
const PATIENCE: Duration = Duration::from_secs(5);

const fn heading(title: &'static str, width: f32, kind: Kind) -> Heading {
    Heading { title, width, kind }
}

/// In the order of [`Column::ALL`].
const LIVE: &[Heading] = &[
    heading("Name", 8.0, Kind::Text),
    heading("ID", 4.5, Kind::Word),
    heading("Owner", 7.0, Kind::Text),
    heading("State", 5.5, Kind::Word),
    heading("Waiting on", 12.0, Kind::Text),
    heading("Waited", 5.0, Kind::Number),
    heading("Steps", 5.0, Kind::Number),
    heading("CPU", 5.5, Kind::Number),
    heading("Started at", 8.0, Kind::Text),
];

const FAILED: &[Heading] = &[
    heading("Failed", 9.0, Kind::Text),
    heading("ID", 4.5, Kind::Word),
    heading("Owner", 7.0, Kind::Text),
    heading("Error", 24.0, Kind::Text),
    heading("Line", 8.0, Kind::Text),
];

/// The game, as a view reaches it.
pub trait Source {
    /// Carries out the command. The snapshot is returned, or given to [`CoroutineView::show`] later.
    fn ask(&self, query: &Query, command: Option<Command>) -> Option<Snapshot>;
    fn can_open_scripts(&self) -> bool;
    fn open_script(&self, file: &str, line: i32);
}

#[derive(GodotClass)]
#[class(init, internal, tool, base = VBoxContainer)]
pub struct CoroutineView {
    /// `None` in a copy, and after a reload of the extension.
    parts: Option<Parts>,
    base: Base<VBoxContainer>,
}

struct Parts {
    source: Rc<dyn Source>,
    query: Query,
    /// When to ask next.
    due: Instant,
    /// Of the latest snapshot.
    cost: Duration,
    live: List,
    failed: List,
    pause: Gd<Button>,
    resume: Gd<Button>,
    stop: Gd<Button>,
    clear: Gd<Button>,
    profile: Gd<Button>,
    summary: Gd<Label>,
}

impl CoroutineView {
    pub fn new(source: Rc<dyn Source>) -> Gd<Self> {
        let mut view = Self::new_alloc();
        view.set_name("Coroutines");
        view.set_process_mode(ProcessMode::ALWAYS);
        view.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        let parts = Parts::build(view.clone().upcast(), source);
        view.bind_mut().parts = Some(parts);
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
            (parts.source.clone(), parts.query.clone())
        });
        let answer = asking.and_then(|(source, query)| source.ask(&query, command));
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
        let found = Self::with(&mut this, |parts| (parts.source.clone(), place(parts)));
        if let Some((source, Some(place))) = found
            && let Some((file, line)) = script_line(&place)
        {
            source.open_script(file, line);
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
            parts.query.filter = text;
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
    fn _on_selected(mut this: Gd<Self>) {
        Self::with(&mut this, Parts::update_buttons);
    }

    #[func(gd_self)]
    fn _on_clicked(this: Gd<Self>, _at: Vector2, _button: i64, failed: bool) {
        Self::open(this, |parts| parts.list(failed).clicked_place());
    }

    #[func(gd_self)]
    fn _on_activated(this: Gd<Self>, failed: bool) {
        Self::open(this, |parts| parts.list(failed).selected_place());
    }
}

#[godot_api]
impl IVBoxContainer for CoroutineView {
    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _delta: f64) {
        if Self::with(&mut this, |parts| parts.due <= Instant::now()) == Some(true) {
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

impl Parts {
    fn build(mut view: Gd<Node>, source: Rc<dyn Source>) -> Self {
        let target = view.clone();
        // Deferred, because a tree emits while it is updated, and must not be changed in a click.
        let connect = |from: &Gd<Control>, signal: &str, method: &str, bound: &[Variant]| {
            let callable = target.callable(method).bind(bound);
            from.clone()
                .connect_flags(signal, &callable, ConnectFlags::DEFERRED);
        };
        let mut bar = HFlowContainer::new_alloc();
        view.add_child(&bar);

        let mut filter = LineEdit::new_alloc();
        filter.set_name("Filter");
        filter.set_placeholder("Filter");
        filter.set_tooltip_text("Words to find in the name, ID, owner, state, wait, file or tags.");
        filter.set_clear_button_enabled(true);
        filter.set_h_size_flags(SizeFlags::EXPAND_FILL);
        bar.add_child(&filter);
        connect(&filter.upcast(), "text_changed", "_on_filter", &[]);

        let mut add = |mut button: Gd<Button>, text: &str, signal: &str, method: &str| {
            button.set_name(text);
            button.set_text(text);
            // With the focus, it would take the game's space bar.
            button.set_focus_mode(FocusMode::ACCESSIBILITY);
            bar.add_child(&button);
            connect(&button.clone().upcast(), signal, method, &[]);
            button
        };
        let mut push = |text, method| add(Button::new_alloc(), text, "pressed", method);
        let pause = push("Pause", "_on_pause");
        let resume = push("Resume", "_on_resume");
        let stop = push("Stop", "_on_stop");
        let clear = push("Clear Failures", "_on_clear");
        let switch = CheckButton::new_alloc().upcast();
        let mut profile = add(switch, "Profile", "toggled", "_on_profile");
        profile.set_tooltip_text("Record CPU time, and where coroutines are started from now on.");

        let mut split = VSplitContainer::new_alloc();
        split.set_v_size_flags(SizeFlags::EXPAND_FILL);
        view.add_child(&split);
        let (mut live, failed) = (List::new("Live", LIVE), List::new("Failures", FAILED));
        for (list, is_failed) in [(&live, false), (&failed, true)] {
            let (tree, which) = (list.tree.clone().upcast(), [is_failed.to_variant()]);
            split.add_child(&tree);
            connect(&tree, "item_mouse_selected", "_on_clicked", &which);
            connect(&tree, "item_activated", "_on_activated", &which);
        }
        live.tree.set_stretch_ratio(2.5);
        live.mark_sorted(Column::default().index(), false);
        let tree = live.tree.clone().upcast();
        connect(&tree, "item_selected", "_on_selected", &[]);
        connect(&tree, "column_title_clicked", "_on_title", &[]);

        let mut summary = Label::new_alloc();
        summary.set_name("Summary");
        summary.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        view.add_child(&summary);

        let mut parts = Self {
            source,
            query: Query::default(),
            due: Instant::now(),
            cost: Duration::ZERO,
            live,
            failed,
            pause,
            resume,
            stop,
            clear,
            profile,
            summary,
        };
        parts.show_failures(false);
        parts.update_buttons();
        parts
    }

    fn list(&self, failed: bool) -> &List {
        if failed { &self.failed } else { &self.live }
    }

    fn sort_by(&mut self, column: Column) {
        // Of a measurement, the largest is what one looks for.
        self.query.descending = match column == self.query.sort {
            true => !self.query.descending,
            false => matches!(column, Column::Waited | Column::Steps | Column::Cpu),
        };
        self.query.sort = column;
        self.live.mark_sorted(column.index(), self.query.descending);
    }

    fn show(&mut self, snapshot: Snapshot) {
        let began = Instant::now();
        self.summary.set_text(&summarize(&snapshot));
        self.profile.set_pressed_no_signal(snapshot.profiling);
        self.show_failures(!snapshot.failures.is_empty());
        let link = self.color("accent_color", Color::LIGHT_SKY_BLUE);
        let colors = |name, otherwise| Colors {
            standing_out: self.color(name, otherwise),
            link: self.source.can_open_scripts().then_some(link),
        };
        let warning = colors("warning_color", Color::GOLD);
        let error = colors("error_color", Color::SALMON);
        self.live.fit_to_font();
        self.live.show(snapshot.rows, warning);
        self.failed.fit_to_font();
        self.failed.show(snapshot.failures, error);
        self.update_buttons();
        self.cost = snapshot.cost + began.elapsed();
        self.due = Instant::now() + SHORTEST_REST.max(self.cost * REST_PER_COST);
    }

    /// The editor's theme has these colours; a game's has not.
    fn color(&self, name: &str, otherwise: Color) -> Color {
        let label = &self.summary;
        match label.has_theme_color_ex(name).theme_type("Editor").done() {
            true => label.get_theme_color_ex(name).theme_type("Editor").done(),
            false => otherwise,
        }
    }

    fn show_failures(&mut self, any: bool) {
        self.failed.tree.set_visible(any);
        self.clear.set_visible(any);
    }

    fn update_buttons(&mut self) {
        let paused = self.live.selected().map(|row| row.paused);
        self.pause.set_disabled(paused != Some(false));
        self.resume.set_disabled(paused != Some(true));
        self.stop.set_disabled(paused.is_none());
    }
}

fn summarize(snapshot: &Snapshot) -> String {
    if snapshot.no_game {
        return "Run the project to see its coroutines.".to_owned();
    }
    let (total, matching, shown) = (snapshot.total, snapshot.matching, snapshot.rows.len());
    let noun = if total == 1 {
        "coroutine"
    } else {
        "coroutines"
    };
    let mut text = match matching == total {
        true => format!("{total} {noun}"),
        false => format!("{matching} of {total} {noun}"),
    };
    if (shown as u64) < matching {
        text += &format!(", the first {shown} shown");
    }
    text
}
