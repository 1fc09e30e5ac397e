//! Folds coroutines that are alike, so that a swarm does not bury the rest.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, StackFrame};
use rustc_hash::FxHashMap;

use super::details::{self, Trouble};
use crate::handle::Record;

/// Coroutines of one name, function and state that wait in the same place, and whose parents are
/// alike too. Those that have waited for long are kept apart from the others.
pub struct Fold {
    /// In the order in which they were given.
    pub members: Vec<Coroutine>,
    /// The index of the parents' fold, which is lower than its own.
    pub parent: Option<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    name: Rc<str>,
    function: Option<StringName>,
    state: (&'static str, Trouble),
    wait: &'static str,
    stack: Vec<StackFrame>,
}

fn likeness(coroutine: &Coroutine) -> Likeness {
    Likeness {
        name: coroutine.name(),
        function: Record::of(coroutine).and_then(|it| Some(it.callee.get()?.method().clone())),
        state: (details::state(coroutine), Trouble::of(coroutine)),
        wait: coroutine.label().kind(),
        stack: coroutine.stack(),
    }
}

/// One whose parent is not among them counts as having none.
pub fn fold(coroutines: Vec<Coroutine>) -> Vec<Fold> {
    let mut children: FxHashMap<_, _> = coroutines.iter().map(|it| (it.id(), vec![])).collect();
    let mut siblings = Vec::new();
    for coroutine in coroutines {
        let parent = coroutine.parent().and_then(|it| children.get_mut(&it.id()));
        parent.unwrap_or(&mut siblings).push(coroutine);
    }
    let (mut folds, mut parent) = (Vec::<Fold>::new(), None);
    loop {
        let mut indices = FxHashMap::default();
        for coroutine in siblings {
            let index = *indices.entry(likeness(&coroutine)).or_insert(folds.len());
            if index == folds.len() {
                let members = Vec::new();
                folds.push(Fold { members, parent });
            }
            folds[index].members.push(coroutine);
        }
        let next = parent.map_or(0, |index| index + 1);
        let Some(fold) = folds.get(next) else {
            return folds;
        };
        let of_member = |it: &Coroutine| children.remove(&it.id()).unwrap_or_default();
        siblings = fold.members.iter().flat_map(of_member).collect();
        parent = Some(next);
    }
}
