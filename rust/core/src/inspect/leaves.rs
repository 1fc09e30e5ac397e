//! Looks through groups and joined coroutines for the single waits that a coroutine depends on.

use std::collections::HashSet;
use std::rc::Rc;

use super::note::Items;
use super::{Cause, Label, Need, Note};
use crate::coroutine::{Coroutine, Task};

/// What a [`search`] shows to its caller.
pub(crate) enum Part<'a> {
    Task(&'a Rc<Task>),
    /// The flag says whether the wait lies under a finite timeout.
    Wait(&'a Note, bool),
}

/// The caller's answer to a [`Part`].
pub(crate) enum Answer {
    Found,
    PassOver,
    LookInside,
}

/// Tells whether `ask` finds something in the wait of `root`. Only traced tasks have waits to look
/// at. The search ends at its first find, uses no stack, and visits a task at most twice.
pub(crate) fn search(root: &Rc<Task>, mut ask: impl FnMut(Part<'_>) -> Answer) -> bool {
    let (mut groups, mut seen) = (Vec::<(Rc<Items>, usize, bool)>::new(), HashSet::new());
    let mut entered = Some((Need::End(Rc::downgrade(root)), false));
    loop {
        let mut next = None;
        match entered.take() {
            Some((Need::End(task) | Need::Turn(task), is_limited)) => {
                if let Some(task) = task.upgrade() {
                    match ask(Part::Task(&task)) {
                        Answer::Found => return true,
                        Answer::LookInside if seen.insert((task.order.get(), is_limited)) => {
                            next = Some((task.root_note(), is_limited));
                        }
                        _ => {}
                    }
                }
            }
            Some((Need::Any(items) | Need::All(items), is_limited)) => {
                if let Some(items) = items.upgrade() {
                    let is_limited = is_limited || items.end_with_timeout();
                    groups.push((items, 0, is_limited));
                }
            }
            _ => {}
        }
        while next.is_none() {
            let Some((items, index, is_limited)) = groups.last_mut() else {
                return false;
            };
            let item = items.0.borrow().get(*index).cloned();
            *index += 1;
            match item {
                Some(note) => next = note.map(|note| (note, *is_limited)),
                None => _ = groups.pop(),
            }
        }
        if let Some((note, is_limited)) = next {
            match ask(Part::Wait(&note, is_limited)) {
                Answer::Found => return true,
                Answer::PassOver => {}
                Answer::LookInside => entered = Some((note.need, is_limited)),
            }
        }
    }
}

impl Items {
    /// A timeout is a race of two, whose second item is its timer.
    fn end_with_timeout(&self) -> bool {
        let items = self.0.borrow();
        let last = items.last().and_then(Option::as_ref);
        last.is_some_and(|it| matches!(it.need, Need::Event(Cause::Timeout { is_finite: true })))
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Tells whether the coroutine waits for something, and `accepts` takes every such thing.
    ///
    /// `accepts` is given a label, and whether that wait lies under a finite timeout. It is asked
    /// about a group, and if it says no, about the pending items. Joined coroutines are looked into,
    /// but children that only run beside this one are not. A timeout's own timer does not count.
    ///
    /// The answer is exact during a [`GameSkip`](crate::embed::GameSkip), from the first flush on.
    pub fn waits_only_for(&self, accepts: impl Fn(&Label, bool) -> bool) -> bool {
        let mut has_accepted = false;
        let has_other = search(&self.0, |part| match part {
            Part::Task(task) if task.is_done() => Answer::Found,
            Part::Task(_) => Answer::LookInside,
            Part::Wait(note, is_limited) => match note.need {
                Need::Event(Cause::Timeout { .. }) => Answer::PassOver,
                Need::End(_) | Need::Turn(_) => Answer::LookInside,
                _ if accepts(&note.label, is_limited) => {
                    has_accepted = true;
                    Answer::PassOver
                }
                Need::Any(_) | Need::All(_) => Answer::LookInside,
                Need::Event(_) | Need::Release(_) => Answer::Found,
            },
        });
        has_accepted && !has_other
    }
}
