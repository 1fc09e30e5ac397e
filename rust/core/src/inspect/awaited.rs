//! A wait's notes, as a debugger shows them.

use super::{Label, Need, Note};
use crate::coroutine::Coroutine;
use crate::timer::Delay;

/// More items or holders than this are only counted.
const SHOWN: usize = 20;

/// One wait of a coroutine, or one item of it.
pub struct Awaited {
    /// What it waits for, in words.
    pub text: String,
    /// Whom it waits for, after the words for what they are to it.
    pub coroutines: (&'static str, Vec<Coroutine>),
    /// The first that have not finished, with their indices.
    pub items: Vec<(usize, Awaited)>,
    /// How many further items or coroutines there are.
    pub more: usize,
}

impl Awaited {
    pub(crate) fn of(note: &Note) -> Self {
        let mut awaited = Self {
            text: note.text(),
            coroutines: ("", Vec::new()),
            items: Vec::new(),
            more: 0,
        };
        match &note.need {
            Need::Event => {}
            Need::End(task) => {
                awaited.coroutines = ("joins", task.upgrade().map(Coroutine).into_iter().collect());
            }
            Need::Turn(task) => {
                awaited.coroutines = (
                    "behind",
                    task.upgrade().map(Coroutine).into_iter().collect(),
                );
            }
            Need::Release(lock) => {
                let mut holders = lock
                    .upgrade()
                    .map(|it| it.holders().coroutines)
                    .unwrap_or_default();
                awaited.more = holders.len().saturating_sub(SHOWN);
                holders.truncate(SHOWN);
                awaited.coroutines = ("held by", holders);
            }
            Need::Any(items) | Need::All(items) => {
                let Some(items) = items.upgrade() else {
                    return awaited;
                };
                let items = items.0.borrow();
                let numbered = items.iter().enumerate();
                let mut left = numbered.filter_map(|(index, item)| Some((index, item.as_ref()?)));
                let shown = left.by_ref().take(SHOWN);
                awaited.items = shown.map(|(index, item)| (index, Self::of(item))).collect();
                awaited.more = left.count();
            }
        }
        awaited
    }
}

impl Note {
    fn text(&self) -> String {
        let count = |items: &std::rc::Weak<super::Items>| {
            items.upgrade().map_or(0, |items| items.0.borrow().len())
        };
        match (&self.label, &self.need) {
            (Label::Static(text), _) => (*text).to_owned(),
            (Label::Text(text), _) => text.to_string(),
            (Label::Timer(kind, length), _) => match kind {
                Delay::Seconds => format!("{length} seconds"),
                Delay::RealSeconds => format!("{length} real seconds"),
                Delay::Deadline => format!("an interval of {length} seconds"),
                Delay::Timeout => format!("a timeout of {length} seconds"),
                Delay::RealTimeout => format!("a timeout of {length} real seconds"),
                Delay::OwnFrames | Delay::Frames => format!("{length} frames"),
                Delay::PhysicsFrames => format!("{length} physics frames"),
                Delay::EndOfFrame => "end of frame".to_owned(),
            },
            (Label::None, Need::Event) => "a future".to_owned(),
            (Label::None, Need::End(_)) => "another coroutine".to_owned(),
            (Label::None, Need::Turn(_)) => "its turn in a queue".to_owned(),
            (Label::None, Need::Release(_)) => "a lock".to_owned(),
            (Label::None, Need::Any(items)) => format!("any of {} items", count(items)),
            (Label::None, Need::All(items)) => format!("all of {} items", count(items)),
        }
    }
}
