//! What waits leave behind for inspection.
//!
//! While a scheduler is tracing, each wait that stays pending adds a note to its task, and a
//! combinator gathers the notes of its items into one. A step begins with none. So a suspended
//! task's notes are those of its present wait, and no future is ever polled just to be looked at.

use std::cell::RefCell;
use std::future::poll_fn;
use std::panic::Location;
use std::pin::{Pin, pin};
use std::rc::{Rc, Weak};
use std::sync;
use std::task::{Context, Poll};

use crate::context;
use crate::coordination::Holders;
use crate::coroutine::{Flag, Task};
use crate::state::State;
use crate::timer::Delay;

pub(crate) type Place = &'static Location<'static>;

#[derive(Clone)]
pub(crate) struct Note {
    pub label: Label,
    pub place: Option<Place>,
    pub need: Need,
}

#[derive(Clone)]
pub(crate) enum Label {
    /// The need says it all.
    None,
    /// The task knows more, such as the time that is left.
    Timer(Delay, f64),
    Static(&'static str),
    Text(Rc<str>),
}

/// What has to happen for a wait to end. It keeps nothing alive.
#[derive(Clone)]
pub(crate) enum Need {
    /// Something that is not up to coroutines, such as time or a signal.
    Event,
    End(Weak<Task>),
    /// The end of the one ahead in its queue.
    Turn(Weak<Task>),
    Release(sync::Weak<dyn Permits>),
    Any(Weak<Items>),
    All(Weak<Items>),
}

/// A lock.
pub(crate) trait Permits {
    fn holders(&self) -> Holders;
    fn has_free(&self) -> bool;
}

/// The notes of a combinator's items; `None` for those that have finished.
pub(crate) struct Items(pub RefCell<Vec<Option<Note>>>);

impl Note {
    /// For a future that has left none.
    const UNKNOWN: Self = Self {
        label: Label::Static("a future"),
        place: None,
        need: Need::Event,
    };

    pub fn event(label: Label, place: Option<Place>) -> Self {
        let need = Need::Event;
        Self { label, place, need }
    }

    pub fn end_of(task: &Rc<Task>, place: Option<Place>) -> Self {
        let (label, need) = (Label::None, Need::End(Rc::downgrade(task)));
        Self { label, place, need }
    }

