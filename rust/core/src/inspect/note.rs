//! What waits leave behind for inspection.
//!
//! In every build, a wait that stays pending gives its task a label. An outer wait does so after
//! the waits inside it, so the outermost label stands. Frames and timers are the commonest waits,
//! and store no label: the task can tell those by itself.
//!
//! While a scheduler is tracing, each pending wait also adds a note to its task, and a combinator
//! gathers the notes of its items into one. A step begins with no notes. So a suspended task's
//! notes are those of its present wait, and no future is ever polled just to be looked at.

use std::cell::RefCell;
use std::future::poll_fn;
use std::panic::Location;
use std::pin::{Pin, pin};
use std::rc::{Rc, Weak};
use std::sync;
use std::task::{Context, Poll};

use super::Label;
use crate::context;
use crate::coordination::Holders;
use crate::coroutine::{Coroutine, Flag, Task};
use crate::state::State;
use crate::timer;

pub(crate) type Place = &'static Location<'static>;

/// Says where the label of a task's wait is to be found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Labelled {
    /// The task waits for a future that we know nothing about.
    Not,
    NextFrame,
    /// The task's first timer has the words.
    ByTimer,
    /// The label is in the task's slot of the arena.
    InSlot,
    /// The task is in a step, and the slot has the label of the wait before that step.
    Earlier,
}

/// A label, with what only a debugger needs to know about the wait.
#[derive(Clone)]
pub(crate) struct Note {
    pub label: Label,
    pub place: Option<Place>,
    pub need: Need,
}

/// What has to happen for a wait to end. A need keeps nothing alive.
#[derive(Clone)]
pub(crate) enum Need {
    /// The wait needs no coroutine in particular.
    Event(Cause),
    End(Weak<Task>),
    /// The wait needs the end of the coroutine that is ahead in a queue.
    Turn(Weak<Task>),
    Release(sync::Weak<dyn Permits>),
    Any(Weak<Items>),
    All(Weak<Items>),
}

/// What brings an event about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Game time or frames bring the event, or any coroutine may, as with a promise or a channel.
    Time,
    /// The event is a signal, a press, a condition or the like, which a skip does not hurry.
    Outside,
    Timeout {
        is_finite: bool,
    },
    /// The future has left no note.
    Unknown,
}

/// A lock, as the search for deadlocks sees it.
pub(crate) trait Permits {
    fn holders(&self) -> Holders;
    fn has_free(&self) -> bool;
}

/// The notes of a combinator's items. An item that has finished has `None`.
pub(crate) struct Items(pub RefCell<Vec<Option<Note>>>);

impl Note {
    /// This stands in for the note of a future that has left none.
    const UNKNOWN: Self = Self::event(Label::plain("a future"), None, Cause::Unknown);

    pub const fn event(label: Label, place: Option<Place>, cause: Cause) -> Self {
        let need = Need::Event(cause);
        Self { label, place, need }
    }

