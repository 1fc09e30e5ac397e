//! The row of controls above a view's lists.

use godot::classes::control::{FocusMode, SizeFlags};
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{Button, CheckButton, HFlowContainer, Label, LineEdit};
use godot::prelude::*;

use super::protocol::{Row, Snapshot};
use crate::runner::details::counted;

/// A view and its summary are at least this many pixels wide.
pub const LEAST_WIDTH: real = 160.0;

const FILTER_TIP: &str = "Words to find in the name, ID, owner, state, wait, files or tags.";
const FOLD_TIP: &str = "Show coroutines that are alike as one row. Until you use this switch, that \
                        happens when they do not fit.";
const PROFILE_TIP: &str = "Record CPU time, and where coroutines are started from now on.";

pub struct Toolbar {
    pub filter: Gd<LineEdit>,
    pub pause: Gd<Button>,
    pub resume: Gd<Button>,
    pub stop: Gd<Button>,
    pub clear: Gd<Button>,
    pub fold: Gd<Button>,
    pub profile: Gd<Button>,
    summary: Gd<Label>,
}

/// Adds a child, and gives the child back.
pub fn add<T: Inherits<Node>>(parent: &mut Gd<impl Inherits<Node>>, child: Gd<T>) -> Gd<T> {
    parent.upcast_mut().add_child(&child);
    child
}

impl Toolbar {
    pub fn new(bar: &mut Gd<HFlowContainer>) -> Self {
        let mut filter = add(bar, LineEdit::new_alloc());
        filter.set_name("Filter");
        filter.set_placeholder("Filter");
        filter.set_tooltip_text(FILTER_TIP);
        filter.set_clear_button_enabled(true);
        filter.set_h_size_flags(SizeFlags::EXPAND_FILL);
        let mut button = |mut button: Gd<Button>, text: &str, tip: &str| {
            button.set_name(text);
            button.set_text(text);
            button.set_tooltip_text(tip);
            // With the focus, the button would take the game's space bar.
            button.set_focus_mode(FocusMode::ACCESSIBILITY);
            add(bar, button)
        };
        let mut toolbar = Self {
            filter,
            pause: button(Button::new_alloc(), "Pause", ""),
            resume: button(Button::new_alloc(), "Resume", ""),
            stop: button(Button::new_alloc(), "Stop", ""),
            clear: button(Button::new_alloc(), "Clear Failures", ""),
            fold: button(CheckButton::new_alloc().upcast(), "Fold", FOLD_TIP),
            profile: button(CheckButton::new_alloc().upcast(), "Profile", PROFILE_TIP),
            summary: add(bar, Label::new_alloc()),
        };
        let summary = &mut toolbar.summary;
        summary.set_name("Summary");
        summary.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        summary.set_h_size_flags(SizeFlags::EXPAND_FILL);
        summary.set_custom_minimum_size(Vector2::new(LEAST_WIDTH, 0.0));
        toolbar
    }

    /// `fold` is what the user has set that switch to.
    pub fn show(&mut self, snapshot: &Snapshot, fold: Option<bool>) {
        self.summary.set_text(&summarize(snapshot));
        self.profile.set_pressed_no_signal(snapshot.profiling);
        self.fold
            .set_pressed_no_signal(fold.unwrap_or(snapshot.folded));
    }

    pub fn enable_for(&mut self, selected: Option<&Row>) {
        let paused = selected
            .filter(|row| row.is_coroutine)
            .map(|row| row.paused);
        self.pause.set_disabled(paused != Some(false));
        self.resume.set_disabled(paused != Some(true));
        self.stop.set_disabled(paused.is_none());
    }
}

fn summarize(snapshot: &Snapshot) -> String {
    if snapshot.no_game {
        return "Run the project to see its coroutines.".to_owned();
    }
    let (matching, shown) = (snapshot.matching, snapshot.shown);
    let mut text = counted(snapshot.coroutines as usize, "coroutine");
    if snapshot.unstarted > 0 {
        text += &format!(" and {} unstarted", snapshot.unstarted);
    }
    if matching < snapshot.coroutines + snapshot.unstarted {
        text = format!("{matching} of {text}");
    }
    if shown < matching {
        text += &format!(", the first {shown} shown");
    }
    text
}
