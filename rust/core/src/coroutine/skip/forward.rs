//! Coroutines that count as being skipped while the embedder hurries the whole game for them.

use std::rc::Rc;

use super::tree;
use crate::coroutine::{Coroutine, Task, refresh};

/// Until it is dropped, a coroutine and its descendants are [skipping](Coroutine::is_skipping),
/// though their waits take their time.
pub struct Forwarded(Rc<Task>, usize);

impl Forwarded {
    /// [`Coroutine::end_skip`] calls `end`, which is to drop this.
    pub fn new(coroutine: &Coroutine, end: Rc<dyn Fn()>) -> Self {
        let task = coroutine.0.clone();
        let key = task.extra_mut().forwards.insert(end);
        refresh(vec![task.clone()]);
        Self(task, key)
    }
}

impl Drop for Forwarded {
    fn drop(&mut self) {
        let _end = self.0.extra_mut().forwards.remove(self.1);
        refresh(vec![self.0.clone()]);
    }
}

/// Ends those of a task, its ancestors and its descendants.
pub(super) fn end(task: &Rc<Task>) {
    let ancestors = std::iter::successors(task.parent(), |it| it.parent());
    let mut ends = Vec::new();
    for task in ancestors.chain(tree(task)) {
        task.with_extra(|extra| ends.extend(extra.forwards.iter().map(|(_, end)| end.clone())));
    }
    ends.iter().for_each(|end| end());
}
