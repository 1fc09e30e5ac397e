//! The controls of a view: how they show a snapshot, and what a user can do with them.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::control::SizeFlags;
use godot::classes::{HFlowContainer, SplitContainer, VBoxContainer};
use godot::prelude::*;

use super::list::{Colors, Content, Heading, List};
use super::protocol::{Column, Command, Feed, MAX_ROWS, Query, Row, Snapshot};
use super::toolbar::{LEAST_WIDTH, Toolbar, add};
use super::view::{Handler, Next, REFRESH};

const SHORTEST_REST: Duration = Duration::from_millis(250);
/// A snapshot is followed by a rest of this many times its cost, which bounds what looking costs.
const REST_PER_COST: u32 = 20;

/// A wide view that is lower than this many rows has the details beside the list, not below it.
const LOW: real = 13.0;

const fn heading(title: &'static str, width: f32, content: Content) -> Heading {
    Heading {
        title,
        width,
        content,
    }
}

/// These headings are in the order of [`Column`].
const LIVE: &[Heading] = &[
    heading("Name", 10.0, Content::Text),
    heading("ID", 3.0, Content::Word),
    heading("Owner", 6.5, Content::Owner),
    heading("State", 6.6, Content::Word),
    heading("Waiting at", 7.5, Content::Place),
    heading("Waiting on", 8.5, Content::Text),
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
    heading("ID", 3.0, Content::Word),
];

const DETAILS: &[Heading] = &[
    heading("Selected", 13.0, Content::Prose),
    heading("Line", 7.5, Content::Place),
];

pub struct Parts {
    pub feed: Rc<dyn Feed>,
    query: Query,
    /// Until the user has set the switch to this, rows fold when they do not fit.
    fold: Option<bool>,
    /// The view asks for the next snapshot at this time.
    pub due: Instant,
    /// The latest snapshot took this long to make and to show.
    cost: Duration,
    bar: Toolbar,
    live: List,
    details: List,
    failed: List,
    /// This container holds the live list and `lower`.
    split: Gd<SplitContainer>,
    /// This container holds the details and the failures.
    lower: Gd<SplitContainer>,
}

impl Parts {
    pub fn build(mut view: Gd<Node>, feed: Rc<dyn Feed>) -> Self {
        let mut column = add(&mut view, VBoxContainer::new_alloc());
        column.set_custom_minimum_size(Vector2::new(LEAST_WIDTH, 0.0));
        let mut bar = add(&mut column, HFlowContainer::new_alloc());
        let mut split = add(&mut column, SplitContainer::new_alloc());
        split.set_vertical(true);
        split.set_v_size_flags(SizeFlags::EXPAND_FILL);
        let live = List::new(&mut split, "Live", LIVE, 1.7);
        let mut lower = add(&mut split, SplitContainer::new_alloc());
        lower.set_h_size_flags(SizeFlags::EXPAND_FILL);
        lower.set_v_size_flags(SizeFlags::EXPAND_FILL);
        let mut parts = Self {
            feed,
            query: Query::default(),
            fold: None,
            due: Instant::now(),
            cost: Duration::ZERO,
            live,
            details: List::new(&mut lower, "Details", DETAILS, 1.0),
            failed: List::new(&mut lower, "Failures", FAILED, 1.2),
            split,
            lower,
            bar: Toolbar::new(&mut bar),
        };
        parts.details.tree.set_allow_reselect(true);
        parts.lower.hide();
        parts.details.tree.hide();
        parts.live.mark_sorted(&parts.query);
        parts.show_failures(false);
        parts.bar.enable_for(None);
        parts
    }

    /// Says what each signal of the controls does.
    pub fn handlers(&self) -> Vec<(Signal, Handler)> {
        fn on<T: GodotClass>(control: &Gd<T>, signal: &str, then: Handler) -> (Signal, Handler) {
            (Signal::from_object_signal(control, signal), then)
        }
        let (bar, live, failed) = (&self.bar, &self.live.tree, &self.failed.tree);
        vec![
            on(&bar.filter, "text_changed", Self::on_filter),
            on(&bar.pause, "pressed", |_, _| Next::Ask(Command::Pause)),
            on(&bar.resume, "pressed", |_, _| Next::Ask(Command::Resume)),
            on(&bar.stop, "pressed", |_, _| Next::Ask(Command::Stop)),
            on(&bar.clear, "pressed", |_, _| {
                Next::Ask(Command::ClearFailures)
            }),
            on(&bar.fold, "toggled", Self::on_fold),
            on(&bar.profile, "toggled", Self::on_profile),
            on(live, "column_title_clicked", Self::on_title),
            on(live, "item_selected", |it, _| it.follow_selection(false)),
            on(live, "item_mouse_selected", |it, _| it.live.click()),
            on(live, "item_activated", |it, _| it.live.activate()),
            on(failed, "item_selected", |it, _| it.follow_selection(true)),
            on(failed, "item_mouse_selected", |it, _| it.failed.click()),
            on(failed, "item_activated", |it, _| it.failed.activate()),
            on(&self.details.tree, "item_mouse_selected", Self::on_detail),
        ]
    }

    pub fn on_frame(&mut self, _: &Variant) -> Next {
        if self.due <= Instant::now() {
            REFRESH
        } else {
            Next::Nothing
        }
    }

