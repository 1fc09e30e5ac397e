//! Folds entries that are alike, so that a swarm does not bury the rest.

use rustc_hash::FxHashMap;

use super::entry::Entry;

/// A fold holds entries of one name, function and state that wait in the same place, and whose
/// parents are alike too. Entries that have waited for long are kept apart from the others.
pub struct Fold {
    /// The members keep the order in which they were given.
    pub members: Vec<Entry>,
    /// This is the index of the parents' fold, which is lower than the index of this fold.
    pub parent: Option<usize>,
}

fn likeness(entry: &Entry) -> impl Eq + std::hash::Hash + use<> {
    let state = (entry.state(), entry.trouble(), entry.label().kind());
    (entry.name(), entry.remark(), state, entry.stack())
}

/// An entry whose parent is not among the `entries` counts as having no parent.
pub fn fold(entries: Vec<Entry>) -> Vec<Fold> {
    let mut children: FxHashMap<_, _> = entries.iter().map(|it| (it.id(), vec![])).collect();
    let mut siblings = Vec::new();
    for entry in entries {
        let parent = entry.parent().and_then(|it| children.get_mut(&it.id()));
        parent.unwrap_or(&mut siblings).push(entry);
    }
    let (mut folds, mut parent) = (Vec::<Fold>::new(), None);
    loop {
        let mut indices = FxHashMap::default();
        for entry in siblings {
            let index = *indices.entry(likeness(&entry)).or_insert(folds.len());
            if index == folds.len() {
                let members = Vec::new();
                folds.push(Fold { members, parent });
            }
            folds[index].members.push(entry);
        }
        let next = parent.map_or(0, |index| index + 1);
        let Some(fold) = folds.get(next) else {
            return folds;
        };
        let of_member = |it: &Entry| children.remove(&it.id()).unwrap_or_default();
        siblings = fold.members.iter().flat_map(of_member).collect();
        parent = Some(next);
    }
}
