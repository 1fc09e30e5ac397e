//! Process modes, guards, and the waits for actions, real time and passed deadlines.

use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{ProcessMode, current, on_scope_exit};

use crate::case::{Case, Started, forever};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleHolds;

#[godot_api]
impl SampleHolds {
    #[func]
    fn always(case: Case, frames: u32) -> Started {
        let builder = case.build().process_mode(ProcessMode::Always);
        builder
            .spawn(case.stamp(wait::frames(frames.into())))
            .into()
    }

    /// Pauses the game for three frames, or for ever unless `sets_mode`.
    #[func]
    fn modal(case: Case, sets_mode: bool) -> Started {
        let builder = case.build().name(&format!("modal {sets_mode}"));
        let modal = async move {
            if let Some(this) = current().filter(|_| sets_mode) {
                this.set_process_mode(ProcessMode::Always);
            }
            let mut tree = case.0.get_tree();
            tree.set_pause(true);
            let _guard = on_scope_exit(move || tree.set_pause(false));
            wait::frames(3).await;
        };
        builder.spawn(modal).into()
    }

    #[func]
    fn held_by(handle: Started) -> GString {
        handle.coroutine().info().held_by.as_str().into()
    }

    #[func]
    fn stop_owned_by(case: Case, owner: Gd<Object>) -> u32 {
        case.runner().stop_owned_by(&owner) as u32
    }

    #[func]
    fn pause_awaits(case: Case) -> bool {
        case.runner().bind().set_pauses_awaits(true);
        case.runner().bind().pauses_awaits()
    }

    #[func]
    fn stop_awaits(case: Case, object: Gd<Object>) -> u32 {
        case.runner().stop_awaits(&object) as u32
    }

    #[func]
    fn stop_awaits_of_a_freed_node(case: Case) -> u32 {
        let node = Node::new_alloc();
        node.clone().free();
        case.runner().stop_awaits(&node) as u32
    }

    /// Gives false on timeout.
    #[func]
    fn action(case: Case, name: String, timeout: f64) -> Started {
        case.watch(async move { wait::timeout(timeout, wait::action(&name)).await.is_some() })
    }

    /// Gives true on timeout.
    #[func]
    fn real_timeout(case: Case, seconds: f64) -> Started {
        case.watch(async move { wait::real_timeout(seconds, forever()).await.is_none() })
    }

    #[func]
    fn catch_up(case: Case, count: u32, period: f64) -> Started {
        case.watch(async move {
            for _ in 0..count {
                wait::interval_catching_up(period).await;
            }
        })
    }
}
