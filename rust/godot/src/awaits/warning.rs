//! Warns of a method that ends half done because another node's coroutine was awaiting it.

use godot::prelude::*;

use crate::engine::{self, report};
use crate::handle::Record;
use crate::owner;
use crate::raw::NodeId;

/// `owner` is being freed, and has left the tree together with the nodes below it.
pub fn check_free(owner: InstanceId) {
    let known = report::is_debug_build()
        .then(|| owner::known(owner))
        .flatten();
    for record in known
        .iter()
        .flat_map(|it| it.coroutines())
        .filter_map(|it| Record::of(&it))
    {
        let mut calls = Vec::from_iter(record.stack.calls());
        // The outermost call is the coroutine itself, so its object was given that owner on purpose.
        let own = calls.pop().and_then(|(_, object)| object);
        let stays = |node: NodeId| node.is_inside_tree() && !node.is_queued_for_deletion();
        let is_cut = |&id: &InstanceId| Some(id) != own && NodeId::of(id).is_some_and(stays);
        let mut calls = calls.into_iter().rev();
        let cut = calls.find_map(|(state, object)| state.place().zip(object.filter(is_cut)));
        let Some((place, node)) = cut else { continue };
        let key = format!("cut off {}:{}", place.source, place.function);
        report::warn_once(&key, Some(&place), || {
            let [owner, node] = [owner, node].map(|id| engine::name_of(id).unwrap_or_default());
            format!(
                "The free of {owner} has cut off {function} of {node}, which a coroutine of {owner} was \
                 awaiting. To let it finish, make it a coroutine of its own: await \
                 runner.start(node.{function}).join()",
                function = place.function
            )
        });
    }
}
