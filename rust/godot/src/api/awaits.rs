//! The runner's members for awaits that no runner has started.

use godot::prelude::*;

use super::CoroutineRunner;
use crate::awaits::{self, Switch};
use crate::engine::table::{self, Plain, members};
use crate::engine::{self, report};
use crate::raw::{self, MainOnly, Members, Type};
use crate::runner::entry::Unstarted;

pub const MEMBERS: Members<CoroutineRunner> = members! { CoroutineRunner:
    fn stop_awaits(_, object: Object) -> usize => awaits::stop(object)?;
    fn get_awaits(_, object: Option<Object> = raw::nil()) -> Vec<Unstarted> =>
        awaits::list(object.map(|id| table::living(Some(id), "object")).transpose()?)?;
};

/// This is `RunnerExt::stop_awaits`.
pub(super) fn stop_from_rust(object: InstanceId) -> usize {
    let stopped = if raw::on_main_thread() {
        table::living(Some(object), "object").and_then(awaits::stop)
    } else {
        Err("it was called from another thread".to_owned())
    };
    stopped.unwrap_or_else(|cause| {
        report::error(&format!("RunnerExt::stop_awaits: {cause}"));
        0
    })
}

impl Plain for Vec<Unstarted> {
    const TYPE: Type = Type::ArrayOf("Dictionary");

    fn into_variant(self) -> Variant {
        let entry = |function: Unstarted| {
            let mut entry = function
                .stack
                .into_iter()
                .next()
                .map(super::handle::frame)
                .unwrap_or_default();
            entry.set("object", &function.object);
            entry.set("waiting_on", function.label.to_string());
            entry.set("held", function.is_held);
            entry
        };
        Array::from_iter(self.into_iter().map(entry)).to_variant()
    }

    fn after_error() -> Variant {
        Self::new().into_variant()
    }
}

impl CoroutineRunner {
    /// Makes `pauses_awaits` cover the runner's parent. A scene's runner has its parent before the
    /// scene enters the tree, so the scene's nodes are seen as they enter.
    pub(super) fn update_switch(&self, has_parent: bool) {
        if !raw::on_main_thread() || !engine::is_open() || engine::tree().is_none() {
            return;
        }
        let parent = || match self.base().get_parent() {
            None if self.joining.get() => engine::root().map(Gd::upcast),
            parent => parent.filter(|_| has_parent),
        };
        let is_on = self.settings().pauses_awaits && !self.base().is_part_of_edited_scene();
        let root = is_on.then(parent).flatten().map(|it| it.instance_id());
        // An error is given once for each parent, although the runner asks again as it enters.
        if self.covered.replace(root) == root {
            return;
        }
        let switch = root
            .map(|root| Switch::new(root, self.base().instance_id()))
            .transpose();
        let switch = switch.unwrap_or_else(|cause| {
            report::error(&format!("CoroutineRunner.pauses_awaits: {cause}"));
            None
        });
        self.switch.set(switch.map(MainOnly::new));
    }
}
