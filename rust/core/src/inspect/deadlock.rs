//! Finds cycles of coroutines that wait for one another, and that nothing can break.
//!
//! Coroutines, groups and locks are the nodes of a graph. A node is *free* once enough of what it
//! waits for is: everything for an `all`, and one thing for the rest. An item of a race is also free
//! once that race is, since it is stopped if it loses. What is not free in the end is stuck, and
//! following stuck nodes leads into a cycle. All of it takes linear time, and no stack.

use std::collections::HashMap;
use std::rc::Rc;

use super::Need;
use crate::coroutine::{Coroutine, Flag, Task};
use crate::scheduler::Spawner;

/// The result of [`find_deadlocks`].
pub struct Search {
    /// These are the cycles that no earlier search has found. Each member waits for the next.
    pub new: Vec<Vec<Coroutine>>,
    /// This says how many coroutines and waits were looked at.
    pub cost: usize,
}

#[derive(Default)]
struct Node {
    task: Option<Rc<Task>>,
    /// The node is free once this many more of the awaited nodes are.
    missing: usize,
    awaits: Vec<usize>,
    frees: Vec<usize>,
}

/// This is the node of everything that needs no coroutine.
const FREE: usize = 0;

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// These are the nodes of tasks and locks, by their addresses.
    known: HashMap<usize, usize>,
    /// These are tasks whose waits have yet to be added.
    open: Vec<(usize, Rc<Task>)>,
}

fn blocking_need(task: &Task) -> Option<Need> {
    let need = task.root_note().need;
    (!matches!(need, Need::Event(_)) && !task.has(Flag::WOKEN | Flag::KEPT)).then_some(need)
}

impl Graph {
    fn add(&mut self, missing: usize, task: Option<Rc<Task>>) -> usize {
        self.nodes.push(Node {
            task,
            missing,
            ..Node::default()
        });
        self.nodes.len() - 1
    }

    fn add_edge(&mut self, node: usize, awaited: usize) {
        self.nodes[node].awaits.push(awaited);
        self.nodes[awaited].frees.push(node);
    }

    fn task(&mut self, task: &Rc<Task>) -> usize {
        let address = Rc::as_ptr(task).addr();
        self.known.get(&address).copied().unwrap_or_else(|| {
            let node = self.add(1, Some(task.clone()));
            self.known.insert(address, node);
            self.open.push((node, task.clone()));
            node
        })
    }

    /// `races` are the groups around the need that end with any one item.
    fn need(&mut self, waiter: &Rc<Task>, need: &Need, races: &mut Vec<usize>) -> Option<usize> {
        match need {
            Need::Event(_) => None,
            Need::Turn(task) => Some(self.task(&task.upgrade()?)),
            Need::End(task) => {
                let task = task.upgrade()?;
                let node = self.task(&task);
                if task.parent().is_some_and(|it| Rc::ptr_eq(&it, waiter)) {
                    races.iter().for_each(|&it| self.nodes[it].frees.push(node));
                }
                Some(node)
            }
            Need::Release(lock) => {
                if let Some(&node) = self.known.get(&lock.as_ptr().addr()) {
                    return Some(node);
                }
                let holders = lock.upgrade().filter(|it| !it.has_free())?.holders();
                let holders = Some(holders.coroutines).filter(|_| !holders.outside)?;
                let node = self.add(1, None);
                self.known.insert(lock.as_ptr().addr(), node);
                for holder in holders {
                    let holder = self.task(&holder.0);
                    self.add_edge(node, holder);
                }
                Some(node)
            }
            Need::Any(items) | Need::All(items) => {
                let (items, is_race) = (items.upgrade()?, matches!(need, Need::Any(_)));
                let items = items.0.borrow();
                let left = items.iter().flatten();
                let node = self.add(if is_race { 1 } else { left.clone().count() }, None);
                races.extend(is_race.then_some(node));
                for item in left {
                    let item = self.need(waiter, &item.need, races).unwrap_or(FREE);
                    self.add_edge(node, item);
                }
                races.pop_if(|_| is_race);
                Some(node)
            }
        }
    }

    fn complete(&mut self) {
        while let Some((node, task)) = self.open.pop() {
            let need = blocking_need(&task);
            let awaited = need.and_then(|need| self.need(&task, &need, &mut Vec::new()));
            self.add_edge(node, awaited.unwrap_or(FREE));
            // The descendants of an item are stopped with it.
            let is_below_item = task.has(Flag::IN_RACE) && !task.has(Flag::ITEM);
            if let Some(parent) = task.parent().filter(|_| is_below_item) {
                let parent = self.task(&parent);
                self.nodes[parent].frees.push(node);
            }
        }
    }

    fn spread_freedom(&mut self) {
        let is_free = |index: &usize| self.nodes[*index].missing == 0;
        let mut free: Vec<_> = (0..self.nodes.len()).filter(is_free).collect();
        while let Some(index) = free.pop() {
            for next in std::mem::take(&mut self.nodes[index].frees) {
                let missing = &mut self.nodes[next].missing;
                free.extend((*missing == 1).then_some(next));
                *missing = missing.saturating_sub(1);
            }
        }
    }

    fn cycles(&self) -> Vec<Vec<Coroutine>> {
        let is_stuck = |index: &usize| self.nodes[*index].missing > 0;
        let (mut seen, mut cycles) = (vec![false; self.nodes.len()], Vec::new());
        for start in (0..self.nodes.len()).filter(is_stuck) {
            let (mut path, mut next) = (Vec::new(), Some(start));
            while let Some(index) = next.filter(|&it| !std::mem::replace(&mut seen[it], true)) {
                path.push(index);
                next = self.nodes[index].awaits.iter().copied().find(is_stuck);
            }
            let cycle = path.iter().skip_while(|&&index| Some(index) != next);
            let tasks = cycle.filter_map(|&index| self.nodes[index].task.clone());
            cycles
                .extend(Some(tasks.map(Coroutine).collect::<Vec<_>>()).filter(|it| !it.is_empty()));
        }
        cycles
    }
}

/// Searches the schedulers together, and marks the members of cycles as deadlocked. It finds none
/// in a scheduler that is not tracing, and runs no user code.
pub fn find_deadlocks(schedulers: &[Spawner]) -> Search {
    let mut tasks: Vec<_> = schedulers
        .iter()
        .flat_map(|it| it.0.arena.tasks())
        .collect();
    let looked_at = schedulers.len() + tasks.len();
    let is_marked = |task: &Task| task.extra().is_some_and(|extra| extra.deadlocked);
    tasks.retain(|task| is_marked(task) || blocking_need(task).is_some());
    tasks.sort_unstable_by_key(|task| task.order.get());

    let mut graph = Graph::default();
    graph.add(0, None);
    tasks.iter().for_each(|task| _ = graph.task(task));
    graph.complete();
    graph.spread_freedom();

    let cycles = graph.cycles();
    let is_new = |cycle: &&Vec<Coroutine>| !cycle.iter().all(|it| is_marked(&it.0));
    let new = cycles.iter().filter(is_new).cloned().collect();
    for task in &tasks {
        task.with_extra(|extra| extra.deadlocked = false);
    }
    for member in cycles.iter().flatten() {
        member.0.extra_mut().deadlocked = true;
    }
    let cost = looked_at + graph.nodes.len();
    Search { new, cost }
}

#[doc(hidden)]
impl Coroutine {
    /// Tells whether the latest [search](find_deadlocks) found the coroutine in a cycle.
    pub fn is_deadlocked(&self) -> bool {
        self.0.extra().is_some_and(|extra| extra.deadlocked)
    }
}