    /// The coroutines whose ends it waits for, also as items.
    pub fn joined(&self) -> Vec<Rc<Task>> {
        match &self.need {
            Need::End(task) => task.upgrade().into_iter().collect(),
            Need::Any(items) | Need::All(items) => {
                let notes = items.upgrade().map(|it| it.0.borrow().clone());
                notes
                    .iter()
                    .flatten()
                    .flatten()
                    .flat_map(Self::joined)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Several come from a combinator of another crate, which may end with any of them.
    fn only(mut notes: Vec<Self>) -> Self {
        match notes.len() {
            1 => notes.swap_remove(0),
            _ => Self::UNKNOWN,
        }
    }
}

impl Task {
    /// For a wait that stays pending.
    #[inline]
    pub fn note(&self, note: impl FnOnce() -> Note) {
        if self.core.tracing.get() {
            self.add_note(note());
        }
    }

    #[cold]
    fn add_note(&self, note: Note) {
        if matches!(note.need, Need::End(_) | Need::Release(_)) {
            self.core.host.needs_changed();
        }
        self.extra_mut().notes.push(note);
    }

    #[cold]
    pub fn clear_notes(&self) {
        let blocks = |note: &Note| !matches!(note.need, Need::Event);
        if self.with_extra(|extra| extra.notes.drain(..).any(|it| blocks(&it))) == Some(true) {
            self.core.host.needs_changed();
        }
    }

    /// Those of its present wait.
    pub fn notes(&self) -> Vec<Note> {
        let waits = self.state.get() == State::Running && !self.is_on_stack();
        let extra = self.extra().filter(|_| waits);
        extra.map(|extra| extra.notes.clone()).unwrap_or_default()
    }

    /// The one that sums its present wait up.
    pub fn root_note(&self) -> Note {
        match self.ahead().filter(|_| self.is_queued()) {
            Some(ahead) => Note {
                need: Need::Turn(Rc::downgrade(&ahead)),
                ..Note::event(Label::None, None)
            },
            None => Note::only(self.notes()),
        }
    }

    /// Polls, and takes back the note that this has left.
    fn take_note<T>(&self, poll: impl FnOnce() -> Poll<T>) -> (Poll<T>, Note) {
        let before = self.extra().map_or(0, |extra| extra.notes.len());
        let polled = poll();
        let notes = &mut self.extra_mut().notes;
        (polled, Note::only(notes.split_off(before.min(notes.len()))))
    }
}

/// Kept by a wait that may be polled many times, so that they all count as one wait.
pub(crate) struct Account {
    place: Place,
    /// In game seconds.
    began: Option<f32>,
    items: Option<Rc<Items>>,
}

impl Account {
    #[track_caller]
    pub fn new() -> Self {
        Self {
            place: Location::caller(),
            began: None,
            items: None,
        }
    }

    /// Polls one of `count` items.
    pub fn poll_item<F: Future>(
        &mut self,
        (index, count): (usize, usize),
        item: Pin<&mut F>,
        cx: &mut Context<'_>,
    ) -> Poll<F::Output> {
        let Some(task) = context::running().filter(|task| task.core.tracing.get()) else {
            return item.poll(cx);
        };
        let (polled, note) = task.take_note(|| item.poll(cx));
        let unknown = || Rc::new(Items(vec![Some(Note::UNKNOWN); count].into()));
        let items = self.items.get_or_insert_with(unknown);
        items.0.borrow_mut()[index] = polled.is_pending().then_some(note);
        polled
    }

    /// Ends a poll of the items.
    pub fn close_group<T>(&mut self, need: fn(Weak<Items>) -> Need, polled: Poll<T>) -> Poll<T> {
        let items = self.items.as_ref().map(Rc::downgrade);
        self.close(polled, || (Label::None, items.map_or(Need::Event, need)))
    }

    fn close<T>(&mut self, polled: Poll<T>, note: impl FnOnce() -> (Label, Need)) -> Poll<T> {
        let Some(task) = context::running() else {
            return polled;
        };
        task.set(Flag::SAME_WAIT, polled.is_pending());
        if polled.is_pending() {
            let began = self.began.get_or_insert_with(|| task.seconds());
            task.waiting_since.set(*began);
            task.note(|| {
                let ((label, need), place) = (note(), Some(self.place));
                Note { label, place, need }
            });
        }
        polled
    }

    async fn run<F: Future>(mut self, label: impl Fn() -> Option<Label>, wait: F) -> F::Output {
        let (mut wait, mut known) = (pin!(wait), None);
        poll_fn(|cx| {
            let (polled, inner) = match context::running().filter(|it| it.core.tracing.get()) {
                Some(task) => task.take_note(|| wait.as_mut().poll(cx)),
                None => (wait.as_mut().poll(cx), Note::UNKNOWN),
            };
            self.close(polled, || {
                let label = known.get_or_insert_with(&label).clone();
                (label.unwrap_or(inner.label), inner.need)
            })
        })
        .await
    }
}

/// Makes a future one wait in the eyes of a debugger, with the caller's place and these words.
#[track_caller]
pub fn described<F: Future>(what: &'static str, wait: F) -> impl Future<Output = F::Output> {
    Account::new().run(move || Some(Label::Static(what)), wait)
}

/// Like [`described`], for a future whose own words will do.
#[track_caller]
pub fn placed<F: Future>(wait: F) -> impl Future<Output = F::Output> {
    Account::new().run(|| None, wait)
}

/// Like [`described`], for words that are made only if they are needed. `None` keeps its own.
#[track_caller]
pub fn labelled<F: Future>(
    what: impl Fn() -> Option<String>,
    wait: F,
) -> impl Future<Output = F::Output> {
    let label = move || what().map(|text| Label::Text(text.into()));
    Account::new().run(label, wait)
}