    /// Gives the coroutines whose ends the wait needs, also as items of groups.
    pub fn joined(&self) -> Vec<Rc<Task>> {
        match &self.need {
            Need::End(task) => task.upgrade().into_iter().collect(),
            Need::Any(items) | Need::All(items) => {
                let notes = items.upgrade().map(|it| it.0.borrow().clone());
                let pending = notes.iter().flatten().flatten();
                pending.flat_map(Self::joined).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Several notes come from a combinator of another crate, which may end with any of them.
    fn only(mut notes: Vec<Self>) -> Self {
        let is_outside =
            |it: &Self| matches!(it.need, Need::Event(Cause::Outside | Cause::Timeout { .. }));
        match notes.len() {
            1 => notes.swap_remove(0),
            _ if notes.iter().all(is_outside) => Self::UNKNOWN,
            _ => Self::event(Self::UNKNOWN.label, None, Cause::Time),
        }
    }
}

impl Task {
    /// Tells whether the task's waits leave notes. A skip needs those in every build.
    #[inline]
    pub fn is_traced(&self) -> bool {
        self.core.tracing.get() || self.has(Flag::SKIPPING)
    }

    pub fn is_suspended(&self) -> bool {
        self.state.get() == State::Running && self.has(Flag::STEPPED) && !self.is_on_stack()
    }

    #[inline]
    pub fn set_label(&self, label: Label) {
        self.labelled.set(Labelled::InSlot);
        self.core.arena.set_label(self.slot, label);
    }

    /// A wait that stays pending calls this. `need` is asked only while tracing.
    #[inline]
    pub fn suspend_on(&self, label: Label, place: Option<Place>, need: impl FnOnce() -> Need) {
        self.note(|| {
            let (label, need) = (label.clone(), need());
            Note { label, place, need }
        });
        self.set_label(label);
    }

    /// Adds a note, and leaves the task's label alone.
    #[inline]
    pub fn note(&self, note: impl FnOnce() -> Note) {
        if self.is_traced() {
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

    /// Each step begins with this.
    #[inline]
    pub fn forget_waits(&self) {
        self.set(Flag::SAME_WAIT, false);
        self.labelled.update(|labelled| match labelled {
            Labelled::InSlot | Labelled::Earlier => Labelled::Earlier,
            _ => Labelled::Not,
        });
        if self.is_traced() {
            self.clear_notes();
        }
    }

    /// Each step that suspends ends with this. With `again`, the step has asked for the next frame.
    #[inline]
    pub fn settle_wait(&self, again: bool) {
        if !self.has(Flag::SAME_WAIT) {
            self.waiting_since.set(self.seconds());
        }
        self.labelled.update(|labelled| match labelled {
            Labelled::ByTimer | Labelled::InSlot => labelled,
            _ if again => Labelled::NextFrame,
            _ => Labelled::Not,
        });
    }

    #[cold]
    pub fn clear_notes(&self) {
        let blocks = |note: &Note| !matches!(note.need, Need::Event(_));
        if self.with_extra(|extra| extra.notes.drain(..).any(|it| blocks(&it))) == Some(true) {
            self.core.host.needs_changed();
        }
    }

    /// Gives the notes of the task's present wait.
    pub fn notes(&self) -> Vec<Note> {
        let extra = self
            .extra()
            .filter(|_| self.is_traced() && self.is_suspended());
        extra.map(|extra| extra.notes.clone()).unwrap_or_default()
    }

    /// Gives the one note that sums up the task's present wait.
    pub fn root_note(&self) -> Note {
        match self.queued_behind().filter(|_| self.is_queued()) {
            Some(ahead) => Note {
                need: Need::Turn(Rc::downgrade(&ahead)),
                ..Note::event("its turn in a queue".into(), None, Cause::Unknown)
            },
            None => Note::only(self.notes()),
        }
    }

    /// Polls, and takes back the note that the poll has left.
    fn take_note<T>(&self, poll: impl FnOnce() -> Poll<T>) -> (Poll<T>, Note) {
        let before = self.extra().map_or(0, |extra| extra.notes.len());
        let polled = poll();
        let notes = &mut self.extra_mut().notes;
        (polled, Note::only(notes.split_off(before.min(notes.len()))))
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives the label whose text is [`Info::waiting_on`](crate::Info::waiting_on).
    pub fn label(&self) -> Label {
        let task = &self.0;
        match task.labelled.get() {
            _ if task.is_queued() => "its turn in a queue".into(),
            _ if task.state.get() != State::Running => Label::default(),
            _ if task.is_on_stack() => "nothing: it is running".into(),
            _ if task.has(Flag::REPLACING) => "the coroutine that it replaces".into(),
            _ if !task.has(Flag::STEPPED) => "its first step".into(),
            Labelled::NextFrame => "next frame".into(),
            Labelled::ByTimer => timer::label(task).unwrap_or("its turn".into()),
            _ => self.given_label().unwrap_or(Note::UNKNOWN.label),
        }
    }

    /// Gives the label of the latest wait, unless that is a frame or a timer. This also works
    /// within the step that follows the wait.
    pub fn given_label(&self) -> Option<Label> {
        let task = &self.0;
        let is_given = matches!(task.labelled.get(), Labelled::InSlot | Labelled::Earlier);
        (is_given && !task.is_done()).then(|| task.core.arena.label(task.slot))
    }

    /// Says, within the coroutine's step, that it suspends on `label`. `end_of` is the coroutine
    /// whose end that is, if any.
    #[inline]
    pub fn suspend_on(&self, label: Label, end_of: Option<&Self>) {
        let need = || {
            end_of.map_or(Need::Event(Cause::Outside), |other| {
                Need::End(Rc::downgrade(&other.0))
            })
        };
        self.0.suspend_on(label, None, need);
    }

    /// Says, within the coroutine's step, that it does not suspend on the waits polled so far.
    #[inline]
    pub fn forget_waits(&self) {
        self.0.forget_waits();
    }
}

/// A wait that may be polled many times keeps this, so that all its polls count as one wait.
pub(crate) struct Description {
    place: Place,
    /// This is in game seconds.
    began: Option<f32>,
    items: Option<Rc<Items>>,
}

impl Description {
    #[track_caller]
    pub fn new() -> Self {
        Self {
            place: Location::caller(),
            began: None,
            items: None,
        }
    }

    /// Tells whether the notes of the items are missing, as they are when tracing has just begun.
    pub fn lacks_items(&self, task: &Task) -> bool {
        task.is_traced() && self.items.is_none()
    }

    /// Polls one of `count` items.
    pub fn poll_item<F: Future>(
        &mut self,
        (index, count): (usize, usize),
        item: Pin<&mut F>,
        cx: &mut Context<'_>,
    ) -> Poll<F::Output> {
        let Some(task) = context::running().filter(|task| task.is_traced()) else {
            self.items = None;
            return item.poll(cx);
        };
        let (polled, note) = task.take_note(|| item.poll(cx));
        let unknown = || Rc::new(Items(vec![Some(Note::UNKNOWN); count].into()));
        let items = self.items.get_or_insert_with(unknown);
        items.0.borrow_mut()[index] = polled.is_pending().then_some(note);
        polled
    }

    /// Ends a poll of the items. `need` is [`Need::Any`] or [`Need::All`].
    pub fn close_group<T>(&mut self, need: fn(Weak<Items>) -> Need, polled: Poll<T>) -> Poll<T> {
        if let Some(task) = context::running() {
            self.close(&task, polled.is_pending(), |this| {
                let Some(items) = &this.items else {
                    return Note::UNKNOWN;
                };
                let (need, count) = (need(Rc::downgrade(items)), items.0.borrow().len());
                let label = match need {
                    Need::Any(_) => Label::group("any of", count),
                    _ => Label::group("all of", count),
                };
                let place = None;
                Note { label, place, need }
            });
        }
        polled
    }

    fn close(&mut self, task: &Task, is_pending: bool, note: impl FnOnce(&Self) -> Note) {
        task.set(Flag::SAME_WAIT, is_pending);
        if is_pending {
            let began = self.began.get_or_insert_with(|| task.seconds());
            task.waiting_since.set(*began);
            let place = Some(self.place);
            task.note(|| Note {
                place,
                ..note(self)
            });
        } else {
            // The hot loop writes no label, so a frame wait that follows has to find its own here.
            task.labelled.set(Labelled::NextFrame);
        }
    }

    fn poll<F: Future>(
        &mut self,
        label: &Label,
        wait: Pin<&mut F>,
        cx: &mut Context<'_>,
    ) -> Poll<F::Output> {
        let Some(task) = context::running() else {
            return wait.poll(cx);
        };
        let (polled, mut note) = if task.is_traced() {
            task.take_note(|| wait.poll(cx))
        } else {
            (wait.poll(cx), Note::UNKNOWN)
        };
        if polled.is_pending() && !label.is_inner() {
            note.label = label.clone();
            // A wait of ours that takes game time is built on the core's waits, which leave notes.
            if let Need::Event(cause @ Cause::Unknown) = &mut note.need {
                *cause = Cause::Outside;
            }
            task.set_label(label.clone());
        }
        self.close(&task, polled.is_pending(), |_| note);
        polled
    }
}

/// Makes a future one wait, with this label and the caller's place.
#[track_caller]
pub fn described<L: Into<Label>, F: Future>(
    label: L,
    wait: F,
) -> impl Future<Output = F::Output> + use<L, F> {
    let (mut description, label) = (Description::new(), label.into());
    async move {
        let mut wait = pin!(wait);
        poll_fn(|cx| description.poll(&label, wait.as_mut(), cx)).await
    }
}