    fn on_filter(&mut self, text: &Variant) -> Next {
        (self.query.filter, self.query.pinned) = (text.to_string(), false);
        // Where snapshots are slow, one snapshot serves several keystrokes.
        self.due = Instant::now() + self.cost * 4;
        Next::Nothing
    }

    fn on_fold(&mut self, on: &Variant) -> Next {
        self.fold = Some(on.booleanize());
        REFRESH
    }

    fn on_profile(&mut self, on: &Variant) -> Next {
        Next::Ask(if on.booleanize() {
            Command::BeginProfiling
        } else {
            Command::EndProfiling
        })
    }

    fn on_title(&mut self, column: &Variant) -> Next {
        let column = column.try_to().unwrap_or_default();
        self.query.descending = if column == self.query.sort {
            !self.query.descending
        } else {
            // A user looks for the largest value of a measurement.
            matches!(column, Column::Waited | Column::Steps | Column::Cpu)
        };
        self.query.sort = column;
        self.live.mark_sorted(&self.query);
        REFRESH
    }

    /// A click on a detail that names another coroutine selects that one, unless it is on the line.
    fn on_detail(&mut self, _: &Variant) -> Next {
        let other = self.details.selected().map_or(0, |row| row.leads_to);
        if other == 0 || self.details.clicked_content() == Some(Content::Place) {
            return self.details.activate();
        }
        (self.query.selected, self.query.pinned) = (other, true);
        self.details.tree.deselect_all();
        REFRESH
    }

    /// The details belong to one row of either list, so the other list loses its selection.
    fn follow_selection(&mut self, failed: bool) -> Next {
        if failed && self.failed.selected().is_some() {
            self.live.tree.deselect_all();
        } else if !failed && self.live.selected().is_some() {
            self.failed.tree.deselect_all();
        }
        self.bar.enable_for(self.live.selected());
        let selected = self.live.selected().map_or(0, |row| row.id);
        let changed = std::mem::replace(&mut self.query.selected, selected) != selected;
        self.query.pinned &= !changed;
        if changed || failed {
            REFRESH
        } else {
            Next::Nothing
        }
    }

    pub fn next_query(&self, command: Command) -> Query {
        // One row holds the titles.
        let fitting = (self.height_in_rows() - 1.0).clamp(1.0, MAX_ROWS as real) as u64;
        let fold_above = self
            .fold
            .map_or(fitting, |on| if on { 0 } else { u64::MAX });
        Query {
            command,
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
        // The editor's panel grows by as much as it takes to show both lists.
        let stacked = beside && self.details.tree.is_visible() && self.failed.tree.is_visible();
        let row = if stacked { self.live.row_height() } else { 0.0 };
        for (list, rows) in [(&mut self.details, 6.5), (&mut self.failed, 4.5)] {
            list.tree
                .set_custom_minimum_size(Vector2::new(0.0, row * rows));
        }
    }

    /// The last columns are left out while only profiling could fill them.
    fn choose_columns(&mut self, snapshot: &Snapshot) {
        let plain = Column::Cpu as usize;
        let is_profiled = |row: &Row| row.cells.iter().skip(plain).any(|it| !it.is_empty());
        let all = snapshot.profiling || snapshot.rows.iter().any(is_profiled);
        self.live
            .set_headings(if all { LIVE } else { &LIVE[..plain] });
        self.live.mark_sorted(&self.query);
    }

    pub fn show(&mut self, snapshot: Snapshot) {
        let began = Instant::now();
        self.bar.show(&snapshot, self.fold);
        self.show_failures(!snapshot.failures.is_empty());
        self.choose_columns(&snapshot);
        let colors = Colors {
            warning: self.color("warning_color", Color::GOLD),
            error: self.color("error_color", Color::from_rgb(1.0, 0.4, 0.4)),
            link: self.color("accent_color", Color::LIGHT_SKY_BLUE),
            has_editor: self.feed.has_editor(),
        };
        self.live.show(snapshot.rows, colors);
        if self.query.pinned && self.live.selected().map(|it| it.id) != Some(self.query.selected) {
            self.live.select(self.query.selected);
        }
        let is_failure = |row: &Row| row.parent == 0;
        let (failures, mut calls): (Vec<_>, _) =
            snapshot.failures.into_iter().partition(is_failure);
        self.failed.show(failures, colors);
        let failure = self.failed.selected().map(|row| row.id);
        calls.retain(|row| Some(row.parent) == failure);
        self.show_details([snapshot.details, calls].concat(), colors);
        self.arrange();
        self.bar.enable_for(self.live.selected());
        self.cost = Duration::from_secs_f64(snapshot.cost) + began.elapsed();
        self.due = Instant::now() + SHORTEST_REST.max(self.cost * REST_PER_COST);
    }

    fn show_details(&mut self, rows: Vec<Row>, colors: Colors) {
        self.lower
            .set_visible(!rows.is_empty() || self.failed.tree.is_visible());
        self.details.tree.set_visible(!rows.is_empty());
        self.details.show(rows, colors);
    }

    /// The editor's theme has these colours; a game's has not.
    fn color(&self, name: &str, otherwise: Color) -> Color {
        let (split, editor) = (&self.split, "Editor");
        if split.has_theme_color_ex(name).theme_type(editor).done() {
            return split.get_theme_color_ex(name).theme_type(editor).done();
        }
        otherwise
    }

    fn show_failures(&mut self, any: bool) {
        self.failed.tree.set_visible(any);
        self.bar.clear.set_visible(any);
    }
}
