//! The controls of a view, and how they show a snapshot.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::control::{FocusMode, SizeFlags};
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, CheckButton, Control, HFlowContainer, Label, LineEdit, SplitContainer, VBoxContainer,
};
use godot::prelude::*;

use super::list::{Colors, Content, Heading, List};
use super::protocol::{Column, Feed, MAX_ROWS, Query, Row, Snapshot};

const SHORTEST_REST: Duration = Duration::from_millis(250);
/// The rest after a snapshot, in multiples of its cost: looking takes a twentieth of a game's time.
const REST_PER_COST: u32 = 20;

/// In rows. A view that is lower, and wide, has the details beside the list and not below it.
const LOW: real = 13.0;
/// In pixels.
const LEAST_WIDTH: real = 160.0;

const fn heading(title: &'static str, width: f32, content: Content) -> Heading {
    Heading {
        title,
        width,
        content,
    }
}

/// In the order of [`Column::ALL`].
const LIVE: &[Heading] = &[
    heading("Name", 10.0, Content::Text),
    heading("ID", 3.8, Content::Word),
    heading("Owner", 6.5, Content::Owner),
    heading("State", 6.6, Content::Word),
    heading("Waiting on", 8.5, Content::Text),
    heading("Waiting at", 7.5, Content::Place),
    heading("Waited", 4.8, Content::Number),
    heading("Steps", 4.5, Content::Number),
    heading("CPU", 5.5, Content::Number),
    heading("Started at", 7.5, Content::Place),
];

const FAILED: &[Heading] = &[
    heading("Failed", 6.5, Content::Text),
    heading("Error", 11.0, Content::Prose),
    heading("Line", 7.5, Content::Place),
    heading("Owner", 6.0, Content::Text),
    heading("ID", 3.8, Content::Word),
];

const DETAILS: &[Heading] = &[
    heading("Selected", 13.0, Content::Prose),
    heading("Line", 7.5, Content::Place),
];

pub struct Parts {
    pub feed: Rc<dyn Feed>,
    pub query: Query,
    /// What the user has set the switch to. Until then, rows fold when they do not fit.
    pub fold: Option<bool>,
    /// When to ask next.
    pub due: Instant,
    /// Of the latest snapshot.
    pub cost: Duration,
    pub live: List,
    pub details: List,
    failed: List,
    /// Holds the list and `lower`.
    split: Gd<SplitContainer>,
    /// Holds the details and the failures.
    lower: Gd<SplitContainer>,
    folded: Gd<Button>,
    pause: Gd<Button>,
    resume: Gd<Button>,
    stop: Gd<Button>,
    clear: Gd<Button>,
    profile: Gd<Button>,
    summary: Gd<Label>,
}

