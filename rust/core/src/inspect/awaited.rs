//! A wait's notes, as a debugger shows them.

use super::{Need, Note};
use crate::coroutine::Coroutine;

/// More items or holders than this are only counted.
const SHOWN: usize = 20;

/// One wait of a coroutine, or one item of it.
pub struct Awaited {
    /// This is what the wait waits for, in words.
    pub text: String,
    /// These are the coroutines that the wait is for, after the words for their role in it.
    pub coroutines: (&'static str, Vec<Coroutine>),
    /// These are the first items that have not finished, with their indices.
    pub items: Vec<(usize, Awaited)>,
    /// This says how many further items or coroutines there are.
    pub more: usize,
}

impl Awaited {
    pub(crate) fn of(note: &Note) -> Self {
        let mut awaited = Self {
            text: note.label.to_string(),
            coroutines: ("", Vec::new()),
            items: Vec::new(),
            more: 0,
        };
        match &note.need {
            Need::Event(_) => {}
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

#[doc(hidden)]
impl Coroutine {
    /// Gives the present wait in detail. Only a scheduler that is tracing knows any.
    pub fn awaited(&self) -> Awaited {
        Awaited::of(&self.0.root_note())
    }
}
