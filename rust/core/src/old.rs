//! These entry points come from before [`Label`], and go with their last callers.

use std::rc::Rc;

use crate::coroutine::Coroutine;
pub use crate::embed::{ChangeHook as FreezeHook, Record as Attachment};
use crate::embed::{Label, described};
use crate::inspect::Note;

pub fn speed(coroutine: &Coroutine) -> f64 {
    coroutine.speed()
}

#[doc(hidden)]
impl crate::Builder {
    pub fn attach(self, record: Rc<dyn Attachment>) -> Self {
        self.record(record)
    }
}

pub enum Waiting {
    Signal,
}

#[doc(hidden)]
impl Coroutine {
    pub fn attachment(&self) -> Option<Rc<dyn Attachment>> {
        self.record()
    }

    pub fn set_attachment(&self, record: Rc<dyn Attachment>) {
        self.set_record(record);
    }

    pub fn on_freeze(&self, hook: Rc<dyn Fn(bool)>) -> FreezeHook {
        self.on_change(hook)
    }

    pub fn note_event(&self, what: impl FnOnce() -> String) {
        self.0
            .note(|| Note::event(text(what()), None, crate::inspect::Cause::Outside));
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