impl Parts {
    pub fn build(mut target: Gd<Node>, feed: Rc<dyn Feed>) -> Self {
        let mut view = VBoxContainer::new_alloc();
        view.set_custom_minimum_size(Vector2::new(LEAST_WIDTH, 0.0));
        target.add_child(&view);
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
        filter
            .set_tooltip_text("Words to find in the name, ID, owner, state, wait, files or tags.");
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
        let mut switch =
            |text, method| add(CheckButton::new_alloc().upcast(), text, "toggled", method);
        let mut folded = switch("Fold", "_on_fold");
        folded.set_tooltip_text("Show coroutines that are alike as one row. Until you use this switch, that happens when they do not fit.");
        let mut profile = switch("Profile", "_on_profile");
        profile.set_tooltip_text("Record CPU time, and where coroutines are started from now on.");

        let mut split = SplitContainer::new_alloc();
        split.set_vertical(true);
        split.set_v_size_flags(SizeFlags::EXPAND_FILL);
        view.add_child(&split);
        let (mut live, failed) = (List::new("Live", LIVE), List::new("Failures", FAILED));
        for (list, is_failed) in [(&live, false), (&failed, true)] {
            let (tree, which) = (list.tree.clone().upcast(), [is_failed.to_variant()]);
            connect(&tree, "item_mouse_selected", "_on_clicked", &which);
            connect(&tree, "item_selected", "_on_selected", &which);
            connect(&tree, "item_activated", "_on_activated", &which);
        }
        let mut details = List::new("Details", DETAILS);
        let mut lower = SplitContainer::new_alloc();
        lower.set_h_size_flags(SizeFlags::EXPAND_FILL);
        lower.set_v_size_flags(SizeFlags::EXPAND_FILL);
        lower.add_child(&details.tree);
        lower.add_child(&failed.tree);
        failed.tree.clone().set_stretch_ratio(1.2);
        live.tree.set_stretch_ratio(1.7);
        split.add_child(&live.tree);
        split.add_child(&lower);
        lower.hide();
        details.tree.hide();
        details.tree.set_allow_reselect(true);
        connect(
            &details.tree.clone().upcast(),
            "item_mouse_selected",
            "_on_detail_clicked",
            &[],
        );
        live.mark_sorted(Column::default().index(), false);
        let tree = live.tree.clone().upcast();
        connect(&tree, "column_title_clicked", "_on_title", &[]);

        let mut summary = Label::new_alloc();
        summary.set_name("Summary");
        summary.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        summary.set_h_size_flags(SizeFlags::EXPAND_FILL);
        summary.set_custom_minimum_size(Vector2::new(LEAST_WIDTH, 0.0));
        bar.add_child(&summary);

        let mut parts = Self {
            feed,
            query: Query::default(),
            fold: None,
            due: Instant::now(),
            cost: Duration::ZERO,
            live,
            details,
            failed,
            split,
            lower,
            folded,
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

    pub fn list(&self, failed: bool) -> &List {
        if failed { &self.failed } else { &self.live }
    }

    pub fn next_query(&self) -> Query {
        // One row holds the titles.
        let fitting = (self.height_in_rows() - 1.0).clamp(1.0, MAX_ROWS as real) as u64;
        let fold_above = self
            .fold
            .map_or(fitting, |on| if on { 0 } else { u64::MAX });
        Query {
            fold_above,
            ..self.query.clone()
        }
    }

    fn height_in_rows(&self) -> real {
        self.split.get_size().y / self.live.row_height()
    }

    fn arrange(&mut self) {
        let size = self.split.get_size();
        let beside = self.height_in_rows() < LOW && size.x > size.y * 3.0;
        if self.split.is_vertical() == beside {
            self.split.set_vertical(!beside);
            self.lower.set_vertical(beside);
        }
        // The editor's panel grows by as much as it takes to show both.
        let stacked = beside && self.details.tree.is_visible() && self.failed.tree.is_visible();
        let row = if stacked { self.live.row_height() } else { 0.0 };
        for (list, rows) in [(&mut self.details, 6.5), (&mut self.failed, 4.5)] {
            list.tree
                .set_custom_minimum_size(Vector2::new(0.0, row * rows));
        }
    }

    /// The last columns are left out while only profiling could fill them.
    fn choose_columns(&mut self, snapshot: &Snapshot) {
        let plain = Column::Cpu.index();
        let is_profiled = |row: &Row| row.cells.iter().skip(plain).any(|it| !it.is_empty());
        let all = snapshot.profiling || snapshot.rows.iter().any(is_profiled);
        self.live
            .set_headings(if all { LIVE } else { &LIVE[..plain] });
        self.live
            .mark_sorted(self.query.sort.index(), self.query.descending);
    }

    pub fn sort_by(&mut self, column: Column) {
        // Of a measurement, the largest is what one looks for.
        self.query.descending = match column == self.query.sort {
            true => !self.query.descending,
            false => matches!(column, Column::Waited | Column::Steps | Column::Cpu),
        };
        self.query.sort = column;
        self.live.mark_sorted(column.index(), self.query.descending);
    }

    pub fn show(&mut self, snapshot: Snapshot) {
        let began = Instant::now();
        self.summary.set_text(&summarize(&snapshot));
        self.profile.set_pressed_no_signal(snapshot.profiling);
        self.folded
            .set_pressed_no_signal(self.fold.unwrap_or(snapshot.folded));
        self.show_failures(!snapshot.failures.is_empty());
        self.choose_columns(&snapshot);
        let colors = Colors {
            warning: self.color("warning_color", Color::GOLD),
            error: self.color("error_color", Color::from_rgb(1.0, 0.4, 0.4)),
            link: self.color("accent_color", Color::LIGHT_SKY_BLUE),
            has_editor: self.feed.has_editor(),
        };
        self.live.fit_to_font();
        self.live.show(snapshot.rows, colors);
        if self.query.pinned && self.live.selected().map(|it| it.id) != Some(self.query.selected) {
            self.live.select(self.query.selected);
        }
        let is_failure = |row: &Row| row.parent == 0;
        let (failures, mut calls): (Vec<_>, _) =
            snapshot.failures.into_iter().partition(is_failure);
        self.failed.fit_to_font();
        self.failed.show(failures, colors);
        let failure = self.failed.selected().map(|row| row.id);
        calls.retain(|row| Some(row.parent) == failure);
        self.show_details([snapshot.details, calls].concat(), colors);
        self.arrange();
        self.update_buttons();
        self.cost = snapshot.cost + began.elapsed();
        self.due = Instant::now() + SHORTEST_REST.max(self.cost * REST_PER_COST);
    }

    fn show_details(&mut self, rows: Vec<Row>, colors: Colors) {
        self.lower
            .set_visible(!rows.is_empty() || self.failed.tree.is_visible());
        self.details.tree.set_visible(!rows.is_empty());
        self.details.fit_to_font();
        self.details.show(rows, colors);
    }

    /// The details are of one row, of either list. True if that is another one now.
    pub fn follow_selection(&mut self, failed: bool) -> bool {
        if self.list(failed).selected().is_some() {
            self.list(!failed).tree.clone().deselect_all();
        }
        self.update_buttons();
        let selected = self.live.selected().map_or(0, |row| row.id);
        let changed = std::mem::replace(&mut self.query.selected, selected) != selected;
        self.query.pinned &= !changed;
        changed || failed
    }

    /// True if the click in the details was on another coroutine, which is selected from now on.
    pub fn follow_link(&mut self) -> bool {
        let link = self.details.selected().map_or(0, |row| row.link);
        let follows = link != 0 && self.details.clicked_place().is_none();
        if follows {
            (self.query.selected, self.query.pinned) = (link, true);
            self.details.tree.deselect_all();
        }
        follows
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
    let (total, matching, shown) = (snapshot.total, snapshot.matching, snapshot.shown);
    let noun = if total == 1 {
        "coroutine"
    } else {
        "coroutines"
    };
    let mut text = match matching == total {
        true => format!("{total} {noun}"),
        false => format!("{matching} of {total} {noun}"),
    };
    if shown < matching {
        text += &format!(", the first {shown} shown");
    }
    text
}
