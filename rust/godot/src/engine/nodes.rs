//! Keeping track of the tree's nodes of certain classes.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use godot::prelude::*;

use crate::raw::{Connection, Event, Hears};

/// The tree is searched once, and after that only the nodes that enter it are looked at.
pub struct NodesOf {
    found: Rc<RefCell<BTreeSet<InstanceId>>>,
    _added: Option<Connection>,
}

impl NodesOf {
    /// The classes are given by name, since a trimmed engine may lack any of them.
    pub fn new(classes: &'static [&str]) -> Self {
        let mut found = BTreeSet::new();
        for (root, class) in std::iter::repeat(super::root())
            .map_while(|it| it)
            .zip(classes)
        {
            let nodes = root.find_children_ex("").type_(*class).owned(false).done();
            found.extend(nodes.iter_shared().map(|node| node.instance_id()));
        }
        let found = Rc::new(RefCell::new(found));
        let shared = found.clone();
        let hear = move |event| {
            if let Event::Fired(emission) = event
                && let Ok(node) = emission.into_value().try_to::<Gd<Object>>()
                && classes.iter().any(|class| node.is_class(*class))
            {
                shared.borrow_mut().insert(node.instance_id());
            }
        };
        let added = super::tree().map(|tree| Signal::from_object_signal(&tree, "node_added"));
        let added = added.map(|it| Connection::new(it, None, Hears::Lasting, Some(Rc::new(hear))));
        Self {
            found,
            _added: added,
        }
    }

    pub fn is_empty(&self) -> bool {
        let mut found = self.found.borrow_mut();
        while found.first().is_some_and(|first| !is_in_tree(first)) {
            found.pop_first();
        }
        found.is_empty()
    }

    pub fn list(&self) -> Vec<InstanceId> {
        let mut found = self.found.borrow_mut();
        found.retain(is_in_tree);
        found.iter().copied().collect()
    }
}

fn is_in_tree(node: &InstanceId) -> bool {
    Gd::<Node>::try_from_instance_id(*node).is_ok_and(|node| node.is_inside_tree())
}
