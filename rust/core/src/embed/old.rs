//! These entry points come from before [`Label`], and go with their last callers.

use super::{Label, described};
use crate::coroutine::Coroutine;
use crate::inspect::Note;

pub enum Waiting {
    Signal,
}

#[doc(hidden)]
impl Coroutine {
    pub fn note_event(&self, what: impl FnOnce() -> String) {
        self.0.note(|| Note::event(text(what()), None));
    }

    pub fn note_end_of(&self, other: &Coroutine) {
        self.suspend_on("another coroutine".into(), Some(other));
    }

    pub fn set_waiting(&self, _: Waiting) {
        self.0.set_label("a signal".into());
    }
}

fn text(text: String) -> Label {
    Label::named("\0", text)
}

#[track_caller]
pub fn placed<F: Future>(wait: F) -> impl Future<Output = F::Output> {
    described(Label::INNER, wait)
}

#[track_caller]
pub fn labelled<F: Future>(
    what: impl Fn() -> Option<String>,
    wait: F,
) -> impl Future<Output = F::Output> {
    described(what().map_or(Label::INNER, text), wait)
}
